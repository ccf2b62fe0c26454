// Rich-text and code editors.

import { focusedElement, isEditingHost } from '../../dom/controls.js';
import { breaksLine } from '../../dom/text.js';
import { nextFrame, nextTask } from '../../dom/wait.js';
import { describe } from '../../name/names.js';
import { EFFECT_MS, REACTION_MS, until } from '../steps.js';
import { dense, joinsLines } from './compare.js';
import { Entry } from './entry.js';
import { contentOf, drawsPart, editorAround, hasFocus, quoteContent, rejected, takesText } from './fields.js';
import { confirmText } from './text.js';
import { checkFocus, pressIn, SELECT_ALL, TO_END } from './typing.js';

/** @param {HTMLElement} field @param {string} text @param {boolean} clear @returns {import('../steps.js').Steps} */
export async function* fillEditor(field, text, clear) {
  const hiddenField = !!editorAround(field);
  if (clear) yield* selectContent(field);
  else if (!hiddenField) await placeSelection(field, 'end');
  if (!clear && drawsPart(field)) yield* pressIn(field, TO_END);
  if (!clear && drawsPart(field)) await nextFrame().then(nextFrame); // it draws the lines at its end
  const entry = new Entry(field);
  if (!text && clear && !isEmpty(field)) yield* pressIn(field, 'Delete');
  if (text && !((hiddenField || isCode(field)) && paste(field, text))) yield { insert: text, final: true };
  entry.unguard();
  await nextTask();
  const outcome = yield* confirmText(entry, text, clear ? text : entry.before + text);
  const joined = () => !drawsPart(entry.field) && joinsLines(contentOf(entry.field), text);
  if (!joined()) return outcome;
  if (!clear || field.ariaMultiLine !== 'true') return { ...outcome, note: 'the editor dropped the line breaks' };
  yield* typeLines(field, text);
  if (await until(() => !joined() && dense(contentOf(field)) === dense(text), EFFECT_MS)) return outcome;
  throw rejected(`${describe(field)} takes no line breaks, and holds ${quoteContent(field)}`, 'give it one line');
}

/** A block that drops inserted line breaks takes them as Shift+Enter.
 * @param {HTMLElement} field @param {string} text @returns {import('../steps.js').Steps<void>} */
async function* typeLines(field, text) {
  yield* selectContent(field);
  for (const [index, line] of text.split('\n').entries()) {
    if (index) yield* pressIn(field, 'Shift+Enter');
    await nextFrame();
    checkFocus(field);
    if (line) yield { insert: line };
  }
}

/** A block editor ends with a prompt such as "Type here", which turns into a new block when it gets the focus.
 * @param {HTMLElement} prompt @param {string} text @param {import('../../dom/obstacle.js').Obstacle} otherwise
 * @returns {import('../steps.js').Steps} */
export async function* fillThroughPrompt(prompt, text, otherwise) {
  const before = focusedElement();
  const newBlock = () => {
    const focused = focusedElement();
    return takesText(focused) && focused !== before && isEditingHost(focused) && isEmpty(focused) && focused;
  };
  prompt.focus();
  await until(() => newBlock() || !prompt.isConnected, REACTION_MS);
  const block = prompt.isConnected ? newBlock() : await until(newBlock, EFFECT_MS);
  if (!block) throw otherwise;
  return yield* fillEditor(block, text, true);
}

/** In a block editor, Delete or the shortcut for selecting all would reach beyond an empty block. @param {HTMLElement} field */
function isEmpty(field) {
  return !dense(contentOf(field)) && field.childElementCount < 2 && !field.querySelector('img,hr,table,iframe,video');
}

/** @param {HTMLElement} field @param {'all' | 'end'} where */
export async function placeSelection(field, where) {
  getSelection()?.selectAllChildren(field);
  if (where === 'end') getSelection()?.collapseToEnd();
  await nextTask(); // an editor learns of the selection from an event
}

/** Only an editor's own shortcut selects the lines that it does not draw, and a picture or a table at its edge.
 * But in a block editor the shortcut takes every block once one block's text is selected. So a single block is selected
 * without it, and elsewhere it is pressed with nothing selected. @param {HTMLElement} field @returns {import('../steps.js').Steps<void>} */
async function* selectContent(field) {
  if (editorAround(field)) return yield* pressIn(field, SELECT_ALL);
  const hasBlocks = [...field.children].some((child) => breaksLine(getComputedStyle(child).display));
  if (drawsPart(field) || (hasBlocks && !isEmpty(field))) {
    await placeSelection(field, 'end');
    yield* pressIn(field, SELECT_ALL);
    if (hasFocus(field)) return;
    field.focus();
  }
  await placeSelection(field, 'all');
  checkFocus(field);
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
