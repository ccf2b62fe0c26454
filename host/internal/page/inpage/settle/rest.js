// Waits until the page has finished what an action, or its own load, began. The host waits for requests.

import { leadingText } from '../dom/text.js';
import { hasBox } from '../dom/visibility.js';
import { after, nextFrame, nextTask } from '../dom/wait.js';
import { describe } from '../name/names.js';
import { busySignIn, runningSince, spinners } from './messages.js';
import { NO_TIMERS, pageTimers, timersAreOver } from './timers.js';
import { watchPage } from './watch.js';

/** A timer that the page has set gets this long to fire. Typing is often debounced. */
const TIMER_GRACE_MS = 380;
const TYPING_GRACE_MS = 620;
/** A page that has just changed gets this long to go on, as one that draws frame by frame does. */
const QUIET_MS = 40;
/** An animation that lasts longer is no transition: it counts a toast down, or the like. */
const MAX_TRANSITION_MS = 1500;
const POLL_MS = 25;

/**
 * Times are in milliseconds before now, and absent if nothing was done since the last look.
 * @typedef {object} Since
 * @property {number} [began] the first action, or this document's load
 * @property {number} [ended] the last action, or the last request that it led to
 * @property {boolean} typed
 * @property {boolean} scrolled whether an action's point may have been to scroll
 * @property {boolean} loaded true when nothing has been done since the document's load
 */

/** @param {Since & {timeout: number}} request @returns {Promise<string>} what is still going on, or "" */
export async function rest({ began, ended, typed, scrolled, loaded, timeout }) {
  const watch = watchPage();
  const start = performance.now();
  const actionBegan = start - (began ?? 0);
  const timersBefore = loaded ? NO_TIMERS : watch.timers;
  let timers = timersBefore.count;
  let [cause, timersDue] = [start - (ended ?? Infinity), 0];
  // Timers run in order, so all that were due before this world's last one have run.
  let woke = start;
  await (typed && scrolled ? nextFrame().then(nextFrame).then(nextFrame) : nextTask()); // a key's scrolling starts late
  for (;;) {
    const now = performance.now();
    const news = [...watch.changed].filter(([element]) => !watch.isAmbient(element, actionBegan));
    const lastChange = Math.max(-Infinity, ...news.map(([, when]) => when));
    // Timers count only when set along with an action or its changes; others belong to clocks.
    const [set, grace] = [pageTimers(), typed ? TYPING_GRACE_MS : TIMER_GRACE_MS];
    if (ended !== undefined && lastChange > start) cause = Math.max(cause, lastChange);
    if (set.count > timers && (now < cause + 2 * POLL_MS || !timersDue)) timersDue = cause + grace;
    timers = set.count;
    // A timer's work gets as long to show as any change gets to go on.
    const timersOver = now >= timersDue || timersAreOver(timersBefore, set, woke - QUIET_MS);
    const fresh = loaded ? [document.body ?? document.documentElement] : news.map(([element]) => element);
    const signs = () => [
      ...(loaded ? [] : spinners(actionBegan)),
      ...fresh.map((element) => element && busySignIn(element)),
    ];
    const pending =
      (ended !== undefined && (startingUp() || signs().find((sign) => sign && !watch.busyBefore.has(sign)))) ||
      transitionSince(actionBegan) ||
      (watch.isScrolling() && now - start + (ended ?? Infinity) < MAX_TRANSITION_MS && 'the page is scrolling') ||
      (lastChange > start && now - lastChange < QUIET_MS && 'the page keeps changing');
    if (!pending && timersOver) {
      if (now - lastChange >= QUIET_MS || lastChange === -Infinity) return '';
      await nextFrame(); // what a handler left for the next frame
      if (![...watch.changed].some(([element, when]) => when > now && !watch.isAmbient(element, actionBegan)))
        return '';
    } else if (now - start >= timeout) return pending || '';
    else {
      woke = performance.now() + POLL_MS;
      await after(POLL_MS);
    }
    if (performance.now() - start >= timeout + POLL_MS) return pending || 'the page keeps changing';
  }
}

function startingUp() {
  if (document.readyState === 'loading') return 'the document is still loading';
  const { body } = document;
  if (!body || !document.scripts.length || window !== top) return '';
  const blank = !leadingText(body, 1) && (spinners(0).length > 0 || ![...body.querySelectorAll('*')].some(isDrawn));
  return blank ? 'the page is still blank' : '';
}

/** @param {Element} element */
function isDrawn(element) {
  return (
    (element.matches('input,button,select,textarea,img,svg,canvas,iframe,video,embed') ||
      element.localName.includes('-')) &&
    hasBox(element) &&
    element.getBoundingClientRect().height > 0
  );
}

/** @param {number} actionBegan */
function transitionSince(actionBegan) {
  for (const { effect, target } of runningSince(actionBegan)) {
    const onlyTints = effect
      .getKeyframes()
      .every((frame) => Object.keys(frame).every((key) => /color|shadow|offset|easing|composite/i.test(key)));
    if (Number(effect.getComputedTiming().endTime) <= MAX_TRANSITION_MS && !onlyTints)
      return `${describe(target)} is in a transition`;
  }
  return '';
}
