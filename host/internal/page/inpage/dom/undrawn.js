// Lists that keep room for all their rows, and draw only those in view.

import { untilChange } from './cache.js';
import { scrollerOf } from './panes.js';
import { queryDeep } from './query.js';
import { renderedParent } from './walk.js';

export const DRAWN_IN_PART = 'more is drawn here as it scrolls: use scroll(), or get_table() for rows';
const MIN_ROWS = 3;
/** A script keeps the room by a length in a style attribute. A side bar that is only stretched has none. */
const KEEPS_ROOM =
  /(^|[\s;])(min-height|height|padding[\w-]*|transform):[^;]*(?<![\d.])\d{3,}(\.\d+|e\+\d+)?px|e\+\d+px/;

/** @param {Element} element */
function hasText(element) {
  return /\S/.test(element.textContent ?? '');
}

/** @param {Element} holder */
function isMostlyRoom(holder) {
  let rows = [holder];
  while (rows.length === 1) rows = [...rows[0].children].filter(hasText);
  if (rows.length < MIN_ROWS || rows.some((row) => row.localName !== rows[0].localName)) return false;
  const boxes = rows.map((row) => row.getBoundingClientRect());
  const top = boxes.reduce((least, box) => Math.min(least, box.top), Infinity);
  const drawn = boxes.reduce((most, box) => Math.max(most, box.bottom), top) - top;
  const view = scrollerOf(holder, 'y')?.clientHeight ?? Infinity;
  return drawn > view / 2 && holder.scrollHeight - drawn > view;
}

/** The elements that hold such a list. */
export const listsDrawnInPart = untilChange(() => {
  /** @type {Set<Element>} */
  const holders = new Set();
  for (const sized of queryDeep('[style*=px]')) {
    if (!KEEPS_ROOM.test(sized.getAttribute('style') ?? '')) continue;
    // An empty one is a spacer beside the rows.
    const holder = hasText(sized) ? sized : renderedParent(sized);
    if (holder && !holder.matches('html,body')) holders.add(holder);
  }
  const lists = [...holders].filter(isMostlyRoom);
  return new Set(lists.filter((list) => !lists.some((inner) => inner !== list && list.contains(inner))));
});
