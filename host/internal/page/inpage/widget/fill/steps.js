// A widget that needs several inputs is worked by a generator. It yields each input, the host sends
// that as trusted events, and the generator goes on with what the page then shows.

import { focusedElement, nextFrame, nextTask, Obstacle } from '../../dom/dom.js';
import { describe } from '../../name/names.js';
import { hold } from '../../selector/selectors.js';
import { hasFocus, isTextField, roomIn, rowFrom } from './fields.js';

/**
 * @typedef {object} Step one input
 * @property {string[]} [press] keys or chords
 * @property {string} [type] text, as keys
 * @property {string} [insert] text, whole
 * @property {string} [click] a held element
 * @property {number} [clicks]
 * @property {string} [slide] a held element, to drag by dx and dy
 * @property {number} [dx]
 * @property {number} [dy]
 * @property {boolean} [final] the input completes the value, so a navigation may be its effect
 */
/** @typedef {{value?: string, note?: string}} Outcome */
/** @template [T=Outcome] @typedef {AsyncGenerator<Step, T, void>} Steps */

export const IS_MAC = navigator.platform.startsWith('Mac');
export const SELECT_ALL = IS_MAC ? 'Meta+a' : 'Control+a';
export const TO_END = IS_MAC ? 'Meta+ArrowDown' : 'Control+End';

/** How long a page may take to answer an input, when no answer is an answer too. */
export const REACTION_MS = 250;
/** How long it may take to show an effect that must come. */
export const EFFECT_MS = 1500;

/** @type {Steps | undefined} */
let running;

/** @param {Steps} steps */
export function start(steps) {
  running = steps;
  return advance();
}

export async function nextStep() {
  await nextTask();
  return advance();
}

/** @returns {Promise<Outcome & {step?: Step}>} */
async function advance() {
  const next = await running?.next();
  if (!next) return {};
  return next.done ? next.value : { step: next.value };
}

/** Looks after each frame until there is something to find, or the time is up.
 * @template T @param {() => T} find @param {number} limit milliseconds @returns {Promise<T>} */
export async function until(find, limit) {
  const end = performance.now() + limit;
  let found = find();
  // A busy page gets a few frames however long they take.
  for (let frames = 0; !found && (frames < 3 || performance.now() < end); frames++) {
    await nextFrame();
    found = find();
  }
  return found;
}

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
export async function* press(element, ...keys) {
  checkFocus(element);
  yield { press: keys };
}

/** @param {Element} element @param {number} [clicks] @returns {Step} */
export function click(element, clicks = 1) {
  return { click: hold(element), clicks };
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
  else yield* press(field, SELECT_ALL);
  await nextTask(); // a mask learns of the selection from an event
}

/** @param {HTMLElement} field @returns {Steps<void>} */
export async function* empty(field) {
  yield* selectAll(field);
  // In an empty field of tags, the key would remove the last tag.
  if (isTextField(field) && !field.value) return;
  yield* press(field, 'Backspace');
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
