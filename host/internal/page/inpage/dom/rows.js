// The row of a control: the part of the page that tells it from its twins, which have the same role and name.

import { stateIn } from './classnames.js';
import { BUTTONS } from './controls.js';
import { isWordy, tidy } from './strings.js';
import { leadingTexts } from './text.js';
import { lineage, renderedParent } from './walk.js';

export const ROWS = 'tr,li,article,[role=row],[role=listitem],[role=article]';

/** @param {Element[]} twins @returns {Map<Element, number>} how many of the twins each element contains */
export function countTwins(twins) {
  const counts = new Map();
  for (const outer of twins.flatMap(lineage)) counts.set(outer, (counts.get(outer) ?? 0) + 1);
  return counts;
}

/** A row's first words, without those of the control and of buttons. @param {Element} row @param {Element} control */
export function rowText(row, control) {
  const skip = (/** @type {Element} */ inner) =>
    inner === control || inner.matches(BUTTONS) || (inner instanceof HTMLLabelElement && inner.control === control);
  return skip(row) ? '' : tidy(leadingTexts(row, 60, skip).filter(isWordy).join(' '), 48);
}

/** The largest part of the page that contains a control and none of its twins.
 * @param {Element} control @param {Map<Element, number>} counts from countTwins */
export function partOfItsOwn(control, counts) {
  let row = control;
  for (let outer = renderedParent(row); outer && counts.get(outer) === 1; outer = renderedParent(outer)) {
    if (row.matches(ROWS) && rowText(row, control)) break;
    row = outer;
  }
  return row;
}

/** @param {Element} control @param {Element[]} twins with the control among them */
export function rowOf(control, twins) {
  const row = twins.length > 1 ? partOfItsOwn(control, countTwins(twins)) : rowAround(control);
  return row && rowText(row, control) ? row : undefined;
}

/** The row that contains a control, whether or not it has twins. @param {Element} control */
export function rowAround(control) {
  return lineage(control)
    .slice(1, 7)
    .find((outer) => isRow(outer) && rowText(outer, control));
}

/** An element's make, as of a car: its tag, and its first class that names no state. @param {Element | null} element */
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
  return alike.some((other) => !!other && areStacked(element, other));
}

/** What a look sets on a line of its own, besides ROWS. Unlike isRow(), it takes an element that has only text,
 * compares the first children's classes too, and trusts no class name such as "row". @param {Element} element */
export function isRepeated(element) {
  if (element.matches('p,td,th,tbody,thead,ul,ol')) return false;
  const kind = (/** @type {Element | null} */ part) => (part ? `${part.localName}.${part.classList[0] ?? ''}` : '');
  return [element.previousElementSibling, element.nextElementSibling].some(
    (other) =>
      other?.localName === element.localName &&
      kind(other) === kind(element) &&
      kind(other.firstElementChild) === kind(element.firstElementChild) &&
      areStacked(element, other),
  );
}

/** Whether two neighbours stand one above the other, or are as tall as cards. @param {Element} element @param {Element} other */
function areStacked(element, other) {
  const { top, height } = element.getBoundingClientRect();
  return height >= 100 || Math.abs(other.getBoundingClientRect().top - top) >= height / 2;
}
