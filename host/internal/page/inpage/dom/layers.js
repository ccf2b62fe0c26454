// What lies over what: floating layers, popups, and what the pointer would hit. What blocks the whole page is in veil.js.

import { boxesOf, middleOf } from './boxes.js';
import { isFaded } from './visibility.js';
import { lineage, shadowOf } from './walk.js';

/** @typedef {import('./boxes.js').Point} Point */

export const DIALOGS = 'dialog,[role*=dialog]';

const POPUPS = `${DIALOGS},[role=menu],[aria-modal=true],[popover]`;
const POPUP_CLASS = /(?:^|[\s_-])(?:modal|dialog|popup|popover|(?:context|dropdown)-menu)(?:\s|$)/i;

/** Whether it is out of the flow, as a menu or a dropdown's list is. @param {Element} element */
export function floats(element) {
  return /^(absolute|fixed)$/.test(getComputedStyle(element).position);
}

/** Whether it floats and also stays in place as the page scrolls, as a dialog or a toast does. @param {Element} element */
export function isFixed(element) {
  return getComputedStyle(element).position === 'fixed';
}

/** Whether it is a dialog, a menu or a tinted backdrop. Unlike floats(), this goes by markup, and so is also true
 * while the popup is closed. @param {Element} element */
export function isPopup(element) {
  if (element.matches(POPUPS) || POPUP_CLASS.test(element.getAttribute('class') ?? ''))
    return !element.matches('main,aside,[role=main],body,html');
  if (element.localName !== 'div' || element.clientHeight < 0.9 * innerHeight) return false;
  return isFixed(element) && /^rgba.*, 0\.\d+\)$/.test(getComputedStyle(element).backgroundColor);
}

/** @param {Point} point @returns {Element | null} */
export function elementAt({ x, y }) {
  let element = document.elementFromPoint(x, y);
  for (let root = element && shadowOf(element); root; root = shadowOf(element)) {
    const inner = root.elementFromPoint(x, y);
    if (!inner || inner.getRootNode() !== root) break;
    element = inner;
  }
  return element;
}

/** What is hit at a point, innermost first. Text in a slot counts as the slot's. @param {Point} point */
export function lineageAt(point) {
  const hit = elementAt(point);
  const covers = (/** @type {DOMRect} */ box) =>
    point.x >= box.left && point.x < box.right && point.y >= box.top && point.y < box.bottom;
  const slots = (hit && shadowOf(hit)?.querySelectorAll('slot')) ?? [];
  return lineage([...slots].find((slot) => boxesOf(slot).some(covers)) ?? hit);
}

/** Whether a person sees it and could press its middle.
 * @param {Element} element @returns {boolean | undefined} undefined if it is above or below the window */
export function isOnTop(element) {
  const box = element.getBoundingClientRect();
  if (Math.min(box.width, box.height) < 4 || isFaded(element)) return false;
  const middle = middleOf(box);
  if (middle.x > 0 && middle.x < innerWidth && (middle.y < 0 || middle.y >= innerHeight)) return undefined;
  return lineage(elementAt(middle)).includes(element);
}

/** The floating layer, such as a menu, that covers the element's middle.
 * There is none for an element that is scrolled out of its pane. @param {Element} element */
export function layerOver(element) {
  const box = element.getBoundingClientRect();
  const hit = lineage(elementAt(middleOf(box)));
  const own = lineage(element);
  const hidesIt = (/** @type {Element} */ outer) => {
    const pane = outer.getBoundingClientRect();
    const outside = box.top < pane.top || box.bottom > pane.bottom;
    return outside && outer.scrollHeight > outer.clientHeight && getComputedStyle(outer).overflowY !== 'visible';
  };
  if (hit.includes(element) || own.some(hidesIt)) return undefined;
  return hit.findLast((outer) => !own.includes(outer) && floats(outer));
}
