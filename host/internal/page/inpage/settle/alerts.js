// The warnings and errors that a page shows, which a replay compares with those of its recording.

import { queryDeep } from '../dom/query.js';
import { tidy } from '../dom/strings.js';
import { leadingText } from '../dom/text.js';
import { isVisible } from '../dom/visibility.js';
import { innermost } from '../dom/walk.js';

const MAX_ALERTS = 10;
const MAX_CHARS = 200;
const BY_ROLE = '[role=alert],[aria-live=assertive]';
const BY_NAME = '[class*=error i],[class*=danger],[class*=invalid],[id*=error i]';
const SUCCESS = '[class*=success],[class*=Success]';
/** What holds these is a field's wrapper or a red button, and no message. */
const CONTROLS = 'input,select,textarea,button,a[href],label,[role=button],[role=menuitem],option';

/** Those that came and went since the page was last asked. @type {Set<string>} */
const passed = new Set();

/** @param {Element} element @returns {string} "" unless it is an alert */
function alertIn(element) {
  const isMessage =
    element.matches(BY_ROLE) ||
    !(element.closest(CONTROLS) || element.querySelector('input,select,textarea') || element.closest('tbody tr,pre'));
  if (!isMessage || element.matches(SUCCESS) || element.querySelector(SUCCESS) || !isVisible(element)) return '';
  const { width, height } = element.getBoundingClientRect();
  const text = width > 2 && height > 2 ? leadingText(element, MAX_CHARS, (inner) => inner.matches('button')) : '';
  return /\p{L}{2}/u.test(text) ? text : '';
}

/** Keeps a message that may have gone before anyone asks. @param {Element} element */
export function notePassingAlert(element) {
  const alert = element.closest(BY_ROLE) ?? element.querySelector(BY_ROLE);
  const text = alert && alertIn(alert);
  if (text && passed.size < MAX_ALERTS) passed.add(text);
}

/** Chrome's own refusal of a form, which it shows outside the page. @param {HTMLInputElement} field */
export function noteRefusedField(field) {
  if (passed.size < MAX_ALERTS) passed.add(tidy(field.validationMessage, MAX_CHARS));
}

export function takeAlerts() {
  const shown = queryDeep(`${BY_ROLE},${BY_NAME}`).slice(0, 200).filter(alertIn);
  const texts = new Set([...innermost(shown).map(alertIn), ...passed]);
  passed.clear();
  return [...texts].slice(0, MAX_ALERTS);
}

/** A form that sets a password has two such fields, says so, or asks for much else. */
function asksToSignIn() {
  const passwords = queryDeep('input[type=password]').filter(isVisible);
  const [field] = /** @type {HTMLInputElement[]} */ (passwords);
  if (passwords.length !== 1 || field.autocomplete === 'new-password') return false;
  const typed = 'input:not([type=hidden],[type=checkbox],[type=radio],[type=submit],[type=button]),textarea';
  return queryDeep(typed, field.closest('form') ?? undefined).filter(isVisible).length <= 3;
}

export function signs() {
  return { alerts: takeAlerts(), signIn: asksToSignIn() };
}
