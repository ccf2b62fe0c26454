// The list of a <select> that the person has opened in the picture. Chrome's own is drawn outside the page.

import { button, find, make } from '../extension/shared/dom.js';
import * as link from './link.js';

/** @typedef {{label: string, group: string, disabled: boolean, selected: boolean}} Option */

/** A longer list can be searched. */
const SHORT_LIST = 10;

const panel = find('#dropdown');
const list = find('ul', panel);
const filter = /** @type {HTMLInputElement} */ (find('input', panel));

/** @type {Element | null} */
let focusedBefore = null;

/** @param {Option[]} options */
export function open(options) {
  if (panel.hidden) focusedBefore = document.activeElement;
  list.replaceChildren(
    ...options.flatMap((option, index) => {
      const row = make('li', '', createOption(option, index));
      const beginsGroup = option.group && option.group !== options[index - 1]?.group;
      return beginsGroup ? [make('li', 'group detail', option.group), row] : [row];
    }),
  );
  filter.value = '';
  filter.hidden = options.length <= SHORT_LIST;
  panel.hidden = false;
  (choices().find((choice) => choice.ariaCurrent === 'true') ?? choices()[0] ?? find('.cancel', panel)).focus();
}

export function close() {
  if (panel.hidden) return;
  panel.hidden = true;
  list.replaceChildren();
  if (focusedBefore instanceof HTMLElement) focusedBefore.focus({ preventScroll: true });
}

/**
 * @param {Option} option
 * @param {number} index
 */
function createOption({ label, disabled, selected }, index) {
  const onclick = () => {
    link.send({ action: 'choose', index });
    close();
  };
  return Object.assign(button('', label || '(none)'), { disabled, ariaCurrent: String(selected), onclick });
}

function choices() {
  return [.../** @type {NodeListOf<HTMLElement>} */ (list.querySelectorAll('li:not([hidden]) button:enabled'))];
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  const { key, target } = event;
  const all = choices();
  const at = all.indexOf(/** @type {HTMLElement} */ (target));
  if (key === 'Escape') close();
  else if (key === 'ArrowDown') all[at + 1]?.focus();
  else if (key === 'ArrowUp') (all[at - 1] ?? filter).focus();
  else if (key === 'Enter' && target === filter) all[0]?.click();
  else return void (/^\S$/u.test(key) && filter.focus()); // the letter then goes into the search
  event.preventDefault();
}

panel.addEventListener('keydown', onKey);
filter.addEventListener('input', () => {
  const wanted = filter.value.trim().toLowerCase();
  for (const row of list.querySelectorAll('li')) {
    row.hidden = wanted !== '' && (row.matches('.group') || !row.textContent?.toLowerCase().includes(wanted));
  }
});
find('.cancel', panel).addEventListener('click', close);
