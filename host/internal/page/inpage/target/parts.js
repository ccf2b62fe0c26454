// The parts of a target. Recording and replay read them alike, and from the markup alone, so that neither asks Chrome.

import { BUTTONS, isControl, isEditingHost, isField } from '../dom/controls.js';
import { DIALOGS } from '../dom/layers.js';
import { referredBy } from '../dom/query.js';
import { isUnseen, recordOf } from '../dom/record.js';
import { ROWS } from '../dom/rows.js';
import { isWordy, tidy } from '../dom/strings.js';
import { leadingText, linesOf } from '../dom/text.js';
import { lineage } from '../dom/walk.js';
import { inferName } from '../name/infer.js';
import { approximateName, readableName } from '../name/names.js';
import { markupRole } from '../name/roles.js';
import { fold } from '../selector/words.js';

/** @typedef {{column?: string, text: string}} Cell */
/** See target.Target in Go.
 * @typedef {{role?: string, name?: string, row?: Cell[], in?: string, frame?: string, selector?: string}} Target */

const MAX_CELLS = 24;
/** @type {Record<string, string>} the parts of a page that a target may be in, by role */
const PARTS = {
  table: 'table,[role=table],[role=grid],[role=treegrid]',
  navigation: 'nav,[role=navigation]',
  menu: '[role=menu]',
  group: 'fieldset,[role=group],[role=radiogroup]',
  form: 'form',
  region: 'section,[role=region],[role=tabpanel]',
  banner: 'header',
  contentinfo: 'footer',
  complementary: 'aside',
  main: 'main,[role=main]',
};

/** A text as it is compared: markup may put spaces between its letters, but none inside a number. @param {string} text */
export function spelling(text) {
  return fold(tidy(text)).replace(/(?<!\d) | (?!\d)/g, '');
}

/** "" for an element that is no control. @param {Element} element */
export function roleFor(element) {
  return isControl(element) || isEditingHost(element) ? markupRole(element) : '';
}

/** It is never what was typed. The mark of a required field and a menu's count are no part of it. @param {Element} element */
export function nameFor(element) {
  if (element instanceof HTMLElement && element.isContentEditable && !isEditingHost(element)) return '';
  const name = readableName(element, approximateName(element)) || inferName(element);
  if (isField(element)) return name.replace(/(?<=\S)[\s:*]+$/, '');
  return element.closest('nav,[role=tablist]') ? name.replace(/\s*\(\d+\+?\)$/, '') : name;
}

/** An element that is itself a row of several texts is its own. @param {Element} element */
export function rowFor(element) {
  return !isControl(element) && element.matches(ROWS) && linesOf(element).length > 1 ? element : recordOf(element);
}

/** @param {Element} cell */
function spanOf(cell) {
  return cell instanceof HTMLTableCellElement ? cell.colSpan : 1;
}

/** The heading of each column of a row's table, without the marks of sorting. @param {Element} row */
function headingsOver(row) {
  const first = row.closest(PARTS.table)?.querySelector('tr,[role=row]');
  const head = first?.parentElement?.localName === 'thead' ? first.parentElement.lastElementChild : first;
  if (!head || head === row || !head.matches('thead > tr,tr:not(:has(> td)),:has(> [role=columnheader])')) return [];
  const width = (/** @type {Element} */ line) => [...line.children].reduce((sum, cell) => sum + spanOf(cell), 0);
  const heading = (/** @type {Element} */ cell) =>
    tidy(
      linesOf(cell, isUnseen)
        .find(isWordy)
        ?.replace(/[^\p{L}\p{N}#)]+$/u, ''),
      60,
    );
  const headings = [...head.children].flatMap((cell) => Array(spanOf(cell)).fill(heading(cell)));
  // Where the widths differ by more than an empty end, a cell that spans rows has shifted the columns.
  return headings.length >= width(row) && !headings.slice(width(row)).some(Boolean) ? headings : [];
}

/** A row's texts, less those of the control and of buttons. @param {Element} row @param {Element} control @returns {Cell[]} */
export function cellsOf(row, control) {
  const skip = (/** @type {Element} */ inner) =>
    (inner === control && control !== row) || inner.matches(BUTTONS) || isEditingHost(inner) || isUnseen(inner);
  const isTableRow = row.matches('tr,[role=row]');
  const headings = isTableRow ? headingsOver(row) : [];
  let at = 0;
  const cells = [...(isTableRow ? row.children : [row])].flatMap((cell) => {
    const column = headings[at] || undefined;
    at += spanOf(cell);
    const lines = cell !== row && skip(cell) ? [] : linesOf(cell, skip).filter(isWordy);
    return lines.map((line) => ({ column, text: tidy(line) }));
  });
  return cells.slice(0, MAX_CELLS);
}

/** Whether each wanted text is a whole one of the row, and under its heading if it names one.
 * @param {Cell[]} cells @param {Cell[]} wanted */
export function hasCells(cells, wanted) {
  return wanted.every(({ column, text }) =>
    cells.some(
      (cell) => spelling(cell.text) === spelling(text) && (!column || spelling(cell.column ?? '') === spelling(column)),
    ),
  );
}

/** @param {Element} part */
function titleOf(part) {
  const first = [part.firstElementChild, part.firstElementChild?.nextElementSibling];
  const title =
    referredBy(part, 'aria-labelledby')[0] ?? first.find((child) => child?.matches('legend,caption,h1,h2,h3,h4'));
  return tidy(part.ariaLabel) || (title ? leadingText(title, 120) : '');
}

/** The parts of the page around an element, innermost first, each as a role and any title. @param {Element} element */
export function partsAround(element) {
  return lineage(element).flatMap((outer) => {
    const role = outer.matches(DIALOGS) ? 'dialog' : Object.keys(PARTS).find((key) => outer.matches(PARTS[key]));
    return role && outer !== element ? [`${role} ${titleOf(outer)}`.trim()] : [];
  });
}

/** A role alone fits any title. What was not recorded in a dialog is never taken from one.
 * @param {Element} element @param {string} [wanted] */
export function isIn(element, wanted) {
  const parts = partsAround(element);
  const isDialog = (/** @type {string} */ part) => /^dialog\b/.test(part);
  if (parts.some(isDialog) !== isDialog(wanted ?? '')) return false;
  return !wanted || parts.some((part) => part.split(' ')[0] === wanted || spelling(part) === spelling(wanted));
}

/** The path of this frame's address without its ids, or "" in the page itself. */
export function frameKind() {
  if (window === top) return '';
  return /^https?:/.test(location.protocol) ? location.pathname.replace(/[^/]*\d[^/]*/g, '*') : 'inline';
}
