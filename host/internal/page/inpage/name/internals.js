// The role and state that a custom element keeps in its ElementInternals. No script outside the element can read
// them, so the host looks them up in the accessibility tree and hands them in.

import { NATIVE_CONTROLS } from '../dom/controls.js';
import { queryRoots } from '../dom/query.js';
import { hasBox } from '../dom/visibility.js';
import { shadowOf } from '../dom/walk.js';
import { listeningElements } from '../model/listeners.js';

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
  const wrapsControl = () => !!(shadowOf(element) ?? element).querySelector(`${NATIVE_CONTROLS},[role]`);
  return custom && (element.matches(MAY_BE_CONTROL) || (element.childElementCount < 3 && !wrapsControl()));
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

/** Adds those that cannot take the focus, and listen for presses. @param {{presses: number[]}} args @returns {number} how many in all */
export function askAboutListeners({ presses }) {
  const unsettled = [...listeningElements(presses, [])].filter((element) => internalRole(element) !== 'generic');
  return askAbout([...new Set([...asked, ...unsettled])]);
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
