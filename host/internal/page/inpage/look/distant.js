// Chooses the blocks, far from the window, that a look's budget has no room for. They are neither named nor laid out.
// Their text, markup and values are still compared, so that a change in one is seen.

import { NATIVE_CONTROLS } from '../dom/controls.js';
import { tidy } from '../dom/strings.js';
import { hasBox } from '../dom/visibility.js';
import { markupOf } from '../ref/refs.js';
import { findBlocks, isNear } from './blocks.js';

/** @typedef {import('./blocks.js').Block} Block */
/** @typedef {{mark: string, text: string, controls: number, shown: boolean}} Reading */
/** @typedef {{box: Block['box'], line: import('./lines.js').Line}} Omitted */

/** A control adds at least the first to its text, and rarely more than the second. */
const [MIN_CONTROL_CHARS, MAX_CONTROL_CHARS] = [10, 40];
const BUDGET_MARGIN = 1.25;

/** @type {Map<Element, Reading> | undefined} the blocks at the last look, if that divided the page */
let last;
/** @type {WeakSet<Element>} what the last look laid out */
let laidOut = new WeakSet();

/** @param {HTMLElement} element @returns {Reading} */
function read(element) {
  const text = element.innerText;
  const controls = /** @type {NodeListOf<HTMLInputElement>} */ (element.querySelectorAll(NATIVE_CONTROLS));
  let mark = text + markupOf(element);
  for (let i = 0; i < controls.length; i++) mark += `\n${controls[i].value} ${controls[i].checked}`;
  return { mark, text, controls: controls.length, shown: false };
}

/** @param {Block} block @param {Reading} reading @param {boolean} changed @returns {import('./lines.js').Line} */
function placeholder({ row }, { text, controls }, changed) {
  const standsFor = (!row && text.match(/^.*\S/gm)?.length) || 1;
  const size = text.length + MAX_CONTROL_CHARS * controls + standsFor;
  return { depth: 0, text: '', inWindow: false, row, standsFor, size, changed };
}

export class Distant {
  /** @type {Map<Element, Omitted>} */
  omitted = new Map();
  /** @type {Set<Element>} blocks that were omitted, and have not changed since */
  revealed = new Set();
  /** @type {Map<Element, Reading> | undefined} */
  readings;
  /** @type {WeakSet<Element>} */
  laidOut = new WeakSet();
  /** @type {string[]} the start of each omitted block that has left the page */
  gone = [];

  /** @param {{budget: number, fresh: boolean, large: boolean}} look `fresh` if it shows all, and not only changes
   * @param {Element | undefined} veil */
  constructor({ budget, fresh, large }, veil) {
    if (!large && !last) return;
    const blocks = findBlocks();
    this.readings = new Map(blocks.map(({ element }) => [element, read(element)]));
    const earlier = this.match(this.readings);
    // What blocks the page is compared with its own last look, so nothing is omitted then.
    const mayBlock =
      !!veil && (veil.matches(':modal') || blocks.some(({ element, box }) => isNear(box) && !veil.contains(element)));
    // The host keeps what lies below the window before what lies above, and rows last of all.
    const room = { plain: BUDGET_MARGIN * budget, listed: BUDGET_MARGIN * budget };
    const above = (/** @type {Block} */ block) => block.box.bottom < 0;
    for (const block of [...blocks.filter((block) => !above(block)), ...blocks.filter(above).reverse()]) {
      const { element, box } = block;
      const [now, before] = [/** @type {Reading} */ (this.readings.get(element)), earlier.get(element)];
      const changed = before?.mark !== now.mark;
      const kind = block.listed ? 'listed' : 'plain';
      const wanted = (fresh || changed) && room[kind] > 0;
      if (wanted) room[kind] -= now.text.length + MIN_CONTROL_CHARS * now.controls;
      const blank = !now.controls && !now.text.trim();
      now.shown = wanted || blank || mayBlock || isNear(box) || !!before?.shown || laidOut.has(element);
      if (!now.shown) this.omitted.set(element, { box, line: placeholder(block, now, changed) });
      else if (!changed && !before?.shown) this.revealed.add(element);
    }
  }

  /** Finds each block's last reading, also if the page has built it anew. @param {Map<Element, Reading>} readings */
  match(readings) {
    const earlier = new Map(last);
    const left = [...earlier].filter(([element]) => !readings.has(element) && !hasBox(element));
    const orphans = Map.groupBy(left.map(([, reading]) => reading).reverse(), (reading) => reading.mark);
    for (const [element, { mark }] of readings) {
      const same = earlier.has(element) ? undefined : orphans.get(mark)?.pop();
      if (same) earlier.set(element, same);
    }
    this.gone = [...orphans.values()].flat().flatMap(({ shown, text }) => (shown ? [] : tidy(text, 60)));
    return earlier;
  }

  /** Makes this look the one that the next is compared with. */
  keep() {
    last = this.readings;
    laidOut = this.laidOut;
  }
}
