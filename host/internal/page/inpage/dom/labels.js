// Labels. Chrome finds a control's labels by walking the whole document, also inside computedName,
// which makes a form of n fields cost n² to name.

import { untilChange } from './cache.js';
import { queryDeep } from './query.js';

/** Up to this many look-ups in one task, asking Chrome is cheaper than an index. */
const DIRECT_LOOK_UPS = 4;

const usage = untilChange(() => ({ lookUps: 0 }));

const labelIndex = untilChange(() => {
  const labels = /** @type {HTMLLabelElement[]} */ (queryDeep('label'));
  return Map.groupBy(labels, (label) => /** @type {Element | null} */ (label.control));
});

/** @param {Element} element @returns {HTMLLabelElement[]} */
export function labelsOf(element) {
  if (!('labels' in element) || element instanceof HTMLFormElement) return [];
  if (++usage().lookUps > DIRECT_LOOK_UPS) return labelIndex().get(element) ?? [];
  const field = /** @type {HTMLInputElement} */ (element);
  return [...(field.labels ?? [])];
}

/** The labels that pass a click on to a field. @param {Element} element */
export function clickableLabelsOf(element) {
  const takesClicks = 'input:is([type=checkbox],[type=radio],[type=file]),:is(input,select,textarea):not(:disabled)';
  return element.matches(takesClicks) ? labelsOf(element) : [];
}
