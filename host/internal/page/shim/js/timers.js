// Notes the timers and animation frames that a page asks for, so that a wait need last no longer than they take.

/** @typedef {{set: number, delay: number, repeats: boolean, ran?: number, marker?: number}} Timer */

/** No step waits for a longer timer. */
const MAX_DELAY_MS = 1000;
const MAX_NOTED = 400;
const FRAME_MS = 16;

/** @param {import('./state.js').Shims} shims */
export function shimTimers(shims) {
  /** @type {Map<string, Timer>} */
  const timers = new Map();
  /** How many timer ids have been given out through the shim. */
  let ids = 0;
  /** @type {(() => void) | undefined} */
  let unwrap;

  /**
   * A marker of ours runs right after the page's callback, which is left as it is.
   * @param {string} kind @param {Function} mark @param {Function} unmark @param {(args: any[]) => number} delayOf
   * @param {boolean} [repeats]
   * @returns {Record<'set' | 'clear', ProxyHandler<any>>}
   */
  const handlers = (kind, mark, unmark, delayOf, repeats = false) => ({
    set: {
      apply(native, self, args) {
        const id = Reflect.apply(native, self, args);
        /** @type {Timer} */
        const timer = { set: performance.now(), delay: delayOf(args), repeats };
        if (!shims.isArmed()) unwrap?.();
        else if (timer.delay <= MAX_DELAY_MS) {
          timer.marker = Reflect.apply(mark, window, [() => (timer.ran = performance.now()), timer.delay]);
          timers.set(kind + id, timer);
          if (timers.size > MAX_NOTED) timers.delete(evictable(timers));
        }
        if (kind === 'timer') ids += timer.marker ? 2 : 1;
        return id;
      },
    },
    clear: {
      apply(native, self, args) {
        const timer = typeof args[0] === 'number' ? timers.get(kind + args[0]) : undefined;
        if (timer && timer.ran === undefined && performance.now() < timer.set + timer.delay) {
          Reflect.apply(unmark, window, [timer.marker]);
          timers.delete(kind + args[0]);
        }
        return Reflect.apply(native, self, args);
      },
    },
  });
  /** @param {any[]} args */
  const delayOf = ([, delay]) =>
    typeof delay === 'object' && delay ? Number.POSITIVE_INFINITY : Math.max(Number(delay) || 0, 0);
  const timeouts = handlers('timer', setTimeout, clearTimeout, delayOf);
  const frames = handlers('frame', requestAnimationFrame, cancelAnimationFrame, () => FRAME_MS);
  const wrapped = {
    setTimeout: timeouts.set,
    setInterval: handlers('timer', setTimeout, clearTimeout, delayOf, true).set,
    clearTimeout: timeouts.clear,
    clearInterval: timeouts.clear,
    requestAnimationFrame: frames.set,
    cancelAnimationFrame: frames.clear,
  };

  /** See inpage/settle/timers.js, which asks. @param {Event} event */
  const answer = (event) => {
    const since = Number(/** @type {CustomEvent} */ (event).detail);
    const recent = [...timers.values()].filter((timer) => timer.set >= since);
    const list = recent.map(({ set, delay, ran, repeats }) => `${set} ${delay} ${ran ?? -1} ${Number(repeats)}`);
    dispatchEvent(new CustomEvent('webhelm-timers-noted', { detail: [ids, ...list].join(',') }));
  };
  return () => {
    addEventListener('webhelm-timers', answer); // each time, since document.open() drops a window's listeners
    unwrap ??= wrap(wrapped, () => (unwrap = undefined));
  };
}

/** The oldest timer that has run, or else the oldest. @param {Map<string, Timer>} timers */
function evictable(timers) {
  for (const [key, timer] of timers) if (timer.ran !== undefined) return key;
  return timers.keys().next().value ?? '';
}

/** Returns the function that gives the page its own functions back, unless it has wrapped ours in turn.
 * @param {Record<string, ProxyHandler<any>>} handlers @param {() => void} onUnwrap */
function wrap(handlers, onUnwrap) {
  const page = /** @type {any} */ (window);
  const pairs = Object.entries(handlers).map(([name, handler]) => {
    const own = page[name];
    page[name] = new Proxy(own, handler);
    return { name, own, ours: page[name] };
  });
  return () => {
    if (pairs.some(({ name, ours }) => page[name] !== ours)) return;
    for (const { name, own } of pairs) page[name] = own;
    onUnwrap();
  };
}
