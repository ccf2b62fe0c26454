// A combobox that takes only its options drops other text when the focus leaves.

import { floats } from '../../dom/layers.js';
import { tidy } from '../../dom/strings.js';
import { linesOf } from '../../dom/text.js';
import { isVisible } from '../../dom/visibility.js';
import { nextFrame } from '../../dom/wait.js';
import { lineage } from '../../dom/walk.js';
import { Confirmation } from '../select/confirm.js';
import { Dropdown } from '../select/dropdown.js';
import { fold, indexOfWords } from '../select/match.js';
import { click, EFFECT_MS, until } from '../steps.js';
import { letters } from './compare.js';
import { isLine } from './fields.js';
import { empty, replace } from './typing.js';

/** How long options that a server looks up may take. */
const LOOKUP_MS = 800;
/** A field may drop its text this late, to let a click on an option through. */
const DROP_MS = 400;

/** Whether the field offers options, and so may take nothing else. @param {HTMLElement} field */
export function isCombobox(field) {
  const offers = field.matches(
    '[role=combobox],[role=combobox] input,[aria-autocomplete=list],[aria-autocomplete=both]',
  );
  return isLine(field) && offers && !field.closest('search,[role=search],[enterkeyhint=search],[list],[type=password]');
}

/** Begins to watch for the options that typing brings. A field in an open popup, such as a palette of commands,
 * is left alone, since the popup may close when the field loses the focus. @param {HTMLElement} field */
export function watchCombobox(field) {
  if (!isCombobox(field)) return undefined;
  const dropdown = new Dropdown(field, undefined, { timeout: EFFECT_MS, budget: EFFECT_MS });
  const inPopup = dropdown.face.controlled.some(
    (list) => isVisible(list) && lineage(list).find(floats)?.contains(field),
  );
  return inPopup ? undefined : dropdown;
}

/** Whether the widget shows the text beside its field, as a value or a chip. @param {Dropdown} dropdown @param {string} text */
function showsBeside({ face, inList }, text) {
  const lines = linesOf(face.findSurroundings(), (inner) => inList(inner) || inner.matches('[aria-live],label'));
  return lines.some((line) => indexOfWords(fold(line), fold(text)) >= 0);
}

/** Chooses the one option that reads as the field's text, if leaving the field shows that the text alone would be lost.
 * @param {HTMLInputElement} field @param {Dropdown | undefined} dropdown @returns {import('../steps.js').Steps} */
export async function* commitOption(field, dropdown) {
  const unchosen = {
    note: 'no option is chosen, so a field that takes only options will drop the text; select_option() chooses one',
    uncommitted: true,
  };
  if (!dropdown) return unchosen;
  const text = field.value;
  const reads = (/** @type {string} */ label) => label.toLowerCase() === tidy(text, 400).toLowerCase();
  const matching = () => dropdown.popup.options().filter((option) => !option.disabled && reads(option.label));
  if ((await until(() => matching().length, LOOKUP_MS)) !== 1) return unchosen;
  field.blur();
  const dropped = await until(() => letters(field.value) !== letters(text), DROP_MS);
  if (!field.isConnected || !isVisible(field)) return unchosen;
  const free = !dropped && field.ariaInvalid !== 'true';
  if (free && matching().length) {
    field.focus();
    return {};
  }
  await nextFrame();
  if (dropped && showsBeside(dropdown, text)) return {};
  yield* empty(field);
  yield* replace(field, text); // which brings the options back
  if (free) return {};
  if ((await until(() => matching().length, EFFECT_MS)) !== 1) return unchosen;
  const [option] = matching();
  const confirmation = new Confirmation(dropdown, option, dropdown.face.picture(dropdown.inList));
  yield click(option.element, { final: true });
  const note = await confirmation.judge();
  return note ? { note } : {};
}
