// Cells of a grid, which show an editor only while they are edited.

import { focusedElement, isControl } from '../../dom/controls.js';
import { isOnTop } from '../../dom/layers.js';
import { Obstacle } from '../../dom/obstacle.js';
import { queryDeep } from '../../dom/query.js';
import { cut, quote, tidy } from '../../dom/strings.js';
import { isVisible } from '../../dom/visibility.js';
import { lineage } from '../../dom/walk.js';
import { describe } from '../../name/names.js';
import { click, EFFECT_MS, press, REACTION_MS, until } from '../steps.js';
import { track } from '../track.js';
import { readsAs } from './compare.js';
import { announceChange, contentOf, isTextField, READ_ONLY, rejected, takesText, valueFormatOf } from './fields.js';
import { pressIn, replace, takeFocus } from './typing.js';

/** @template [T=import('../steps.js').Outcome] @typedef {import('../steps.js').Steps<T>} Steps */

const CELLS = '[role=gridcell],[role=cell],td';

/** The cell that the element is, or is plain content of. @param {Element} element */
export function cellOf(element) {
  const line = lineage(element).slice(0, 4);
  const cell = line.find((outer) => outer.matches(CELLS) || isControl(outer));
  if (!(cell instanceof HTMLElement) || !cell.matches(CELLS)) return undefined;
  // A click on an ordinary table's cell must not press what is in it.
  return cell.role === 'gridcell' || !queryDeep('*', cell).some(isControl) ? cell : undefined;
}

/** @param {HTMLElement} cell @param {string} text @param {boolean} clear @returns {Steps} */
export async function* fillCell(cell, text, clear) {
  const place = new Place(cell);
  const before = place.text();
  const readOnly = cell.matches(READ_ONLY) || cell.closest('[role=grid],[role=treegrid]')?.matches(READ_ONLY);
  const editor = !readOnly && (yield* openEditor(place, text));
  if (!editor) {
    const cause = readOnly ? 'is read-only' : 'shows no editor after a click, F2, a double click, Enter or typing';
    throw new Obstacle('not_editable', `${describe(cell)} ${cause}`, 'see how it is edited with look()', true);
  }
  const wanted = clear ? text : before + text;
  if (isTextField(editor) && valueFormatOf(editor)) {
    editor.value = wanted;
    announceChange(editor);
  } else {
    yield* replace(editor, wanted);
  }
  const entered = contentOf(editor);
  if (entered !== wanted && !readsAs(entered, wanted, before)) {
    yield* pressIn(editor, 'Escape');
    const cause = `the editor of ${describe(cell)} did not take the text; the cell shows ${place.quoted()}`;
    throw rejected(cause, 'check the format that the page asks for');
  }
  yield { ...press('Enter'), final: true };
  if (!(await until(() => !place.editor(), REACTION_MS))) editor.blur();
  const shows = () => !place.editor() && (wanted ? readsAs(place.text(), wanted, before) : !place.text());
  if (await until(shows, EFFECT_MS)) return place.text() === wanted ? {} : { value: place.text() };
  if (place.editor()) yield* pressIn(editor, 'Escape');
  if (place.text() !== before && place.text()) {
    return { value: place.text(), note: 'the cell changed, and shows something other than the text; check it' };
  }
  throw rejected(`${describe(cell)} did not keep the text, and shows ${place.quoted()}`, 'see why with look()');
}

/** Tries the ways in which grids begin an edit, the most harmless first.
 * @param {Place} place @param {string} text @returns {Steps<HTMLElement | undefined>} */
async function* openEditor(place, text) {
  /** @type {import('../steps.js').Step[]} */
  const ways = [{ clicks: 1 }, press('F2'), { clicks: 2 }, press('Enter'), { type: [...text][0] ?? '0' }];
  const focusedBefore = focusedElement();
  for (const way of ways) {
    const cell = place.cell();
    if (!cell) break;
    // A key goes only to the grid, or to a hidden field that the click gave the focus.
    const focused = focusedElement() ?? document.body;
    const inGrid = focused.contains(cell) || cell.contains(focused);
    const catchesKeys = takesText(focused) && (focused !== focusedBefore || !isInUse(focused));
    if (!way.clicks && !inGrid && !catchesKeys) continue;
    yield way.clicks ? click(cell, way) : way;
    const editor = await until(() => place.editor(), way.clicks === 1 ? 0 : REACTION_MS);
    if (!editor) continue;
    await takeFocus(editor);
    return editor;
  }
  return undefined;
}

/** Whether a person could type in a field. A grid may keep a tiny or covered one to catch keys. @param {HTMLElement} field */
function isInUse(field) {
  return field.offsetWidth > 8 && field.offsetHeight > 8 && !!isOnTop(field);
}

/** A cell, or the one that the grid draws in its place. */
class Place {
  #find;
  #focusedBefore = focusedElement();

  /** @param {HTMLElement} cell */
  constructor(cell) {
    this.#find = track(cell);
  }

  cell() {
    const found = this.#find();
    return found.isConnected && found instanceof HTMLElement ? found : undefined;
  }

  text() {
    return tidy(this.cell()?.innerText, Number.POSITIVE_INFINITY);
  }

  quoted() {
    return quote(cut(this.text(), 80));
  }

  /** A field that is in the cell, or has the focus and lies over it. @returns {HTMLElement | undefined} */
  editor() {
    const cell = this.cell();
    if (!cell) return undefined;
    const inner = queryDeep('input,textarea,[contenteditable]', cell).filter(takesText).find(isVisible);
    const focused = focusedElement();
    if (inner || !takesText(focused) || !isInUse(focused)) return inner;
    const [a, b] = [cell.getBoundingClientRect(), focused.getBoundingClientRect()];
    const margin = focused === this.#focusedBefore ? 0 : -4;
    const across = Math.min(a.right, b.right) - Math.max(a.left, b.left);
    return across > 4 && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 4 + margin ? focused : undefined;
  }
}
