// What the host and the world tell each other before a walk.

import { countNodes } from '../dom/census.js';
import { allRoots } from '../dom/query.js';
import { closedRoots } from '../dom/walk.js';
import { askAboutAll } from '../name/internals.js';
import { pageNumbers } from '../ref/refs.js';

/** @import { Args } from '../operations.js' */

/** @param {Args<'census'>} args */
export function census({ flat }) {
  const roots = flat ? [document] : allRoots();
  return {
    nodes: countNodes(roots),
    shadowRoots: roots.length - 1,
    pageNumbers: pageNumbers(roots),
    customControls: askAboutAll(roots),
  };
}

/** @param {unknown} _ @param {ShadowRoot[]} roots */
export function addClosedRoots(_, ...roots) {
  for (const root of roots) closedRoots.set(root.host, root);
}
