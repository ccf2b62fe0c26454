// Fingers on the picture: two zoom it, and one moves it and then scrolls the tab. A tap arrives as a mouse's click.

import { find } from '../extension/shared/dom.js';
import { pan, zoomBy } from './zoom.js';

/** A finger that moves less is tapping. */
const TAP_PX = 8;

const frame = find('#frame');

/** @typedef {{clientX: number, clientY: number}} Point */

/** Where each finger was last. @type {Map<number, Point>} */
const fingers = new Map();
/** Where a swipe began, so that it goes on scrolling the same part of the page. @type {Point} */
let start = { clientX: 0, clientY: 0 };
let swiping = false;

/**
 * @param {Point} a
 * @param {Point} b
 */
function distance(a, b) {
  return Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY);
}

/** @param {(at: Point, way: {x: number, y: number}) => void} scroll Gets the way in pixels of this window. */
export function onSwipe(scroll) {
  frame.addEventListener('pointerdown', ({ pointerType, pointerId, clientX, clientY }) => {
    if (pointerType === 'mouse') return;
    start = { clientX, clientY };
    fingers.set(pointerId, start);
    swiping = false;
  });
  frame.addEventListener('pointermove', ({ pointerId, clientX, clientY }) => {
    const last = fingers.get(pointerId);
    if (!last) return;
    const now = { clientX, clientY };
    const other = [...fingers].find(([id]) => id !== pointerId)?.[1];
    swiping ||= other !== undefined || distance(now, start) > TAP_PX;
    if (!swiping) return;
    fingers.set(pointerId, now);
    if (other) return zoomBy(distance(now, other) / (distance(last, other) || 1), other);
    const way = pan(last.clientX - clientX, last.clientY - clientY);
    if (way.x || way.y) scroll(start, way);
  });
  for (const type of /** @type {const} */ (['pointerup', 'pointercancel'])) {
    addEventListener(type, ({ pointerId }) => fingers.delete(pointerId));
  }
}
