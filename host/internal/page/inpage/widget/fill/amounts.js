// Amounts, as people and fields write them. Nothing here reads the page.

import { plainDigits } from './digits.js';

/** @typedef {'.' | ','} Mark what stands before the decimals */
/** @typedef {{mark: Mark, sure: boolean}} MarkHint */

const PLAIN_AMOUNT = /^\s*-?\p{Sc}?\s*-?(\d+|\d{1,3}(,\d{3})+(?=\.))(\.\d+|,\d\d?)?\s*$/u;
const PRICES = /\p{Sc}\s?\d[\d.,]*\d|\d[\d.,]*\d\s?(\p{Sc}|kr\b|zł|Kč)/gu;

/** @param {string} text as a caller writes it @returns {number | undefined} its worth, if it can be read in only one way */
export function amountOf(text) {
  if (!PLAIN_AMOUNT.test(text)) return undefined;
  const digits = text.replace(/[^-\d.,]/g, '');
  return Number(digits.includes('.') ? digits.replaceAll(',', '') : digits.replace(',', '.'));
}

/** The digits and marks of a text that is one number, with at most a sign and a unit around it. @param {string} text */
function figureIn(text) {
  const figure = /^\D{0,5}?(\d[\d.,'’\s]*)\D{0,5}$/.exec(plainDigits(text))?.[1].replace(/['’\s]/g, '');
  return figure && /^(\d+|\d{1,3}([.,]\d{2,3})*[.,]\d{3})([.,]\d*)?$/.test(figure) ? figure : '';
}

/** What a field's text may be worth. "1,250" has two readings unless the mark is known, and what is no amount has none.
 * @param {string} text @param {Mark} [known] */
export function amountsIn(text, known) {
  const figure = figureIn(text);
  if (!figure) return [];
  const sign = /^\D*[-−]|\d[-−]\s*$|^\(\D*[\d.,\s]+\D*\)$/.test(text) ? -1 : 1;
  const whole = sign * Number(figure.replace(/\D/g, ''));
  const [, head, mark, tail] = /^(.*)([.,])(\d*)$/.exec(figure) ?? [];
  if (!mark) return [whole];
  if (head.includes(mark)) return tail.length === 3 ? [whole] : [];
  const decimal = whole / 10 ** tail.length;
  if (tail.length !== 3 || !/^[1-9]\d{0,2}$/.test(head)) return [decimal];
  if (!known) return [decimal, whole];
  return [mark === known ? decimal : whole];
}

/** Whether a field's text is worth the amount, but for rounding to cents.
 * @param {string} text @param {number} amount @param {Mark} [mark] */
export function isWorth(text, amount, mark) {
  return amountsIn(text, mark).some((reading) => Math.abs(reading - amount) < 0.00999);
}

/** @param {Mark} mark @returns {Mark} */
export function otherMark(mark) {
  return mark === '.' ? ',' : '.';
}

/** The decimal mark that an amount gives away: a comma for "0,00" and for "1.250.000". @param {string} text */
export function markIn(text) {
  const [, head, last] = /^(.*)([.,])\d+$/.exec(figureIn(text)) ?? [];
  if (!last || amountsIn(text).length !== 1) return undefined;
  const mark = /** @type {Mark} */ (last);
  return head.includes(mark) ? otherMark(mark) : mark;
}

/** The decimal mark that a field wants. It is sure if the field itself shows it.
 * @param {import('./clues.js').Clues} clues @returns {MarkHint | undefined} */
export function markOf({ own, neighbours, prose, accepts, language }) {
  const marks = /** @type {Mark[]} */ (['.', ',']);
  const accepted = marks.filter((mark) => accepts?.(`12${mark}5`) || accepts?.(`12${mark}50`));
  const examples = own.flatMap((text) => [
    text,
    /\b(?:e\.g\.|z\. ?B\.|ex\.?|ej\.|es\.):?\s*([^)]+)/i.exec(text)?.[1] ?? '',
  ]);
  const shown = accepted.length === 1 ? accepted[0] : examples.map(markIn).find(Boolean);
  if (shown) return { mark: shown, sure: true };
  const prices = [...neighbours.filter((text) => /[.,]\d\d\b/.test(text)), ...(prose().match(PRICES) ?? [])];
  const mark = prices.map(markIn).find(Boolean) ?? (language ? markIn((0.5).toLocaleString(language)) : undefined);
  return mark && { mark, sure: false };
}

/** A caller's amount with this decimal mark, and no marks between thousands. @param {string} text @param {Mark} mark */
export function withMark(text, mark) {
  return markUsedIn(text) === mark ? text : text.replace(/,(?=.*\.)/g, '').replace(/[.,]/, mark);
}

/** @param {string} text a caller's amount @returns {Mark | undefined} nothing for a whole number */
export function markUsedIn(text) {
  return /** @type {Mark[]} */ (['.', ',']).find((mark) => text.includes(mark));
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

/** What to report of an amount that a field shows after it has read it.
 * @param {string} shown @param {string} spelling what was entered
 * @param {import('./amountfield.js').AmountPlan} plan @param {string} before what the field showed at first
 * @returns {import('../steps.js').Outcome | undefined} nothing if the field misread or dropped it */
export function judgeAmount(shown, spelling, { text, amount, hint }, before) {
  const value = shown === text ? {} : { value: shown };
  const mark = markUsedIn(spelling);
  if (!amountsIn(shown).length && /[1-9]/.test(shown) && shown !== before) {
    return { ...value, note: `the field rewrote ${text} as something that is no amount; check it` };
  }
  if (!isWorth(shown, amount, mark ?? (hint?.sure ? hint.mark : undefined))) return undefined;
  if (mark === ',' && amountsIn(text).length > 1) {
    return {
      ...value,
      note: `the point was taken as the decimal mark; for the whole number, pass ${text.replace('.', '')}`,
    };
  }
  const asShown = hint?.sure && hint.mark === mark;
  const usual = spelling === text && (!hint || hint.mark === mark);
  // A field that has rewritten the amount has shown how it read it.
  if (!mark || asShown || usual || shown !== spelling) return value;
  const other = withMark(text, otherMark(mark));
  return {
    ...value,
    note: `the field does not tell whether it reads ${spelling} or ${other}; check what the page makes of it`,
  };
}
