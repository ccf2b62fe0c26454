// Parts of a page that scroll or clip their content.

import { lineage } from './walk.js';

/** @param {Element} element @param {'x' | 'y'} axis */
export function scrolls(element, axis) {
  const hidden = axis === 'y' ? element.scrollHeight - element.clientHeight : element.scrollWidth - element.clientWidth;
  if (hidden <= 1) return false;
  if (element === document.scrollingElement) return true;
  if (element === document.body && givesWindowItsOverflow(element)) return false;
  const style = getComputedStyle(element);
  return /auto|scroll/.test(axis === 'y' ? style.overflowY : style.overflowX);
}

/** The nearest pane that scrolls an element, which may be the page. @param {Element} element @param {'x' | 'y'} axis */
export function scrollerOf(element, axis) {
  return lineage(element).find((outer) => scrolls(outer, axis));
}

/** Where in the window a pane shows its content. @param {Element} pane */
export function viewOf(pane) {
  const top = pane === document.scrollingElement ? 0 : pane.getBoundingClientRect().top + pane.clientTop;
  return { top, height: pane.clientHeight };
}

/** Whether an element with this style cuts off, or scrolls, what overflows it. @param {CSSStyleDeclaration} style */
export function clips(style) {
  return style.overflow !== 'visible' && !/^(inline|contents)$/.test(style.display);
}

/** The root's overflow is the window's. So is the body's, unless the root has its own. @param {Element} element */
export function givesWindowItsOverflow(element) {
  const root = document.documentElement;
  return element === root || (element === document.body && getComputedStyle(root).overflow === 'visible');
}
