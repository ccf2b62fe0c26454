// Rich-text and code editors.

import { nextFrame, nextTask } from '../../dom/wait.js';
import { Entry } from './entry.js';
import { contentOf, drawsPart, editorAround } from './fields.js';
import { confirmText } from './text.js';
import { pressIn, SELECT_ALL, TO_END } from './typing.js';

/** An editor may draw only part of its text, so its own shortcuts select the text or go to its end.
 * @param {HTMLElement} field @param {string} text @param {boolean} clear @returns {import('../steps.js').Steps} */
export async function* fillEditor(field, text, clear) {
  const hiddenField = !!editorAround(field);
  if (!hiddenField) {
    getSelection()?.selectAllChildren(field);
    if (!clear) getSelection()?.collapseToEnd();
    await nextTask(); // an editor learns of the selection from an event
  }
  if (clear || drawsPart(field)) yield* pressIn(field, clear ? SELECT_ALL : TO_END);
  if (!clear && drawsPart(field)) await nextFrame().then(nextFrame); // it draws the lines at its end
  const entry = new Entry(field);
  if (!text && clear && contentOf(field)) yield* pressIn(field, 'Delete');
  if (text && !((hiddenField || isCode(field)) && paste(field, text))) yield { insert: text, final: true };
  entry.unguard();
  await nextTask();
  return yield* confirmText(entry, text, clear ? text : entry.before + text);
}

/** @param {HTMLElement} field */
function isCode(field) {
  const { fontFamily, whiteSpace } = getComputedStyle(field);
  return fontFamily.includes('monospace') && whiteSpace !== 'normal';
}

/** Code editors indent and close brackets as one types, and take pasted text as it is.
 * @param {HTMLElement} field @param {string} text @returns {boolean} whether the editor took it */
function paste(field, text) {
  const clipboardData = new DataTransfer();
  clipboardData.setData('text/plain', text);
  // An editor that finds no list of files here asks the real clipboard for one, and waits for the person's permission.
  clipboardData.setData('text/uri-list', '# none');
  const event = new ClipboardEvent('paste', { clipboardData, bubbles: true, cancelable: true, composed: true });
  return !field.dispatchEvent(event);
}
