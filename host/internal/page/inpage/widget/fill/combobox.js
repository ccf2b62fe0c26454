// A combobox that takes only its options drops other text when the focus leaves.

import { isDisabled } from '../../dom/controls.js';
import { elementAt } from '../../dom/layers.js';
import { Obstacle } from '../../dom/obstacle.js';
import { queryDeep } from '../../dom/query.js';
import { tidy } from '../../dom/strings.js';
import { leadingText } from '../../dom/text.js';
import { isVisible } from '../../dom/visibility.js';
import { nextFrame } from '../../dom/wait.js';
import { lineage } from '../../dom/walk.js';
import { describe } from '../../name/names.js';
import { click, EFFECT_MS, until } from '../steps.js';
import { isLine, letters } from './fields.js';
import { empty, replace } from './typing.js';

/** How long options that a server looks up may take. */
const LOOKUP_MS = 800;
/** A field may drop its text this late, to let a click on an option through. */
const DROP_MS = 400;

/** A search box keeps its text. @param {HTMLElement} field @returns {field is HTMLInputElement} */
export function isCombobox(field) {
  const offers = field.matches(
    '[role=combobox],[role=combobox] input,[aria-autocomplete=list],[aria-autocomplete=both]',
  );
  return isLine(field) && offers && !field.closest('search,[role=search],[enterkeyhint=search],[list],[type=password]');
}

/** @param {Element} element */
function floats(element) {
  return /absolute|fixed/.test(getComputedStyle(element).position);
}

/** Whether the field is part of an open popup, such as a palette of commands, which may close with its focus.
 * @param {HTMLElement} field */
export function isInPopup(field) {
  const list = listOf(field);
  const layer = list && isVisible(list) && lineage(list).find(floats);
  return !!layer && layer.contains(field);
}

/** @param {HTMLElement} field */
function listOf(field) {
  const owner = field.closest('[aria-controls],[aria-owns]');
  const ids = `${owner?.getAttribute('aria-controls')} ${owner?.getAttribute('aria-owns')}`.split(/\s+/);
  const root = /** @type {Document} */ (field.getRootNode());
  return ids.map((id) => root.getElementById(id)).find(Boolean);
}

/** An option for screen readers lies in a box without room. @param {Element} element */
function isDrawn(element) {
  const clips = (/** @type {Element} */ outer) =>
    Math.min(outer.clientWidth, outer.clientHeight) < 2 && getComputedStyle(outer).overflow !== 'visible';
  const line = lineage(element);
  const layer = line.findIndex(floats);
  return isVisible(element) && !line.slice(0, layer < 0 ? undefined : layer + 1).some(clips);
}

/** The offered options that read as the text. @param {HTMLElement} field @param {string} text */
function matchingOptions(field, text) {
  const reads = (/** @type {Element} */ element) =>
    tidy(element.textContent, 500).toLowerCase() === tidy(text, 500).toLowerCase();
  const usable = (/** @type {Element} */ element) => reads(element) && isDrawn(element) && !isDisabled(element);
  const list = listOf(field);
  const options = queryDeep('[role=option]', list ?? document).filter(usable);
  if (options.length || !list) return options;
  // The list that is named may be for screen readers, beside one without roles.
  const layer = lineage(list).find((outer) => floats(outer) && isVisible(outer) && !outer.contains(field)) ?? list;
  return queryDeep('*', layer).filter((element) => usable(element) && ![...element.children].some(reads));
}

/** Whether the widget shows the text as its value: in the field, or beside it and outside the list.
 * @param {HTMLInputElement} field @param {string} text */
function showsBeside(field, text) {
  const inList = (/** @type {Element} */ inner) => inner.matches('[role=listbox],[role=option],[aria-live],label');
  const own = lineage(field)
    .slice(1, 4)
    .filter((outer) => outer.clientHeight < 4 * Math.max(field.clientHeight, 30));
  return own.some((outer) => letters(leadingText(outer, 2000, inList)).includes(letters(text)));
}

/** Chooses the one option that reads as the text, if leaving the field shows that the text alone would be lost.
 * @param {HTMLInputElement} field @param {string} text @param {boolean} inPopup
 * @returns {import('../steps.js').Steps} */
export async function* commitOption(field, text, inPopup) {
  const offered = (/** @type {number} */ limit) => until(() => matchingOptions(field, text).length, limit);
  const unchosen = {
    note: 'no option is chosen, so a field that takes only options will drop the text; select_option() chooses one',
  };
  if (inPopup || (await offered(LOOKUP_MS)) !== 1) return unchosen;
  const typed = field.value;
  field.blur();
  const dropped = await until(() => letters(field.value) !== letters(typed), DROP_MS);
  if (!field.isConnected || !isVisible(field)) return unchosen;
  if (!dropped && field.ariaInvalid !== 'true' && matchingOptions(field, text).length) {
    field.focus();
    return {};
  }
  const free = !dropped && field.ariaInvalid !== 'true';
  await nextFrame();
  if (dropped && showsBeside(field, text)) return {};
  yield* empty(field);
  yield* replace(field, text); // which brings the options back
  if (free) return {};
  if ((await offered(EFFECT_MS)) !== 1) return unchosen;
  const [option] = matchingOptions(field, text);
  yield click(option, { final: true });
  const stillOffered = () => {
    const { x, y, width, height } = option.getBoundingClientRect();
    return option.contains(elementAt({ x: x + width / 2, y: y + height / 2 })) && option.ariaSelected !== 'true';
  };
  const chosen = () => showsBeside(field, text) || (letters(field.value).includes(letters(text)) && !stillOffered());
  if (await until(chosen, EFFECT_MS)) return {};
  const cause = `the option was clicked, and ${describe(field)} does not show it`;
  throw new Obstacle('outcome_unknown', cause, 'look with snapshot() before you repeat it', true);
}
