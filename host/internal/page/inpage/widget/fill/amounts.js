// Amounts, as people and fields write them.

const PLAIN_AMOUNT = /^\s*-?\p{Sc}?\s*-?(\d+|\d{1,3}(,\d{3})+(?=\.))(\.\d+|,\d\d?)?\s*$/u;

/** @param {string} text @returns {number | undefined} its worth, if the text can be read in only one way */
export function amountOf(text) {
  if (!PLAIN_AMOUNT.test(text)) return undefined;
  const digits = text.replace(/[^-\d.,]/g, '');
  return Number(digits.includes('.') ? digits.replaceAll(',', '') : digits.replace(',', '.'));
}

/** What a field's text may be worth: "1,250" has two readings, and what is no amount has none. @param {string} text */
export function amountsIn(text) {
  const digits = /^\D{0,5}?(\d[\d.,'\s]*)\D{0,4}$/.exec(text)?.[1].replace(/['\s]/g, '');
  if (!digits) return [];
  const sign = /^\D*[-−]/.test(text) ? -1 : 1;
  const whole = sign * Number(digits.replace(/\D/g, ''));
  const [, head, mark, tail] = /^(.*)([.,])(\d*)$/.exec(digits) ?? [];
  if (!mark || head.includes(mark)) return [whole];
  const decimal = whole / 10 ** tail.length;
  return tail.length === 3 && /^[1-9]\d{0,2}$/.test(head) ? [decimal, whole] : [decimal];
}

/** A field that fills from the right shows "0.12" for "12". It takes an amount as all its digits, "1200".
 * @param {string} shown what the field made of the text @param {string} text
 * @returns {string | undefined} those digits, if the field is of that kind */
export function digitsFromTheRight(shown, text) {
  const amount = amountOf(text);
  const places = /[.,](\d{1,4})\D{0,4}$/.exec(shown)?.[1].length;
  if (amount === undefined || !places) return undefined;
  if (Number(shown.replace(/\D/g, '')) !== Number(text.replace(/\D/g, ''))) return undefined;
  return amount
    .toFixed(places)
    .replace('.', '')
    .replace(/^(-?)0+(?=\d)/, '$1');
}
