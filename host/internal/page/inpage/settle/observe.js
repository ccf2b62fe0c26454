// Tells the host what the page is doing. The host decides whether that is worth waiting for; see settle/decide.go.

import { leadingText } from '../dom/text.js';
import { hasBox } from '../dom/visibility.js';
import { after, nextFrame, nextTask } from '../dom/wait.js';
import { describe } from '../name/names.js';
import { busySignIn, runningSince, spinners } from './messages.js';
import { pageTimers } from './timers.js';
import { watchPage } from './watch.js';

/** An animation that lasts longer is no transition: it counts a toast down, or the like. */
const MAX_TRANSITION_MS = 1500;
/** Timers from before a step show which of its timers are only a clock's next tick. */
const TIMER_RECALL_MS = 1200;
const MAX_IDLE_WAIT_MS = 100;
const JUST_CHANGED_MS = 40;
/** A page with nothing going on that is blank for this long may be meant so, or drawn where we cannot see. */
const MAX_BLANK_MS = 2500;
/** A question that seems later than this shows that a clock has been set. */
const MAX_LAG_MS = 10_000;

/** What is known of the step that the host last asked about. It had ended by the time of the first question. */
let last = { step: 0, ended: 0, missedTimers: false };

/** This page's clock less the host's, as the quickest question has shown it. */
let clockOffset = Number.POSITIVE_INFINITY;

/** A question that was held up would make a step's first changes seem older than the step. @param {number} sent */
function whenSent(sent) {
  const offset = performance.now() - sent;
  if (offset < clockOffset || offset > clockOffset + MAX_LAG_MS) clockOffset = offset;
  return sent + clockOffset;
}

/** @param {import('../operations.js').Args<'observe'>} args */
export async function observe({ sent, step, began: ago, load, delay, paint }) {
  const watch = watchPage();
  const began = whenSent(sent) - ago;
  if (last.step !== step) last = { step, ended: performance.now(), missedTimers: false };
  const news = () => [...watch.changed].filter(([element, when]) => when >= began && !watch.isAmbient(element, began));
  await (delay ? after(delay) : nextTask());
  if (watch.takeScrollKey())
    await nextFrame().then(nextFrame).then(nextFrame); // a key's scrolling starts late
  else if (paint && news().some(([, when]) => performance.now() - when < JUST_CHANGED_MS)) await nextFrame();
  const working = await hasQueuedTasks();

  const changes = news();
  const fresh = load ? [document.body ?? document.documentElement] : changes.map(([element]) => element);
  const signs = [...(load ? [] : spinners(began)), ...fresh.map((element) => element && busySignIn(element))];
  const shown = [load ? startingUp() : '', ...signs.filter((sign) => !watch.busyBefore.has(sign))].filter(Boolean);
  const transition = transitionSince(began);
  const { timers, missedAny } = pageTimers(began - TIMER_RECALL_MS);
  last.missedTimers ||= missedAny;
  const changed = Math.max(...changes.map(([, when]) => when));
  const now = performance.now();
  return {
    timers: timers.map(([set, delay, ran, repeats]) => ({
      set: now - set,
      delay,
      ran: ran < 0 ? undefined : now - ran,
      repeats: repeats > 0,
    })),
    unseenTimers: last.missedTimers,
    signs: [...new Set(shown)],
    transition,
    scrolling: watch.isScrolling(),
    working,
    changed: changed > last.ended ? now - changed : undefined,
  };
}

/** A task of the lowest priority runs only once a framework has finished drawing in slices. */
function hasQueuedTasks() {
  const idle = /** @type {any} */ (globalThis).scheduler.postTask(() => false, { priority: 'background' });
  return Promise.race([idle, after(MAX_IDLE_WAIT_MS).then(() => true)]);
}

function startingUp() {
  if (document.readyState === 'loading') return 'the document is still loading';
  const { body } = document;
  if (!body || !document.scripts.length || window !== top) return '';
  if (leadingText(body, 1)) return '';
  const blank =
    spinners(0).length > 0 || (performance.now() < MAX_BLANK_MS && ![...body.querySelectorAll('*')].some(isDrawn));
  return blank ? 'the page is still blank' : '';
}

/** @param {Element} element */
function isDrawn(element) {
  return (
    (element.matches('input,button,select,textarea,img,svg,canvas,iframe,frame,object,video,embed,[contenteditable]') ||
      element.localName.includes('-')) &&
    hasBox(element) &&
    element.getBoundingClientRect().height > 0
  );
}

/** @param {number} began */
function transitionSince(began) {
  for (const { effect, target } of runningSince(began)) {
    const onlyTints = effect
      .getKeyframes()
      .every((frame) => Object.keys(frame).every((key) => /color|shadow|offset|easing|composite/i.test(key)));
    const isRipple = !leadingText(target, 1) && getComputedStyle(target).pointerEvents === 'none';
    if (Number(effect.getComputedTiming().endTime) <= MAX_TRANSITION_MS && !onlyTints && !isRipple)
      return `${describe(target)} is in a transition`;
  }
  return '';
}
