// Decides between the elements that one selector matches.

import { layerOver } from '../dom/layers.js';
import { veiledTest } from '../dom/veil.js';
import { isPutAway, isShown } from '../dom/visibility.js';
import { contains } from '../dom/walk.js';

/** @typedef {import('./text.js').Match} Match */

/** Past this many rivals, which of them is on top is no hint, and too costly to find out. */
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

/** Whether a menu or a panel with a rival in it lies over the element. @param {Element} element @param {Element[]} rivals */
function liesUnderRival(element, rivals) {
  const layer = layerOver(element);
  return !!layer && rivals.some((rival) => contains(layer, rival));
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
