// Which options are selected in a dropdown: read from its hidden select, its face, its chips and the ticks in its list.

import { focusedElement } from '../../dom/controls.js';
import { isWordy } from '../../dom/strings.js';
import { linesOf } from '../../dom/text.js';
import { hasBorderOrFill, isSeen } from '../../dom/visibility.js';
import { descendants, lineage } from '../../dom/walk.js';
import { optionLabel } from '../../name/states.js';
import { isTextInput } from './face.js';
import { fold } from './match.js';
import { checkboxOf, isTicked } from './options.js';

/** @typedef {import('./options.js').Option} Option */
/** @typedef {import('./match.js').Labelled} Labelled */
/** @typedef {import('./dropdown.js').Dropdown} Dropdown */
/** @typedef {{label: string, element: Element, remover?: Element}} Chip */

const CROSS = /^[×✕✖⨯x]$/i;

/** Whether a text is the option's label, or its first line of words. @param {string} text @param {Labelled} option */
export function names(text, option) {
  const main = option.parts.find((part) => part.length > 2) ?? option.label;
  return [option.label, main].some((name) => fold(name) === fold(text));
}

/** The texts on the face, also as the items of "Status: Open, Closed". @param {Dropdown} dropdown */
export function shownTexts(dropdown) {
  const texts = dropdown.texts().map((text) => text.replace(/^[×✕✖]\s*|\s*[×✕✖]$/g, ''));
  const isLabel = (/** @type {string} */ text) => dropdown.popup.known.has(text);
  return texts.flatMap((text) => (isLabel(text) ? text : [text, ...text.split(/[,;:]\s+/)]));
}

/** How many chips are folded away into a "+2". @param {Dropdown} dropdown */
export function foldedCount(dropdown) {
  const folded = dropdown
    .texts()
    .join('\n')
    .match(/^\+\s*(\d+)\s*(\.{3}|…|more)?$/m);
  return folded && chipsIn(dropdown, dropdown.face.frame).length ? Number(folded[1]) : 0;
}

/** The number in "3 selected", or that of its chips if some are folded away. @param {Dropdown} dropdown */
export function shownCount(dropdown) {
  const folded = foldedCount(dropdown);
  if (folded) return folded + chipsIn(dropdown, dropdown.face.frame).length;
  const counting = dropdown.texts().filter((text) => !dropdown.popup.known.has(text));
  const count = counting.join('\n').match(/^(\d+) (\w+ )?(selected|chosen)|\((\d+)\)$/im);
  return count ? Number(count[1] ?? count[4]) : undefined;
}

/** @param {Element} chip */
function removerOf(chip) {
  const inner = descendants(chip).filter(isSeen);
  const named = (/** @type {Element} */ part) =>
    /remove|delete|close|clear/i.test(`${part.ariaLabel} ${part.getAttribute('title')}`);
  const { left, width } = chip.getBoundingClientRect();
  const trails = (/** @type {Element} */ part) => part.getBoundingClientRect().left > left + width / 2;
  return (
    inner.find((part) => named(part) || CROSS.test(part.textContent?.trim() ?? '')) ??
    inner.find((part) => part.matches('button,[role=button],svg') && trails(part))
  );
}

/** The small boxes in `scope` that each show one chosen option. @param {Dropdown} dropdown @param {Element} scope @returns {Chip[]} */
export function chipsIn(dropdown, scope) {
  if (dropdown.popup.inline) return [];
  const isChip = (/** @type {Element} */ inner) =>
    isSeen(inner) &&
    (hasBorderOrFill(inner) || [...inner.children].some((child) => CROSS.test(child.textContent?.trim() ?? ''))) &&
    !inner.matches('label,legend,fieldset') &&
    !lineage(inner).some(
      (outer) =>
        dropdown.popup.layers.has(outer) ||
        (outer.matches('[role=listbox]:not(:has(input))') && !scope.contains(outer)),
    ) &&
    !inner.contains(dropdown.face.element) &&
    ![inner, ...descendants(inner)].some(isTextInput);
  const chips = descendants(scope)
    .filter(isChip)
    .map((element) => {
      const remover = removerOf(element);
      const lines = linesOf(element, (inner) => inner === remover).filter((line) => !CROSS.test(line));
      return { element, remover, label: lines.join(' ') };
    })
    .filter((chip) => isWordy(chip.label) && !/^\+\s*\d+|^\d+$/.test(chip.label));
  const isInside = (/** @type {Chip} */ chip) =>
    chips.some((other) => other !== chip && lineage(chip.element).includes(other.element));
  return chips.filter((chip) => !isInside(chip) && !chips.some((other) => other.remover === chip.element));
}

/** Whether the list marks the option as chosen. @param {Dropdown} dropdown @param {Option} option */
export function isMarked(dropdown, option) {
  const { element } = option;
  if (isTicked(option)) return true;
  if (element.ariaSelected !== 'true') return false;
  if (dropdown.popup.inline) return true;
  if (!dropdown.multiple || checkboxOf(option)) return false;
  // In a list under a text field, aria-selected may only follow the pointer or the arrow keys.
  const field = dropdown.popup.searchField();
  const active = !!element.id && focusedElement()?.getAttribute('aria-activedescendant') === element.id;
  return !field || !(active || element.matches(':hover'));
}

/** The labels of the options that are known to be selected. @param {Dropdown} dropdown */
export function selectedLabels(dropdown) {
  const { select, popup, face } = dropdown;
  if (select) return [...select.selectedOptions].map(optionLabel);
  const drawn = popup.options();
  const texts = shownTexts(dropdown);
  const known = [...popup.known.values()];
  const shown = texts.flatMap((text) => {
    const named = known.filter((option) => names(text, option));
    return popup.known.get(text) ?? (named.length === 1 ? named : []);
  });
  const marked = drawn.filter((option) => isMarked(dropdown, option));
  const chips = chipsIn(dropdown, face.frame).filter((chip) => !known.some((option) => names(chip.label, option)));
  return [...new Set([...shown, ...marked, ...chips].map((one) => one.label))];
}

/** @param {Dropdown} dropdown @param {Labelled} option */
export function isSelected(dropdown, option) {
  return selectedLabels(dropdown).some((label) => means(dropdown, label, option));
}

/** Whether a selected label is the option's, and not that of another option with the same first line.
 * @param {Dropdown} dropdown @param {string} label @param {Labelled} option */
export function means(dropdown, label, option) {
  return dropdown.popup.known.has(label) ? fold(label) === fold(option.label) : names(label, option);
}
