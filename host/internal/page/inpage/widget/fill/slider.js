// Sliders and spin buttons that are made of ARIA and script.

import { queryDeep } from '../../dom/query.js';
import { cut, quote } from '../../dom/strings.js';
import { isRendered } from '../../dom/visibility.js';
import { lineage } from '../../dom/walk.js';
import { aim } from '../../input/aim.js';
import { describe } from '../../name/names.js';
import { REACTION_MS, slide, until } from '../steps.js';
import { hasFocus, rejected } from './fields.js';
import { pressIn, takeFocus } from './typing.js';

/** @template [T=import('../steps.js').Outcome] @typedef {import('../steps.js').Steps<T>} Steps */

const THUMBS = '[role=slider]:not(input)';
/** Further than this many keys, the pointer goes first. */
const MAX_PRESSES = 200;
const MAX_ROUNDS = 40;

/** The slider itself, or the thumbs in a wrapper. @param {Element} element */
export function thumbsOf(element) {
  const found = element.matches(THUMBS) ? [element] : queryDeep(THUMBS, element).filter(isRendered);
  return /** @type {HTMLElement[]} */ (found);
}

/** @param {Element} thumb */
function positionOf(thumb) {
  return Number.parseFloat(thumb.ariaValueNow ?? thumb.ariaValueText ?? '');
}

/** @param {number} a @param {number} b */
function same(a, b) {
  return Math.abs(a - b) < 1e-6;
}

/** Refuses a number outside the range that an element declares. @param {Element} element @param {number} wanted */
export function checkRange(element, wanted) {
  const [min, max] = [element.ariaValueMin, element.ariaValueMax].map((limit) => Number.parseFloat(limit ?? ''));
  if (wanted < min) throw rejected(`${describe(element)} goes no lower than ${min}`, `pass ${min} or more`);
  if (wanted > max) throw rejected(`${describe(element)} goes no higher than ${max}`, `pass ${max} or less`);
}

/** @param {HTMLElement[]} thumbs @param {string} text one number for each thumb @returns {Steps} */
export async function* fillSlider(thumbs, text) {
  const numbers = thumbs.length > 1 ? text.split(/\s*,\s*/) : [text];
  const wanted = numbers.map((number) => (number.trim() ? Number(number) : Number.NaN));
  if (wanted.length !== thumbs.length || !wanted.every(Number.isFinite)) {
    const cause = `${describe(thumbs[0])} does not take ${quote(cut(text, 60))}`;
    const count = thumbs.length > 1 ? 'a number for each thumb' : 'a number on its scale';
    throw rejected(cause, `pass ${count}, such as ${quote(thumbs.map(positionOf).join(','))}`);
  }
  const moves = thumbs.map((thumb, index) => ({ thumb, from: positionOf(thumb), to: wanted[index] }));
  // The thumb in front moves first, so that it is out of the way.
  if (moves[0].to > moves[0].from) moves.reverse();
  for (const [index, { thumb, from, to }] of moves.entries()) {
    try {
      checkRange(thumb, to);
      checkClear(thumb, to);
      yield* moveTo(thumb, to);
      if (same(positionOf(thumb), to)) continue;
      const nearest = positionOf(thumb);
      yield* moveTo(thumb, from);
      const cause = `${describe(thumb)} does not stop at ${to}, and is at ${positionOf(thumb)}`;
      throw rejected(cause, `the nearest that it reached is ${nearest}`);
    } catch (error) {
      for (const done of moves.slice(0, index).reverse()) yield* moveTo(done.thumb, done.from);
      throw error;
    }
  }
  return {};
}

/** The nearest box that is long beside the thumb. @param {Element} thumb */
function trackOf(thumb) {
  const size = thumb.getBoundingClientRect();
  const track = lineage(thumb).find((outer) => {
    const { width, height } = outer.getBoundingClientRect();
    const long = Math.max(width, height);
    return outer === thumb ? long > 60 && long > 3 * Math.min(width, height) : long > 3 * Math.max(size.width, 8);
  });
  return track ?? thumb;
}

/** A thumb that passes another pushes it, or swaps with it. @param {Element} thumb @param {number} wanted */
function checkClear(thumb, wanted) {
  const between = (/** @type {number} */ other) => (other - positionOf(thumb)) * (wanted - other) > 0;
  const blocker = thumbsOf(trackOf(thumb)).find((other) => other !== thumb && between(positionOf(other)));
  if (!blocker) return;
  const cause = `${describe(thumb)} cannot pass the other thumb, which is at ${positionOf(blocker)}`;
  throw rejected(cause, 'fill that one first');
}

