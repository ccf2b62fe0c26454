// Chrome's accessibility tree. It slows a page, so the host starts it only once a name is needed that is not plain.

/** @typedef {Element & {computedRole?: string | null, computedName?: string | null}} Accessible */

/** True in browsers that webhelm launched, which run with ComputedAccessibilityInfo. */
export const hasComputedNames = 'computedName' in Element.prototype;

/** Has the host start the tree, and repeat the operation. */
export class NeedsTree {}

export const tree = {
  live: false,
  /** Whether it was asked while it was not live. */
  wanted: false,
  /** Whether the present operation has done nothing yet. */
  repeatable: false,
};

/** Without a live tree, Chrome builds a whole one for each answer. @param {Element} element @returns {Accessible} */
export function askChrome(element) {
  if (tree.live) return element;
  tree.wanted = true;
  if (tree.repeatable) throw new NeedsTree();
  return element;
}
