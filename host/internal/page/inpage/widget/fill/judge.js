// Whether a field took a text.

import { focusedElement } from '../../dom/controls.js';
import { isSecret } from '../../dom/passwords.js';
import { quote } from '../../dom/strings.js';
import { isVisible } from '../../dom/visibility.js';
import { nextFrame } from '../../dom/wait.js';
import { lineage } from '../../dom/walk.js';
import { amountOf, amountsIn } from './amounts.js';
import { contentOf, drawsPart, editorAround, isLine, isTextField, letters, rowFrom, valueFormatOf } from './fields.js';

/** @typedef {import('./entry.js').Entry} Entry */
/** @typedef {import('../steps.js').Outcome} Outcome */

/** Longer texts are no chips, and are not searched for piece by piece. */
const MAX_SPREAD = 2000;

/** @param {string} text */
function dense(text) {
  return text.replace(/[\s\u200b\ufeff]/g, '');
}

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
  return { value, note: `part of the text became entries, and the rest is still in the field${next}` };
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

/** An empty mask still shows its pattern, such as "DD/MM/YYYY", "+1 (___)" or "$0.00". @param {string} value */
export function isBlank(value) {
  const pattern = /^(\+\d{1,3}\b)?\P{Alpha}*$/u.test(value) && !/[1-9]/.test(value.replace(/^\+\d{1,3}\b/, ''));
  return pattern || /^(\p{L})\1+(\W+(\p{L})\3+){1,2}$/u.test(value);
}

/** An editor draws only the lines near the caret, between its line numbers.
 * @param {string} shown @param {string} wanted @param {string} before */
function showsEnd(shown, wanted, before) {
  const last = wanted.trimEnd().split('\n').at(-1)?.replace(/\s/g, '') ?? '';
  return last ? shown.includes(last.slice(-40)) : shown !== before || !/\p{L}/u.test(shown);
}

/** Case, punctuation, a short prefix or unit, and rounding are formatting. Lost or leftover text is not,
 * nor is an amount's lost sign or moved decimal mark.
 * @param {string} value @param {string} wanted @param {string} before */
export function readsAs(value, wanted, before) {
  if (dense(value) === dense(wanted)) return true;
  const amount = amountOf(wanted);
  const readings = amount === undefined ? [] : amountsIn(value);
  if (readings.some((reading) => Math.abs(reading - Number(amount)) < 0.00999)) return true;
  if (readings.length && /[-.,]/.test(wanted + value)) return false;
  const [got, asked, old] = [value, wanted, before].map(letters);
  if (!asked || got === asked) return !!asked;
  const leftover = !isBlank(before) && (got === old || got === old + asked || got === asked + old);
  return got.includes(asked) && got.length - asked.length <= 3 && !leftover;
}

/** A phone field hands "+44" to the country picker beside it, and may show the national "0" instead.
 * @param {HTMLElement} field @param {string} wanted */
function lostCallingCode(field, wanted) {
  if (!isLine(field) || !/^\s*\+[\d\s().-]+$/.test(wanted)) return false;
  const [all, national] = [letters(wanted), letters(field.value).replace(/^0/, '')];
  const code = all.slice(0, all.length - national.length).replace(/0$/, '');
  if (national.length < 5 || !all.endsWith(national) || !/^\d{1,4}$/.test(all.slice(0, -national.length))) return false;
  const pickers = lineage(field)
    .slice(1, 4)
    .flatMap((outer) => [...outer.querySelectorAll('select,button,[role=combobox],[role=button],[aria-haspopup]')]);
  // Some pickers show only a flag. One that names another code has not taken this one.
  const agrees = (/** @type {Element} */ picker) => {
    const face = picker instanceof HTMLSelectElement ? picker.selectedOptions[0]?.label : picker.textContent;
    const named = /\+(\d+)/.exec(`${face} ${picker.ariaLabel} ${picker.getAttribute('title')}`)?.[1];
    return named ? all.startsWith(named) : !picker.matches('button:not([aria-haspopup],[aria-expanded])');
  };
  return pickers.some(agrees) || (field.parentElement?.innerText ?? '').includes(`+${code}`);
}

/** Whether all of the text has become chips outside the field, except for an end that is still in it.
 * @param {Entry} entry @param {string} text */
function isSpread(entry, text) {
  const [all, kept] = [letters(text), letters(contentOf(entry.field))];
  if (all === kept || all.length > MAX_SPREAD || !all.endsWith(kept)) return false;
  const pieces = entry.appeared();
  const reached = new Set([0]);
  for (const from of reached) {
    for (const piece of pieces) if (all.startsWith(piece, from)) reached.add(from + piece.length);
  }
  return reached.has(all.length - kept.length);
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
