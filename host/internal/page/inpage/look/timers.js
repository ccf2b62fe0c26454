// Tells whether the page has set a timer. Timer ids count up across all of a document's worlds,
// so the gaps between this world's ids are the page's timers. Nothing in the page's world is touched.

const nativeSetTimeout = setTimeout;
let ownTimers = 0;

/** @param {TimerHandler} handler @param {number} [delay] */
function countedSetTimeout(handler, delay) {
  ownTimers++;
  return nativeSetTimeout(handler, delay);
}

Object.assign(globalThis, { setTimeout: countedSetTimeout });

/** How many timers the page has set so far. */
export function pageTimers() {
  const id = countedSetTimeout(() => {});
  clearTimeout(id);
  return Number(id) - ownTimers;
}
