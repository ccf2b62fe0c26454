// Finding an option: among those drawn, by searching, by scrolling, and level by level in a cascade.

import { Obstacle } from '../../dom/obstacle.js';
import { quote } from '../../dom/strings.js';
import { click, hover, TRANSITION_MS, until } from '../steps.js';
import { exactMatch, fold, levelsOf, noSuchOption, partialMatches, segmentsOf } from './match.js';
import { expanderOf, isBranch, targetOf } from './options.js';
import { reveal, scan } from './scroll.js';

/** @typedef {import('./options.js').Option} Option */
/** @typedef {import('./dropdown.js').Dropdown} Dropdown */
/** @template [T=void] @typedef {import('../steps.js').Steps<T>} Steps */

/** A list that has not changed for this long is taken as complete, so that a part of a label may match. */
const SETTLED_MS = 120;
/** Typing is often debounced, and then answered by a server. */
const SETTLED_AFTER_TYPING_MS = 450;
const ANSWER_MS = 2000;

/** Returns a function that tells for how many milliseconds `read` has given the same. @param {() => string} read */
function stillness(read) {
  let last = read();
  let since = performance.now();
  return () => {
    const now = read();
    if (now !== last) since = performance.now();
    last = now;
    return performance.now() - since;
  };
}

/**
 * Waits for the list to offer the option. It gives up once the list has stood still for `patience` milliseconds.
 * @param {Dropdown} dropdown @param {string} wanted @param {number} patience @param {(option: Option) => boolean} [counts]
 * @returns {Promise<Option | undefined>}
 */
async function awaitOption(dropdown, wanted, patience, counts = () => true) {
  const { popup, searched } = dropdown;
  const exact = (/** @type {Option[]} */ options) => exactMatch(options.filter(counts), wanted);
  const settled = searched ? SETTLED_AFTER_TYPING_MS : SETTLED_MS;
  const end = performance.now() + Math.max(dropdown.timeout, settled);
  /** @type {Option[]} */
  let drawn = [];
  const labels = () => drawn.map((option) => option.label).join('\n');
  const still = stillness(() => {
    drawn = popup.options();
    return popup.isBusy() ? String(performance.now()) : labels();
  });
  do {
    await until(() => still() >= settled || exact(drawn), end - performance.now());
    const { found, all } = await scan(dropdown, exact);
    if (found) return found;
    const partial = partialMatches(all.filter(counts), wanted, searched);
    if (partial.length === 1) return partial[0];
    if (partial.length) throw noSuchOption(dropdown.name, wanted, partial);
    still();
    const scanned = labels();
    await until(() => still() >= patience || labels() !== scanned, end - performance.now());
    if (labels() === scanned) break;
  } while (performance.now() < end);
  return exact(popup.options());
}

/** What to type: the text, and then less of it, since a search may know only a part of each label. @param {string} wanted */
function queriesFor(wanted) {
  const word = wanted.match(/[\p{L}\p{N}]{3,}/u)?.[0].slice(0, 4);
  return [...new Set([wanted, segmentsOf(wanted)[0], word])].filter((query) => query !== undefined);
}

/** @param {Dropdown} dropdown @param {string} wanted @returns {Steps<Option | undefined>} */
async function* findBySearch(dropdown, wanted) {
  const { popup } = dropdown;
  const listsWithoutQuery = popup.isOpen() && !dropdown.typed;
  for (const query of queriesFor(wanted)) {
    const before = popup.known.size;
    yield* dropdown.search(query);
    const first = query === wanted;
    const patience = first && !listsWithoutQuery ? dropdown.timeout : ANSWER_MS;
    const found = await awaitOption(dropdown, wanted, patience);
    if (found) return found;
    if (first && popup.known.size > before + 1) break; // it has answered with other options
  }
  yield* dropdown.search('');
  if (!popup.isOpen()) yield* dropdown.openByKey();
  return awaitOption(dropdown, wanted, TRANSITION_MS);
}

