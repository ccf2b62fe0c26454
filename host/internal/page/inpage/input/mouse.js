// The page's side of pressing, scrolling and dragging.

import { outerBoxOf } from '../dom/boxes.js';
import { ownerOfFrame } from '../dom/frames.js';
import { elementAt } from '../dom/layers.js';
import { Obstacle } from '../dom/obstacle.js';
import { notePasswordsAround } from '../dom/passwords.js';
import { after, nextFrame, nextTask } from '../dom/wait.js';
import { lineage } from '../dom/walk.js';
import { elementOf } from '../handles.js';
import { describe } from '../name/names.js';
import { noteTarget } from '../ref/fingerprint.js';
import { acceptLabel } from '../ref/refs.js';
import { checkNoFrameTitle, isRef } from '../selector/selectors.js';
import { afterInput } from '../settle/confirmed.js';
import {
  aim,
  aimToReveal,
  checkEnabled,
  checkVisible,
  covered,
  isForScreenReaders,
  outOfFrame,
  scrollTo,
  shutPicker,
} from './aim.js';
import { armedMonitor, PointerMonitor } from './pointer.js';

/** @import { Args } from '../operations.js' */

/** Libraries that follow a drag on a timer do so about this often, and slide their items for at most this long. */
const DRAG_PAUSE_MS = 60;
const MAX_SLIDE_MS = 600;

/** @param {Element} element @param {Args<'aim'>} args @param {import('../run.js').Target} target */
export async function aimAt(element, { enabled, recentre, monitor, dragging, press, reveal }, { selector, findAgain }) {
  if (reveal) {
    const { point, scrolled } = await aimToReveal(element, reveal === 'row');
    return { ...point, scrolled };
  }
  noteTarget(element);
  notePasswordsAround(lineage(element));
  if (selector) checkNoFrameTitle(element, selector);
  if (press && isForScreenReaders(element)) {
    checkEnabled(element);
    return { x: 0, y: 0, scrolled: false, tooSmall: true };
  }
  const aimed = await aim(element, findAgain, { enabled, recentre });
  if (monitor) {
    shutPicker(aimed.element);
    new PointerMonitor(aimed.element, { byRef: !!selector && isRef(selector), dragging });
  }
  return { ...aimed.point, scrolled: aimed.scrolled };
}

/** Presses a button as a screen reader does. @param {Element} element */
export function activate(element) {
  if (element instanceof HTMLElement) element.click();
}

/** @param {string} frame */
function connectedOwnerOf(frame) {
  const owner = ownerOfFrame(frame);
  if (owner?.isConnected) return owner;
  throw new Obstacle('not_found', "the element's frame left the page", 'look() again');
}

/** @param {Args<'throughFrame'>} args */
export async function throughFrame({ frame, x, y, monitor, scrolled }) {
  const owner = connectedOwnerOf(frame);
  checkVisible(owner);
  // Chrome routes input between processes by what was last painted.
  if (scrolled) await nextFrame().then(nextFrame);
  const point = outOfFrame(owner, { x, y });
  const hit = elementAt(point);
  if (hit !== owner)
    throw hit
      ? covered(owner, hit)
      : new Obstacle('not_visible', `${describe(owner)} lies outside the window`, 'open whatever brings it in');
  if (monitor) new PointerMonitor(null, {});
  return point;
}

/** @param {Args<'pointsOutOfFrame'>} args */
export function pointsOutOfFrame({ frame, points }) {
  const owner = connectedOwnerOf(frame);
  return points.map((point) => outOfFrame(owner, point));
}

/** @param {Element} element */
export function windowBox(element) {
  checkVisible(element);
  return outerBoxOf(element);
}

/** @param {Element} element */
export async function reveal(element) {
  checkVisible(element);
  if (scrollTo(element, 'center')) await nextFrame();
  return {};
}

/** Resolves when a wheel's scrolling has come to rest. */
export async function awaitScrollEnd() {
  let moving = true;
  const note = () => (moving = true);
  addEventListener('scroll', note, true);
  for (let frames = 0; moving && frames < 60; frames++) {
    moving = false;
    await nextFrame().then(nextFrame);
  }
  removeEventListener('scroll', note, true);
}

/** Ends an input: lets the page's queued work run, and reports on the pointer. @param {Args<'flush'>} args */
export async function flush({ handle }) {
  const monitor = armedMonitor();
  monitor?.disarm();
  await nextTask();
  afterInput();
  const element = elementOf(handle);
  if (element && !monitor?.missed) acceptLabel(element);
  return monitor?.report();
}

export function disarm() {
  armedMonitor()?.disarm();
}

/** @param {Args<'watchDrop'>} args */
export function watchDrop({ handle }) {
  new PointerMonitor(elementOf(handle) ?? null, { dropping: true });
}

/** Lets a page that is being dragged over finish making room, and reports on the pointer. */
export async function awaitStill() {
  const brief = (/** @type {Animation} */ animation) =>
    animation.playState === 'running' && Number(animation.effect?.getComputedTiming().endTime) <= MAX_SLIDE_MS;
  await after(DRAG_PAUSE_MS);
  for (let frames = 0; frames < 30 && document.getAnimations().some(brief); frames++) await nextFrame();
  return armedMonitor()?.report();
}

/** Chrome acknowledges a drop before the page has had it. */
export async function awaitDrop() {
  const monitor = armedMonitor();
  for (let frames = 0; frames < 10 && !monitor?.report().dropped; frames++) await nextFrame();
}
