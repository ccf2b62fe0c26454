// The person's presses. Each is told as the button goes down, since the page may change or leave from then on.

import { isControl, isEditingHost, NATIVE_CONTROLS } from '../dom/controls.js';
import { lineage } from '../dom/walk.js';
import { checkedState } from '../name/states.js';
import { targetOf } from '../person.js';
import { takesText, valueFormatOf } from '../widget/fill/fields.js';
import { amendStep, confirmByChange, modifiersOf, named, tellGap, tellStep } from './steps.js';

export const TICKS = 'input:is([type=checkbox],[type=radio])';
const DRAWN_TICKS = '[role=checkbox],[role=radio],[role=switch]';
/** Their own events tell what came of a press. */
const TELL_THEMSELVES = `${TICKS},select,option,input[type=file]`;
const BUTTON_NAMES = ['left', 'middle', 'right'];
/** A pointer that moves further with its button down is dragging. */
const DRAG_PX = 12;

/** @type {{id: string, x: number, y: number, element: Element, ended: () => void} | undefined} */
let press;
/** The control that the last press or key went to. A script's click on a label is trusted too. @type {Element | undefined} */
let handled;

/** @param {Element} element */
export function noteHandled(element) {
  handled = element;
}

/** @param {Element} element */
export function wasHandled(element) {
  return element === handled;
}

/** @param {Element} element */
function pointsAt(element) {
  return getComputedStyle(element).cursor === 'pointer';
}

/** The control around what was hit, or else the outermost part that the cursor marks as one. @param {Element} hit */
function meantBy(hit) {
  const around = lineage(hit);
  const control = around.find(
    (outer) => isControl(outer) || isEditingHost(outer) || (outer instanceof HTMLLabelElement && outer.control),
  );
  if (control instanceof HTMLLabelElement) return control.control;
  // The rows of a list of options may have no role of their own.
  if (control && (control.localName === 'select' || control.role !== 'listbox')) return control;
  const plain = around.findIndex((outer) => !pointsAt(outer) || outer === control);
  return plain > 0 ? around[plain - 1] : null;
}

/** @param {Element} hit @param {PointerEvent} event */
function isOnScrollbar(hit, { offsetX, offsetY }) {
  const scrolls = hit.scrollHeight > hit.clientHeight || hit.scrollWidth > hit.clientWidth;
  return scrolls && hit.clientWidth > 0 && (offsetX >= hit.clientWidth || offsetY >= hit.clientHeight);
}

/** Tells of a press on a control, by the pointer or by a key. @param {Element} element @param {MouseEvent | KeyboardEvent} event */
export function tellPress(element, event, doubtful = false) {
  const about = named(element, true);
  const button = event instanceof MouseEvent ? BUTTON_NAMES[event.button] : 'left';
  // A replay presses the middle of an element, and in a wide part of the page something else may be there.
  const isWide = element === document.body || !!element.querySelector(about.found?.target.name ? NATIVE_CONTROLS : '*');
  if (about.found && doubtful && isWide && !isControl(element) && !takesText(element)) about.found.tied = true;
  if (element.matches(DRAWN_TICKS) && button === 'left') {
    return tellStep({ kind: 'tick', ...about, on: element.role === 'radio' || checkedState(element) !== true });
  }
  return tellStep({
    kind: 'click',
    ...about,
    button,
    modifiers: modifiersOf(event),
    onField: takesText(element),
    doubtful,
  });
}

/** @param {PointerEvent} event */
export function onPointerDown(event) {
  const hit = targetOf(event);
  press = undefined;
  if (!hit || event.button >= BUTTON_NAMES.length || hit === document.documentElement || isOnScrollbar(hit, event))
    return;
  const control = meantBy(hit);
  const element = control ?? hit;
  handled = element;
  if (element.matches(TELL_THEMSELVES) || valueFormatOf(element)) {
    if (!element.matches('option')) named(element, true);
    return;
  }
  const doubtful = !control || takesText(control) || event.button === 2;
  const id = tellPress(element, event, doubtful);
  press = { id, x: event.clientX, y: event.clientY, element, ended: doubtful ? confirmByChange(id) : () => {} };
}

/** @param {PointerEvent} event */
export function onPointerUp(event) {
  if (!press) return;
  press.ended();
  if (Math.hypot(event.clientX - press.x, event.clientY - press.y) < DRAG_PX || takesText(press.element)) return;
  const onSameButton = press.element.matches('a,button') && event.composedPath().includes(press.element);
  if (!onSameButton) amendStep(press.id, String(getSelection()) ? 'retract' : 'drag');
}

export function onDragStart() {
  if (press) amendStep(press.id, 'drag');
  press = undefined;
}

/** @param {DragEvent} event */
export function onDrop(event) {
  if (event.dataTransfer?.files.length) tellGap('dropped a file on the page', null);
}

/** A finger has begun to scroll. */
export function onPointerCancel() {
  if (press) amendStep(press.id, 'retract');
  press = undefined;
}

export function onDoubleClick() {
  if (press) amendStep(press.id, 'double');
}

/** @param {MouseEvent} event */
export function onClick(event) {
  const element = targetOf(event);
  if (!(element instanceof HTMLInputElement) || !element.matches(TICKS)) return;
  // An arrow key ticks the next radio button of the group.
  const inSameGroup = handled instanceof HTMLInputElement && element.type === 'radio' && handled.name === element.name;
  if (element === handled || inSameGroup) tellStep({ kind: 'tick', ...named(element), on: element.checked });
}
