// Finds the point at which the pointer would reach an element, scrolling if it must.

import { boxesOf, imageOf, sameBox } from '../dom/boxes.js';
import { BUTTONS, focusedElement, isControl, isDisabled, receiversOf } from '../dom/controls.js';
import { DIALOGS, lineageAt } from '../dom/layers.js';
import { Obstacle } from '../dom/obstacle.js';
import { isRow } from '../dom/rows.js';
import { largeOverlay } from '../dom/veil.js';
import { hasBox, isExposed, isFaded, isVisible } from '../dom/visibility.js';
import { nextFrame } from '../dom/wait.js';
import { lineage } from '../dom/walk.js';
import { isInReach } from '../look/reach.js';
import { describe } from '../name/names.js';

/** @typedef {import('../dom/boxes.js').Point} Point */

/** The middle first, then further and further out. */
const SAMPLES = [0.5, 0.3, 0.7, 0.1, 0.9, 0.02, 0.98];
/** @type {ScrollLogicalPosition[]} the ends clear what is stuck to the middle of the window */
const ALIGNMENTS = ['center', 'end', 'start'];

/** Points of the element that lie in the window. @param {Element} element @returns {Generator<Point>} */
function* pointsOf(element) {
  const view = document.scrollingElement ?? document.documentElement;
  const [width, height] = [
    Math.min(innerWidth, view.clientWidth || innerWidth),
    Math.min(innerHeight, view.clientHeight || innerHeight),
  ];
  for (const box of boxesOf(element).slice(0, 8)) {
    const [left, top] = [Math.max(box.left, 0), Math.max(box.top, 0)];
    const [across, down] = [Math.min(box.right, width) - left, Math.min(box.bottom, height) - top];
    if (across < 1 || down < 1) continue;
    for (const y of SAMPLES) for (const x of SAMPLES) yield { x: left + across * x, y: top + down * y };
  }
  // A ring or a line is hit only on its stroke.
  const shapes = element instanceof SVGElement ? [element, ...element.querySelectorAll('*')] : [];
  for (const shape of shapes.filter((part) => part instanceof SVGGeometryElement).slice(0, 8)) {
    const length = hasBox(shape) ? shape.getTotalLength() : 0;
    for (const along of length ? SAMPLES : []) {
      const { x, y } = shape.getPointAtLength(along * length).matrixTransform(shape.getScreenCTM() ?? undefined);
      if (x >= 0 && y >= 0 && x < width && y < height) yield { x, y };
    }
  }
}

/** @param {Element} receiver @param {Element} element @returns {Generator<{point: Point, line: Element[], reaches: boolean, clean: boolean}>} */
function* probe(receiver, element) {
  for (const point of pointsOf(receiver)) {
    const line = lineageAt(point);
    const depth = line.indexOf(receiver);
    // A control inside the target would take the click for itself.
    const clean = !line
      .slice(0, depth)
      .some((inner) => inner !== element && (isControl(inner) || inner.localName === 'iframe'));
    yield { point, line, reaches: depth >= 0, clean };
  }
}

/** @param {Element} element @returns {{point?: Point, blocker?: Element}} */
function findPoint(element) {
  let blocker;
  let shared;
  for (const receiver of receiversOf(element).filter(isVisible)) {
    for (const { point, line, reaches, clean } of probe(receiver, element)) {
      if (reaches && clean) return { point };
      if (reaches) shared ??= point;
      else blocker ??= line[0];
    }
  }
  return { point: shared, blocker };
}

/** @param {Element} element @param {ScrollLogicalPosition} alignment @returns {boolean} whether it moved */
export function scrollTo(element, alignment) {
  const onPage = (/** @type {Element} */ receiver) =>
    boxesOf(receiver).some((box) => box.width > 1 && box.right + scrollX > 0);
  const shown = element instanceof HTMLAreaElement ? imageOf(element) : receiversOf(element).find(onPage);
  let subject = shown ?? element;
  while (!subject.getClientRects().length && subject.firstElementChild) subject = subject.firstElementChild;
  const before = subject.getBoundingClientRect();
  subject.scrollIntoView({
    block: alignment,
    inline: alignment === 'center' ? 'nearest' : alignment,
    behavior: 'instant',
  });
  return !sameBox(before, subject.getBoundingClientRect());
}

/** @param {Element} element */
export function checkVisible(element) {
  if (receiversOf(element).some(isVisible)) return;
  const next = element.matches('select option') ? 'use select_option()' : 'open or hover whatever reveals it first';
  throw new Obstacle('not_visible', `${describe(element)} is hidden`, next, element.matches('select option'));
}

/** @param {Element} element */
export function checkEnabled(element) {
  const subjects = [
    lineage(element).find(isControl),
    element,
    element instanceof HTMLLabelElement ? element.control : null,
  ];
  if (subjects.some((subject) => subject && isDisabled(subject))) {
    throw new Obstacle('disabled', `${describe(element)} is disabled`, 'do what the page needs before it enables it');
  }
}

/** Waits for a frame only when something that holds the element is on its way somewhere.
 * One that never comes to rest is left to the pointer monitor. @param {Element} element */
async function checkStill(element) {
  const travels = (/** @type {Animation} */ animation) =>
    animation.playState === 'running' && Number.isFinite(animation.effect?.getComputedTiming().endTime);
  if (!lineage(element).some((outer) => outer.getAnimations().some(travels))) return;
  const before = element.getBoundingClientRect();
  await nextFrame();
  await nextFrame();
  if (!sameBox(before, element.getBoundingClientRect())) {
    throw new Obstacle('unstable', `${describe(element)} keeps moving`, 'try again when it has come to rest');
  }
}

