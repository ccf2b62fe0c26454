// Passes the person's mouse, wheel, fingers, keys and paste to the tab on the stage.

import { find } from '../extension/shared/dom.js';
import * as dropdown from './dropdown.js';
import * as link from './link.js';
import { pointOf, scale } from './stage.js';
import { onSwipe } from './touch.js';

const BUTTONS = ['left', 'middle', 'right', 'back', 'forward'];
const LINE_PX = 40;
const SECOND_ESCAPE_MS = 600;
/** The field is never empty, or a phone's keyboard would not tell of Backspace. */
const FILLER = '\u200b';

const picture = find('#picture');
// A real field has the focus, because only one gets pastes and input methods.
const keys = /** @type {HTMLTextAreaElement} */ (find('#keys'));
const keyboardButton = find('#type');
// There the focus brings up a keyboard that covers half the screen.
const touchScreen = matchMedia('(pointer: coarse)');

let enabled = false;
/** The field's text, as far as the tab has been told of it. */
let told = FILLER;
/** A button went down on the picture, so the pointer counts wherever it goes. */
let dragging = false;
let escapedAt = Number.NEGATIVE_INFINITY;

/** @param {boolean} on */
export function setEnabled(on) {
  if (on === enabled) return;
  enabled = on;
  keys.hidden = !on;
  keyboardButton.hidden = !on;
  if (!on) return dropdown.close();
  if (!touchScreen.matches) takeKeys();
  showAddress();
}

/** On a small screen the requests above it, or a keyboard, may have pushed it out of view. */
function showAddress() {
  find('#viewer').scrollIntoView({ block: 'nearest' });
}

/** A form that stands before the page comes first, or a password meant for it would go to the page. */
function takeKeys() {
  const form = document.querySelector('#stage > form:not([hidden])');
  if (form?.contains(document.activeElement)) return;
  find(form ? 'input:not([hidden]), .primary' : '#keys', form ?? document).focus({ preventScroll: true });
}

function emptyField() {
  told = FILLER;
  keys.value = FILLER;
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

/**
 * @param {string} key
 * @param {number} keyCode
 */
function sendPress(key, keyCode, text = '') {
  for (const up of [false, true]) link.send({ action: 'key', key: { up, key, code: key, keyCode, text } });
}

/** Sends what has changed at the end of the field. A phone's keyboard rewrites the word that is being typed. */
function sendEdit() {
  const [before, now] = [[...told], [...keys.value]];
  const differs = before.findIndex((char, index) => char !== now[index]);
  const kept = differs < 0 ? before.length : differs;
  const text = now.slice(kept).join('').replace(FILLER, '');
  // Text that has replaced the filler has deleted nothing.
  for (let left = before.length - (text ? Math.max(kept, 1) : kept); left > 0; left--) sendPress('Backspace', 8);
  if (text) link.send({ action: 'text', text });
  told = keys.value;
}

/** @param {InputEvent} event */
function onInput({ inputType, isComposing }) {
  if (inputType === 'insertLineBreak') sendPress('Enter', 13, '\r');
  else if (!isComposing || touchScreen.matches) sendEdit();
  if (!isComposing) emptyField();
}

picture.addEventListener('mousedown', (event) => {
  if (!enabled) return;
  dragging = true;
  dropdown.close();
  if (!touchScreen.matches) takeKeys();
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
onSwipe((at, { x, y }) => {
  if (!enabled) return find('main').scrollBy(0, y);
  const pointer = { type: 'mouseWheel', ...pointOf(at), button: 'none', deltaX: x * scale(), deltaY: y * scale() };
  link.send({ action: 'pointer', pointer });
});
keyboardButton.addEventListener('mousedown', (event) => event.preventDefault()); // the focus stays where it is
keyboardButton.addEventListener('click', () =>
  touchScreen.matches && document.activeElement === keys ? keys.blur() : takeKeys(),
);
keys.addEventListener('focus', emptyField);
addEventListener('resize', () => document.activeElement === keys && showAddress());
picture.addEventListener('contextmenu', (event) => enabled && event.preventDefault());
keys.addEventListener('keydown', onKey);
keys.addEventListener('keyup', onKey);
keys.addEventListener('input', (event) => onInput(/** @type {InputEvent} */ (event)));
keys.addEventListener('compositionend', () => {
  sendEdit();
  emptyField();
});
