// Reads a whole table. One that draws only the rows and columns in view is scrolled through.

import { Obstacle } from '../dom/obstacle.js';
import { scrollerOf, viewOf } from '../dom/panes.js';
import { nextFrame } from '../dom/wait.js';
import { lineage, renderedParent } from '../dom/walk.js';
import { describe } from '../name/names.js';
import { cellText, drawnIn, drawnRows, partOf, TABLES } from './cells.js';
import { placeholdersAmong } from './placeholders.js';

/** @typedef {import('./cells.js').Row} Row */
/** @typedef {{part: number, order: number, heads: boolean, texts: Map<number, string>}} ReadRow */

/** How long a table gets to draw what was scrolled into view. */
const DRAW_MS = 2000;
/** How long it gets to fill in its placeholders. */
const LOAD_MS = 10000;
/** Rows may be spaced this many pixels apart. A wider gap is room for rows that are not drawn. */
const MAX_SPACING = 200;
/** Rows that lie closer together than this many pixels are taken for the same. */
const SAME_PLACE = 6;

/** @type {WeakMap<Node, number>} tells rows that were drawn anew from those that stayed */
const drawings = new WeakMap();

/** @param {Element} element @param {{maxRows: number, budgetMs: number}} request */
export async function readTable(element, { maxRows, budgetMs }) {
  const reading = new TableReading(tableAt(element), maxRows, performance.now() + budgetMs);
  await reading.read();
  return reading.result();
}

/** The table that an element is, contains or lies in. @param {Element} element */
export function tableAt(element) {
  if (element.matches(TABLES)) return element;
  const inner = drawnIn(element, TABLES);
  if (inner.length === 1) return inner[0];
  // A fixed header is often a table of its own, above that of the body.
  const withBody = inner.filter((table) => drawnRows(table).some((row) => partOf(row) === 1));
  if (withBody.length > 1) {
    const cause = `${describe(element)} holds ${inner.length} tables`;
    throw new Obstacle('ambiguous_selector', cause, 'give a selector for one of them', true);
  }
  const table = drawnRows(element).length ? element : lineage(element).find((outer) => outer.matches(TABLES));
  if (table) return table;
  throw new Obstacle('not_found', `${describe(element)} is no table, and holds none`, 'read it with get_markdown()');
}

/** @param {Row} row */
function isBlank({ cells }) {
  return [...cells.values()].every((cell) => !cellText(cell));
}

/** How far down a pane's content a row lies. @param {Element} row @param {Element} pane */
function placeOf(row, pane) {
  return Math.round(row.getBoundingClientRect().top - viewOf(pane).top + pane.scrollTop);
}

/** Whether a table keeps room for rows that it has not drawn. @param {Element} table @param {Row[]} rows */
export function hasUndrawnRows(table, rows) {
  const last = rows.findLast((row) => partOf(row) === 1);
  if (!last) return false;
  if (Number(table.ariaRowCount) > new Set(rows.map((row) => row.element.ariaRowIndex ?? row)).size) return true;
  const scroller = scrollerOf(last.element, 'y');
  if (!scroller) return false;
  // The room may be kept inside the table, or by a wrapper that contains nothing else.
  const textLength = table.textContent?.trim().length ?? 0;
  let room = 0;
  for (const outer of lineage(renderedParent(last.element))) {
    if ((outer.textContent?.trim().length ?? 0) > textLength) break;
    room = Math.max(room, outer.scrollHeight);
    if (outer === scroller) break;
  }
  const boxes = rows.filter((row) => !isBlank(row)).map((row) => row.element.getBoundingClientRect());
  const gaps = boxes.slice(1).map((box, i) => box.top - boxes[i].bottom);
  // After the header, a gap that is unlike the next is room for the rows that were scrolled past.
  const spacing = gaps.filter((gap, i) => gap > 0 && gap <= MAX_SPACING && (i || gap <= gaps[1] + 1));
  const body = [...boxes.map((box) => box.height), ...spacing].reduce((sum, height) => sum + height, 0);
  return room - body > Math.max(100, 4 * boxes.length) && room > scroller.clientHeight;
}

class TableReading {
  /** @param {Element} table @param {number} maxRows @param {number} deadline */
  constructor(table, maxRows, deadline) {
    this.table = table;
    this.maxRows = maxRows;
    this.deadline = deadline;
    this.drawn = drawnRows(table);
    /** @type {Map<unknown, ReadRow>} */
    this.rows = new Map();
    /** @type {Set<number>} */
    this.columns = new Set();
    const inBody = this.drawn.findLast((row) => partOf(row) === 1)?.element ?? table;
    this.down = hasUndrawnRows(table, this.drawn) ? scrollerOf(inBody, 'y') : undefined;
    this.timedOut = false;
    /** @type {Map<string, number>} the places of the rows that were drawn last, by their text where that is unique */
    this.landmarks = new Map();
    /** How far the table has moved its rows since the first were read. */
    this.drift = 0;
    /** @type {Set<unknown>} the keys of rows that were seen only as placeholders */
    this.unloaded = new Set();
    this.loadMs = LOAD_MS;
  }

