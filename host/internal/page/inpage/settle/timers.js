// The page's timers, as far as shim/js/timers.js has seen them. Timer ids count up across all of
// a document's worlds, so the ids that neither the shim nor this world has had are timers that the shim missed.

const nativeSetTimeout = setTimeout;
let ownIds = 0;
let missed = 0;

/** @param {TimerHandler} handler @param {number} [delay] */
function countedSetTimeout(handler, delay) {
  ownIds++;
  return nativeSetTimeout(handler, delay);
}

Object.assign(globalThis, { setTimeout: countedSetTimeout });

/** The timers that were set since a time, and whether any has been missed since the last call. @param {number} since */
export function pageTimers(since) {
  let noted = '0';
  /** @param {Event} event */
  const hear = (event) => (noted = `${/** @type {CustomEvent} */ (event).detail}`);
  addEventListener('webhelm-timers-noted', hear);
  dispatchEvent(new CustomEvent('webhelm-timers', { detail: `${since}` }));
  removeEventListener('webhelm-timers-noted', hear);
  const [shimIds, ...list] = noted.split(',');
  const id = Number(countedSetTimeout(() => {}));
  clearTimeout(id);
  const missedBefore = missed;
  missed = id - ownIds - Number(shimIds);
  const timers = list
    .map((entry) => entry.split(' ').map(Number))
    .filter((numbers) => numbers.length === 4 && numbers.every(Number.isFinite));
  return { timers, missedAny: missed > missedBefore };
}

/** Called before input, so that the timers that were missed until now are not blamed on it. */
export function forgetMissedTimers() {
  pageTimers(Number.POSITIVE_INFINITY);
}
