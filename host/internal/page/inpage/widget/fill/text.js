// Text that a field did not take whole: other ways to enter it, and putting the old text back.

import { isSecret } from '../../dom/passwords.js';
import { describe } from '../../name/names.js';
import { digitsFromTheRight } from './amounts.js';
import { isBlank, letters } from './compare.js';
import {
  announceChange,
  contentOf,
  editorAround,
  isLine,
  isTextField,
  quoteContent,
  rejected,
  rowFrom,
  valueFormatOf,
} from './fields.js';
import { awaitVerdict, outcomeOf } from './judge.js';
import { pressIn, replace, retype, typeKeys } from './typing.js';

/** @typedef {import('./entry.js').Entry} Entry */
/** @template [T=import('../steps.js').Outcome] @typedef {import('../steps.js').Steps<T>} Steps */

/** No mask is longer, so a longer text is not tried again as keys. */
const MAX_RETYPED = 200;

/** Confirms text that was inserted whole, or fails and puts the old text back.
 * @param {Entry} entry @param {string} text @param {string} wanted all that the field should hold @returns {Steps} */
export async function* confirmText(entry, text, wanted) {
  const outcome = yield* judgeText(entry, text, wanted);
  if (outcome) return outcome;
  const { field } = entry;
  throw rejected(
    `${describe(field)} did not take the text: ${yield* putBack(field, entry.before)}`,
    advice(field, wanted),
  );
}

/** What to try after a field has refused a text. @param {HTMLElement} field @param {string} text */
export function advice(field, text) {
  return isTooLong(field, text)
    ? `it takes at most ${field.getAttribute('maxlength')} characters`
    : 'check the format that the page asks for';
}

/** @param {HTMLElement} field @param {string} text */
function isTooLong(field, text) {
  return isTextField(field) && field.maxLength >= 0 && text.length > field.maxLength;
}

/** Judges text that was inserted whole. A mask that refused it gets it again as keys.
 * @param {Entry} entry @param {string} text @param {string} wanted all that the field should hold
 * @returns {Steps<import('../steps.js').Outcome | undefined>} nothing if the field does not take it */
export async function* judgeText(entry, text, wanted) {
  const judge = () => awaitVerdict(entry, () => outcomeOf(entry, wanted));
  if (entry.blocked) yield* typeKeys(entry.field, [...text].slice(1).join(''));
  let outcome = await judge();
  const { field } = entry;
  if (isCompleted(field, wanted)) {
    yield* pressIn(field, 'Delete');
    outcome = await judge();
  }
  if (outcome || isTooLong(field, wanted) || wanted.length > MAX_RETYPED) return outcome;
  // Typing again would repeat the chips that the text has already made.
  const madeChips = entry.appeared().some((piece) => piece.length > 1 && letters(wanted).startsWith(piece));
  if (!isLine(field) || !field.isConnected || madeChips) return undefined;
  const asDigits = () => digitsFromTheRight(contentOf(field), wanted);
  const hidesKeys = entry.blocked && field.value === entry.before;
  if (!asDigits() && !hidesKeys) {
    yield* retype(field, wanted);
    outcome = await judge();
  }
  const digits = !outcome && asDigits();
  if (!digits) return outcome;
  yield* retype(field, digits);
  return await judge();
}

/** Whether the field has completed the text with a suggestion, which it selects so that the next key replaces it.
 * @param {HTMLElement} field @param {string} text */
function isCompleted(field, text) {
  if (!isLine(field) || !text || field.selectionStart !== text.length) return false;
  const { value, selectionEnd } = field;
  return (
    value.length > text.length && selectionEnd === value.length && value.toLowerCase().startsWith(text.toLowerCase())
  );
}

/** Whether the text is too long for the field, and just fits the row of boxes that it begins.
 * @param {HTMLElement} field @param {string} text */
export function fitsRow(field, text) {
  if (!isLine(field) || field.maxLength < 1 || text.length <= field.maxLength) return false;
  const limits = rowFrom(field).map((box) => box.maxLength);
  const room = limits.reduce((sum, limit) => sum + limit, 0);
  return limits.length > 1 && !limits.includes(-1) && room === withoutSeparators(text).length;
}

/** @param {string} text */
function withoutSeparators(text) {
  return text.replace(/[\s()./-]/g, '');
}

/** @param {HTMLElement} field @param {string} text @returns {Steps} */
export async function* fillRow(field, text) {
  const row = rowFrom(field);
  row[0].select();
  yield* typeKeys(field, withoutSeparators(text));
  const joined = row.map((box) => box.value).join('');
  if (letters(joined) === letters(text)) return {};
  const left = isSecret(field) ? `${joined.length} characters` : row.map(quoteContent).join(', ');
  throw rejected(`the boxes from ${describe(field)} on hold ${left}`, 'see what the page says with look()');
}

/** Gives a field its old text again. An editor's formatting could not be typed back, so it is left.
 * @param {HTMLElement} field @param {string} before @returns {Steps<string>} what it holds, for an error */
export async function* putBack(field, before) {
  const shown = quoteContent(field);
  const isBack = () => contentOf(field) === before || (isLine(field) && !before && isBlank(field.value));
  if (isBack() || !isTextField(field) || editorAround(field) || !field.isConnected) return `it holds ${shown}`;
  if (valueFormatOf(field)) {
    field.value = before;
    announceChange(field);
  } else {
    yield* replace(field, isLine(field) && isBlank(before) && /[_\p{L}]/u.test(before) ? '' : before);
    if (!isBack() && isLine(field) && before.length <= MAX_RETYPED) yield* retype(field, before);
  }
  return `it showed ${shown}, and ${isBack() ? 'has its old value again' : `now holds ${quoteContent(field)}`}`;
}
