// Tells the host of the person's steps. See report in host/internal/showing/tape.go.

import { isField } from '../dom/controls.js';
import { tidy } from '../dom/strings.js';
import { controlName } from '../name/names.js';
import { tellHost } from '../person.js';
import { takeAlerts } from '../settle/alerts.js';
import { describeTarget } from '../target/describe.js';

/** How long after a press the page's change counts as its effect. */
const EFFECT_MS = 400;

/**
 * @typedef {object} Step
 * @property {'click' | 'fill' | 'choose' | 'tick' | 'key' | 'upload' | 'gap'} kind
 * @property {{target: import('../target/parts.js').Target, tied: boolean}} [found] see target.Found in Go
 * @property {string} [element] the same for all steps on one element
 * @property {string} [label] what the element is called, for a step that has no target
 * @property {string[]} [values]
 * @property {boolean} [private]
 * @property {boolean} [on] ticked; for an upload, that the press before it opened the chooser
 * @property {string} [button]
 * @property {string[]} [modifiers]
 * @property {boolean} [onField] its element takes text
 * @property {boolean} [doubtful] it counts only if something follows from it
 * @property {boolean} [anew] the page has emptied the field since the last edit
 */

/** The element of the last step, as it was when the person turned to it. A field's name may change as it fills.
 * @type {{element: Element, found: Step['found'], label: string} | undefined} */
let last;
/** @type {MutationObserver | undefined} */
let effects;
/** @type {WeakMap<Element, string>} */
const ids = new WeakMap();

/** Is slow only for another element than the last, so that keys stay fast. @param {Element} element @param {boolean} [afresh] */
export function named(element, afresh = false) {
  if (afresh || last?.element !== element) {
    if (window === top) tellHost({ alerts: takeAlerts() });
    last = { element, found: describeTarget(element, '', isField(element)), label: tidy(controlName(element), 60) };
  }
  if (!ids.has(element)) ids.set(element, String(Math.random()));
  return { element: ids.get(element), found: last.found, label: last.label };
}

/** @param {Step} step @returns {string} its id */
export function tellStep(step) {
  effects?.disconnect();
  const id = String(Math.random());
  tellHost({ id, step });
  return id;
}

/** Corrects a step that has been told. @param {string} id @param {'confirm' | 'retract' | 'double' | 'drag'} amend */
export function amendStep(id, amend) {
  tellHost({ id, amend });
}

/** Tells of something that no step can repeat. @param {string} what @param {Element | null} element @param {boolean} [doubtful] */
export function tellGap(what, element, doubtful = false) {
  return tellStep({ kind: 'gap', values: [what], label: element ? tidy(controlName(element), 60) : '', doubtful });
}

/** Confirms a doubtful step if the page changes. @param {string} id @returns {() => void} to call when the input has ended */
export function confirmByChange(id) {
  const observer = new MutationObserver(() => {
    observer.disconnect();
    amendStep(id, 'confirm');
  });
  effects = observer;
  observer.observe(document, { subtree: true, childList: true, attributes: true, characterData: true });
  return () => setTimeout(() => observer.disconnect(), EFFECT_MS);
}

/** @param {MouseEvent | KeyboardEvent} event */
export function modifiersOf(event) {
  return ['Alt', 'Control', 'Meta', 'Shift'].filter((name) => event.getModifierState(name));
}
