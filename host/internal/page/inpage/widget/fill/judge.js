// Whether a field took a text.

import { focusedElement } from '../../dom/controls.js';
import { isSecret } from '../../dom/passwords.js';
import { quote } from '../../dom/strings.js';
import { isVisible } from '../../dom/visibility.js';
import { nextFrame } from '../../dom/wait.js';
import { lineage } from '../../dom/walk.js';
import { dense, isBlank, isMadeOf, letters, missingCallingCode, readsAs, showsEnd } from './compare.js';
import { contentOf, drawsPart, editorAround, isLine, isTextField, rowFrom, valueFormatOf } from './fields.js';

/** @typedef {import('./entry.js').Entry} Entry */
/** @typedef {import('../steps.js').Outcome} Outcome */

/** Longer texts are no chips, and are not searched for piece by piece. */
const MAX_SPREAD = 2000;

/** A page may correct a field a frame later, and an editor may first consult its plug-ins.
 * @template T @param {Entry} entry @param {() => T} judge */
export async function awaitVerdict(entry, judge) {
  const frames = isTextField(entry.field) && !editorAround(entry.field) && !entry.readsKeys ? 3 : 45;
  for (let frame = 0; frame < frames; frame++) {
    const verdict = judge();
    if (verdict) return verdict;
    await nextFrame();
  }
  return judge();
}

/** @param {Entry} entry @param {string} wanted @returns {Outcome | undefined} nothing if the text was not taken */
export function outcomeOf(entry, wanted) {
  const { field } = entry;
  const value = contentOf(field);
  const reportable = isTextField(field) && !editorAround(field) && !isSecret(field);
  if (hasText(field, wanted, entry.before)) return reportable && value !== wanted ? { value } : {};
  const row = rowFrom(field).map((box) => box.value);
  if (row.length > 1 && letters(wanted) && letters(row.join('')) === letters(wanted)) return {};
  if (lostCallingCode(field, wanted)) return reportable ? { value } : {};
  if (!isSpread(entry, wanted)) return undefined;
  const separator = /[,;]/.exec(wanted)?.[0];
  if (!reportable || !letters(value)) return {};
  const next = separator ? `; type_text(${quote(separator)}) ends that too` : '';
  return {
    value,
    note: `part of the text became entries, and the rest is still in the field${next}`,
    uncommitted: true,
  };
}

/** @param {HTMLElement} field @param {string} wanted @param {string} before */
function hasText(field, wanted, before) {
  const value = contentOf(field);
  if (value === wanted) return true;
  if (valueFormatOf(field) && value !== '' && value.startsWith(wanted.replace(' ', 'T'))) return true;
  if (drawsPart(field)) return showsEnd(dense(value), wanted, dense(before));
  // A placeholder that an empty editor draws as an element is not content.
  const hint = isTextField(field) ? null : field.querySelector('[contenteditable=false]');
  if (dense(wanted)) return readsAs(value, wanted, before);
  if (isLine(field)) return isBlank(value);
  return !letters(value) || (!!hint && isVisible(hint) && dense(hint.textContent ?? '') === dense(value));
}

/** A phone field hands "+44" to the country picker beside it, and may show the national "0" instead.
 * @param {HTMLElement} field @param {string} wanted */
function lostCallingCode(field, wanted) {
  const code = isLine(field) ? missingCallingCode(field.value, wanted) : undefined;
  if (code === undefined) return false;
  const pickers = lineage(field)
    .slice(1, 4)
    .flatMap((outer) => [...outer.querySelectorAll('select,button,[role=combobox],[role=button],[aria-haspopup]')]);
  // Some pickers show only a flag. One that names another code has not taken this one.
  const agrees = (/** @type {Element} */ picker) => {
    const face = picker instanceof HTMLSelectElement ? picker.selectedOptions[0]?.label : picker.textContent;
    const named = /\+(\d+)/.exec(`${face} ${picker.ariaLabel} ${picker.getAttribute('title')}`)?.[1];
    return named ? letters(wanted).startsWith(named) : !picker.matches('button:not([aria-haspopup],[aria-expanded])');
  };
  return pickers.some(agrees) || (field.parentElement?.innerText ?? '').includes(`+${code}`);
}

/** Whether all of the text has become chips outside the field, except for an end that is still in it.
 * @param {Entry} entry @param {string} text */
function isSpread(entry, text) {
  const [all, kept] = [letters(text), letters(contentOf(entry.field))];
  return all !== kept && all.length <= MAX_SPREAD && all.endsWith(kept) && isMadeOf(all, entry.appeared(), kept);
}

/** Judges text that went in at the caret. @param {Entry} entry @param {string} text */
export function tookTyped(entry, text) {
  const { field, before } = entry;
  const value = contentOf(field);
  // A terminal shows what its program answers, which for a password is nothing.
  if (entry.readsKeys && (editorAround(field) || !isVisible(field) || getComputedStyle(field).opacity === '0')) {
    return true;
  }
  // A page that moves the focus on may have spread the text over fields.
  if (value !== before && (!isTextField(field) || editorAround(field) || focusedElement() !== field)) return true;
  if (value !== before && letters(value).includes(letters(text))) return true;
  if (value === before && entry.heard && before.includes(text)) return true;
  return isSpread(entry, text) || isSpread(entry, before + text);
}
