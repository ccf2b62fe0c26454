// Divides a large page into blocks that a look can pass over one by one.

import { isEditingHost, NATIVE_CONTROLS } from '../dom/controls.js';
import { floats } from '../dom/layers.js';
import { allRoots, queryEach } from '../dom/query.js';
import { styledWith } from '../dom/sheets.js';
import { shadowOf, withAncestors } from '../dom/walk.js';

/**
 * @typedef {object} Block
 * @property {HTMLElement} element
 * @property {import('../dom/boxes.js').Area} box with what overflows it
 * @property {boolean} row whether it is one of a long run of its kind
 * @property {boolean} listed whether it is, or lies in, such a row
 */

/** What has less text than this is one block, however tall. */
const MAX_BLOCK_TEXT = 1000;
const MAX_DEPTH = 100;
const LONG_RUN = 8;
const BLOCK_DISPLAYS = /^(block|flex|grid|flow-root|list-item|table|table-row)$/;
const HEADINGS = 'h1,h2,h3,h4,h5,h6,[role=heading]'.split(',');

/** Within a window's height of the window. @param {import('../dom/boxes.js').Area} box */
export function isNear(box) {
  return box.bottom > -innerHeight && box.top < 2 * innerHeight;
}

/** What is never omitted: floating layers near the window, and frames and shadow roots, whose changes outerHTML misses. */
function alwaysLookedAt() {
  const placed = styledWith('position', /^(static|relative)$/) ?? [...document.querySelectorAll('*')];
  const floating = [...placed, ...queryEach(['dialog', '[popover]'])].filter(
    (element) => floats(element) && isNear(element.getBoundingClientRect()),
  );
  const hosts = allRoots().flatMap((root) => (root instanceof ShadowRoot ? root.host : []));
  return withAncestors([...floating, ...hosts, ...queryEach(['iframe', 'frame', 'object', 'embed'])]);
}

/** @returns {Block[]} in the document's order */
export function findBlocks() {
  const kept = alwaysLookedAt();
  // Headings say where a change is.
  const headed = withAncestors(queryEach(HEADINGS));
  /** @type {Block[]} */
  const blocks = [];
  /** @param {Element} parent @param {CSSStyleDeclaration} around @param {boolean} inList @param {number} depth */
  const divide = (parent, around, inList, depth) => {
    const sideBySide = around.display.endsWith('flex') && around.flexDirection.startsWith('row');
    const children = [...parent.children];
    const kinds = Map.groupBy(children, (child) => child.localName);
    for (const [index, element] of children.entries()) {
      const style = getComputedStyle(element);
      const { display } = style;
      if (display === 'none' || !(element instanceof HTMLElement)) continue;
      const row = element.localName !== 'p' && (kinds.get(element.localName)?.length ?? 0) >= LONG_RUN;
      const listed = inList || row;
      if (depth < MAX_DEPTH && isDivisible(element))
        divide(element, display === 'contents' ? around : style, listed, depth + 1);
      // The first may be the line that the others are shown under.
      else if (
        index &&
        !sideBySide &&
        BLOCK_DISPLAYS.test(display) &&
        !kept.has(element) &&
        (row || !headed.has(element))
      )
        blocks.push({ element, box: boxOf(element), row, listed });
    }
  };
  if (document.body) divide(document.body, getComputedStyle(document.body), false, 0);
  return blocks;
}

/** @param {HTMLElement} element */
function isDivisible(element) {
  if (element.textContent.length <= MAX_BLOCK_TEXT || !element.firstElementChild) return false;
  const whole = element.matches(`${NATIVE_CONTROLS},p,pre,details:not([open])`) || isEditingHost(element);
  return !whole && !shadowOf(element);
}

/** @param {HTMLElement} element */
function boxOf(element) {
  const { left, top, right, bottom } = element.getBoundingClientRect();
  return { left, top, right, bottom: Math.max(bottom, top + element.scrollHeight) };
}
