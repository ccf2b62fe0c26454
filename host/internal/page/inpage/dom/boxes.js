// Where things are in the window.

import { forEachChild } from './walk.js';

/** @typedef {{x: number, y: number}} Point */
/** @typedef {{left: number, top: number, right: number, bottom: number}} Area */

/** @returns {Area} */
export function windowArea() {
  return { left: 0, top: 0, right: innerWidth, bottom: innerHeight };
}

/** @param {Area} a @param {Area} b @returns {Area} */
export function intersect(a, b) {
  return {
    left: Math.max(a.left, b.left),
    top: Math.max(a.top, b.top),
    right: Math.min(a.right, b.right),
    bottom: Math.min(a.bottom, b.bottom),
  };
}

/** Whether they share more than one pixel each way, which is the size of text for screen readers.
 * @param {Area} a @param {Area} b */
export function overlaps(a, b) {
  const shared = intersect(a, b);
  return shared.right - shared.left > 1.5 && shared.bottom - shared.top > 1.5;
}

/** @param {DOMRect} a @param {DOMRect} b */
export function sameBox(a, b) {
  return Math.abs(a.x - b.x) + Math.abs(a.y - b.y) + Math.abs(a.width - b.width) + Math.abs(a.height - b.height) < 0.5;
}

/** The distance between two elements' boxes. It is negative if they overlap. @param {Element} a @param {Element} b */
export function gapBetween(a, b) {
  const { left, top, right, bottom } = intersect(a.getBoundingClientRect(), b.getBoundingClientRect());
  return Math.max(left - right, top - bottom);
}

/** @param {Area} box @returns {Point} */
export function middleOf(box) {
  return { x: (box.left + box.right) / 2, y: (box.top + box.bottom) / 2 };
}

/** @type {Range | undefined} */
let range;

/** The page updates every live Range at each mutation until it is collected, so one serves all measuring.
 * @template T @param {Node} node @param {(range: Range) => T} read */
function measure(node, read) {
  range ??= new Range();
  range.selectNode(node);
  const measured = read(range);
  range.setEnd(document, 0); // so that it keeps no node alive
  return measured;
}

/** @param {Text} node @param {number} [at] only the character at this offset */
export function boxOfText(node, at) {
  return measure(node, (range) => {
    if (at !== undefined) {
      range.setStart(node, at);
      range.setEnd(node, at + 1);
    }
    return range.getBoundingClientRect();
  });
}

/** The boxes that the element covers, or those of its content if it has none. @param {Element} element @returns {DOMRect[]} */
export function boxesOf(element) {
  const solid = (/** @type {DOMRectList} */ boxes) => [...boxes].filter((box) => box.width > 0 && box.height > 0);
  const own = solid(element.getClientRects());
  if (own.length) return own;
  if (element instanceof HTMLAreaElement) return boxesOfImage(element);
  if (element instanceof SVGGeometryElement && getComputedStyle(element).stroke !== 'none') {
    const { x, y, width, height } = element.getBoundingClientRect(); // a level line has no height without its stroke
    return width || height ? [new DOMRect(x - 0.5, y - 0.5, width + 1, height + 1)] : [];
  }
  if (getComputedStyle(element).overflow !== 'visible') return [];
  /** @type {DOMRect[][]} */
  const inner = [];
  forEachChild(element, (child) =>
    inner.push(child instanceof Element ? boxesOf(child) : solid(measure(child, (range) => range.getClientRects()))),
  );
  return inner.flat();
}

/** @param {HTMLAreaElement} area */
export function imageOf(area) {
  return [...document.images].find((image) => image.useMap === `#${area.closest('map')?.name}`);
}

/** @param {HTMLAreaElement} area */
function boxesOfImage(area) {
  const image = imageOf(area)?.getBoundingClientRect();
  const at = area.coords.split(',').map(Number);
  if (!image?.width) return [];
  if (area.shape === 'default' || at.length < 3) return [image];
  if (area.shape.startsWith('circ')) at.splice(0, 3, at[0] - at[2], at[1] - at[2], at[0] + at[2], at[1] + at[2]);
  const [xs, ys] = [0, 1].map((axis) => at.filter((_, i) => i % 2 === axis));
  const [left, top] = [Math.min(...xs), Math.min(...ys)];
  return [new DOMRect(image.x + left, image.y + top, Math.max(...xs) - left, Math.max(...ys) - top)];
}

/** The one box around an element, or the first of its content if it has no size. @param {Element} element */
export function outerBoxOf(element) {
  const own = element.getBoundingClientRect();
  const { x, y, width, height } = own.width && own.height ? own : (boxesOf(element)[0] ?? own);
  return { x, y, width, height };
}
