// Tells the person that a press had no effect.

import { find, setText } from './dom.js';

const FAILURE_MS = 8000;

/** @type {ReturnType<typeof setTimeout> | undefined} */
let timer;

/** @param {{text: string}} failure */
export function showFailure({ text }) {
  setText(find('#failure'), text);
  clearTimeout(timer);
  timer = setTimeout(() => setText(find('#failure'), ''), FAILURE_MS);
}
