// A press may remove its row, and another button then slides under the pointer.

const DOUBLE_CLICK_MS = 500;
const SAME_PLACE_PX = 8;
const SETTLE_MS = 500;
const CHECK_MS = 50;

/** Drops the second half of a double click on a button, so that it never presses another, or undoes the first. */
export function ignoreDoubleClicks() {
  /** @type {{x: number, y: number, at: number, control: Element} | undefined} */
  let last;
  /** @param {MouseEvent} event */
  const onClick = (event) => {
    const control = event.target instanceof Element ? event.target.closest('button, a, input[type=checkbox]') : null;
    if (!control || event.detail === 0) return; // the keyboard's clicks have no detail
    const { screenX: x, screenY: y, timeStamp: at } = event;
    const soon = last && at - last.at < DOUBLE_CLICK_MS && Math.hypot(x - last.x, y - last.y) < SAME_PLACE_PX;
    if (event.detail > 1 || (soon && last?.control !== control)) {
      event.preventDefault();
      event.stopPropagation();
    } else {
      last = { x, y, at, control };
    }
  };
  addEventListener('click', onClick, { capture: true });
}

/** @type {Map<HTMLButtonElement, {place: string, since: number}>} */
const guarded = new Map();
/** @type {ReturnType<typeof setInterval> | undefined} */
let watch;

/**
 * Makes a button that gives an agent something safe from a press that was meant for what was there before.
 * It is disabled until it has stood still for a moment, and takes no Enter. Space presses it.
 * @param {HTMLButtonElement} control
 * @param {() => void} onPress
 */
export function guardPress(control, onPress) {
  if (!guarded.has(control)) {
    control.disabled = true;
    guarded.set(control, { place: '', since: 0 });
  }
  watch ??= setInterval(checkPlaces, CHECK_MS);
  control.onkeydown = (event) => {
    if (event.key === 'Enter') event.preventDefault();
  };
  control.onclick = (event) => {
    checkPlaces(); // it may have moved since the last check
    if (event.isTrusted && !control.disabled) onPress();
  };
}

function checkPlaces() {
  const now = performance.now();
  for (const [control, last] of guarded) {
    if (!control.isConnected) guarded.delete(control);
    const { x, y, width } = control.getBoundingClientRect();
    const place = !document.hidden && control.checkVisibility() ? [x, y, width].map(Math.round).join() : '';
    if (place === '' || place !== last.place) Object.assign(last, { place, since: now });
    const unsettled = now - last.since < SETTLE_MS;
    if (control.disabled !== unsettled) control.disabled = unsettled;
  }
  if (guarded.size > 0) return;
  clearInterval(watch);
  watch = undefined;
}
