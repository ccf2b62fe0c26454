// Recognises what a page says in passing: toasts, alerts and signs of being busy.

import { isFixed } from '../dom/layers.js';
import { quote, tidy } from '../dom/strings.js';
import { leadingText } from '../dom/text.js';
import { isDisplayed, isFaded, isPainted } from '../dom/visibility.js';
import { lineage, shadowOf } from '../dom/walk.js';
import { describe } from '../name/names.js';

const MAX_MESSAGE = 300;
const LIVE = '[role=alert],[role=status],[aria-live]:not([aria-live=off]),output';
const NO_MESSAGE =
  'dialog,nav,header,[role*=dialog],[role=menu],[role=listbox],[role=tooltip],[role=option],[role=menuitem]';
const SPINS = ['transform', 'rotate', 'strokeDashoffset', 'backgroundPositionX'];
const BUSY_WORDS = /^(loading|please wait)\b.{0,30}$|^\p{L}+ing\b.{0,30}(…|\.\.\.)$/iu;

/** @param {Element} element */
function shortText(element) {
  const short = element instanceof HTMLElement && (element.textContent?.length ?? 0) < 20 * MAX_MESSAGE;
  if (!short || !isDisplayed(element)) return '';
  const text = tidy(shadowOf(element) ? leadingText(element, 2 * MAX_MESSAGE) : element.innerText, Infinity);
  return text.length <= MAX_MESSAGE ? text : '';
}

/** A component hides its role and its position in its shadow root. A toast's is put at the end of the page. @param {Element} element */
function isToastComponent(element) {
  const root = shadowOf(element);
  if (!root || root.querySelector(`${NO_MESSAGE},input,select,textarea`)) return false;
  return element.parentElement === document.body || !!root.querySelector(LIVE);
}

/** The text of an element that has just changed, if it is a message to the person. @param {Element} element */
export function messageIn(element) {
  if (
    !element.isConnected ||
    element.closest(NO_MESSAGE) ||
    element.querySelector(`${NO_MESSAGE},input,select,textarea`)
  )
    return '';
  const floating = lineage(element).find(isFixed);
  const live =
    element.closest(LIVE) ??
    ((element.childElementCount < 5 && element.querySelector(LIVE)) || isToastComponent(element));
  if (!live && !(floating && shortText(floating) && floating.getBoundingClientRect().height < innerHeight / 3))
    return '';
  const { width, height } = element.getBoundingClientRect();
  const text = width > 2 && height > 2 ? shortText(element) : '';
  return /\p{L}{2}/u.test(text) && !BUSY_WORDS.test(text) ? text : '';
}

/** Says how an element shows that the page is busy, or returns "". @param {Element} element */
export function busySignIn(element) {
  if (!element.isConnected) return '';
  const marked = '[aria-busy=true],[role=progressbar]:not([aria-valuenow]),progress:not([value])';
  const sign = element.matches(marked) ? element : element.querySelector(marked);
  if (sign && isPainted(sign)) return `${describe(sign)} is busy`;
  const text = shortText(element);
  const isCommand = element.closest('a,[role=menuitem],label') || element.querySelector('a,[role=menuitem],input');
  return BUSY_WORDS.test(text) && !isCommand ? `the page says ${quote(text)}` : '';
}

/** The animations that began after a time and can be seen. @param {number} time */
export function runningSince(time) {
  return document.getAnimations().flatMap((animation) => {
    const effect = /** @type {KeyframeEffect | null} */ (animation.effect);
    const isNew = animation.pending || Number(animation.startTime) >= time - 20;
    const target = animation.playState === 'running' && isNew ? effect?.target : undefined;
    return effect && target && isDisplayed(target) ? [{ effect, target }] : [];
  });
}

/** Describes what began to spin after a time. @param {number} time */
export function spinners(time) {
  const spins = (/** @type {KeyframeEffect} */ effect) =>
    effect.getComputedTiming().endTime === Infinity &&
    effect.getKeyframes().some((frame) => SPINS.some((property) => property in frame));
  return runningSince(time)
    .filter(({ effect, target }) => spins(effect) && !isFaded(target))
    .map(({ target }) => `${describe(target)} is spinning`);
}

/** Chrome's own reason for not sending a form, which it shows in a bubble outside the page. @param {HTMLInputElement} field */
export function refusalOf(field) {
  return `${describe(field)} is refused: ${tidy(field.validationMessage, MAX_MESSAGE)}`;
}
