// What the keys for copy, cut, paste and selecting do, in a way that leaves the person's clipboards alone.

import {
  beforeInput,
  clipboardEvent,
  copySelection,
  eventTarget,
  fileOf,
  holdsPlainText,
  isImage,
} from '../../shim/js/copying.js';
import { focusedElement } from '../dom/controls.js';

/** @typedef {import('../../shim/js/copying.js').Contents} Contents */

/** @type {Event | undefined} */
let shortcut;
/** @param {Event} event */
const noteShortcut = (event) => {
  if (event.isTrusted) shortcut = event;
};

/** A page that cancels the key, or keeps it from being seen, has its own use for it. */
function pageTookShortcut() {
  removeEventListener('keydown', noteShortcut, true);
  return shortcut?.defaultPrevented ?? true;
}

/** @param {Contents} contents */
function insert(contents) {
  const dataTransfer = new DataTransfer();
  for (const [type, value] of Object.entries(contents)) {
    if (isImage(type)) dataTransfer.items.add(fileOf(type, value));
    else dataTransfer.setData(type, type === 'text/html' ? withoutScripts(value) : value);
  }
  if (!eventTarget(focusedElement()).dispatchEvent(clipboardEvent('paste', dataTransfer))) return;
  const field = focusedElement(); // a listener may have moved the focus
  if (!field?.matches(':read-write') || !dataTransfer.types.length) return;
  const text = dataTransfer.getData('text/plain');
  if (!field.dispatchEvent(beforeInput('insertFromPaste', holdsPlainText(field) ? { data: text } : { dataTransfer })))
    return;
  const images = Object.keys(contents).filter((type) => type === 'image/png');
  const markup =
    dataTransfer.getData('text/html') ||
    images.map((type) => `<img src="data:${type};base64,${btoa(atob(contents[type]))}">`).join('');
  const takesMarkup = !holdsPlainText(field) && field.getAttribute('contenteditable') !== 'plaintext-only';
  if (takesMarkup && markup && insertMarkup(markup)) return;
  // In a single line, a line break would act as Enter.
  const fitted = field instanceof HTMLInputElement ? text.replace(/[\r\n]+$/, '').replace(/\r\n|[\r\n]/g, ' ') : text;
  if (fitted) document.execCommand('insertText', false, fitted);
}

/** One site's markup must not run in another. A Chrome with no sanitiser pastes the plain text. @param {string} markup */
function withoutScripts(markup) {
  const holder = /** @type {any} */ (document.implementation.createHTMLDocument().createElement('div'));
  holder.setHTML?.(markup, { sanitizer: { removeElements: ['style', 'link', 'meta', 'base'] } });
  return holder.innerHTML;
}

/** @param {string} markup */
function insertMarkup(markup) {
  try {
    return document.execCommand('insertHTML', false, markup);
  } catch {
    return false; // the page demands Trusted Types
  }
}

export function expectShortcut() {
  shortcut = undefined;
  addEventListener('keydown', noteShortcut, true);
}

/** @param {{cuts: boolean}} args */
export function copy({ cuts }) {
  return pageTookShortcut() ? null : copySelection(focusedElement(), cuts);
}

/** @param {{contents: Contents}} args */
export function paste({ contents }) {
  if (!pageTookShortcut()) insert(contents);
}

/** With no direction, it selects all. @param {{direction: string, granularity: string}} args */
export function selectText({ direction, granularity }) {
  if (pageTookShortcut()) return;
  if (direction) getSelection()?.modify('extend', direction, granularity);
  else document.execCommand('selectAll');
}

/** Chrome would ask the person. Here it takes a press in this frame, and its parent's consent. */
export function mayReadClipboard() {
  const policy = /** @type {any} */ (document).featurePolicy;
  return navigator.userActivation.isActive && policy?.allowsFeature('clipboard-read') !== false;
}
