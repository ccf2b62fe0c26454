// What kind of element something is, by its markup: a control, a field or a heading.

import { clickableLabelsOf } from './labels.js';
import { wordSet } from './strings.js';
import { isVisible } from './visibility.js';
import { lineage, shadowOf } from './walk.js';

export const NATIVE_CONTROLS = 'a[href],area[href],button,input,select,textarea,summary';
export const BUTTONS = 'button,[role=button]';

export const CONTROL_ROLES =
  wordSet(`button checkbox combobox link listbox menuitem menuitemcheckbox menuitemradio option
  radio searchbox slider spinbutton switch tab textbox treeitem`);

/** @param {Element} element */
export function isControl(element) {
  return element.matches(NATIVE_CONTROLS) || CONTROL_ROLES.has(element.role ?? '');
}

/** Whether the element's content is its value, and so no part of its name. @param {Element} element */
export function isField(element) {
  const fields = 'input,select,textarea,[role=textbox],[role=combobox],[role=listbox],[role=slider],[role=spinbutton]';
  return element.matches(fields) || isEditingHost(element);
}

/** @param {Element} element */
export function isEditingHost(element) {
  if (!(element instanceof HTMLElement)) return false;
  if ('editContext' in element && element.editContext) return true;
  return element.isContentEditable && !element.parentElement?.isContentEditable;
}

/** @param {Element} element */
export function isDisabled(element) {
  return element.matches(':disabled') || !!element.closest('[aria-disabled="true" i]');
}

/** @returns {Element | null} */
export function focusedElement() {
  let element = document.activeElement;
  for (let inner = element; inner; inner = shadowOf(inner)?.activeElement ?? null) element = inner;
  return element;
}

/** What takes the pointer for an element: itself, its labels, or the control around it if it has pointer-events: none.
 * @param {Element} element */
export function receiversOf(element) {
  const dead = getComputedStyle(element).pointerEvents === 'none' && !isControl(element);
  const control = dead && lineage(element).find(isControl);
  return [...inputWithin(element), element, ...(control ? [control] : []), ...clickableLabelsOf(element)];
}

/** A wrapper with the role of a checkbox may have a transparent input over it that takes the click.
 * @param {Element} element */
function inputWithin(element) {
  if (!/^(checkbox|radio|switch)$/.test(element.role ?? '')) return [];
  return [...element.querySelectorAll('input[type=checkbox],input[type=radio]')].filter(isVisible).slice(0, 1);
}

/** A heading's level, and 0 for any other element. @param {Element} element */
export function headingLevel(element) {
  if (!/^h[1-6]$/.test(element.localName) && element.role !== 'heading') return 0;
  return Number(element.ariaLevel) || Number(element.localName[1]) || 2;
}
