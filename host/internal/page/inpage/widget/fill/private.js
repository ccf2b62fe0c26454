// Which fields take what must not be stored: a password, a card's number or code, a one-time code or a key.

import { labelsOf } from '../../dom/labels.js';
import { isSecret } from '../../dom/passwords.js';
import { queryDeep, referredBy } from '../../dom/query.js';
import { lineage } from '../../dom/walk.js';
import { isLine, isTextField, rowFrom } from './fields.js';
import { namesCredential } from './privatewords.js';

/** Fewer boxes in a row hold a date or a telephone number. */
const MIN_CODE_BOXES = 4;

/** @param {Element} element */
export function isPrivate(element) {
  if (isSecret(element)) return true;
  if (!isTextField(element) || element.matches('[type=email],[type=search]')) return false;
  if (/cc-number|cc-csc|one-time-code/i.test(element.getAttribute('autocomplete') ?? '')) return true;
  const labels = [...labelsOf(element), ...referredBy(element, 'aria-labelledby')].map((label) => label?.textContent);
  const names = [element.name, element.id, element.ariaLabel, element.placeholder, ...labels];
  const isSource = (/** @type {string} */ name) => !isLine(element) && /^\W*code\W*$/i.test(name);
  return names.some((name) => name && namesCredential(name) && !isSource(name)) || codeBoxesAround(element).length > 0;
}

/** The row of boxes for a code or a card's number that a field is in, if any. @param {Element} field */
export function codeBoxesAround(field) {
  if (!isCodeBox(field)) return [];
  const near = queryDeep('input', lineage(field).slice(0, 5).at(-1)).filter(isCodeBox);
  const at = near.indexOf(field);
  for (const first of near.slice(Math.max(at - 11, 0), at + 1)) {
    const row = rowFrom(first);
    if (row.includes(field)) return row.length >= MIN_CODE_BOXES && row.every(isCodeBox) ? row : [];
  }
  return [];
}

/** @param {Element} element @returns {element is HTMLInputElement} */
function isCodeBox(element) {
  if (!isLine(element)) return false;
  const isMarked = element.autocomplete === 'one-time-code' || element.inputMode === 'numeric';
  return element.maxLength === 1 || element.maxLength === 4 || (isMarked && element.offsetWidth < 60);
}
