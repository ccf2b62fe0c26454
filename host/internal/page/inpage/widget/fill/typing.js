// Steps that type into a field, and check first that it has the focus.

import { focusedElement } from '../../dom/controls.js';
import { Obstacle } from '../../dom/obstacle.js';
import { nextFrame, nextTask } from '../../dom/wait.js';
import { describe } from '../../name/names.js';
import { IS_MAC, press, REACTION_MS, until } from '../steps.js';
import { hasFocus, isTextField, roomIn, rowFrom } from './fields.js';

/** @template T @typedef {import('../steps.js').Steps<T>} Steps */

export const SELECT_ALL = IS_MAC ? 'Meta+a' : 'Control+a';
export const TO_END = IS_MAC ? 'Meta+ArrowDown' : 'Control+End';

/** Keys must never reach anything but the widget that they are meant for. @param {Element} element */
export function checkFocus(element) {
  if (hasFocus(element)) return;
  const cause = `the page moved the focus from ${describe(element)}, which may hold part of the value`;
  throw new Obstacle('covered', cause, 'dismiss what takes the focus, then try again', true);
}

/** @param {HTMLElement} element */
export async function takeFocus(element) {
  if (focusedElement() === element) return;
  element.focus();
  await nextFrame();
}

/** @param {Element} element @param {string[]} keys @returns {Steps<void>} */
export async function* pressIn(element, ...keys) {
  checkFocus(element);
  yield press(...keys);
}

/** Types a key at a time, and goes on from a full box to the next.
 * @param {HTMLElement} field @param {string} text @returns {Steps<void>} */
export async function* typeKeys(field, text) {
  const row = rowFrom(field);
  const characters = [...text];
  let box = field;
  for (const [index, character] of characters.entries()) {
    const next = row[row.indexOf(/** @type {HTMLInputElement} */ (box)) + 1];
    if (next && roomIn(box) === 0 && !(await until(() => !hasFocus(box), REACTION_MS))) next.focus();
    const entered = row.find((other) => other !== box && hasFocus(other));
    entered?.select();
    box = entered ?? box;
    checkFocus(box);
    yield { type: character, final: index === characters.length - 1 };
  }
}

/** @param {HTMLElement} field @returns {Steps<void>} */
export async function* selectAll(field) {
  await takeFocus(field);
  checkFocus(field);
  if (isTextField(field)) field.select();
  else yield* pressIn(field, SELECT_ALL);
  await nextTask(); // a mask learns of the selection from an event
}

/** @param {HTMLElement} field @returns {Steps<void>} */
export async function* empty(field) {
  yield* selectAll(field);
  // In an empty field of tags, the key would remove the last tag.
  if (isTextField(field) && !field.value) return;
  yield* pressIn(field, 'Backspace');
  await nextFrame(); // a mask places its caret by now
}

/** @param {HTMLElement} field @param {string} text @returns {Steps<void>} */
export async function* replace(field, text) {
  if (!text) return yield* empty(field);
  yield* selectAll(field);
  yield { insert: text };
}

/** @param {HTMLElement} field @param {string} text @returns {Steps<void>} */
export async function* retype(field, text) {
  yield* empty(field);
  yield* typeKeys(field, text);
}
