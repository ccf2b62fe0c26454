// The inputs that choosing asks the host for. A generator yields one, and learns whether it reached its target.

import { after } from '../../dom/dom.js';
import { hold } from '../../selector/selectors.js';

/** @typedef {{do: string, target?: string, text?: string, optional?: boolean, last?: boolean, value?: string, note?: string}} Step */
/** @template [T=void] @typedef {AsyncGenerator<Step, T, boolean>} Steps */

const POLL_MS = 20;

/** @param {Element} element @param {Partial<Step>} [more] @returns {Step} */
export function click(element, more) {
  return { do: 'click', target: hold(element), ...more };
}

/** @param {Element} element @returns {Step} */
export function hover(element) {
  return { do: 'hover', target: hold(element), optional: true };
}

/** @param {string} key @returns {Step} */
export function press(key) {
  return { do: 'press', text: key };
}

/** Replaces a field's text. @param {HTMLInputElement} field @param {string} text @returns {Steps} */
export async function* type(field, text) {
  if (!field.value && !text) return;
  field.focus();
  if (!field.matches(':focus')) return; // the text would go to another field
  field.select();
  yield text ? { do: 'type', text } : press('Delete');
}

/** Waits until `read` gives something, for at most `limit` milliseconds. Styles and layout change unheard, so it polls.
 * @template T @param {() => T} read @param {number} limit @returns {Promise<T>} */
export async function until(read, limit) {
  const end = performance.now() + limit;
  for (;;) {
    const began = performance.now();
    const found = read();
    if (found || began >= end) return found;
    await after(Math.max(POLL_MS, performance.now() - began));
  }
}

/** Returns a function that tells for how many milliseconds `read` has given the same. @param {() => string} read */
export function stillness(read) {
  let last = read();
  let since = performance.now();
  return () => {
    const now = read();
    if (now !== last) since = performance.now();
    last = now;
    return performance.now() - since;
  };
}
