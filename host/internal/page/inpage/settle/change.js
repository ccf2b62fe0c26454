// Lets the host wait out an obstacle: it tries again once the page has changed.

import { after } from '../dom/wait.js';

/** Layout, styles and shadow roots change with no mutation to hear, so a wait also ends after this long. */
const RECHECK_MS = 100;

/** @type {Promise<unknown>} settles when the last obstacle is worth another look */
let changed = Promise.resolve();

/** @param {number} cost how long the failed look took; a busy page gets as long again for itself */
export function expectChange(cost) {
  const observer = new MutationObserver(() => heard(after(cost)));
  /** @type {(rest: Promise<unknown>) => void} */
  let heard = () => {};
  observer.observe(document, { subtree: true, childList: true, attributes: true, characterData: true });
  const mutated = new Promise((resolve) => (heard = resolve));
  changed = Promise.race([mutated, after(Math.max(RECHECK_MS, cost))]).then(() => observer.disconnect());
}

export function awaitChange() {
  return changed;
}
