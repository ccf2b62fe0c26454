// The row of a control: the part of the page that says which of several like controls it is.

import { lineage, renderedParent } from './dom.js';
import { leadingText } from './text.js';

export const ROWS = 'tr,li,article,[role=row],[role=listitem]';

/** @param {Element[]} twins @returns {Map<Element, number>} how many of the twins each element holds */
export function countHeld(twins) {
  const held = new Map();
  for (const outer of twins.flatMap(lineage)) held.set(outer, (held.get(outer) ?? 0) + 1);
  return held;
}

/** A row's first words, without those of the control and of buttons. @param {Element} row @param {Element} control */
export function rowText(row, control) {
  const aside = (/** @type {Element} */ inner) =>
    inner === control ||
    inner.matches('button,[role=button]') ||
    (inner instanceof HTMLLabelElement && inner.control === control);
  return aside(row) ? '' : leadingText(row, 48, aside);
}

/** The largest part of the page that holds a control and none of its twins. @param {Element} control @param {Map<Element, number>} held */
export function partOfItsOwn(control, held) {
  let row = control;
  for (let outer = renderedParent(row); outer && held.get(outer) === 1; outer = renderedParent(outer)) {
    if (row.matches(ROWS) && rowText(row, control)) break;
    row = outer;
  }
  return row;
}

/** @param {Element} control @param {Element[]} twins with the control among them */
export function rowOf(control, twins) {
  const row = partOfItsOwn(control, countHeld(twins));
  return rowText(row, control) ? row : undefined;
}