/** @param {HTMLElement} thumb @param {number} wanted @returns {Steps<void>} */
async function* moveTo(thumb, wanted) {
  if (yield* moveByKeys(thumb, wanted, MAX_PRESSES)) return;
  if (thumb.role === 'slider') yield* moveByPointer(thumb, wanted);
  yield* moveByKeys(thumb, wanted, Number.POSITIVE_INFINITY);
}

/** @param {HTMLElement} thumb @param {string} key @param {number} times @returns {Steps<number>} how far it went */
async function* pressTimes(thumb, key, times) {
  const from = positionOf(thumb);
  yield* pressIn(thumb, ...Array(times).fill(key));
  await until(() => positionOf(thumb) !== from, REACTION_MS);
  return positionOf(thumb) - from;
}

/** Learns from each key how far it goes, since steps may be uneven and the scale reversed.
 * @param {HTMLElement} thumb @param {number} wanted @param {number} limit the most keys that are worth it
 * @returns {Steps<boolean>} whether keys got as near as can be */
async function* moveByKeys(thumb, wanted, limit) {
  const left = () => wanted - positionOf(thumb);
  if (same(left(), 0)) return true;
  await takeFocus(thumb);
  if (!hasFocus(thumb)) return false;
  const pairs = [
    ['ArrowRight', 'ArrowLeft'],
    ['ArrowUp', 'ArrowDown'],
  ];
  if (thumb.ariaOrientation === 'vertical' || thumb.role === 'spinbutton') pairs.reverse();
  for (const keys of pairs) {
    let [towards, away] = left() > 0 ? keys : keys.toReversed();
    let step = yield* pressTimes(thumb, towards, 1);
    if (!step) {
      [towards, away] = [away, towards]; // it may stand at the end of a reversed scale
      step = yield* pressTimes(thumb, towards, 1);
    }
    if (!step) continue;
    const [up, down] = step > 0 ? [towards, away] : [away, towards];
    let turns = 0;
    for (let round = 0; round < MAX_ROUNDS && !same(left(), 0); round++) {
      const times = Math.round(Math.abs(left() / step));
      if (times > limit) return false;
      if (times <= 1 && left() * step < 0 && ++turns > 1 && Math.abs(left()) <= Math.abs(step) / 2) break;
      const batch = Math.min(Math.max(1, Math.ceil(times / 2)), MAX_PRESSES);
      step = (yield* pressTimes(thumb, left() > 0 ? up : down, batch)) / batch;
      if (!step) break;
    }
    return true;
  }
  return false;
}

/** Drags to where the value should lie, and corrects by what the slider then says.
 * @param {HTMLElement} thumb @param {number} wanted @returns {Steps<void>} */
async function* moveByPointer(thumb, wanted) {
  const [min, max] = [Number(thumb.ariaValueMin ?? 0), Number(thumb.ariaValueMax ?? 100)];
  const track = trackOf(thumb);
  const { width, height } = track.getBoundingClientRect();
  const vertical = thumb.ariaOrientation === 'vertical' || height > width;
  const reversed = vertical || getComputedStyle(track).direction === 'rtl';
  let pixelsPerUnit = ((reversed ? -1 : 1) * (vertical ? height : width)) / (max - min);
  // Where the role is on the track, a drag begins in its middle.
  let offset = track === thumb ? (positionOf(thumb) - (min + max) / 2) * pixelsPerUnit : 0;
  for (let round = 0; round < 6 && !same(positionOf(thumb), wanted); round++) {
    const from = positionOf(thumb);
    const distance = (wanted - from) * pixelsPerUnit;
    const { point } = await aim(thumb, () => thumb, { enabled: true });
    const box = thumb.getBoundingClientRect();
    const offCentre = vertical ? box.y + box.height / 2 - point.y : box.x + box.width / 2 - point.x;
    const by = offCentre + offset + distance;
    yield vertical ? slide(thumb, 0, by) : slide(thumb, by, 0);
    if (!(await until(() => positionOf(thumb) !== from, REACTION_MS))) return;
    if (track === thumb) offset += distance;
    if (Math.abs(distance) > 20) pixelsPerUnit = distance / (positionOf(thumb) - from);
  }
}
