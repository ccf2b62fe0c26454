// Choosing with the arrow keys, in a list whose options only a screen reader sees.

import { focusedElement } from '../../dom/controls.js';
import { Obstacle } from '../../dom/obstacle.js';
import { quote, tidy } from '../../dom/strings.js';
import { hasBox, isSeen } from '../../dom/visibility.js';
import { descendants } from '../../dom/walk.js';
import { press, TRANSITION_MS, until } from '../steps.js';
import { Confirmation } from './confirm.js';
import { pickOption } from './match.js';
import { OPTIONS, readOption } from './options.js';

/** @typedef {import('./dropdown.js').Dropdown} Dropdown */

/** @param {Dropdown} dropdown */
function spokenOptions({ face }) {
  const rows = face.controlled.flatMap(descendants).filter((inner) => inner.matches(OPTIONS) && hasBox(inner));
  return rows.map((row) => ({ ...readOption(row), label: tidy(row.ariaLabel ?? row.textContent) }));
}

/** @param {Dropdown} dropdown */
export function hasOnlySpokenOptions(dropdown) {
  const options = spokenOptions(dropdown);
  const unseen = options.length > 0 && !options.some((option) => isSeen(option.element));
  return unseen && !!dropdown.face.expanded && !dropdown.popup.isOpen();
}

/** @param {Dropdown} dropdown @param {string} wanted @returns {import('../steps.js').Steps<import('./options.js').Option>} */
export async function* chooseByKeys(dropdown, wanted) {
  const options = spokenOptions(dropdown);
  const option = pickOption(dropdown.name, wanted, options);
  const position = () => {
    const id = focusedElement()?.getAttribute('aria-activedescendant');
    return spokenOptions(dropdown).findIndex(({ element }) => (id ? element.id === id : element === focusedElement()));
  };
  const goal = options.indexOf(option);
  for (let presses = 0; position() !== goal; presses++) {
    const from = position();
    yield press(from < goal ? 'ArrowDown' : 'ArrowUp');
    if (presses > options.length || !(await until(() => position() !== from, TRANSITION_MS))) {
      const cause = `${quote(option.label)} is not drawn, and the arrow keys do not reach it`;
      throw new Obstacle('not_visible', cause, 'find it with capture_screenshot(), and use click_at_xy()');
    }
  }
  const confirmation = new Confirmation(dropdown, option, dropdown.face.picture(dropdown.inList));
  yield { ...press('Enter'), final: true };
  await confirmation.judge();
  return option;
}
