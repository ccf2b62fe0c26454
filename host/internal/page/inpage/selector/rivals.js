// Decides between the elements that one selector matches.

import { untilChange } from '../dom/cache.js';
import { headingLevel } from '../dom/controls.js';
import { isOnTop, isPopup, layerOver } from '../dom/layers.js';
import { rowAround } from '../dom/rows.js';
import { veiledTest } from '../dom/veil.js';
import { isFaded, isPutAway, isShown } from '../dom/visibility.js';
import { contains, lineage } from '../dom/walk.js';
import { isInReach } from '../look/reach.js';

/** @typedef {{element: Element, rank: number, partOf?: string}} Match `partOf` is the text that says more than was asked for */

/** Lower is better. A piece is a whole text inside a control that says more, as "Inbox" is in "Inbox 3". */
export const RANK = { whole: 0, piece: 1, plainWhole: 2, part: 3, plainPart: 4, icon: 5 };

const veiled = untilChange(veiledTest);

/** Past this many rivals, which of them is on top is no hint, and too costly to find out. */
const MAX_HIT_TESTS = 200;

/** @template T @param {T[]} all @param {(one: T) => boolean} test @returns {T[]} all of them if none passes */
function prefer(all, test) {
  const passed = all.length > 1 ? all.filter(test) : all;
  return passed.length ? passed : all;
}

/** Whether a look would show it, were no dialog in the way. A field is often transparent behind its face. @param {Element} element */
function isInLook(element) {
  if (element.matches('input,select,textarea,area')) return !isPutAway(element);
  if (isPutAway(element)) return false;
  const mayBeArriving = () => lineage(element).some((outer) => outer.getAnimations().length > 0);
  return (!isFaded(element) && isInReach(element)) || mayBeArriving();
}

/** Whether it can be used now, so that no worse match need be looked for. @param {Element} element */
export function isAtHand(element) {
  return isShown(element) && (!!isOnTop(element) || (isInLook(element) && !veiled()(element)));
}

/** @param {Match} match */
function isPressable({ rank }) {
  return rank <= RANK.piece || rank === RANK.part;
}

/** A dialog's controls beat its title and all that it blocks, however well those match. @param {Match[]} matches */
function inDialog(matches) {
  const isVeiled = veiled();
  const controls = matches.filter((match) => isPressable(match) && !isVeiled(match.element));
  if (!controls.length) return matches;
  if (matches.some(({ element }) => isVeiled(element))) return controls;
  return matches.filter(
    (match) => isPressable(match) || !(headingLevel(match.element) && lineage(match.element).some(isPopup)),
  );
}

/** @param {Match[]} matches */
function ofBestRank(matches) {
  const best = matches.reduce((least, { rank }) => Math.min(least, rank), Infinity);
  return matches.filter(({ rank }) => rank === best);
}

/** The best matches that are shown, or else the best hidden ones, each once. @param {Match[]} matches @returns {Match[]} */
export function bestRanked(matches) {
  if (matches.every(({ rank }) => rank === matches[0].rank)) return distinct(matches);
  const shown = prefer(matches, ({ element }) => isShown(element));
  const best = ofBestRank(shown);
  if (best.length > MAX_HIT_TESTS || (isPressable(best[0]) && best.some(({ element }) => isAtHand(element))))
    return distinct(best);
  // A row's button that waits for the pointer is not given up for a worse match.
  const counts = (/** @type {Match} */ { element }) =>
    isInLook(element) || (!!rowAround(element) && !element.closest('li > ul'));
  const present = best.some(counts) ? shown : prefer(shown, (match) => isPressable(match) && counts(match));
  return distinct(ofBestRank(inDialog(present)));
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
  const isVeiled = veiled();
  const open = prefer(shown, (element) => !isVeiled(element));
  if (open.length > MAX_HIT_TESTS) return open;
  const present = prefer(open, (element) => !isPutAway(element));
  return prefer(present, (element) => !liesUnderRival(element, present));
}

/** Those that tie for a selector. Unlike usable(), this may drop some of a list, so nothing counts by it.
 * @param {Element[]} elements */
export function contenders(elements) {
  const all = usable(elements);
  if (all.length < 2 || all.length > MAX_HIT_TESTS || !isShown(all[0])) return all;
  const seen = prefer(all, isInLook);
  // The pointer may rest on a row by chance, which does not make that row's button the one that is meant.
  if (
    seen.length === 1 &&
    rowAround(seen[0])?.matches(':scope:hover') &&
    all.some((other) => other !== seen[0] && rowAround(other))
  )
    return all;
  return leadToOnePlace(seen) ? seen.slice(0, 1) : seen;
}

/** Plain links to one address, outside any row, do the same. @param {Element[]} links */
function leadToOnePlace(links) {
  const goal = (/** @type {Element} */ link) => {
    const scripted = link.getAttributeNames().some((name) => /^(on|role$|data-(?!ref$))/.test(name));
    const isPlain =
      link instanceof HTMLAnchorElement && /^https?:[^#]*$/.test(link.href) && link.href !== location.href;
    return isPlain && !scripted && !rowAround(link) && `${link.href} ${link.target}`;
  };
  return links.length > 1 && !!goal(links[0]) && links.every((link) => goal(link) === goal(links[0]));
}
