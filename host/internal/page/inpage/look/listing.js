// Between the walk and the lines: names what is plain, stops at the budget, and waits for the names that the host looks up.

import { tidy } from '../dom/strings.js';
import { topmostModal } from '../dom/veil.js';
import { connectedElementOf } from '../handles.js';
import { plainNaming } from '../name/plain.js';
import { hasComputedNames } from '../name/tree.js';
import { dropZones, isTarget, listenerNodes, Walk } from './walk.js';

/** @typedef {import('./walk.js').Item} Item */
/** @typedef {import('../name/plain.js').Naming} Naming */
/** @typedef {ReadonlyMap<Element, unknown>} Skipped */
/**
 * @typedef {object} Extent
 * @property {number} within a handle, or 0
 * @property {boolean} withText
 * @property {number[]} listeners
 * @property {number[]} drops
 * @property {{flat: boolean, large: boolean}} shape
 * @property {number} [budget] in characters
 * @property {Naming[]} [named] the host's answer to elementsToName()
 */
/** @typedef {{items: Item[], namings: (Naming | undefined)[], leftOut: Item[]}} Listing a naming is missing where it is not plain */

/** A budget that leaves out fewer items than this saves too little. */
const MIN_LEFT_OUT = 300;
/** No line is shorter than its name by less than this. */
const LINE_OVERHEAD = 9;
const REF_OVERHEAD = 11;

/** @type {Listing | undefined} kept while the host looks names up */
let waiting;

/** @param {Extent} extent @param {ParentNode[]} roots @param {Skipped} [skipped] */
function walk({ within, withText, listeners, drops }, roots, skipped) {
  const nodes = (/** @type {number[]} */ ids) => ids.flatMap((id) => listenerNodes.get(id)?.deref() ?? []);
  for (const zone of nodes(drops)) dropZones.add(zone);
  const start = within ? connectedElementOf(within) : (topmostModal(roots) ?? document.documentElement);
  return start ? new Walk(new Set(nodes([...listeners, ...drops])), withText, skipped).from(start) : [];
}

/** Walks, and names what is plain until the budget is spent. @param {Extent} request
 * @param {ParentNode[]} roots @param {Skipped} [skipped] @returns {Listing} */
function list(request, roots, skipped) {
  const items = walk(request, roots, skipped);
  const lastFrame = items.findLastIndex((item) => item.kind === 'frame');
  const namings = [];
  let room = request.budget || Infinity;
  for (const [at, item] of items.entries()) {
    if (room < 0 && at > lastFrame && items.length - at >= MIN_LEFT_OUT)
      return { leftOut: items.splice(at), items, namings };
    /** @type {Naming | undefined} */
    const naming = item.kind === 'text' || item.kind === 'frame' ? ['', item.text ?? ''] : plainNaming(item.element);
    if (naming && item.kind !== 'text') naming[1] = tidy(naming[1]);
    namings.push(naming);
    if (item.kind !== 'group') room -= (naming?.[1].length ?? 0) + LINE_OVERHEAD + (isTarget(item) ? REF_OVERHEAD : 0);
  }
  return { items, namings, leftOut: [] };
}

/** The elements whose roles and names the host is to look up. */
export function elementsToName() {
  return waiting?.items.filter((_, at) => !waiting?.namings[at]).map((item) => item.element) ?? [];
}

/** It returns nothing if the host must first look up elementsToName().
 * @param {Extent} request @param {ParentNode[]} roots @param {Skipped} [skipped] */
export function listItems(request, roots, skipped) {
  const listing = (request.named && waiting) || list(request, roots, skipped);
  waiting = !hasComputedNames && !request.named && listing.namings.includes(undefined) ? listing : undefined;
  return waiting ? undefined : listing;
}
