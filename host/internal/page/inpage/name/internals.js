// The role and state that a custom element keeps in its ElementInternals. No script outside the element can read
// them, so the host looks them up in the accessibility tree and hands them in.

import { queryRoots } from '../dom/query.js';
import { hasBox } from '../dom/visibility.js';

/** @typedef {{role: string, states: Record<string, string | undefined>}} Internals */

/** Each one costs a call to Chrome. */
const MAX_ASKED = 500;
/** What takes the focus or belongs to a form. Options and tabs often leave the focus to their parent. */
const MAY_BE_CONTROL = '[tabindex],:enabled,:disabled,[tabindex] > *,:enabled > *';

/** @type {WeakMap<Element, Internals>} */
const known = new WeakMap();
/** @type {Element[]} */
let asked = [];

/** @param {Element} element */
function mayHaveInternals(element) {
  const custom = element.localName.includes('-') && element.matches(':defined');
  return custom && element.matches(MAY_BE_CONTROL);
}

/** Notes which elements the host is to look up. @param {Element[]} elements @returns {number} how many */
export function askAbout(elements) {
  asked = elements.filter((element) => mayHaveInternals(element) && hasBox(element)).slice(0, MAX_ASKED);
  return asked.length;
}

/** @param {ParentNode[]} roots */
export function askAboutAll(roots) {
  const css = `:not(span,a,div,input,button,option):is(${MAY_BE_CONTROL})`;
  return askAbout(queryRoots(roots, css));
}

export function askedElements() {
  return asked;
}

/** @param {{found: Internals[]}} answer in the order of askedElements() */
export function addInternals({ found }) {
  for (const [index, element] of asked.entries()) if (found[index]) known.set(element, found[index]);
}

/** @param {Element} element */
export function internalRole(element) {
  return known.get(element)?.role;
}

/** @param {Element} element @param {string} name as the accessibility tree calls it */
export function internalState(element, name) {
  return known.get(element)?.states[name];
}
