// The values that actions have confirmed. If the page takes one back, the next press that may send it is refused.

import { focusedElement, isField } from '../dom/controls.js';
import { elementAt } from '../dom/layers.js';
import { Obstacle } from '../dom/obstacle.js';
import { isSecret } from '../dom/passwords.js';
import { queryDeep } from '../dom/query.js';
import { cut, quote } from '../dom/strings.js';
import { leadingText } from '../dom/text.js';
import { isRendered } from '../dom/visibility.js';
import { nextTask } from '../dom/wait.js';
import { lineage } from '../dom/walk.js';
import { elementOf } from '../handles.js';
import { controlName, describe } from '../name/names.js';
import { checkedState } from '../name/states.js';
import { isBlank } from '../widget/fill/compare.js';
import { stillMeans } from './lasting.js';

/** @import { Args } from '../operations.js' */
/**
 * @typedef {object} Confirmation
 * @property {Element} element
 * @property {'tick' | 'choice' | 'text' | 'widget'} kind
 * @property {string} value
 * @property {string} name
 * @property {boolean} [pressedSince] a button has been pressed since, which may have been meant to change it
 * @property {boolean} [told] a look has said that it is broken
 */

const MAX_CONFIRMED = 200;
const MAX_WIDGET_TEXT = 4000;
/** A press on one of these changes a value, or shows more, and sends nothing. */
const CHANGES_A_VALUE = `input:not([type=submit],[type=button],[type=image]),select,textarea,label,summary,[contenteditable],
  [role=option],[role=checkbox],[role=radio],[role=switch],[role=combobox],[role=textbox],[role=tab],[role=slider]`;
const TICKS = '[type=checkbox],[type=radio],[role=checkbox],[role=radio],[role=switch]';
const LEAVES = 'a[href]:not([href^="#"],[href=""],[href^="javascript:"],[role=button])';

/** @type {Confirmation[]} */
let confirmed = [];
/** @type {Confirmation[]} those that were intact before the present input, which may be meant to change them */
let exposed = [];

/** @param {(confirmation: Confirmation) => boolean} which */
function forget(which) {
  confirmed = confirmed.filter((confirmation) => !which(confirmation));
}

/** @param {Element} element @param {Confirmation['kind']} kind */
function read(element, kind) {
  if (kind === 'tick') return checkedState(element) === true ? 'ticked' : 'not ticked';
  if (kind === 'widget') return leadingText(element, MAX_WIDGET_TEXT);
  if (element instanceof HTMLSelectElement) return [...element.selectedOptions].map(({ label }) => label).join(', ');
  return /** @type {HTMLInputElement} */ (element).value;
}

/** The element that has the value, and how it is read. @param {Element} named @returns {[Element, Confirmation['kind']]} */
function bearerOf(named) {
  const direct = (named instanceof HTMLLabelElement && named.control) || named;
  if (checkedState(direct) !== undefined) return [direct, 'tick'];
  const fields = isField(direct) ? [direct] : queryDeep('input,textarea,select', direct).filter(isRendered);
  if (fields.length === 1 && fields[0] instanceof HTMLSelectElement) return [fields[0], 'choice'];
  const isTyped = fields.length === 1 && (fields[0] === direct || read(fields[0], 'text'));
  return isTyped && !fields[0].matches('[aria-hidden=true]') ? [fields[0], 'text'] : [direct, 'widget'];
}

/** @param {Args<'confirm'>} args */
export function confirm({ handle, value: shown }) {
  const named = elementOf(handle);
  if (!named?.isConnected) return;
  const [element, kind] = bearerOf(named);
  const value = kind === 'widget' ? cut(shown, MAX_WIDGET_TEXT / 2).replace(/…$/, '') : read(element, kind);
  forget((other) => other.element === element || successorOf(other) === element);
  // A grid shows other records in the same cells once it is sorted or scrolled.
  if (kind === 'widget' && (element.closest('td,[role=gridcell]') || !stillMeans(value, read(element, kind)))) return;
  if (kind === 'text' && isBlank(value)) return;
  confirmed = [...confirmed.slice(1 - MAX_CONFIRMED), { element, kind, value, name: controlName(element) }];
}

/** The element itself, or the only one like it that a redraw has put in its place. @param {Confirmation} confirmation */
function successorOf({ element, name }) {
  if (element.isConnected) return element;
  const keys = element.matches('[type=checkbox],[type=radio]') ? ['name', 'type', 'value'] : ['name', 'type'];
  const alike = queryDeep(CSS.escape(element.localName)).filter(
    (other) =>
      keys.every((key) => other.getAttribute(key) === element.getAttribute(key)) && controlName(other) === name,
  );
  return alike.length === 1 && (name || element.hasAttribute('name')) ? alike[0] : undefined;
}

/** What stands in place of a value that has not lasted. One whose field has gone is not sent at all.
 * @param {Confirmation} confirmation @returns {string | undefined} */
