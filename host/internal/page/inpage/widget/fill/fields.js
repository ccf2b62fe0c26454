// What a text field is, and what it holds.

import { focusedElement, isEditingHost } from '../../dom/controls.js';
import { Obstacle } from '../../dom/obstacle.js';
import { isSecret } from '../../dom/passwords.js';
import { queryDeep } from '../../dom/query.js';
import { cut, quote } from '../../dom/strings.js';
import { lineage } from '../../dom/walk.js';

/** @typedef {HTMLInputElement | HTMLTextAreaElement} TextField */

/** @type {Record<string, string | undefined>} inputs that take a whole value, with an example of it */
const VALUE_FORMATS = {
  color: '#336699',
  date: '2031-08-19',
  'datetime-local': '2031-08-19T14:30',
  month: '2031-08',
  range: 'a number on its scale',
  time: '14:30',
  week: '2031-W34',
};

export const TEXT_FIELDS =
  'textarea,input:not([type=button],[type=checkbox],[type=file],[type=hidden],[type=image],[type=radio],[type=reset],[type=submit])';

export const READ_ONLY = '[readonly],[aria-readonly=true]';

/** @param {Element | null} element @returns {element is HTMLElement} */
export function takesText(element) {
  return (
    element instanceof HTMLElement &&
    (element.matches(TEXT_FIELDS) || element.isContentEditable || isEditingHost(element))
  );
}

/** @param {Element} element @returns {element is TextField} */
export function isTextField(element) {
  return element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement;
}

/** An example of the value, if the element is an input that no key types into. @param {Element} element */
export function valueFormatOf(element) {
  return element instanceof HTMLInputElement ? VALUE_FORMATS[element.type] : undefined;
}

/** An input that takes one line of typed text. @param {Element | null} element @returns {element is HTMLInputElement} */
export function isLine(element) {
  return element instanceof HTMLInputElement && element.matches(TEXT_FIELDS) && !valueFormatOf(element);
}

/** @param {Element} element */
export function hasFocus(element) {
  const focused = focusedElement();
  if (lineage(focused).includes(element)) return true;
  // The focus of an editor's paragraph is on the editor.
  return !!focused && isEditingHost(focused) && focused.contains(element);
}

/** @param {Element | null} element @returns {number | undefined} how many characters its maxlength has left */
export function roomIn(element) {
  if (!element || !isTextField(element) || element.maxLength < 0 || element.type === 'number') return undefined;
  const selected = (element.selectionEnd ?? 0) - (element.selectionStart ?? 0);
  return Math.max(0, element.maxLength - element.value.length + selected);
}

/** The field and the small boxes that follow it on its line, as for a code. @param {HTMLElement} field */
export function rowFrom(field) {
  if (!isLine(field)) return [];
  const { top, height } = field.getBoundingClientRect();
  const isBox = (/** @type {HTMLInputElement} */ input) => {
    const box = input.getBoundingClientRect();
    const small = (input.maxLength > 0 && input.maxLength <= 6) || box.width < 80;
    return small && box.width > 0 && Math.abs(box.top - top) < height;
  };
  let row = [field];
  for (const outer of isBox(field) ? lineage(field).slice(1, 5) : []) {
    const inputs = queryDeep('input', outer).filter(isLine);
    const following = inputs.slice(inputs.indexOf(field));
    const end = following.findIndex((input) => !isBox(input));
    row = end < 0 ? following : following.slice(0, end);
    if (end >= 0) break;
  }
  return row;
}

/** Code editors and terminals draw their text themselves, and take input through a tiny hidden field.
 * This returns the editor around such a field.
 * @param {HTMLElement} field */
export function editorAround(field) {
  const box = field.getBoundingClientRect();
  const tiny =
    field.localName === 'textarea' &&
    (box.width < 4 ||
      box.height < 4 ||
      (box.width < 40 && getComputedStyle(field).opacity === '0') ||
      (field.parentElement?.clientHeight === 0 && getComputedStyle(field.parentElement).overflow === 'hidden'));
  if (!tiny && !('editContext' in field && field.editContext)) return undefined;
  return /** @type {HTMLElement | undefined} */ (
    lineage(field).find(
      (outer) => outer.clientHeight > 10 && outer.clientWidth > 40 && outer.querySelector('div,span,pre'),
    )
  );
}

/** Whether only the lines near the caret are drawn. An editable element leaves a gap for the others.
 * @param {HTMLElement} field */
export function drawsPart(field) {
  if (editorAround(field)) return true;
  if (!isEditingHost(field)) return false;
  const { paddingTop, paddingBottom } = getComputedStyle(field);
  const isGap = (/** @type {Element} */ child) => child.matches('div:empty') && child.clientHeight > 100;
  return Number.parseFloat(paddingTop) + Number.parseFloat(paddingBottom) > 400 || [...field.children].some(isGap);
}

/** @param {HTMLElement} field */
export function contentOf(field) {
  return editorAround(field)?.innerText ?? (isTextField(field) ? field.value : field.innerText);
}

/** The field's content as an error may tell it. @param {HTMLElement} field */
export function quoteContent(field) {
  const value = contentOf(field);
  return isSecret(field) ? `${value.length} characters` : quote(cut(value, 80));
}

/** @param {string} cause @param {string} next */
export function rejected(cause, next) {
  return new Obstacle('input_rejected', cause, next, true);
}

/** Sends the events of a change that no key can make. @param {Element} field */
export function announceChange(field) {
  field.dispatchEvent(new Event('input', { bubbles: true, composed: true }));
  field.dispatchEvent(new Event('change', { bubbles: true }));
}

/** A search box keeps its text as it is. @param {Element} field */
export function isSearch(field) {
  return (
    !!field.closest('search,[role=search],[role=searchbox],[enterkeyhint=search]') || field.matches('[type=search]')
  );
}
