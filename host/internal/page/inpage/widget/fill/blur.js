// Many fields read their text only when they lose the focus, and may then rewrite or drop it.

import { labelsOf } from '../../dom/labels.js';
import { floats } from '../../dom/layers.js';
import { lineage } from '../../dom/walk.js';
import { until } from '../steps.js';
import { track } from '../track.js';
import { hasFocus } from './fields.js';

/** @type {WeakSet<Element>} the fields that have been seen on the page without the focus */
const lasting = new WeakSet();

/** Call this before a field is given the focus. @param {HTMLElement} field */
export function noteFocusState(field) {
  if (!hasFocus(field)) lasting.add(field);
}

/** @param {Element} element */
function isSmallPopup(element) {
  const small = element.clientWidth < 500 && element.clientHeight < 400;
  return small && floats(element) && !element.matches(':modal,[aria-modal=true]');
}

/** Whether the focus can leave a field for a moment. An editor that a click opened in place may close, and so
 * may a small popup. Such an editor takes the focus by itself, and has no label. @param {HTMLElement} field */
export function mayBlur(field) {
  const inPlace = !lasting.has(field) && !labelsOf(field).length;
  return hasFocus(field) && !inPlace && !lineage(field).slice(1).some(isSmallPopup);
}

/** Takes the focus from a field, waits for `reacted`, and gives the focus back.
 * @param {HTMLInputElement} field @param {(field: HTMLInputElement) => boolean} reacted @param {number} limit milliseconds
 * @returns {Promise<{text: string, invalid: boolean, field: HTMLInputElement}>} how the field was meanwhile.
 * The page may have drawn it anew. */
export async function readBlurred(field, reacted, limit) {
  const find = /** @type {() => HTMLInputElement} */ (track(field));
  field.blur();
  await until(() => reacted(find()), limit);
  const now = find();
  const seen = { text: now.value, invalid: now.ariaInvalid === 'true', field: now };
  now.focus();
  return seen;
}
