// What the person types, chooses and uploads. Each edit has the field's whole value, and the host keeps the last.

import { isEditingHost } from '../dom/controls.js';
import { tidy } from '../dom/strings.js';
import { targetOf } from '../person.js';
import { contentOf, editorAround, takesText, valueFormatOf } from '../widget/fill/fields.js';
import { wasHandled } from './presses.js';
import { named, tellGap, tellStep } from './steps.js';

/** Where the person last began an edit. A script's execCommand makes trusted input too, but begins none. @type {Element | null} */
let edited = null;
/** @type {WeakMap<Element, string>} */
const told = new WeakMap();
/** The fields that the page has emptied, as it does with a tag or a message that it has taken. @type {WeakSet<Element>} */
const emptied = new WeakSet();

/** @param {InputEvent} event */
export function onBeforeInput(event) {
  edited = targetOf(event);
  if (!edited) return;
  if (event.inputType.startsWith('format')) tellGap('formatted text', edited);
  else if (!takesText(edited)) tellGap('typed into a field that webhelm cannot see', null);
  else {
    named(edited);
    if (told.get(edited)?.trim() && !isEditingHost(edited) && !contentOf(edited)) emptied.add(edited);
  }
}

/** @type {import('../person.js').OnEdit} */
export function onEdit({ field, text, hidden, cause }) {
  const key = cause instanceof KeyboardEvent ? cause.key : '';
  const byScript = cause instanceof InputEvent && cause.inputType && targetOf(cause) !== edited;
  const isTaken = key === 'Enter' && !(isEditingHost(field) && text.trim());
  if (!cause.isTrusted && text && navigator.userActivation.isActive && field.matches('[type=password]')) {
    tellGap('had a password filled in', field);
  }
  if (!cause.isTrusted || byScript || isTaken || key === 'Escape' || key === 'Tab') return;
  if (cause.type !== 'input' && told.get(field) === text) return;
  if (editorAround(/** @type {HTMLElement} */ (field))) {
    tellGap('typed into a code editor', field);
  } else if (!text && key.length === 1 && !hidden && !(/** @type {KeyboardEvent} */ (cause).ctrlKey)) {
    tellStep({ kind: 'key', ...named(field), values: [key], onField: true }); // as a comma ends a tag
  } else {
    const value = isEditingHost(field) ? text.replace(/\n+$/, '') : text;
    tellStep({ kind: 'fill', ...named(field), values: [value], private: hidden, anew: emptied.delete(field) });
  }
  told.set(field, text);
}

/** For the controls that take no text. @param {Event} event */
export function onInput(event) {
  const field = targetOf(event);
  if (field instanceof HTMLSelectElement) {
    tellStep({
      kind: 'choose',
      ...named(field),
      values: [...field.selectedOptions].map((option) => tidy(option.label, 1000)),
    });
  } else if (field instanceof HTMLInputElement && field.type === 'file') {
    tellStep({ kind: 'upload', ...named(field), on: !wasHandled(field) });
  } else if (field instanceof HTMLInputElement && valueFormatOf(field)) {
    tellStep({ kind: 'fill', ...named(field), values: [field.value] });
  }
}
