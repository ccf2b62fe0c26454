// Taking away the options of a multiple select that are not wanted.

import { Obstacle } from '../../dom/obstacle.js';
import { quote } from '../../dom/strings.js';
import { click, EFFECT_MS, press, REACTION_MS, TRANSITION_MS, until } from '../steps.js';
import { fold, indexOfWords } from './match.js';
import { targetOf } from './options.js';
import { reveal, scan } from './scroll.js';
import { chipsIn, foldedCount, isMarked, isSelected, means, names, selectedLabels } from './selected.js';

/** @typedef {import('./match.js').Labelled} Labelled */
/** @typedef {import('./dropdown.js').Dropdown} Dropdown */
/** @template [T=void] @typedef {import('../steps.js').Steps<T>} Steps */

/** Removes one option: by its chip's button, by a click in the list, or by Backspace. @param {Dropdown} dropdown @param {string} label
 * @returns {Steps<boolean>} whether other options may have gone too */
async function* remove(dropdown, label) {
  const { face, popup } = dropdown;
  const isGone = () => !selectedLabels(dropdown).includes(label);
  const option = popup.known.get(label);
  const chip = chipsIn(dropdown, face.frame).find((one) => names(one.label, option ?? { label, parts: [] }));
  if (chip?.remover && (yield click(chip.remover, { optional: true })) && (await until(isGone, EFFECT_MS)))
    return false;
  yield* dropdown.open();
  const shown = option && (await reveal(dropdown, option));
  if (shown && !shown.disabled) {
    yield click(targetOf(shown, (line) => names(line, shown)));
    await until(() => isGone() || !popup.isOpen(), EFFECT_MS);
    if (!popup.isOpen() && !chip) yield* dropdown.open(); // a shut list shows no ticks
    if (await until(isGone, EFFECT_MS)) return false;
  }
  // Backspace takes the last chip, and in some fields first selects it.
  const { field } = face;
  for (let left = 2 * selectedLabels(dropdown).length; field && left > 0 && !isGone(); left--) {
    const before = selectedLabels(dropdown).length;
    yield* dropdown.search('');
    field.focus();
    if (!field.matches(':focus')) break;
    yield press('Backspace');
    await until(() => selectedLabels(dropdown).length < before, REACTION_MS);
  }
  if (!isGone())
    throw new Obstacle(
      'input_rejected',
      `${dropdown.name} does not let go of ${quote(label)}`,
      'add it to the list that you pass',
    );
  yield* dropdown.search('');
  return true;
}

/**
 * @param {Dropdown} dropdown @param {Labelled[]} chosen @param {boolean} several whether it is known to take several
 * @returns {Steps<{removed: string[], lost: Labelled[]}>} lost are the chosen ones that had to go on the way
 */
export async function* removeOthers(dropdown, chosen, several) {
  const { face, popup } = dropdown;
  const isOther = (/** @type {string} */ label) =>
    !chosen.some(
      (option) => means(dropdown, label, option) || (!popup.known.has(label) && overlap(label, option.label)),
    );
  const chips = chipsIn(dropdown, face.frame).filter((chip) => chip.remover);
  /** @type {string[]} */
  const removed = [];
  let disturbed = false;
  if (!several) return { removed, lost: [] };
  if (dropdown.typed && popup.isOpen()) {
    const narrowed = popup.options().length;
    yield* dropdown.search('');
    await until(() => popup.options().length !== narrowed, TRANSITION_MS);
  }
  // Without chips or a hidden select, only the list's ticks tell what is selected. A long list must be scrolled through.
  const listOnly = !dropdown.select && (!chips.length || foldedCount(dropdown) > 0);
  if (listOnly && dropdown.multiple && face.element.isConnected) yield* dropdown.open();
  const marked = (/** @type {import('./options.js').Option[]} */ options) =>
    options.find((option) => isOther(option.label) && isMarked(dropdown, option));
  for (;;) {
    const label =
      selectedLabels(dropdown).find(isOther) ?? (listOnly ? (await scan(dropdown, marked)).found?.label : undefined);
    if (label === undefined) break;
    if (removed.includes(label))
      throw new Obstacle(
        'input_rejected',
        `${dropdown.name} takes ${quote(label)} back`,
        'add it to the list that you pass',
      );
    disturbed = (yield* remove(dropdown, label)) || disturbed;
    removed.push(label);
  }
  return { removed, lost: disturbed ? chosen.filter((option) => !isSelected(dropdown, option)) : [] };
}

/** Whether a chip's text is a short or a long form of a label. @param {string} a @param {string} b */
function overlap(a, b) {
  return indexOfWords(fold(a), fold(b)) >= 0 || indexOfWords(fold(b), fold(a)) >= 0;
}
