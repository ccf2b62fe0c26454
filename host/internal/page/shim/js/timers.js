// Notes when the timers that a page sets during an action are due, so that a wait need last no longer than they take.

const MAX_NOTED = 2000;

/** @param {import('./shims.js').Shims} shims */
export function shimTimers(shims) {
  /** @type {Map<unknown, number>} */
  const dues = new Map();
  let wrapped = false;
  // See timersAreOver in inpage/settle/timers.js, which asks.
  addEventListener('webhelm-timers', (event) => {
    const [afterId, count, by] = `${/** @type {CustomEvent} */ (event).detail}`.split(' ').map(Number);
    const over = [...dues].filter(([id, due]) => typeof id === 'number' && id > afterId && due <= by);
    if (over.length === count) event.preventDefault();
  });
  return () => {
    if (!wrapped) wrap(shims, dues, () => (wrapped = false));
    wrapped = true;
  };
}

/** The page gets its own functions back once the time is up.
 * @param {import('./shims.js').Shims} shims @param {Map<unknown, number>} dues @param {() => void} onUnwrap */
function wrap(shims, dues, onUnwrap) {
  const own = { setTimeout: window.setTimeout, clearTimeout: window.clearTimeout };
  const wrappers = {
    setTimeout: new Proxy(own.setTimeout, {
      apply(native, self, args) {
        const id = Reflect.apply(native, self, args);
        const now = performance.now();
        if (!shims.isArmed()) unwrap();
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
    onUnwrap();
  };
  Object.assign(window, wrappers);
}