  async read() {
    const cells = this.drawn.flatMap((row) => (partOf(row) === 1 ? [...row.cells] : []));
    const narrowed = Number(this.table.ariaColCount) > new Set(cells.map(([column]) => column)).size;
    const across = narrowed ? cells.map(([, cell]) => scrollerOf(cell, 'x')).find(Boolean) : undefined;
    const before = { top: this.down?.scrollTop, left: across?.scrollLeft };
    try {
      await this.scroll(across, { left: 0 });
      do await this.readDown();
      while (across && !this.timedOut && (await this.scrollAcross(across)));
    } finally {
      await this.scroll(across, { left: before.left });
      await this.scroll(this.down, { top: before.top });
    }
  }

  /** @param {Element} across */
  scrollAcross(across) {
    const direction = getComputedStyle(across).direction === 'rtl' ? -1 : 1;
    return this.scroll(across, { left: across.scrollLeft + direction * 0.8 * across.clientWidth });
  }

  async readDown() {
    const { down } = this;
    await this.scroll(down, { top: 0 });
    await this.awaitRows();
    const seen = new Set(this.collect());
    while (down && seen.size <= this.maxRows && !this.timedOut) {
      const { top, height } = viewOf(down);
      if (this.table.getBoundingClientRect().bottom < top) return;
      const reach = (this.lastInRun(down)?.top ?? top + height) - top;
      // Rows without an index need an overlap to be placed by.
      const step = this.drawn.at(-1)?.element.ariaRowIndex ? reach : Math.min(reach, 0.8 * height);
      const moved = await this.scroll(down, { top: down.scrollTop + Math.max(step, Math.min(20, height)) });
      await this.awaitRows();
      for (const key of this.collect()) seen.add(key);
      if (!moved) return;
      this.timedOut = performance.now() > this.deadline;
    }
  }

  /** The place of the last row in the unbroken run that begins in view. A row with the focus stays drawn, far from the rest.
   * @param {Element} down */
  lastInRun(down) {
    const view = viewOf(down);
    const boxes = this.drawn
      .filter((row) => partOf(row) === 1 && !isBlank(row))
      .map((row) => row.element.getBoundingClientRect())
      .filter((box) => box.bottom > view.top)
      .sort((a, b) => a.top - b.top);
    if (!boxes.length || boxes[0].top > view.top + view.height / 2) return undefined;
    // Rows may be spaced wider than they are tall.
    const tops = [...new Set(boxes.map((box) => box.top))];
    const spacings = tops.slice(1).map((top, i) => top - tops[i]);
    const spacing = spacings.sort((a, b) => a - b)[(spacings.length - 1) >> 1] ?? 0;
    const places = boxes.map((box) => ({
      top: box.top,
      height: Math.max(box.height, Math.min(spacing, view.height / 2)),
    }));
    return places.find((place, i) => !places[i + 1] || places[i + 1].top > place.top + 2 * place.height);
  }

  /** Whether rows fill the view, or reach the table's end. */
  isDrawn() {
    if (this.table.ariaBusy === 'true') return false;
    if (!this.down) return true;
    const view = viewOf(this.down);
    const table = this.table.getBoundingClientRect();
    if (table.top > view.top + view.height / 2 || table.bottom < view.top) return true;
    const last = this.lastInRun(this.down);
    return !!last && last.top + 2.5 * last.height >= Math.min(view.top + view.height, table.bottom);
  }

  /** Scrolls, waits for the table to draw and come to rest, and reports whether it moved.
   * @param {Element | undefined} scroller @param {ScrollToOptions} to */
  async scroll(scroller, to) {
    if (!scroller) return false;
    const { scrollTop, scrollLeft } = scroller;
    scroller.scrollTo({ ...to, behavior: 'instant' });
    if (scroller.scrollTop === scrollTop && scroller.scrollLeft === scrollLeft) return false;
    const giveUp = performance.now() + DRAW_MS;
    let previous = '';
    while (performance.now() < giveUp) {
      await nextFrame();
      this.drawn = drawnRows(this.table);
      const text = this.drawn.map((row) => row.element.textContent).join();
      if (text === previous && this.isDrawn()) break;
      previous = text;
    }
    return true;
  }

