// Parts of a page that scroll.

import { lineage } from '../dom/dom.js';

/** @param {Element} element @param {'x' | 'y'} axis */
export function scrolls(element, axis) {
  const hidden = axis === 'y' ? element.scrollHeight - element.clientHeight : element.scrollWidth - element.clientWidth;
  if (hidden <= 1) return false;
  if (element === document.scrollingElement) return true;
  // The body's overflow is the window's, unless the root has its own.
  if (element === document.body && getComputedStyle(document.documentElement).overflow === 'visible') return false;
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
