// Tells whether the page has set a timer. Timer ids count up across all of a document's worlds,
// so the gaps between this world's ids are the page's timers.

/** @typedef {{id: number, count: number}} Timers how many the page had set when an id was given out */

/** @type {Timers} */
export const NO_TIMERS = { id: 0, count: 0 };

const nativeSetTimeout = setTimeout;
let ownTimers = 0;

/** @param {TimerHandler} handler @param {number} [delay] */
function countedSetTimeout(handler, delay) {
  ownTimers++;
  return nativeSetTimeout(handler, delay);
}

Object.assign(globalThis, { setTimeout: countedSetTimeout });

/** @returns {Timers} */
export function pageTimers() {
  const id = Number(countedSetTimeout(() => {}));
  clearTimeout(id);
  return { id, count: id - ownTimers };
}

/** Whether shims/timers.js has seen every timer between two counts, and each was due or cleared by a time.
 * @param {Timers} before @param {Timers} now @param {number} by */
export function timersAreOver(before, now, by) {
  const detail = `${before.id} ${now.count - before.count} ${by}`;
  return !dispatchEvent(new CustomEvent('webhelm-timers', { detail, cancelable: true }));
}