  /** Waits for a virtual table to fill in the placeholders in view. One that has failed to once gets less time. */
  async awaitRows() {
    const { down } = this;
    if (!down) return;
    const giveUp = performance.now() + this.loadMs;
    const inView = (/** @type {Row} */ { element }) => {
      const [{ top, bottom }, view] = [element.getBoundingClientRect(), viewOf(down)];
      return bottom > view.top && top < view.top + view.height;
    };
    while ([...placeholdersAmong(this.drawn, true)].some(inView)) {
      if (performance.now() > giveUp) {
        this.loadMs = DRAW_MS / 4;
        return;
      }
      await nextFrame();
      this.drawn = drawnRows(this.table);
    }
  }

  /** Takes in the drawn rows, and returns their keys. */
  collect() {
    const placeholders = placeholdersAmong(this.drawn, !!this.down);
    const rows = this.drawn.filter(
      (row) => !placeholders.has(row) && (!this.down || row.element.ariaRowIndex || !isBlank(row)),
    );
    if (this.down) this.measureDrift(rows, this.down);
    for (const row of placeholders) this.unloaded.add(this.identify(row, 1).key);
    return rows.map((row, at) => {
      const { key, order } = this.identify(row, at);
      const heads = [...row.cells.values()].every((cell) => cell.localName === 'th' || !cellText(cell));
      const read = this.rows.get(key) ?? { part: partOf(row), order, heads, texts: new Map() };
      this.rows.set(key, read);
      for (const [column, cell] of row.cells) {
        read.texts.set(column, cellText(cell));
        this.columns.add(column);
      }
      return key;
    });
  }

  /** A table that estimates the height of undrawn rows moves the drawn ones as it learns better.
   * @param {Row[]} rows @param {Element} down */
  measureDrift(rows, down) {
    const body = rows.filter((row) => partOf(row) === 1 && !row.element.querySelector('th:last-child'));
    const texts = body.map((row) => row.element.textContent ?? '');
    const places = texts.flatMap((text, i) =>
      texts.indexOf(text) === texts.lastIndexOf(text) ? [{ text, place: placeOf(body[i].element, down) }] : [],
    );
    // Rows may repeat further down, so only a drift of less than half the view is believed.
    const drifts = places.map(({ text, place }) => place - (this.landmarks.get(text) ?? Number.NaN));
    const likely = drifts.filter((drift) => Math.abs(drift - this.drift) < down.clientHeight / 2);
    if (!likely.some((drift) => Math.abs(drift - this.drift) <= 1)) this.drift = likely[0] ?? this.drift;
    this.landmarks = new Map(places.map(({ text, place }) => [text, place - this.drift]));
  }

  /** A virtual table reuses its elements, so its rows are known by their index or else their place.
   * Parts of one row, such as its pinned columns, share an index.
   * @param {Row} row @param {number} at @returns {{key: unknown, order: number}} */
  identify(row, at) {
    const { element } = row;
    const index = Number(element.ariaRowIndex);
    if (index) return { key: `${partOf(row)} ${index}`, order: index };
    const { down } = this;
    const heads = [...row.cells.values()].every((cell) => cell.localName === 'th');
    if (!down || partOf(row) !== 1 || (heads && !at)) return { key: element, order: heads && !at ? -1 : at };
    const place = placeOf(element, down) - this.drift;
    for (let near = place - SAME_PLACE; near <= place + SAME_PLACE; near++) {
      if (this.rows.has(near) || this.unloaded.has(near)) return { key: near, order: near };
    }
    return { key: place, order: place };
  }

  result() {
    const columns = [...this.columns].sort((a, b) => a - b);
    const rows = [...this.rows.values()].sort((a, b) => a.part - b.part || a.order - b.order);
    const cell =
      this.drawn
        .findLast((row) => partOf(row) === 1)
        ?.cells.values()
        .next().value ?? this.table;
    const drawn = cell.firstChild ?? cell;
    if (!drawings.has(drawn)) drawings.set(drawn, Math.random());
    return {
      rows: rows.slice(0, this.maxRows).map(({ part, heads, texts }) => ({
        cells: columns.map((column) => texts.get(column) ?? ''),
        heads: part === 0 || (part === 1 && heads && [...texts.values()].some(Boolean)),
        foot: part === 2,
      })),
      unloaded: [...this.unloaded].filter((key) => !this.rows.has(key)).length,
      drawing: drawings.get(drawn) ?? 0,
      read: rows.length,
      total: Number(this.table.ariaRowCount) || (this.down ? 0 : rows.length),
      timedOut: this.timedOut,
    };
  }
}
