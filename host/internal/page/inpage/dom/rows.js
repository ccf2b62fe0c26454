// The row of a control: the part of the page that says which of several like controls it is.

import { stateIn } from '../name/classes.js';
import { isWordy, tidy } from './strings.js';
import { leadingTexts } from './text.js';
import { lineage, renderedParent } from './walk.js';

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
  return aside(row) ? '' : tidy(leadingTexts(row, 60, aside).filter(isWordy).join(' '), 48);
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
  const row = twins.length > 1 ? partOfItsOwn(control, countHeld(twins)) : rowAround(control);
  return row && rowText(row, control) ? row : undefined;
}

/** The row that holds a control, whether or not it has twins. @param {Element} control */
export function rowAround(control) {
  return lineage(control)
    .slice(1, 7)
    .find((outer) => isRow(outer) && rowText(outer, control));
}

/** An element's tag and its first class that is no state. @param {Element | null} element */
export function makeOf(element) {
  return element ? `${element.localName}.${[...element.classList].find((name) => !stateIn(name)) ?? ''}` : '';
}

/** @param {Element} element @param {Element | null} other */
export function areAlike(element, other) {
  return (
    other?.localName === element.localName &&
    makeOf(other) === makeOf(element) &&
    other.firstElementChild?.localName === element.firstElementChild?.localName
  );
}

/** Whether an element is a row by its markup, or one of several alike that stand above each other or as cards.
 * @param {Element} element */
export function isRow(element) {
  if (element.matches(ROWS)) return true;
  if (!element.firstElementChild || element.matches('td,th,tbody,thead,ul,ol,span,button')) return false;
  const alike = [element.previousElementSibling, element.nextElementSibling].filter((other) =>
    areAlike(element, other),
  );
  if (!alike.length) return /\.(?:[\w-]+[-_])?(?:row|item|card)$/.test(makeOf(element));
  const box = element.getBoundingClientRect();
  return (
    box.height >= 100 ||
    alike.some((other) => Math.abs((other?.getBoundingClientRect().top ?? 0) - box.top) >= box.height / 2)
  );
}
