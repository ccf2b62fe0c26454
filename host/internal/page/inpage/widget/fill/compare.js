// Whether what a field shows is the text that it was given. Nothing here reads the page.

import { amountOf, amountsIn, isWorth } from './amounts.js';

/** A text without its case, accents, spaces and punctuation. @param {string} text */
export function letters(text) {
  return text
    .normalize('NFKD')
    .replace(/[^\p{L}\p{N}]/gu, '')
    .toLowerCase();
}

/** A text without its spaces. @param {string} text */
export function dense(text) {
  return text.replace(/[\s\u200b\ufeff]/g, '');
}

/** An empty mask still shows its pattern, such as "DD/MM/YYYY", "+1 (___)" or "$0.00". @param {string} value */
export function isBlank(value) {
  const pattern = /^(\+\d{1,3}\b)?\P{Alpha}*$/u.test(value) && !/[1-9]/.test(value.replace(/^\+\d{1,3}\b/, ''));
  return pattern || /^(\p{L})\1+(\W+(\p{L})\3+){1,2}$/u.test(value);
}

/** An editor draws only the lines near the caret, between its line numbers.
 * @param {string} shown @param {string} wanted @param {string} before */
export function showsEnd(shown, wanted, before) {
  const last = wanted.trimEnd().split('\n').at(-1)?.replace(/\s/g, '') ?? '';
  return last ? shown.includes(last.slice(-40)) : shown !== before || !/\p{L}/u.test(shown);
}

/** Case, punctuation, a short prefix or unit, and rounding are formatting. Lost or leftover text is not,
 * nor is a longer word, or an amount's lost sign or moved decimal mark.
 * @param {string} value @param {string} wanted @param {string} before */
export function readsAs(value, wanted, before) {
  if (dense(value) === dense(wanted)) return true;
  const amount = amountOf(wanted);
  const readings = amount === undefined ? [] : amountsIn(value);
  if (amount !== undefined && isWorth(value, amount)) return true;
  if (readings.length && /[-.,]/.test(wanted + value)) return false;
  const [got, asked, old] = [value, wanted, before].map(letters);
  if (!asked || got === asked) return !!asked;
  const leftover = !isBlank(before) && (got === old || got === old + asked || got === asked + old);
  return got.includes(asked) && got.length - asked.length <= 3 && !leftover && !lengthens(value, wanted);
}

/** Whether the value goes on with the text's last word or number, as "Stoner" does with "Stone".
 * @param {string} value @param {string} wanted */
function lengthens(value, wanted) {
  const at = value.toLowerCase().lastIndexOf(wanted.trim().toLowerCase());
  const end = at + wanted.trim().length;
  return at >= 0 && /^(\p{L}{2}|\d{2})$/u.test(value.slice(end - 1, end + 1));
}

/** The calling code that a phone field has left out: "44" if it shows "020 7946 0958" for "+44 20 7946 0958".
 * @param {string} value @param {string} wanted @returns {string | undefined} */
export function missingCallingCode(value, wanted) {
  const [all, national] = [letters(wanted), letters(value).replace(/^0/, '')];
  if (!/^\s*\+[\d\s().-]+$/.test(wanted) || national.length < 5 || !all.endsWith(national)) return undefined;
  return /^\d{1,4}$/.exec(all.slice(0, -national.length))?.[0].replace(/0$/, '');
}

/** Whether the text is some of the pieces in a row, followed by the rest. All are letters only.
 * @param {string} text @param {string[]} pieces @param {string} rest */
export function isMadeOf(text, pieces, rest) {
  const reached = new Set([0]);
  for (const from of reached) {
    for (const piece of pieces) if (text.startsWith(piece, from)) reached.add(from + piece.length);
  }
  return text.endsWith(rest) && reached.has(text.length - rest.length);
}

/** Whether the value has fewer lines of text than it was given. @param {string} value @param {string} wanted */
export function joinsLines(value, wanted) {
  const count = (/** @type {string} */ text) => text.split('\n').filter(dense).length;
  return !!dense(value) && count(value) < count(wanted);
}
