// Choosing in a <select> that a person sees.

import { Obstacle } from '../../dom/obstacle.js';
import { quote } from '../../dom/strings.js';
import { nextTask } from '../../dom/wait.js';
import { checkEnabled, checkUnveiled, checkVisible } from '../../input/aim.js';
import { describe } from '../../name/names.js';
import { optionLabel } from '../../name/states.js';
import { acceptLabel } from '../../ref/refs.js';
import { announceChange } from '../fill/fields.js';
import { disabledOption, exactMatch, noSuchOption, partialMatches, reportedValue } from './match.js';

/** @param {HTMLSelectElement} select */
export function optionsOfSelect(select) {
  return [...select.options].map((element) => ({
    element,
    label: optionLabel(element),
    parts: [],
    value: element.value,
    group: element.closest('optgroup')?.label,
    disabled: element.matches(':disabled'),
  }));
}

/** @param {string} name */
export function takesOne(name) {
  return new Obstacle('invalid_argument', `${name} takes one option`, 'pass one', true);
}

/** @param {HTMLSelectElement} select @param {string[]} wanted */
export function nativeOptions(select, wanted) {
  checkVisible(select);
  checkEnabled(select);
  checkUnveiled(select);
  if (wanted.length !== 1 && !select.multiple) throw takesOne(describe(select));
  const all = optionsOfSelect(select);
  const chosen = wanted.map((text) => {
    const exact = exactMatch(all, text);
    const found = exact ? [exact] : partialMatches(all, text);
    if (found.length !== 1) throw noSuchOption(describe(select), text, all);
    if (found[0].disabled) throw disabledOption(found[0]);
    return found[0];
  });
  select.focus();
  if (select.closest('[inert]') || (document.querySelector(':modal') && !select.matches(':focus'))) {
    throw new Obstacle('covered', `${describe(select)} is behind a dialog`, 'dismiss that, then try again');
  }
  return chosen;
}

/** @param {Element} element @param {{options: string[]}} request */
export async function chooseNative(element, { options }) {
  const select = /** @type {HTMLSelectElement} */ (element);
  const chosen = nativeOptions(select, options);
  const isChosen = (/** @type {HTMLOptionElement} */ option) => chosen.some((one) => one.element === option);
  if ([...select.options].some((option) => option.selected !== isChosen(option))) {
    for (const option of select.options) option.selected = isChosen(option);
    announceChange(select);
    await nextTask();
  }
  const now = [...select.selectedOptions].map(optionLabel);
  if (select.isConnected && !chosen.every((option) => now.includes(option.label))) {
    const cause = `the page set ${describe(select)} back to ${quote(now.join(', '))}`;
    throw new Obstacle('input_rejected', cause, 'see what the page asks for in look()', true);
  }
  acceptLabel(select);
  return { value: reportedValue(chosen, options) };
}
