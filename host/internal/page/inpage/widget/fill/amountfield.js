// An amount in one field: written with the field's decimal mark, and confirmed once the field has read it.

import { isSecret } from '../../dom/passwords.js';
import { cut, quote } from '../../dom/strings.js';
import { isVisible } from '../../dom/visibility.js';
import { describe } from '../../name/names.js';
import { amountOf, amountsIn, isWorth, judgeAmount, markOf, markUsedIn, otherMark, withMark } from './amounts.js';
import { mayBlur, readBlurred } from './blur.js';
import { cluesOf } from './clues.js';
import { isCombobox } from './combobox.js';
import { Entry } from './entry.js';
import { isSearch, rejected } from './fields.js';
import { outcomeOf } from './judge.js';
import { advice, judgeText, putBack } from './text.js';
import { replace } from './typing.js';

/** @template [T=import('../steps.js').Outcome] @typedef {import('../steps.js').Steps<T>} Steps */
/**
 * @typedef {object} AmountPlan
 * @property {string} text as the caller wrote it
 * @property {number} amount
 * @property {string[]} spellings to try, the likeliest first
 * @property {import('./amounts.js').MarkHint} [hint]
 */

const NUMERIC = '[inputmode=decimal],[inputmode=numeric],[role=spinbutton]';
const CURRENCY = /\p{Sc}|%|\b(EUR|USD|GBP|CHF|kr|zł|Kč)(?!\p{L})/u;

/** How to enter a text that is an amount. A whole number counts as one only in a field for amounts, since it may be a code.
 * @param {HTMLInputElement} field @param {string} text @param {string[]} values see cluesOf
 * @returns {AmountPlan | undefined} */
export function planAmount(field, text, values) {
  const amount = amountOf(text);
  const plain = /^(text|number|tel)$/.test(field.type) && !isSecret(field) && !isSearch(field) && !isCombobox(field);
  if (amount === undefined || !plain) return undefined;
  const used = markUsedIn(text);
  // Chrome reads a number input itself, and takes a point in any language.
  if (field.type === 'number') return used && { text, amount, spellings: [text] };
  const clues = cluesOf(field, values);
  const hint = markOf(used ? clues : { ...clues, prose: () => '' });
  const forAmounts =
    hint?.sure || field.inputMode === 'decimal' || CURRENCY.test([...clues.own, clues.beside].join(' '));
  if (!used) {
    // A field that reads "12" as cents takes "12.00".
    const spellings = hint?.sure ? [text, `${text.trim()}${hint.mark}00`] : [text];
    return forAmounts ? { text, amount, spellings, hint } : undefined;
  }
  // In any other field, "1.5" may be a version, and "1,5" a list.
  const numeric = forAmounts || field.matches(NUMERIC);
  if (!numeric && used === ',') return undefined;
  const first = numeric && hint ? hint.mark : used;
  return { text, amount, spellings: [withMark(text, first), withMark(text, otherMark(first))], hint };
}

/** Whether the page, but not the field itself, suggests another mark than the caller's. @param {AmountPlan} plan */
function isInDoubt({ text, spellings, hint }) {
  return spellings.length > 1 && hint?.sure === false && hint.mark !== markUsedIn(text);
}

/** @param {HTMLElement} field @param {string} text @returns {Steps<Entry>} */
async function* enter(field, text) {
  const entry = new Entry(field);
  yield* replace(field, text);
  entry.unguard();
  return entry;
}

/** Enters an amount that the field spells differently from the caller. @param {HTMLInputElement} field @param {AmountPlan} plan
 * @returns {Steps} */
export async function* fillAmount(field, plan) {
  return yield* confirmAmount(yield* enter(field, plan.spellings[0]), plan);
}

/** Confirms the first spelling, which has been entered, and tries the next if the field misreads it.
 * @param {Entry} first @param {AmountPlan} plan @returns {Steps} */
export async function* confirmAmount(first, plan) {
  let field = /** @type {HTMLInputElement} */ (first.field);
  let misread = '';
  for (const [nth, spelling] of plan.spellings.entries()) {
    const entry = nth ? yield* enter(field, spelling) : first;
    try {
      const typed = yield* judgeText(entry, spelling, spelling);
      field = /** @type {HTMLInputElement} */ (entry.field);
      if (!typed) continue;
      const before = field.value;
      // It may have become a chip, or be a code that went into several boxes.
      const isCode = !markUsedIn(spelling) && !isWorth(before, plan.amount);
      if (typed.note || isCode || !amountsIn(before).length) return typed;
      const seen = mayBlur(field) ? await readBlurred(field, ({ value }) => value !== before, 0) : undefined;
      field = seen?.field ?? field;
      if (seen && !isVisible(field))
        return { note: 'the field closed when it lost the focus; check what the page kept' };
      const shown = seen?.text ?? before;
      if (!shown && outcomeOf(entry, spelling)) return {};
      // A field may find an amount invalid for other reasons, so that counts only where the mark is in doubt.
      const refused = seen?.invalid && !nth && isInDoubt(plan);
      const outcome = !refused && judgeAmount(shown, spelling, plan, first.before);
      if (outcome) return outcome;
      if (shown !== spelling) misread ||= `it made ${quote(cut(shown, 40))} of ${quote(spelling)}; `;
    } finally {
      entry.end();
    }
  }
  const left = yield* putBack(field, first.before);
  if (misread && mayBlur(field)) await readBlurred(field, () => true, 0); // so that the page reads the old value too
  throw rejected(`${describe(field)} did not take the amount: ${misread}${left}`, advice(field, plan.text));
}
