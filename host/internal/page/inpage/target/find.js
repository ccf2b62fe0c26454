// Finds the elements that fit a recorded target in every part. Nothing is near enough.

import { NATIVE_CONTROLS } from '../dom/controls.js';
import { queryDeep } from '../dom/query.js';
import { innermost } from '../dom/walk.js';
import { cellsOf, frameKind, hasCells, isIn, nameFor, roleFor, rowFor, spelling } from './parts.js';

/** @param {string} source what follows `target=` @returns {import('./parts.js').Target} */
export function readTarget(source) {
  const target = JSON.parse(source);
  const texts = [target?.role, target?.name, target?.in, target?.frame, target?.selector];
  const isCell = (/** @type {any} */ cell) => typeof cell?.text === 'string' && typeof (cell.column ?? '') === 'string';
  const row = target?.row ?? [];
  if (!texts.some(Boolean) || texts.some((text) => typeof (text ?? '') !== 'string')) throw new SyntaxError(source);
  if (!Array.isArray(row) || !row.every(isCell)) throw new SyntaxError(source);
  return target;
}

/** Rules out, without reading its styles, most of what is not called so. @param {Element} element @param {string} name */
function mayBeCalled(element, name) {
  const word = /[a-z]{2,}/i.exec(name)?.[0];
  const text = element.textContent ?? '';
  const isOnlyText = !element.childElementCount && text.trim() && element.matches('a,button,div,span,td,li,p');
  return !word || !isOnlyText || element.matches('[aria-label],[aria-labelledby],[title]') || text.includes(word);
}

/** @param {string} source what follows `target=` @param {Element | undefined} scope
 * @param {(selector: string) => Element[]} select */
export function byTarget(source, scope, select) {
  const { role, name, row, in: part, frame = '', selector } = readTarget(source);
  if (frame !== frameKind()) return [];
  const all = selector
    ? select(selector)
    : queryDeep(role ? `${NATIVE_CONTROLS},[role],[contenteditable]` : '*', scope);
  const isCalled = (/** @type {Element} */ element) =>
    !name || (mayBeCalled(element, name) && spelling(nameFor(element)) === spelling(name));
  const isInRow = (/** @type {Element} */ element) => {
    const own = row?.length && rowFor(element);
    return !row?.length || (!!own && hasCells(cellsOf(own, element), row));
  };
  const named = all.filter((element) => (!role || roleFor(element) === role) && isCalled(element));
  return innermost(named.filter((element) => isIn(element, part) && isInRow(element)));
}
