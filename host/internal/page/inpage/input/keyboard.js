// What has the keyboard.

import { focusedElement, isControl } from '../dom/controls.js';
import { frameIds } from '../dom/frames.js';
import { Obstacle } from '../dom/obstacle.js';
import { controlName, describe } from '../name/names.js';
import { isPrivate } from '../widget/fill/private.js';
import { roomIn, takesText, watch } from '../widget/fill.js';

/** @import { Args } from '../operations.js' */

/** @type {WeakMap<Element, number>} */
const focusIds = new WeakMap();
let lastFocusId = 0;

/** @param {Element} element */
function focusId(element) {
  if (!focusIds.has(element)) focusIds.set(element, ++lastFocusId);
  return focusIds.get(element) ?? 0;
}

/** @param {Args<'describeFocus'>} args */
export function describeFocus({ typing }) {
  const element = focusedElement();
  const editable = takesText(element) && !element.matches('[readonly]');
  if (editable && typing) watch(element);
  const room = roomIn(element);
  const opaque = !!element && element !== document.body && !editable && !isControl(element);
  return {
    frame: element ? frameIds.get(element) : undefined,
    id: element ? focusId(element) : 0,
    name: editable && typing ? controlName(element) : '',
    editable,
    room,
    full: room === 0,
    line: element instanceof HTMLInputElement,
    opaque,
    secret: !!element && isPrivate(element),
    mac: navigator.platform.startsWith('Mac'),
  };
}

/** @param {Element} element @param {Args<'dispatchKey'>} args */
export function dispatchKey(element, { key, code, event, keyCode }) {
  if (element instanceof HTMLElement) element.focus();
  const init = { key, code, keyCode, which: keyCode, bubbles: true, cancelable: true, composed: true };
  element.dispatchEvent(new KeyboardEvent(event, init));
  return { secret: isPrivate(element) };
}

export function expectFocus() {
  throw new Obstacle(
    'not_editable',
    `the focus is on ${describe(focusedElement() ?? document.documentElement)}, which takes no text`,
    'click a field first, or use fill_input()',
  );
}

/** @param {Args<'expectRoom'>} args */
export function expectRoom({ left }) {
  const cause = `the field is full, and the last ${left} character(s) were not typed`;
  throw new Obstacle('input_rejected', cause, 'see what it holds with look()');
}
