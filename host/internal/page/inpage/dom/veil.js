// A veil is what blocks the whole page: a modal dialog, or an overlay that covers the window.

import { intersect, middleOf, overlaps, windowArea } from './boxes.js';
import { elementAt, floats, isFixed } from './layers.js';
import { allRoots, queryRoots } from './query.js';
import { hasBox } from './visibility.js';
import { lineage } from './walk.js';

/**
 * @typedef {object} Veil
 * @property {Element} element
 * @property {(element: Element, style: CSSStyleDeclaration) => boolean} spares whether an element, with all
 *   that is in it, can be used in spite of the veil
 */

/** The share of the window's width and height that a veil covers. */
const COVER = 0.95;

/** @param {Element} element */
function coversWindow(element) {
  if (!floats(element) || Number(getComputedStyle(element).zIndex) < 0 || element.matches('html,body')) return false;
  const box = intersect(element.getBoundingClientRect(), windowArea());
  return box.right - box.left >= COVER * innerWidth && box.bottom - box.top >= COVER * innerHeight;
}

/** @param {Element} element @param {Element} veil */
function liesAbove(element, veil) {
  if (element.closest('[inert]')) return false;
  const box = intersect(element.getBoundingClientRect(), windowArea());
  if (!overlaps(box, box) || lineage(veil).includes(element)) return false;
  const root = /** @type {Document} */ (element.getRootNode());
  const { x, y } = middleOf(box);
  const stack = root.elementsFromPoint(x, y);
  const own = stack.indexOf(element);
  const veilAt = stack.findIndex((hit) => lineage(veil).includes(hit));
  return own >= 0 && (veilAt < 0 || own < veilAt);
}

/** Messages stay readable beside a dialog, although they often take no pointer input. @param {Element} element */
function isMessage(element) {
  return element.matches('[role=alert],[role=status],:popover-open');
}

/** Behind a modal dialog the page is inert. @param {ParentNode[]} [roots] */
export function topmostModal(roots = allRoots()) {
  const modals = queryRoots(roots, 'dialog:modal');
  return modals.find((modal) => modal.matches(':focus-within')) ?? modals.at(-1);
}

/** @returns {Veil | undefined} */
export function findVeil() {
  const modal = topmostModal();
  if (modal) return { element: modal, spares: (element) => element === modal || element.matches(':popover-open') };
  const { body } = document;
  if (body && getComputedStyle(body).pointerEvents === 'none') {
    // The page has been switched off, and what is still in use switched on again.
    return {
      element: body,
      spares: (element, style) => element !== document.documentElement && style.pointerEvents !== 'none',
    };
  }
  const declared = [...document.querySelectorAll('[aria-modal=true]')].findLast(
    (dialog) => hasBox(dialog) && !dialog.closest('[inert]'),
  );
  const veil = topmostCover() ?? (document.querySelector('[inert]') ? declared : undefined);
  if (!veil) return undefined;
  const stacks = (/** @type {CSSStyleDeclaration} */ style) =>
    style.position !== 'static' || style.zIndex !== 'auto' || style.transform !== 'none';
  return {
    element: veil,
    spares: (element, style) =>
      element === veil ||
      (stacks(style) && (liesAbove(element, veil) || (style.position === 'fixed' && isMessage(element)))),
  };
}

function topmostCover() {
  const [x, y] = [innerWidth / 2, innerHeight / 2];
  for (let root = /** @type {Document | ShadowRoot | null | undefined} */ (document); root; ) {
    /** @type {Element[]} */
    const stack = root.elementsFromPoint(x, y);
    const cover = stack.find(coversWindow);
    /** @type {ShadowRoot | null | undefined} */
    const inner = stack[0]?.getRootNode() === root ? stack[0].shadowRoot : undefined;
    if (!inner) return cover;
    root = inner;
  }
  return undefined;
}

/** Returns a test for whether a veil keeps an element from being used. */
export function veiledTest() {
  const veil = findVeil();
  return (/** @type {Element} */ element) =>
    !!veil && !lineage(element).some((outer) => veil.spares(outer, getComputedStyle(outer)));
}

/** The fixed layer in the middle of the window, if it fills most of the window. This is looser than findVeil() and
 * much cheaper, so it suits a caller that goes on to test whether its own element is covered. */
export function largeOverlay() {
  return lineage(elementAt(middleOf(windowArea()))).find((layer) => {
    const { width, height } = layer.getBoundingClientRect();
    return width * height > 0.8 * innerWidth * innerHeight && isFixed(layer);
  });
}
