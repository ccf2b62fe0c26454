// Choosing a suggestion of a <datalist>. Chrome draws that list outside the page, so the value is entered as text.

import { Obstacle } from '../../dom/obstacle.js';
import { quote } from '../../dom/strings.js';
import { nextTask } from '../../dom/wait.js';
import { describe } from '../../name/names.js';
import { optionLabel } from '../../name/states.js';
import { mayBlur, readBlurred } from '../fill/blur.js';
import { letters } from '../fill/compare.js';
import { Entry } from '../fill/entry.js';
import { announceChange, quoteContent, valueFormatOf } from '../fill/fields.js';
import { putBack } from '../fill/text.js';
import { replace, selectAll } from '../fill/typing.js';
import { TRANSITION_MS, until } from '../steps.js';
import { exactMatch, partialMatches, pickOption } from './match.js';

/** @param {HTMLInputElement} field */
function suggestionsOf(field) {
  return [...(field.list?.options ?? [])].map((option) => ({
    label: optionLabel(option) || option.value,
    // Chrome shows both, so a part of either may match.
    parts: [option.value],
    value: option.value,
    disabled: option.disabled,
  }));
}

/** @param {HTMLInputElement} field @param {string} wanted @param {number} timeout milliseconds
 * @returns {import('../steps.js').Steps} */
export async function* chooseSuggestion(field, wanted, timeout) {
  const before = field.value;
  const exact = () => exactMatch(suggestionsOf(field), wanted);
  const fitting = () => exact() ?? partialMatches(suggestionsOf(field), wanted).length;
  if (!exact() && !valueFormatOf(field)) {
    // The page may fill the list as one types.
    const answered = !!fitting();
    yield* replace(field, wanted);
    await until(answered ? exact : fitting, answered ? TRANSITION_MS : timeout);
  }
  let option;
  try {
    option = pickOption(describe(field), wanted, suggestionsOf(field));
  } catch (error) {
    yield* putBack(field, before);
    throw error;
  }
  const value = option.value === wanted ? undefined : option.value;
  const note = exactMatch([option], wanted) ? undefined : `the suggestion is ${quote(option.label)}`;
  const entry = new Entry(field);
  entry.unguard();
  if (valueFormatOf(field)) {
    field.value = option.value;
    announceChange(field);
  } else {
    yield* selectAll(field);
    yield { insert: option.value, final: true, value };
    // A suggestion that a person picks is committed at once, and typed text only when the focus leaves.
    if (mayBlur(field)) await readBlurred(field, () => true, 0);
    else field.dispatchEvent(new Event('change', { bubbles: true }));
  }
  await nextTask();
  const becameChip =
    !field.value && entry.appeared().some((piece) => [option.label, option.value].map(letters).includes(piece));
  entry.end();
  if (field.value === option.value || becameChip || !field.isConnected) return { value, note };
  if (field.value && field.value !== before) return { value: field.value, note };
  const cause = `the suggestion ${quote(option.label)} was entered, and ${describe(field)} holds ${quoteContent(field)}`;
  throw new Obstacle('outcome_unknown', cause, 'look() before you repeat it', true);
}
