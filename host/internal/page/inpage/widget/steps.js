// A widget that needs several inputs is worked by a generator. It yields each input as a step, the host
// sends that as trusted events, and the generator goes on with what the page then shows.

import { Obstacle } from '../dom/obstacle.js';
import { after, nextFrame, nextTask } from '../dom/wait.js';
import { elementOf, handleOf } from '../handles.js';
import { acceptLabel } from '../ref/refs.js';

/**
 * @typedef {object} Step one input
 * @property {number} [click] the handle of an element
 * @property {number} [clicks] 1 unless given
 * @property {number} [hover] the handle of an element
 * @property {number} [slide] the handle of an element to drag by dx and dy
 * @property {number} [dx]
 * @property {number} [dy]
 * @property {string[]} [press] keys or chords
 * @property {boolean} [mac] whether the keys go to a browser on macOS
 * @property {string} [type] text, as keys
 * @property {string} [insert] text, whole
 * @property {boolean} [optional] if the element is out of reach, the yield gives false and the steps go on
 * @property {boolean} [final] the input completes the value, so a navigation or a dialog may be its effect
 * @property {string} [value] what to report in that case
 */
/**
 * @typedef {object} Outcome
 * @property {string} [value]
 * @property {string} [note]
 * @property {boolean} [uncommitted] the note is about text that Enter would commit
 */
/** @typedef {Outcome & {step?: Step}} Progress the next step, or else the outcome */
/** @template [T=Outcome] @typedef {AsyncGenerator<Step, T, boolean>} Steps */

export const IS_MAC = navigator.platform.startsWith('Mac');

/** How long to wait for a reaction that may never come. */
export const REACTION_MS = 250;
/** How long a list takes to appear or to go, if it needs nothing from a server. */
export const TRANSITION_MS = 500;
/** How long to wait for an effect that must come. */
export const EFFECT_MS = 1500;

/** @type {Steps | undefined} */
let running;

/** Makes these the steps that nextStep runs. @param {Steps} steps */
export function prepare(steps) {
  running = steps;
}

/** Runs steps up to their first input. @param {Steps} steps */
export function start(steps) {
  prepare(steps);
  return advance(true);
}

/** @param {{handle: number, missed: boolean}} last whether the element of the last step was out of reach */
export async function nextStep({ missed }) {
  await nextTask();
  return advance(!missed);
}

/** @param {boolean} reached @returns {Promise<Progress>} */
async function advance(reached) {
  if (!running) throw new Obstacle('outcome_unknown', 'the page was replaced', 'look() before you repeat it', true);
  const next = await running.next(reached);
  return next.done ? next.value : { step: next.value };
}

/** Once a final step has arrived, the later ones are final too: its navigation may begin during any of them.
 * @template T @param {Steps<T>} steps @returns {Steps<T>} */
export async function* stayingFinal(steps) {
  /** @type {Step} */
  let completed = {};
  let next = await steps.next();
  while (!next.done) {
    const { final, value } = next.value;
    const reached = yield { ...next.value, ...completed };
    if (final && reached) completed = { final, value };
    next = await steps.next(reached);
  }
  return next.value;
}

/** @param {Element} element @param {Step} [more] @returns {Step} */
export function click(element, more) {
  return { click: handleOf(element), ...more };
}

/** @param {Element} element @returns {Step} */
export function hover(element) {
  return { hover: handleOf(element), optional: true };
}

/** @param {Element} element @param {number} dx @param {number} dy @returns {Step} */
export function slide(element, dx, dy) {
  return { slide: handleOf(element), dx, dy };
}

/** Presses keys wherever the focus is. @param {string[]} keys @returns {Step} */
export function press(...keys) {
  return { press: keys, mac: IS_MAC };
}

/** Calls `find` after each frame until it gives something. Styles and layout change with no event to wait for.
 * @template T @param {() => T} find @param {number} limit milliseconds @returns {Promise<T>} */
export async function until(find, limit) {
  const end = performance.now() + limit;
  for (let frames = 0; ; frames++) {
    const began = performance.now();
    const found = find();
    // A busy page gets a few frames, however long they take.
    if (found || (frames >= 3 && began >= end)) return found;
    // A slow search leaves the page as much time as it took.
    await Promise.all([nextFrame(), after(performance.now() - began)]);
  }
}

/** Wraps an operation of filling, so that what it does to its element's label leaves the ref good.
 * @template {{handle: number}} A @template R @param {(args: A) => Promise<R>} operation @returns {(args: A) => Promise<R>} */
export function acceptingLabel(operation) {
  return (args) =>
    operation(args).finally(() => {
      const element = elementOf(args.handle);
      if (element) acceptLabel(element);
    });
}