/**
 * @param {Element} element
 * @param {() => Element} find asked again after each scroll, which may recycle a list's rows
 * @param {{enabled?: boolean, recentre?: boolean}} needs
 * @returns {Promise<{element: Element, point: Point, scrolled: boolean}>}
 */
export async function aim(element, find, { enabled, recentre }) {
  checkVisible(element);
  if (enabled) checkEnabled(element);
  await checkStill(element);
  let found = recentre ? {} : findPoint(element);
  let { blocker } = found;
  let scrolled = false;
  for (const alignment of ALIGNMENTS) {
    if (found.point) break;
    if (scrollTo(element, alignment) || recentre) {
      scrolled = true;
      await nextFrame();
      element = find();
    }
    found = findPoint(element);
    blocker = alignment === 'center' ? (found.blocker ?? blocker) : (blocker ?? found.blocker);
  }
  if (found.point) return { element, point: found.point, scrolled };
  throw blocker
    ? covered(element, blocker)
    : new Obstacle('not_visible', `${describe(element)} lies outside the window`, 'open whatever brings it in');
}

/** How far above a concealed control the element may be that reveals it. */
const MAX_HOLDER_LEVELS = 8;

/**
 * Where to hover so that a control may show: on the nearest element around it that the pointer can reach.
 * @param {Element} element the control, or with `inRow` a part of the row in which it is missing
 * @param {boolean} inRow
 */
export async function aimToReveal(element, inRow) {
  const isOpen = (/** @type {Element} */ part) =>
    isVisible(part) && isInReach(part) && getComputedStyle(part).pointerEvents !== 'none';
  const line = lineage(element).slice(0, MAX_HOLDER_LEVELS);
  const concealed = inRow || isFaded(element) || !isOpen(element);
  const holder = concealed && line.find((outer) => isOpen(outer) && (inRow ? isRow(outer) : !isFaded(outer)));
  if (!holder || holder.matches('html,body,main,:scope:hover') || holder.clientHeight > innerHeight)
    throw new Obstacle('not_visible', `no hovering reveals ${describe(element)}`, 'open whatever reveals it first');
  return aim(holder, () => holder, {});
}

/** Whether it is a button of the page as a whole that is too small for any pointer. @param {Element} element */
export function isForScreenReaders(element) {
  if (element.parentElement !== document.body || !element.matches(BUTTONS)) return false;
  const { width, height } = element.getBoundingClientRect();
  return Math.max(width, height) <= 1 && width > 0 && isExposed(element);
}

/** Chrome holds a new document's first paint back until it has content, or for this long. */
const PAINT_HOLDING_MS = 500;

/** Until then, a browser that webhelm did not launch drops input. */
export async function awaitFirstPaint() {
  const [load] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType('navigation'));
  const held = () =>
    performance.now() < (load?.domInteractive ?? 0) + PAINT_HOLDING_MS + 100 &&
    !performance.getEntriesByName('first-contentful-paint').length;
  while (window === top && location.protocol.startsWith('http') && held()) await nextFrame();
}

/** Chrome spends the next press on shutting a list or a calendar of its own. @param {Element} target */
export function shutPicker(target) {
  const focused = focusedElement();
  if (focused instanceof HTMLElement && focused.matches(':is(select,input):is(:open)') && !focused.contains(target))
    focused.blur();
}

/** Keys reach a field under a floating label, and should not reach one under a veil over the whole window.
 * @param {Element} field */
export function checkUnveiled(field) {
  const veil = largeOverlay();
  if (!veil || lineage(field).includes(veil)) return;
  scrollTo(field, 'nearest');
  const { point, blocker } = findPoint(field);
  if (!point && blocker && lineage(blocker).includes(veil)) throw covered(field, blocker);
}

/** @param {Element} element @param {Element} blocker */
export function covered(element, blocker) {
  if (lineage(element).includes(blocker)) {
    const cause = `${describe(element)} takes no pointer input: it is clipped, inert or has pointer-events: none`;
    return new Obstacle('covered', cause, 'open or enable what holds it first');
  }
  const cover = lineage(blocker).find((outer) => outer.matches(DIALOGS) && !outer.contains(element)) ?? blocker;
  return new Obstacle('covered', `${describe(element)} is under ${describe(cover)}`, 'dismiss that, then try again');
}

/** Carries a point in a frame's window out to this one, through borders, padding, zoom and transforms.
 * @param {HTMLElement} owner @param {Point} inner @returns {Point} */
export function outOfFrame(owner, inner) {
  const style = getComputedStyle(owner);
  let matrix = new DOMMatrix();
  for (const outer of lineage(owner)) {
    const { transform, rotate, scale } = getComputedStyle(outer);
    const parts = [
      /^[-\d.]+deg$/.test(rotate) && `rotate(${rotate})`,
      scale !== 'none' && `scale(${scale.split(' ').slice(0, 2)})`,
      transform !== 'none' && transform,
    ];
    matrix = new DOMMatrix(parts.filter(Boolean).join(' ')).multiply(matrix);
  }
  const zoom = owner.currentCSSZoom ?? 1;
  const x = zoom * (owner.clientLeft + Number.parseFloat(style.paddingLeft) + inner.x - owner.offsetWidth / 2);
  const y = zoom * (owner.clientTop + Number.parseFloat(style.paddingTop) + inner.y - owner.offsetHeight / 2);
  const box = owner.getBoundingClientRect();
  return {
    x: box.x + box.width / 2 + matrix.a * x + matrix.c * y,
    y: box.y + box.height / 2 + matrix.b * x + matrix.d * y,
  };
}
