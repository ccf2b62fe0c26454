// Passes the person's mouse, wheel, keys and paste to the tab on the stage.

import { find } from '../extension/shared/dom.js';
import * as link from './link.js';
import { pointOf } from './stage.js';

const BUTTONS = ['left', 'middle', 'right', 'back', 'forward'];
const LINE_PX = 40;
const SECOND_ESCAPE_MS = 600;

const picture = find('#picture');
// A real field has the focus, because only one gets pastes and input methods.
const keys = /** @type {HTMLTextAreaElement} */ (find('#keys'));

let enabled = false;
/** A button went down on the picture, so the pointer counts wherever it goes. */
let dragging = false;
let escapedAt = Number.NEGATIVE_INFINITY;

/** @param {boolean} on */
export function setEnabled(on) {
  if (on === enabled) return;
  enabled = on;
  keys.hidden = !on;
  if (on) keys.focus({ preventScroll: true });
}

/** @param {MouseEvent | KeyboardEvent} event */
function modifiersOf({ altKey, ctrlKey, metaKey, shiftKey }) {
  return Number(altKey) + 2 * Number(ctrlKey) + 4 * Number(metaKey) + 8 * Number(shiftKey);
}

/**
 * @param {string} type
 * @param {MouseEvent} event
 * @param {object} more
 */
function point(type, event, more) {
  event.preventDefault();
  const pointer = { type, ...pointOf(event), buttons: event.buttons, modifiers: modifiersOf(event), ...more };
  link.send({ action: 'pointer', pointer });
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  const { key, code, keyCode } = event;
  const up = event.type === 'keyup';
  const shortcut = (event.ctrlKey || event.metaKey) && !event.getModifierState('AltGraph');
  const pastes = (shortcut && key.toLowerCase() === 'v') || (event.shiftKey && key === 'Insert');
  // These end in text, which arrives as input to the field.
  if (pastes || event.isComposing || keyCode === 229 || ['Dead', 'Unidentified'].includes(key)) return;
  event.preventDefault();
  if (key === 'Escape' && !up) {
    if (event.timeStamp - escapedAt < SECOND_ESCAPE_MS) return find('#take').focus();
    escapedAt = event.timeStamp;
  }
  const printed = [...key].length === 1 && !shortcut ? key : '';
  const text = key === 'Enter' ? '\r' : printed;
  // AltGr and Option make a character, not a shortcut.
  const modifiers = printed && !/^[a-z]$/i.test(printed) ? 8 * Number(event.shiftKey) : modifiersOf(event);
  link.send({ action: 'key', key: { up, key, code, keyCode, text, modifiers } });
}

function sendText() {
  if (keys.value) link.send({ action: 'text', text: keys.value });
  keys.value = '';
}

picture.addEventListener('mousedown', (event) => {
  if (!enabled) return;
  dragging = true;
  keys.focus({ preventScroll: true });
  point('mousePressed', event, { button: BUTTONS[event.button], clicks: event.detail });
});
addEventListener('mouseup', (event) => {
  if (!dragging) return;
  dragging = event.buttons !== 0;
  point('mouseReleased', event, { button: BUTTONS[event.button], clicks: event.detail });
});
addEventListener('mousemove', (event) => {
  if (!enabled || !(dragging || event.target === picture)) return;
  point('mouseMoved', event, { button: event.buttons & 1 ? 'left' : 'none' });
});
picture.addEventListener(
  'wheel',
  (event) => {
    if (!enabled) return;
    const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : LINE_PX;
    point('mouseWheel', event, { button: 'none', deltaX: event.deltaX * unit, deltaY: event.deltaY * unit });
  },
  { passive: false },
);
picture.addEventListener('contextmenu', (event) => enabled && event.preventDefault());
keys.addEventListener('keydown', onKey);
keys.addEventListener('keyup', onKey);
keys.addEventListener('input', (event) => /** @type {InputEvent} */ (event).isComposing || sendText());
keys.addEventListener('compositionend', sendText);
