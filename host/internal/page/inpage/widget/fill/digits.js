// Numbers in other scripts.

/** A text with ASCII digits and marks for those of any script, and without the invisible marks of direction
 * that fields put around numbers. "١٢٫٥" becomes "12.5". @param {string} text */
export function plainDigits(text) {
  return text
    .replace(/\p{Cf}/gu, '')
    .replaceAll('٫', '.')
    .replaceAll('٬', ',')
    .replace(/(?![0-9])\p{Nd}/gu, (digit) => {
      // Unicode keeps each script's digits in a row, from 0 to 9.
      const code = digit.codePointAt(0) ?? 0;
      let before = 0;
      while (/\p{Nd}/u.test(String.fromCodePoint(code - before - 1))) before++;
      return String(before % 10);
    });
}
