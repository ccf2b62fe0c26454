// What the host needs to get the rest of a table's rows: scrolling to its end, and the control that turns its page.

import { stateIn } from '../dom/classnames.js';
import { isDisabled } from '../dom/controls.js';
import { scrollerOf, viewOf } from '../dom/panes.js';
import { quote } from '../dom/strings.js';
import { forEachText } from '../dom/text.js';
import { isRendered, isShown } from '../dom/visibility.js';
import { nextFrame } from '../dom/wait.js';
import { lineage } from '../dom/walk.js';
import { approximateName, nameOf } from '../name/names.js';
import { roleOf } from '../name/roles.js';
import { usable } from '../selector/rivals.js';
import { matches } from '../selector/selectors.js';
import { identifiers } from '../target/describe.js';
import { drawnIn, ROWS, TABLES } from './cells.js';
import { tableAt } from './table.js';

/** @import { Args } from '../operations.js' */

/** How many of a control's ancestors may be its pager. */
const PAGER_LEVELS = 6;

/** @type {{pane: Element, top: number} | undefined} where a table was before scrollToTableEnd */
let before;

/** The table's size, by which the host sees it grow. @param {Element} element */
export function tableSize(element) {
  const table = tableAt(element);
  const rows = drawnIn(table, ROWS);
  const last = rows.at(-1) ?? table;
  const pane = scrollerOf(last, 'y');
  const ownPane = pane && pane.textContent?.trim().length === table.textContent?.trim().length;
  const height = ownPane ? pane.scrollHeight : table.scrollHeight;
  return { height, rows: rows.length, text: last.textContent ?? '' };
}

/** Scrolls as a person does who wants more rows, and reports whether anything moved. @param {Element} element */
export async function scrollToTableEnd(element) {
  const table = tableAt(element);
  const rows = drawnIn(table, ROWS);
  const pane = scrollerOf(rows[rows.length >> 1] ?? table, 'y');
  if (!pane) return false;
  const [view, box, from] = [viewOf(pane), table.getBoundingClientRect(), pane.scrollTop];
  const inside = pane !== document.scrollingElement && (table.contains(pane) || box.height > view.height);
  if (!inside && box.height < view.height / 2) return false; // a list that loads as it scrolls begins by filling the view
  before ??= { pane, top: from };
  const end = pane.scrollHeight - view.height;
  const tableEnd = table.contains(pane) ? end : from + box.bottom - view.top - view.height / 2;
  // Some pages watch the table's end, and some their own. One that is far below belongs to something else.
  const stops = [Math.max(from, tableEnd), ...(inside || end - tableEnd < 2 * view.height ? [end] : [])];
  let moved = false;
  for (const top of stops) {
    const was = pane.scrollTop;
    pane.scrollTo({ top, behavior: 'instant' });
    if (pane.scrollTop === was) continue;
    moved = true;
    await nextFrame();
  }
  return moved;
}

export function scrollTableBack() {
  before?.pane.scrollTo({ top: before.top, behavior: 'instant' });
  before = undefined;
}

/** A control's name, less the numbers in one such as "Show 20 more". @param {Element} control */
function labelOf(control) {
  return approximateName(control).replace(/\d+/g, '');
}

/** @param {Element} element @param {RegExp} states */
function hasState(element, states) {
  return [...element.classList].some((name) => states.test(stateIn(name) ?? ''));
}

/** What says which page is shown: the control's address, and the nearest numbers around it. @param {Element} control */
function placeOf(control) {
  const said = [control.closest('a')?.getAttribute('href') ?? ''];
  for (const outer of lineage(control).slice(1, PAGER_LEVELS)) {
    const enters = (/** @type {Element} */ inner) => {
      if (inner.matches(TABLES) && !inner.contains(control)) return false;
      if (inner instanceof HTMLInputElement || inner instanceof HTMLSelectElement) {
        if (/^\d{1,9}$/.test(inner.value)) said.push(inner.value);
        return false;
      }
      if ((inner.ariaCurrent ?? 'false') !== 'false' || hasState(inner, /active|current|selected/)) said.push('at');
      return isRendered(inner);
    };
    forEachText(outer, enters, (text) => said.push(...(text.match(/\d+/g) ?? [])));
    if (said.length > 1 || outer.querySelector(TABLES)) break;
  }
  return said.join(' ');
}

/** The state of the control that turns the page. @param {Element} control */
export function pager(control) {
  const looksDisabled = (/** @type {Element} */ outer) =>
    isDisabled(outer) || outer.hasAttribute('disabled') || hasState(outer, /disabled/);
  const dead = lineage(control).slice(0, 3).some(looksDisabled) || getComputedStyle(control).pointerEvents === 'none';
  return { usable: isShown(control) && !dead, label: labelOf(control), place: placeOf(control) };
}

/** A selector that finds the control again on the next page, where its ref is stale. @param {Element} control */
export function pagerSelector(control) {
  const [role, name] = [roleOf(control), nameOf(control)];
  const named = /^(link|button)$/.test(role) && name && !/\d/.test(name);
  return named ? `role=${role}[name=${quote(name)}]` : pathTo(control);
}

/** CSS from the nearest element that has an identifier. @param {Element} element */
function pathTo(element) {
  const steps = [];
  for (let step = /** @type {Element | null} */ (element); step; step = step.parentElement) {
    const anchor = identifiers(step).find((css) => !css.includes('[href=') && matches(css).length === 1);
    if (anchor) return [anchor, ...steps].join(' > ');
    const tag = step.localName;
    const alike = [...(step.parentNode?.children ?? [])].filter((sibling) => sibling.localName === tag);
    steps.unshift(CSS.escape(tag) + (alike.length > 1 ? `:nth-of-type(${alike.indexOf(step) + 1})` : ''));
  }
  return steps.join(' > ');
}

/** A pager often stands both above and below its table. This gives the index of the copy nearest to the table,
 * or -1 if the selector's matches are not copies. @param {Element} element @param {Args<'nearestPager'>} args */
export function nearestPager(element, { selector }) {
  const copies = usable(matches(selector));
  if (new Set(copies.map(labelOf)).size !== 1) return -1;
  const table = tableAt(element);
  const [around, box] = [lineage(table), table.getBoundingClientRect()];
  const ranked = copies.map((copy, index) => {
    const { top } = copy.getBoundingClientRect();
    // Between two tables, a pager belongs to the one above it.
    const distance = top >= box.top ? Math.max(0, top - box.bottom) : 2 * (box.top - top);
    return { index, level: around.findIndex((outer) => outer.contains(copy)), distance };
  });
  return ranked.sort((a, b) => a.level - b.level || a.distance - b.distance)[0].index;
}
