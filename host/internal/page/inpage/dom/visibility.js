// Whether an element can be seen. Each test here is stricter or looser than the others on purpose:
//
//                display: none  display: contents  visibility: hidden  opacity: 0  no size
//   isRendered   no             yes                yes                 yes         yes
//   hasBox       no             no                 yes                 yes         yes
//   isDisplayed  no             no                 no                  yes         yes
//   isPainted    no             no                 no                  no          yes
//   isVisible    no             by its content     no                  yes         by its content
//   isSeen       no             no                 no                  no          no
//
// None of them asks whether it is scrolled away or covered. For that, see layers.js.

import { boxesOf } from './boxes.js';
import { clickableLabelsOf } from './labels.js';
import { clips } from './panes.js';
import { lineage, renderedParent } from './walk.js';

/** Whether the element's content takes part in layout. Walks enter what is rendered. @param {Element} element */
export function isRendered(element) {
  for (let /** @type {Element | null} */ outer = element; outer; outer = renderedParent(outer)) {
    if (outer.checkVisibility()) return true;
    if (getComputedStyle(outer).display !== 'contents') break;
  }
  return false;
}

/** @param {Element} element */
export function hasBox(element) {
  return element.checkVisibility();
}

/** @param {Element} element */
export function isDisplayed(element) {
  return element.checkVisibility({ visibilityProperty: true });
}

/** @param {Element} element */
export function isPainted(element) {
  return element.checkVisibility({ opacityProperty: true, visibilityProperty: true });
}

/** What an action needs of its element. A transparent one counts, since it still takes the pointer.
 * @param {Element} element */
export function isVisible(element) {
  const rendered = element instanceof HTMLAreaElement || isRendered(element);
  return rendered && getComputedStyle(element).visibility === 'visible' && boxesOf(element).length > 0;
}

/** isVisible, except that a hidden input is shown by its label. Selectors prefer these. @param {Element} element */
export function isShown(element) {
  return isVisible(element) || (element.localName === 'input' && clickableLabelsOf(element).some(isVisible));
}

/** Whether it is painted, and not squeezed to nothing or put off the page as text for screen readers is.
 * @param {Element} element */
export function isSeen(element) {
  if (!isPainted(element)) return false;
  const box = element.getBoundingClientRect();
  if (box.width < 2 || box.height < 2 || box.right + scrollX < 0) return false;
  let { position } = getComputedStyle(element);
  for (let outer = renderedParent(element); outer && position !== 'fixed'; outer = renderedParent(outer)) {
    const style = getComputedStyle(outer);
    if (position === 'absolute' && style.position === 'static') continue;
    const squeezes = clips(style) && !outer.matches('html,body') && (outer.clientWidth < 2 || outer.clientHeight < 2);
    if (squeezes) return false;
    position = style.position;
  }
  return true;
}

/** Whether it, or an element around it, has opacity: 0. One without a box counts too. @param {Element} element */
export function isFaded(element) {
  return !element.checkVisibility({ opacityProperty: true });
}

/** hasBox, and not in a `content-visibility: auto` part that Chrome skips while it is off the screen.
 * @param {Element} element */
export function isLaidOut(element) {
  return element.checkVisibility({ contentVisibilityAuto: true });
}

/** Whether a visible element is out of use: in a closed drawer or a faded-out dialog, inert, or far off the page.
 * @param {Element} element */
export function isPutAway(element) {
  const line = lineage(element);
  const fadedOut = isFaded(element) && getComputedStyle(element).pointerEvents === 'none';
  const offPage = element.getBoundingClientRect().right + scrollX < -999 && !line.some((outer) => outer.scrollLeft);
  const isClosedDrawer = (/** @type {Element} */ outer) => {
    const { left, top, right, bottom } = outer.getBoundingClientRect();
    const outside = right <= 0 || bottom <= 0 || left >= innerWidth || top >= innerHeight;
    return outside && right > left && bottom > top && getComputedStyle(outer).position === 'fixed';
  };
  return fadedOut || offPage || line.some((outer) => outer.hasAttribute('inert') || isClosedDrawer(outer));
}

/** Whether it is in Chrome's accessibility tree. Chrome has no name for an element that is not.
 * @param {Element} element */
export function isExposed(element) {
  const line = lineage(element);
  return (
    isRendered(element) &&
    getComputedStyle(element).visibility === 'visible' &&
    !line.some((outer) => outer.ariaHidden === 'true' || outer.hasAttribute('inert')) &&
    (!document.querySelector(':modal') || line.some((outer) => outer.matches(':modal')))
  );
}

/** A closed <details> hides the text that stands directly in it, though it is rendered itself. @param {Element} element */
export function isClosedDetails(element) {
  return element instanceof HTMLDetailsElement && !element.open;
}

/** Whether the text that stands directly in an element is shown, as innerText would judge.
 * @param {Element} element @param {CSSStyleDeclaration} style */
export function showsOwnText(element, style) {
  return style.visibility === 'visible' && style.contentVisibility !== 'hidden' && !isClosedDetails(element);
}

/** A look is stricter than innerText: it also leaves out text that has no size or no colour. @param {CSSStyleDeclaration} style */
export function isLegible(style) {
  const transparent = /^rgba\(.*, 0\)$/.test(style.color) && style.backgroundClip !== 'text';
  return style.visibility === 'visible' && style.fontSize !== '0px' && !transparent;
}

/** Whether it is drawn as a box of its own, as a field's frame or a chip is. @param {Element} element */
export function hasBorderOrFill(element) {
  const style = getComputedStyle(element);
  const bordered = Number.parseFloat(style.borderBottomWidth) > 0;
  return bordered || style.backgroundColor !== 'rgba(0, 0, 0, 0)' || style.boxShadow !== 'none';
}

/** Whether it is shrunk, clipped or moved off the page, as what is kept for screen readers is.
 * Unlike isSeen, this ignores opacity, since a transparent control may still take the pointer. @param {Element} element */
export function isTuckedAway(element) {
  const { width, height, right } = element.getBoundingClientRect();
  const clipped = (/** @type {Element} */ outer) => getComputedStyle(outer).clip !== 'auto';
  return width < 3 || height < 3 || right + scrollX < 0 || lineage(element).slice(0, 3).some(clipped);
}