/** Opens a branch, and returns a test for the options that it brought.
 * @param {Dropdown} dropdown @param {Option} branch @param {string} child @returns {Steps<(option: Option) => boolean>} */
async function* expand(dropdown, branch, child) {
  const { popup } = dropdown;
  const shown = (await reveal(dropdown, branch)) ?? branch;
  const before = popup.options();
  const isNew = (/** @type {Option} */ option) =>
    !before.some((old) => old.element === option.element && old.label === option.label);
  const isOther = (/** @type {Option} */ option) => option.element !== shown.element;
  if (shown.element.ariaExpanded === 'true') return isOther;
  const grew = () => popup.options().some(isNew);
  const target = targetOf(shown, (text) => text === shown.label);
  yield hover(target);
  if (await until(grew, TRANSITION_MS)) return isNew;
  // A click on a plain option would choose it. The child may be there already, under a heading or an open branch.
  const offered = exactMatch(before.filter(isOther), child);
  if (!isBranch(shown) && (offered || shown.element.role === 'option')) return offered ? isOther : isNew;
  yield click(expanderOf(shown) ?? target);
  return (await until(grew, offered ? TRANSITION_MS : dropdown.timeout)) ? isNew : isOther;
}

/** @param {Dropdown} dropdown @param {Option} top @param {string[]} levels those below it @returns {Steps<Option>} */
async function* descend(dropdown, top, levels) {
  let option = top;
  for (const level of levels) {
    const counts = yield* expand(dropdown, option, level);
    const found = await awaitOption(dropdown, level, ANSWER_MS, counts);
    if (!found)
      throw noSuchOption(`${quote(option.label)} in ${dropdown.name}`, level, dropdown.popup.options().filter(counts));
    option = found;
  }
  return option;
}

/** Finds the option in the open list, or throws once all of it has been searched.
 * @param {Dropdown} dropdown @param {string} wanted @returns {Steps<Option>} */
export async function* findOption(dropdown, wanted) {
  const { popup } = dropdown;
  const drawn = exactMatch(popup.options(), wanted);
  if (drawn) return drawn;
  const [first, ...below] = levelsOf(wanted);
  if (below.length) {
    const isTop = (/** @type {Option} */ option) => fold(option.label) === fold(first);
    await until(() => popup.isOpen(), popup.searchField() ? 0 : dropdown.timeout);
    const { found, all } = await scan(dropdown, (options) => exactMatch(options, wanted));
    const top = all.find(isTop) ?? partialMatches(all.filter(isBranch), first)[0];
    if (found) return found;
    if (top && !partialMatches(all, wanted).length) return yield* descend(dropdown, top, below);
  }
  // A list without a search field may still get one along with its options.
  await until(() => popup.searchField() || popup.isOpen(), dropdown.timeout);
  const searchable = popup.searchField();
  const found = searchable
    ? yield* findBySearch(dropdown, wanted)
    : await awaitOption(dropdown, wanted, popup.isOpen() ? dropdown.timeout : 0);
  if (found) return found;
  const known = [...popup.known.values()].filter((option) => !searchable || !isMessage(option, wanted));
  if (known.length) {
    const absent = noSuchOption(dropdown.name, wanted, known);
    const branch = popup.options().find(isBranch);
    if (branch?.element.matches(':not([role=option])'))
      absent.next += `; reach into a further list with ${quote(`${branch.label} / ${wanted}`)}`;
    throw absent;
  }
  if (!searchable)
    throw new Obstacle(
      'not_found',
      `${dropdown.name} was clicked and showed no options`,
      'see what it did with look()',
    );
  const next = 'try another spelling; if the field takes any text, use fill_input()';
  throw new Obstacle('not_found', `${dropdown.name} offered no option for ${quote(wanted)}`, next);
}

/** Whether a row only reports on a search. @param {Option} option @param {string} wanted */
function isMessage({ label, element }, wanted) {
  const reports = /^(no (\w+ )?(results?|options?|match\w*|data|\w+ found)|nothing|loading|searching)\b/i.test(label);
  return reports || (!element.isConnected && label.includes(`"${wanted}"`));
}