function replacementOf(confirmation) {
  const { kind, value } = confirmation;
  const element = successorOf(confirmation);
  if (!element) return undefined;
  confirmation.element = element;
  const now = read(element, kind);
  return now === value || ((kind === 'text' || kind === 'widget') && stillMeans(value, now)) ? undefined : now;
}

/** @param {Confirmation} confirmation */
function describeChange(confirmation) {
  const { element, kind, value } = confirmation;
  const now = replacementOf(confirmation) ?? '';
  /** @param {string} text */
  const show = (text) =>
    kind === 'tick' ? text : !text ? 'empty' : isSecret(element) ? `${text.length} characters` : quote(cut(text, 60));
  return `${describe(element)} was ${show(value)}, and the page has made it ${show(now)}`;
}

/** @param {Element} element @returns {HTMLFormElement | null} */
function formOf(element) {
  return /** @type {HTMLInputElement} */ (element).form ?? element.closest('form');
}

/** @param {Confirmation} confirmation @param {Element | null} pressed @param {boolean} submits */
function wouldBeSentWrong(confirmation, pressed, submits) {
  const now = replacementOf(confirmation);
  if (now === undefined) return false;
  const [own, pressedIn] = [formOf(confirmation.element), pressed && formOf(pressed)];
  if (!confirmation.pressedSince) return !own || !pressedIn || own === pressedIn;
  const isWiped = confirmation.kind === 'tick' || confirmation.kind === 'choice' || isBlank(now);
  return submits && !!own && own === pressedIn && isWiped;
}

/** @param {Args<'checkPress'>} args */
export function checkPress({ handle, point, elsewhere }) {
  const byKey = !handle && !point && !elsewhere;
  const pressed = (handle ? elementOf(handle) : point ? elementAt(point) : byKey && focusedElement()) || null;
  const around = pressed ? lineage(pressed) : [];
  const control = around.find((outer) => outer.matches(`button,a,[role=button],${CHANGES_A_VALUE}`));
  const maySend = byKey || !control?.matches(`${CHANGES_A_VALUE},${LEAVES}`);
  const submits =
    byKey || !!(control ?? pressed)?.matches('button:not([type=button],[type=reset]),[type=submit],[type=image]');
  const broken = maySend ? confirmed.filter((confirmation) => wouldBeSentWrong(confirmation, pressed, submits)) : [];
  if (broken.length) {
    const cause = `${broken.slice(0, 5).map(describeChange).join('; ')}; so nothing was pressed`;
    forget((confirmation) => broken.includes(confirmation));
    throw new Obstacle('input_rejected', cause, 'set it again, or repeat this call to go on as it is', true);
  }
  // A tick may refill other fields, which is news. Any other press may be meant to, as that on a suggestion is.
  const isTick = !byKey && (control instanceof HTMLLabelElement || !!control?.matches(TICKS));
  const isEntry = !byKey && !!control?.matches('input,select,textarea,[contenteditable]') && !maySend;
  expose((confirmation) => !(isTick || isEntry) || confirmation.kind === 'tick');
  if (!isTick && !isEntry) for (const confirmation of confirmed) confirmation.pressedSince = true;
  forget(({ element, pressedSince }) => !!pressedSince && !formOf(element));
  return { maySend, remaining: confirmed.length };
}

/** @param {(confirmation: Confirmation) => boolean} which */
function expose(which) {
  exposed = confirmed.filter((confirmation) => which(confirmation) && replacementOf(confirmation) === undefined);
}

/** One tick may be meant to change others, as a radio button or "select all" does. */
export function beforeTick() {
  expose(({ kind }) => kind === 'tick');
}

export function beforeScript() {
  expose(() => true);
}

/** Forgets the values that the input or the script has just changed. */
export function afterInput() {
  const changed = exposed.filter((confirmation) => replacementOf(confirmation) !== undefined);
  forget((confirmation) => changed.includes(confirmation));
  exposed = [];
}

export function takeBroken() {
  const broken = confirmed.filter((one) => !one.told && !one.pressedSince && replacementOf(one) !== undefined);
  for (const confirmation of broken) confirmation.told = true;
  return broken.map(describeChange);
}

/** A value that somebody edits, or that has been sent, is no longer the one that was confirmed. */
export function watchConfirmed() {
  /** @param {Event} event */
  const onEdit = (event) => {
    const leavesIt = event instanceof KeyboardEvent && /^(Tab|Enter|Shift|Control|Alt|Meta)$/.test(event.key);
    if (!confirmed.length || !event.isTrusted || leavesIt) return;
    const path = [...event.composedPath(), ...lineage(focusedElement() ?? document.documentElement)];
    forget(({ element }) => path.includes(element));
  };
  for (const type of ['keydown', 'input']) addEventListener(type, onEdit, true);
  // The host's next call may come late enough for an answer to have changed a value too.
  addEventListener('click', () => exposed.length && nextTask().then(afterInput), true);
  for (const type of ['submit', 'reset'])
    addEventListener(type, (event) => forget(({ element }) => formOf(element) === event.target), true);
}
