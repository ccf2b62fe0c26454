// The rows and cells of HTML tables and ARIA grids, as far as they are drawn.

import { tidy, withoutControlChars } from '../dom/strings.js';
import { forEachShownPart } from '../dom/text.js';
import { markerOf } from '../dom/textcontent.js';
import { isRendered } from '../dom/visibility.js';
import { outermost } from '../dom/walk.js';
import { iconName } from '../name/infer.js';
import { pictureName } from '../name/names.js';
import { fieldValue } from '../name/states.js';

/** @typedef {{element: Element, cells: Map<number, Element>}} Row cells are by column, and a spanned one repeats */

export const TABLES = 'table,[role=table],[role=grid],[role=treegrid]';
export const ROWS = 'tr,[role=row]';
const CELLS = 'td,th,[role=cell],[role=gridcell],[role=columnheader],[role=rowheader]';
const MAX_SPAN = 1000;

/** @param {Element} cell @param {'colspan' | 'rowspan'} name */
function spanOf(cell, name) {
  const span = Number.parseInt(cell.getAttribute(name) ?? cell.getAttribute(`aria-${name}`) ?? '', 10);
  if (span === 0 && name === 'rowspan') return Infinity; // to the end of its group
  return span > 0 ? Math.min(span, MAX_SPAN) : 1;
}

/** 0 for a row of the header, 1 of the body and 2 of the footer. @param {Row} row */
export function partOf({ element, cells }) {
  if (element.matches('tfoot > *')) return 2;
  const heads = [...cells.values()].some((cell) => cell.role === 'columnheader');
  return heads || element.matches('thead > *') ? 0 : 1;
}

/** @param {Element} table @returns {Row[]} in the order of the markup */
export function drawnRows(table) {
  /** @type {Row[]} */
  const rows = drawnIn(table, ROWS).map((element) => ({ element, cells: new Map() }));
  for (const [at, row] of rows.entries()) {
    let column = 0;
    for (const cell of drawnIn(row.element, CELLS)) {
      while (row.cells.has(column)) column++;
      if (Number(cell.ariaColIndex) > 0) column = Number(cell.ariaColIndex) - 1;
      const width = spanOf(cell, 'colspan');
      for (const spanned of rows.slice(at, at + spanOf(cell, 'rowspan'))) {
        if (spanned.element.parentNode !== row.element.parentNode) break;
        for (let i = 0; i < width; i++) spanned.cells.set(column + i, cell);
      }
      column += width;
    }
  }
  return rows.filter((row) => row.cells.size);
}

/** A cell's text on one line, with its fields' values and its icons' names. @param {Element} cell */
export function cellText(cell) {
  const parts = contentOf(cell);
  const text = tidy(parts.map((part) => part.text ?? ' ').join(''), Infinity);
  // Beside text, an icon that is hidden from screen readers or repeats the text is decoration.
  const worded = parts.map((part) => {
    if (part.text !== undefined) return part.text;
    return text && (part.decorative || text.includes(part.icon ?? '')) ? ' ' : ` ${part.icon} `;
  });
  return withoutControlChars(tidy(worded.join(''), Infinity)) || fieldValue(cell) || pictureName(cell);
}

/** @typedef {{text?: string, icon?: string, decorative?: boolean}} Part */

/** @param {Element} element @returns {Part[]} */
function contentOf(element) {
  /** @type {Part[][]} */
  const parts = [];
  forEachShownPart(
    element,
    getComputedStyle(element),
    (child) => isRendered(child) && parts.push(partsOf(child)),
    (text) => parts.push([{ text }]),
  );
  return parts.flat();
}

/** @param {Element} element @returns {Part[]} */
function partsOf(element) {
  const style = getComputedStyle(element);
  const visible = style.visibility === 'visible';
  const value = fieldValue(element);
  if (value !== undefined) return visible ? [{ text: ` ${value} ` }] : [];
  const inner = element.matches('title,desc') ? [] : contentOf(element);
  const name = visible ? pictureName(element) : '';
  const wordless = !inner.some((part) => tidy(part.text));
  if (name && (wordless || element.role === 'img')) return [{ icon: name, decorative: element.ariaHidden === 'true' }];
  const guess = visible && wordless && !inner.some((part) => part.icon) && iconName(element);
  if (guess) return [{ icon: guess, decorative: true }];
  const apart = element.matches('br,button') || !/^(inline|contents)$/.test(style.display);
  return apart ? [{ text: ` ${markerOf(element)} ` }, ...inner, { text: ' ' }] : inner;
}

/** The outermost elements that match, less those that are not drawn. @param {Element} scope @param {string} css */
export function drawnIn(scope, css) {
  return outermost(scope, css).filter((part) => isRendered(part) && getComputedStyle(part).visibility !== 'collapse');
}
