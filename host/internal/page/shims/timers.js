// Notes when the timers that a page sets during an action are due, so that a look need wait for no longer than they take.
// It runs in the page's own world. Once its time is up, the page gets its own functions back.

/** @typedef {{until: number, dues: Map<unknown, number>, wrapped: boolean}} State */

const STATE = Symbol.for('webhelm.timers');
const MAX_NOTED = 2000;

/** @param {{milliseconds: number}} settings */
export function noteTimers({ milliseconds }) {
  const page = /** @type {any} */ (window);
  if (!page[STATE]) Object.defineProperty(page, STATE, { value: install() });
  /** @type {State} */
  const state = page[STATE];
  state.until = performance.now() + milliseconds;
  if (!state.wrapped) wrap(state);
}

/** See timersAreOver in inpage/settle/timers.js, which asks. */
function install() {
  /** @type {State} */
  const state = { until: 0, dues: new Map(), wrapped: false };
  addEventListener('webhelm-timers', (event) => {
    const [afterId, count, by] = `${/** @type {CustomEvent} */ (event).detail}`.split(' ').map(Number);
    const over = [...state.dues].filter(([id, due]) => typeof id === 'number' && id > afterId && due <= by);
    if (over.length === count) event.preventDefault();
  });
  return state;
}

/** @param {State} state */
function wrap(state) {
  const { dues } = state;
  const own = { setTimeout: window.setTimeout, clearTimeout: window.clearTimeout };
  const wrappers = {
    setTimeout: new Proxy(own.setTimeout, {
      apply(native, self, args) {
        const id = Reflect.apply(native, self, args);
        const now = performance.now();
        if (now >= state.until) unwrap();
        else dues.set(id, now + (typeof args[1] === 'object' ? Infinity : Math.max(Number(args[1]) || 0, 0)));
        if (dues.size > MAX_NOTED) dues.delete(dues.keys().next().value);
        return id;
      },
    }),
    clearTimeout: new Proxy(own.clearTimeout, {
      apply(native, self, args) {
        const due = dues.get(args[0]);
        if (due !== undefined) dues.set(args[0], Math.min(due, performance.now()));
        return Reflect.apply(native, self, args);
      },
    }),
  };
  // A page that has wrapped them in turn keeps them.
  const unwrap = () => {
    if (window.setTimeout !== wrappers.setTimeout || window.clearTimeout !== wrappers.clearTimeout) return;
    Object.assign(window, own);
    state.wrapped = false;
  };
  Object.assign(window, wrappers);
  state.wrapped = true;
}
