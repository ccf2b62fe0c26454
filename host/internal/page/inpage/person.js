// Tells the host what the person types while they have the tab. It is a bundle of its own, in the same isolated world.

import { isEditingHost } from './dom/controls.js';
import { markSecret, notePasswordsAround, watchPasswords } from './dom/passwords.js';
import { queryDeep } from './dom/query.js';
import { nextTask } from './dom/wait.js';
import { lineage } from './dom/walk.js';
import { isLine, isTextField } from './widget/fill/fields.js';
import { codeBoxesAround, isPrivate } from './widget/fill/private.js';

const RUNNING = Symbol.for('webhelm.person');
const world = /** @type {any} */ (globalThis);

/** @type {WeakMap<Element, string>} what was last reported of each field */
const reported = new WeakMap();
/** @type {(() => unknown)[]} */
const unread = [];
let binding = '';

/** @typedef {(edit: {field: Element, text: string, hidden: boolean, cause: Event}) => void} OnEdit */
/** @type {OnEdit | undefined} */
let onEdit;

/** @param {object} message */
export function tellHost(message) {
  world[binding](JSON.stringify(message));
}

/**
 * @param {boolean} on
 * @param {string} name the function to report to
 * @param {OnEdit} [hear] also learns what a field holds after each edit
 * @returns {AbortSignal | undefined} which ends with the watch
 */
export function watchPerson(on, name, hear) {
  world[RUNNING]?.abort();
  if (!on) return undefined;
  binding = name;
  onEdit = hear;
  world[RUNNING] = new AbortController();
  const options = { capture: true, signal: world[RUNNING].signal };
  for (const type of ['keydown', 'pointerdown']) addEventListener(type, readUnread, options);
  addEventListener('input', onInput, options);
  addEventListener('keydown', onKey, options);
  for (const type of ['keydown', 'beforeinput', 'paste']) addEventListener(type, readAfterPage, options);
  addEventListener('pointerdown', (event) => notePasswordsAround(lineage(targetOf(event))), options);
  watchPasswords(options.signal);
  // They may have begun to type before this arrived.
  for (const field of queryDeep('input[type=password]')) readField(field);
  return options.signal;
}

/** @param {Event} event */
export function targetOf(event) {
  const [target] = event.composedPath();
  return target instanceof Element ? target : null;
}

/** @param {Element} field @param {string} now @param {boolean} hidden @param {Event} [cause] */
function report(field, now, hidden, cause) {
  const before = reported.get(field) ?? '';
  reported.set(field, now);
  if (now && now !== before) tellHost({ before, now, private: hidden });
  if (cause) onEdit?.({ field, text: now, hidden, cause });
}

/** @param {Event} event */
function onInput(event) {
  const target = targetOf(event);
  // A password manager's events are not trusted, and nor are those of a page that fills its own fields.
  if (!target || !(event.isTrusted || isPrivate(target))) return;
  if (readField(target, event) || !(event instanceof InputEvent) || target.matches('input,select')) return;
  // The field lies in a closed shadow root, so its text is put together from the edits.
  const before = reported.get(target) ?? '';
  report(target, event.inputType.startsWith('delete') ? before.slice(0, -1) : before + (event.data ?? ''), true);
}

/** A mask or an editor may change what was typed, or cancel the key and set the value with no input event. @param {Event} event */
async function readAfterPage(event) {
  const field = targetOf(event);
  if (!field || !(isTextField(field) || isEditingHost(field)) || !event.isTrusted) return;
  const content = () => (isTextField(field) ? field.value : field.textContent);
  const before = content();
  unread.push(() => content() !== before && readField(field, event));
  await nextTask();
  readUnread();
}

/** Also runs before the next key or press, which Chrome may put ahead of that task. */
function readUnread() {
  for (const read of unread.splice(0)) read();
}

/** Notes that the next edit in a closed shadow root begins another text. @param {KeyboardEvent} event */
function onKey(event) {
  const target = targetOf(event);
  const selectsAll = (event.ctrlKey || event.metaKey) && event.code === 'KeyA';
  if (target && !target.matches('input,textarea') && (selectsAll || /^(Tab|Enter)$/.test(event.key))) {
    reported.delete(target);
  }
}

/** Reads the whole value, which is right after any correction.
 * @param {Element} field @param {Event} [cause] @returns {boolean} whether it is a field */
function readField(field, cause) {
  if (isEditingHost(field)) {
    report(field, /** @type {HTMLElement} */ (field).innerText, false, cause);
    return true;
  }
  if (!isLine(field) && !(field instanceof HTMLTextAreaElement)) return false;
  const hidden = isPrivate(field);
  const boxes = codeBoxesAround(field);
  const parts = boxes.length ? boxes : [field];
  if (hidden) parts.forEach(markSecret);
  report(parts[0], parts.map((part) => part.value).join(''), hidden, cause);
  return true;
}
