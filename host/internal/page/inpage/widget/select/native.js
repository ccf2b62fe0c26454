// Choosing in a <select> that a person sees.

import { Obstacle } from '../../dom/obstacle.js';
import { nextTask } from '../../dom/wait.js';
import { checkEnabled, checkUnveiled, checkVisible } from '../../input/aim.js';
import { describe } from '../../name/names.js';
import { optionLabel } from '../../name/states.js';
import { acceptLabel } from '../../ref/refs.js';
import { announceChange } from '../fill/fields.js';
import { judgeReset, watchCommand } from './command.js';
import { pickOption, reportedValue } from './match.js';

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
  const chosen = wanted.map((text) => pickOption(describe(select), text, all));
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
  const command = watchCommand(select);
  /** @type {string | undefined} */
  let note;
  try {
    if ([...select.options].some((option) => option.selected !== isChosen(option))) {
      for (const option of select.options) option.selected = isChosen(option);
      announceChange(select);
      await nextTask();
    }
    const now = optionsOfSelect(select).filter(({ element }) => element.selected);
    // The page may have drawn the options anew.
    const kept = chosen.every((option) =>
      now.some(
        ({ element, label }) => element === option.element || (label === option.label && !option.element.isConnected),
      ),
    );
    if (select.isConnected && !kept) note = await judgeReset(select, command);
  } finally {
    command?.stop();
  }
  acceptLabel(select);
  return { value: reportedValue(chosen, options), note };
}
