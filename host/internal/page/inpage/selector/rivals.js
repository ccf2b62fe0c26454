// Decides between the elements that one selector matches.

import { allRoots, lineage } from '../dom/dom.js';
import { elementAt } from '../input/aim.js';
import { findVeil, topmostModal } from '../look/veil.js';
import { isShown } from './text.js';

/** @typedef {import('./text.js').Match} Match */

/** Past this many rivals, nobody meant the one on top. */
const MAX_HIT_TESTS = 200;

/** @template T @param {T[]} all @param {(one: T) => boolean} test @returns {T[]} all of them if none passes */
function prefer(all, test) {
  const passed = all.length > 1 ? all.filter(test) : all;
  return passed.length ? passed : all;
}

/** The best matches that are shown, or else the best hidden ones, each once. @param {Match[]} matches @returns {Match[]} */
export function bestRanked(matches) {
  if (matches.every(({ rank }) => rank === matches[0].rank)) return distinct(matches);
  const shown = prefer(matches, ({ element }) => isShown(element));
  const best = shown.reduce((least, { rank }) => Math.min(least, rank), Infinity);
  return distinct(shown.filter(({ rank }) => rank === best));
}

/** @param {Match[]} matches */
function distinct(matches) {
  return [...new Map(matches.map((match) => [match.element, match])).values()];
}

/** Returns a test for whether a dialog or an overlay keeps an element from being used. */
export function veiledTest() {
  const veil = findVeil(topmostModal(allRoots()));
  return (/** @type {Element} */ element) =>
    !!veil && !lineage(element).some((outer) => veil.spares(outer, getComputedStyle(outer)));
}

/** In a closed drawer, a faded-out dialog, or off the page. @param {Element} element */
function isPutAway(element) {
  const box = element.getBoundingClientRect();
  const line = lineage(element);
  const faded =
    !element.checkVisibility({ opacityProperty: true }) && getComputedStyle(element).pointerEvents === 'none';
  const outside = (/** @type {Element} */ outer) => {
    const { left, top, right, bottom } = outer.getBoundingClientRect();
    const beyond = right <= 0 || bottom <= 0 || left >= innerWidth || top >= innerHeight;
    return beyond && right > left && bottom > top && getComputedStyle(outer).position === 'fixed';
  };
  const offPage = box.right + scrollX < -999 && !line.some((outer) => outer.scrollLeft);
  return faded || offPage || line.some((outer) => outer.hasAttribute('inert') || outside(outer));
}

/** Whether a menu or a panel that holds a rival lies over the element. A sticky header that it can scroll out from does not count.
 * @param {Element} element @param {Element[]} rivals */
function liesUnderRival(element, rivals) {
  const box = element.getBoundingClientRect();
  const over = lineage(elementAt({ x: box.x + box.width / 2, y: box.y + box.height / 2 }));
  const own = lineage(element);
  const scrolledAway = own.some((outer) => {
    const pane = outer.getBoundingClientRect();
    return (
      outer.scrollHeight > outer.clientHeight &&
      (box.top < pane.top || box.bottom > pane.bottom) &&
      getComputedStyle(outer).overflowY !== 'visible'
    );
  });
  if (over.includes(element) || scrolledAway) return false;
  const layer = over.findLast(
    (outer) => !own.includes(outer) && /absolute|fixed/.test(getComputedStyle(outer).position),
  );
  return !!layer && rivals.some((rival) => lineage(rival).includes(layer));
}

/** Those that a person could use now, if there are any. @param {Element[]} elements */
export function usable(elements) {
  const shown = prefer(elements, isShown);
  if (shown.length < 2 || !isShown(shown[0])) return shown;
  const isVeiled = veiledTest();
  const open = prefer(shown, (element) => !isVeiled(element));
  if (open.length > MAX_HIT_TESTS) return open;
  const present = prefer(open, (element) => !isPutAway(element));
  return prefer(present, (element) => !liesUnderRival(element, present));
}
