// Makes a press do what the person saw. The page holds still while they point at a control, and a control that
// has just appeared, moved or changed takes no click.

/** How long such a control is disabled. */
const SETTLE_MS = 500;
/** How long a resting pointer holds the page still. It must not hide a request for good. */
const HOLD_MS = 5000;
const CHECK_MS = 100;
const SAME_PLACE_PX = 2;

const CONTROLS = 'button, input[type=checkbox]';
/** Marks a part whose buttons only change what is shown, and whose labels may never rest. */
const UNGUARDED = '[data-unguarded]';
/** The parts of a state that are drawn on one line each, and so move no control. */
const IN_PLACE = new Set(['doing', 'failed', 'since', 'title', 'url', 'current']);

/**
 * @typedef {object} Sight How a control was last seen.
 * @property {number} x In the window.
 * @property {number} y
 * @property {string} layout Its place apart from scrolling.
 * @property {string} meaning
 * @property {number} since When it last moved or changed.
 */

/** @type {WeakMap<Element, Sight>} */
const sights = new WeakMap();
/** @type {WeakSet<Element>} Those that give an agent something. */
const granting = new WeakSet();

/** @type {number | undefined} When the pointer last moved on a control that it has not pressed. */
let aimedAt;
/** @type {Element | undefined} */
let pressed;
/** The button went down on a disabled control, which may be enabled by the time it comes up. */
let pressedEarly = false;
/** @type {Set<() => void>} The draws that wait for the pointer. */
const held = new Set();

/** Guards every control of the page, also those that come later. */
export function guardControls() {
  const capture = { capture: true };
  addEventListener('pointermove', notePointer, capture);
  addEventListener('pointerdown', noteButtonDown, capture);
  addEventListener('click', filterClick, capture);
  addEventListener('keydown', endAim, capture);
  addEventListener('resize', checkControls);
  document.documentElement.addEventListener('pointerleave', endAim);
  const changes = { subtree: true, childList: true, attributeFilter: ['hidden', 'open', 'aria-expanded'] };
  new MutationObserver(checkControls).observe(document.body, changes);
  setInterval(() => {
    if (aimedAt && performance.now() - aimedAt > HOLD_MS) endAim();
    checkControls();
  }, CHECK_MS);
}

/**
 * Returns `draw`, put off while the person points at a control and the new state could move it.
 * @template {object} State
 * @param {(state: State) => void} draw
 * @returns {(state: State) => void}
 */
export function holdStill(draw) {
  let drawnShape = '';
  let drawLatest = () => {};
  return (state) => {
    held.delete(drawLatest);
    const shape = shapeOf(state);
    drawLatest = () => {
      drawnShape = shape;
      draw(state);
    };
    if (aimedAt && shape !== drawnShape) held.add(drawLatest);
    else drawLatest();
  };
}

/**
 * Wires a button that gives an agent something. While it is disabled it takes no key either, and never Enter.
 * @param {HTMLButtonElement} control
 * @param {() => void} onPress
 */
export function guardPress(control, onPress) {
  granting.add(control);
  control.onkeydown = (event) => {
    if (event.key === 'Enter') event.preventDefault();
  };
  control.onclick = (event) => {
    if (event.isTrusted && !isUnsettled(control)) onPress();
  };
}

/** @param {object} state */
function shapeOf(state) {
  return JSON.stringify(state, (key, value) => {
    if (key === 'state' && value === 'busy') return 'idle';
    return IN_PLACE.has(key) ? undefined : value;
  });
}

/** @param {Event} event */
function controlOf({ target }) {
  if (!(target instanceof Element) || target.closest(UNGUARDED)) return undefined;
  const control = target.closest(CONTROLS) ?? target.closest('label')?.control;
  return control?.matches(CONTROLS) ? control : undefined;
}

/** @param {Element | undefined} control */
function isUnsettled(control) {
  return control?.ariaDisabled === 'true';
}

/** @param {PointerEvent} event */
function notePointer(event) {
  const control = controlOf(event);
  if (control === pressed && control) return; // the person waits to see what the press did
  pressed = undefined;
  if (control) aimedAt = performance.now();
  else endAim();
}

function endAim() {
  aimedAt = undefined;
  for (const draw of held) draw();
  held.clear();
}

/** @param {PointerEvent} event */
function noteButtonDown(event) {
  checkControls();
  pressedEarly = isUnsettled(controlOf(event));
}

/**
 * Drops a click on a disabled control, and the second half of a double click. The keyboard's clicks have no
 * detail, and go to the control with the focus wherever that has moved.
 * @param {MouseEvent} event
 */
function filterClick(event) {
  checkControls();
  pressed = controlOf(event);
  setTimeout(endAim); // after the handlers, which must see what the person saw
  if (pressed && event.detail > 0 && (event.detail > 1 || pressedEarly || isUnsettled(pressed))) {
    event.preventDefault();
    event.stopPropagation();
  }
}

function checkControls() {
  const now = performance.now();
  const controls = [...document.querySelectorAll(CONTROLS)].filter((control) => !control.closest(UNGUARDED));
  // All are measured before any is changed, so that the page is laid out once.
  const unsettled = controls.map((control) => now - noteSight(control, now) < SETTLE_MS);
  controls.forEach((control, index) => {
    if (unsettled[index] === isUnsettled(control)) return;
    control.ariaDisabled = unsettled[index] ? 'true' : null; // `disabled` would take the keyboard's focus away
    if (granting.has(control)) control.toggleAttribute('disabled', unsettled[index]);
  });
}

/**
 * Returns when the control last moved or changed. The person's own scrolling moves nothing.
 * @param {Element} control
 * @param {number} now
 */
function noteSight(control, now) {
  if (document.hidden || !control.checkVisibility()) {
    sights.delete(control);
    return now;
  }
  const { x, y } = control.getBoundingClientRect();
  const sight = { x, y, layout: layoutOf(control, x, y), meaning: `${control.textContent} ${control.ariaDescription}` };
  const last = sights.get(control);
  const moved = last && Math.hypot(x - last.x, y - last.y) > SAME_PLACE_PX && sight.layout !== last.layout;
  const since = !last || moved || sight.meaning !== last.meaning ? now : last.since;
  sights.set(control, { ...sight, since });
  return since;
}

/**
 * It includes the heights of what is scrolled, since a list that shrinks at its end pulls the rest down.
 * @param {Element} control
 * @param {number} x
 * @param {number} y
 */
function layoutOf(control, x, y) {
  const layout = { x, y, height: 0 };
  for (let outer = control.parentElement; outer; outer = outer.parentElement) {
    layout.x += outer.scrollLeft;
    layout.y += outer.scrollTop;
    layout.height += outer.scrollHeight;
  }
  return Object.values(layout).map(Math.round).join();
}
