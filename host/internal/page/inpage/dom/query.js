// Finds elements by CSS, in the document and its shadow roots.

import { untilChange } from './cache.js';
import { shadowOf } from './walk.js';

/** What the host knows of the document, set for one snapshot or look. `flat` means that it has no shadow roots. */
export const shape = untilChange(() => ({ flat: false, large: false }));

/** @param {Document | ShadowRoot | Element} [scope] @returns {(Document | ShadowRoot | Element)[]} scope and every shadow root in it */
export function allRoots(scope = document) {
  if (shape().flat) return [scope];
  const own = scope instanceof Element && shadowOf(scope);
  const roots = own ? [scope, own] : [scope];
  for (const root of roots) {
    const elements = root.querySelectorAll('*');
    for (let i = 0; i < elements.length; i++) {
      const shadow = shadowOf(elements[i]);
      if (shadow) roots.push(shadow);
    }
  }
  return roots;
}

/** @param {string} css @param {Document | ShadowRoot | Element} [scope] */
export function queryDeep(css, scope) {
  return queryRoots(allRoots(scope), css);
}

/** queryDeep in roots that are known already. @param {ParentNode[]} roots @param {string} css */
export function queryRoots(roots, css) {
  return roots.flatMap((root) => [...root.querySelectorAll(css)]);
}

/** Queries the document once for each selector, which Chrome does faster than once for a list of them.
 * An element may come twice. @param {string[]} selectors */
export function queryEach(selectors) {
  /** @type {Element[]} */
  const found = [];
  for (const css of selectors) {
    const matches = document.querySelectorAll(css);
    for (let i = 0; i < matches.length; i++) found.push(matches[i]);
  }
  return found;
}

/** The elements that an attribute such as aria-labelledby names, with null for each id that names none.
 * @param {Element} element @param {string} attribute */
export function referredBy(element, attribute) {
  const ids = element.getAttribute(attribute)?.trim().split(/\s+/) ?? [];
  return ids.map((id) => /** @type {Document} */ (element.getRootNode()).getElementById(id));
}
