// A <select> that the person opens in the dashboard. Chrome draws its list outside the page, so the dashboard draws one.

import { focusedElement } from '../../dom/controls.js';
import { announceChange } from '../fill/fields.js';
import { optionsOfSelect } from './native.js';

/** The select whose list was told last, with its options as they were. @type {{select: HTMLSelectElement, options: HTMLOptionElement[]} | undefined} */
let offered;
/** The option that the next key is to choose. @type {HTMLOptionElement | undefined} */
let awaited;

/** @param {HTMLOptionElement} option */
function isListed(option) {
  return getComputedStyle(option).display !== 'none' && !option.closest('[hidden]');
}

/** Closes Chrome's list, and returns its options. @param {{clicked: boolean}} request */
export function takeDropdown({ clicked }) {
  const select = focusedElement();
  if (!(select instanceof HTMLSelectElement) || select.multiple || select.size > 1) return [];
  if (getComputedStyle(select).appearance === 'base-select') return []; // that list is in the page
  // In a background tab Chrome opens no list, so the input itself must tell.
  if (clicked && !select.matches(':is(:hover, :open)')) return [];
  refocus(select);
  const options = optionsOfSelect(select).filter(({ element }) => isListed(element));
  offered = { select, options: options.map(({ element }) => element) };
  return options.map(({ element, label, group = '', disabled }) => ({
    label,
    group,
    disabled,
    selected: element.selected,
  }));
}

/** Only a loss of focus closes the list on every system. A page must not hear of it, or it may end the edit.
 * @param {HTMLSelectElement} select */
function refocus(select) {
  const muted = new AbortController();
  for (const type of ['blur', 'focusout', 'focus', 'focusin']) {
    addEventListener(type, (event) => event.stopImmediatePropagation(), { capture: true, signal: muted.signal });
  }
  select.blur();
  select.focus({ preventScroll: true });
  muted.abort();
}

/**
 * Silently selects the option before the wanted one, so that Arrow Down makes the choice, with trusted events.
 * It returns whether that key is needed.
 * @param {{index: number}} request
 */
export function beginDropdownChoice({ index }) {
  const option = offered?.options[index];
  if (!offered || !option?.isConnected || option.selected || option.matches(':disabled')) return false;
  const { select } = offered;
  select.focus({ preventScroll: true });
  select.selectedIndex = option.index - 1;
  awaited = option;
  select.addEventListener('change', noteChange, { once: true });
  return focusedElement() === select;
}

function noteChange() {
  awaited = undefined;
}

/** Makes the choice if the key has not. */
export function endDropdownChoice() {
  if (!offered || !awaited) return;
  awaited.selected = true;
  announceChange(offered.select);
}
