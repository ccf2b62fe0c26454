// A press may remove its row, and another button then slides under the pointer.

const DOUBLE_CLICK_MS = 500;
const SAME_PLACE_PX = 8;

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
