// Where on the page a person can see something: now, or after scrolling.

import { boxesOf, intersect, overlaps, windowArea } from '../dom/boxes.js';
import { clips, givesWindowItsOverflow } from '../dom/panes.js';
import { lineage } from '../dom/walk.js';

/** @typedef {import('../dom/boxes.js').Area} Area */

/**
 * @typedef {object} Reach
 * @property {Area} now what is in the window
 * @property {Area} scrolled what scrolling can bring there
 */

/** @typedef {{reach: Reach, placed: Reach}} Reaches of what is in the flow, and of what is positioned absolutely */

/** A pane this tall that hides its overflow is taken to be scrolled by script. */
const MIN_SCRIPTED_PANE = 200;

/** @returns {Reach} */
function windowReach() {
  return { now: windowArea(), scrolled: windowArea() };
}

/** @returns {Reach} */
export function pageReach() {
  const root = document.documentElement;
  const page = document.scrollingElement ?? root;
  const scrolled = scrollExtent(page, windowArea(), getComputedStyle(root));
  const shutSideways = [root, document.body ?? root].some((part) =>
    /hidden|clip/.test(getComputedStyle(part).overflowX),
  );
  return { now: windowArea(), scrolled: shutSideways ? { ...scrolled, left: 0, right: innerWidth } : scrolled };
}

/** @param {Element} pane @param {Area} box @param {CSSStyleDeclaration} style @returns {Area} */
function scrollExtent(pane, box, style) {
  const across = Math.max(0, pane.scrollWidth - pane.clientWidth);
  const down = Math.max(0, pane.scrollHeight - pane.clientHeight);
  // A pane that begins at its right or its bottom counts its position backwards.
  const before = style.direction === 'rtl' ? across + pane.scrollLeft : pane.scrollLeft;
  const above = style.flexDirection === 'column-reverse' ? down + pane.scrollTop : pane.scrollTop;
  return {
    left: box.left - before,
    top: box.top - above,
    right: box.right + across - before,
    bottom: box.bottom + down - above,
  };
}

/**
 * The reach of what lies in an element that clips or scrolls its content.
 * @param {Element} pane @param {Area} box @param {CSSStyleDeclaration} style @param {Reach} outer
 * @param {boolean} inFlow false for what is positioned in it, such as a drawer that waits beyond its edge
 * @returns {Reach}
 */
function reachInside(pane, box, style, outer, inFlow) {
  const { overflowX, overflowY } = style;
  const clip = {
    left: overflowX === 'visible' ? -Infinity : box.left,
    right: overflowX === 'visible' ? Infinity : box.right,
    top: overflowY === 'visible' ? -Infinity : box.top,
    bottom: overflowY === 'visible' ? Infinity : box.bottom,
  };
  const scrolled = intersect(outer.scrolled, clip);
  if (overlaps(outer.scrolled, clip)) {
    const whole = scrollExtent(pane, box, style);
    const scripted = inFlow && overflowY === 'hidden' && box.bottom - box.top >= MIN_SCRIPTED_PANE;
    if (/auto|scroll/.test(overflowX)) Object.assign(scrolled, { left: whole.left, right: whole.right });
    if (/auto|scroll/.test(overflowY) || scripted) Object.assign(scrolled, { top: whole.top, bottom: whole.bottom });
  }
  return { now: intersect(outer.now, clip), scrolled };
}

/** @param {Element} element @param {CSSStyleDeclaration} style @param {Reaches} around */
export function reachOf(element, style, around) {
  if (style.position === 'absolute') return around.placed;
  if (style.position !== 'fixed') return around.reach;
  // Inside a transformed element, what is fixed scrolls along.
  return element instanceof HTMLElement && element.offsetParent ? around.placed : windowReach();
}

/** @param {Element} element @param {Area} box @param {CSSStyleDeclaration} style @param {Reaches} around @returns {Reaches} */
export function reachesIn(element, box, style, around) {
  const outer = reachOf(element, style, around);
  const clipping = clips(style) && !givesWindowItsOverflow(element);
  const anchors = style.position !== 'static' || style.transform !== 'none';
  return {
    reach: clipping ? reachInside(element, box, style, outer, true) : outer,
    placed: !anchors ? around.placed : clipping ? reachInside(element, box, style, outer, false) : outer,
  };
}

/** Whether scrolling can bring it into view. A look leaves out what it cannot. @param {Element} element */
export function isInReach(element) {
  const page = pageReach();
  let around = { reach: page, placed: page };
  for (const outer of lineage(element).slice(1).reverse())
    around = reachesIn(outer, outer.getBoundingClientRect(), getComputedStyle(outer), around);
  const { scrolled } = reachOf(element, getComputedStyle(element), around);
  return boxesOf(element).some((box) => overlaps(box, scrolled));
}
