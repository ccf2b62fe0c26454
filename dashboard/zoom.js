// Makes the picture larger than the stage, and moves it about: by buttons, a pinch and a swipe.

import { find } from '../extension/shared/dom.js';

const MAX_ZOOM = 6;
const BUTTON_FACTOR = 1.6;

const frame = find('#frame');
const picture = find('#picture');
const [zoomIn, zoomOut] = ['#zoom-in', '#zoom-out'].map((id) => /** @type {HTMLButtonElement} */ (find(id)));

let zoom = 1;

/**
 * Keeps the part of the picture that is at a point of the window where it is.
 * @param {number} factor
 * @param {{clientX: number, clientY: number}} point
 */
export function zoomBy(factor, { clientX, clientY } = middle()) {
  const before = picture.getBoundingClientRect();
  zoom = Math.min(MAX_ZOOM, Math.max(1, zoom * factor));
  frame.style.setProperty('--zoom', String(zoom));
  zoomIn.disabled = zoom === MAX_ZOOM;
  zoomOut.disabled = zoom === 1;
  if (before.width === 0) return;
  const after = picture.getBoundingClientRect();
  const grown = after.width / before.width;
  frame.scrollBy(
    after.left + (clientX - before.left) * grown - clientX,
    after.top + (clientY - before.top) * grown - clientY,
  );
}

export function resetZoom() {
  zoomBy(0);
}

/**
 * Moves an enlarged picture, and returns what is left of the way once it has reached its edge.
 * @param {number} x
 * @param {number} y
 */
export function pan(x, y) {
  const { scrollLeft, scrollTop } = frame;
  frame.scrollBy(x, y);
  // Scrolling rounds, and that is no way left.
  const left = (/** @type {number} */ wanted, /** @type {number} */ moved) =>
    moved !== 0 && Math.abs(wanted - moved) < 1 ? 0 : wanted - moved;
  return { x: left(x, frame.scrollLeft - scrollLeft), y: left(y, frame.scrollTop - scrollTop) };
}

function middle() {
  const { left, top, width, height } = frame.getBoundingClientRect();
  return { clientX: left + width / 2, clientY: top + height / 2 };
}

zoomIn.addEventListener('click', () => zoomBy(BUTTON_FACTOR));
zoomOut.addEventListener('click', () => zoomBy(1 / BUTTON_FACTOR));
