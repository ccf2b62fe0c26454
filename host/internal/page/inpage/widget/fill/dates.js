// A date in one field: typed in the field's own format, or picked from its calendar.

import { Obstacle } from '../../dom/obstacle.js';
import { quote, tidy } from '../../dom/strings.js';
import { isVisible } from '../../dom/visibility.js';
import { nextFrame } from '../../dom/wait.js';
import { lineage } from '../../dom/walk.js';
import { describe } from '../../name/names.js';
import { click, EFFECT_MS, REACTION_MS, until } from '../steps.js';
import { calendarNear, confirmButtonOf, ignoresDay, pickDay } from './calendar.js';
import { formatDay, formatOf, writesDay } from './dateformat.js';
import { contentOf, isLine, quoteContent, READ_ONLY, rejected } from './fields.js';
import { putBack } from './text.js';
import { empty, pressIn, replace, retype, typeKeys } from './typing.js';

/** @template [T=import('../steps.js').Outcome] @typedef {import('../steps.js').Steps<T>} Steps */
/** @typedef {import('./dateformat.js').Day} Day */

export const ISO = 'YYYY-MM-DD';

/** @param {HTMLElement} field @param {Day} date */
function outcome(field, date) {
  const value = tidy(contentOf(field).replace(/\p{Cf}/gu, ''));
  return value === formatDay(date, ISO) ? {} : { value };
}

/** Pickers read their text when the focus leaves, and then may drop or change it.
 * @param {HTMLInputElement} field @param {Day} date @param {string} [format] */
async function keepsDay(field, date, format) {
  const shows = () => writesDay(field.value, date, format);
  if (!(await until(shows, 0))) return false;
  const hasCalendar = !!calendarNear(field);
  field.blur();
  const lost = await until(() => !shows() || field.ariaInvalid === 'true', hasCalendar ? REACTION_MS : 0);
  field.focus();
  return !lost || (shows() && !format && !hasCalendar);
}

/** Tries the text whole, as keys, and as digits from the first section on.
 * @param {HTMLInputElement} field @param {Day} date @param {string} format @returns {Steps<boolean>} */
async function* typeDay(field, date, format) {
  const text = formatDay(date, format);
  yield* replace(field, text);
  if (await keepsDay(field, date, format)) return true;
  yield* retype(field, text);
  if (await keepsDay(field, date, format)) return true;
  yield* empty(field);
  yield* pressIn(field, ...Array(text.length).fill('ArrowLeft'));
  yield* typeKeys(field, text.replace(/\D/g, ''));
  return await keepsDay(field, date, format);
}

/** @param {HTMLInputElement} field @param {Day} date @param {string} format @param {string} before @returns {Steps} */
export async function* fillFormatted(field, date, format, before) {
  if (yield* typeDay(field, date, format)) return outcome(field, date);
  const cause = `${describe(field)} did not take ${quote(formatDay(date, format))}: ${yield* putBack(field, before)}`;
  if (!calendarNear(field)) throw rejected(cause, 'see which days the page allows');
  return yield* fillFromCalendar(field, date);
}

/** Follows up a date that went as 2031-08-19 into a field that names no other format.
 * @param {import('./entry.js').Entry} entry @param {HTMLInputElement} field @param {Day} date @returns {Steps} */
export async function* confirmDate(entry, field, date) {
  const text = formatDay(date, ISO);
  if (entry.blocked) yield* typeKeys(field, text.slice(1));
  const picker = entry.sawChanges || field.matches('[aria-haspopup],[role=combobox]') || !!calendarNear(field);
  if (field.value === text && !picker) return {};
  const kept = await keepsDay(field, date);
  if (kept && (field.value !== text || (await until(() => !ignoresDay(field, date), REACTION_MS)))) {
    return outcome(field, date);
  }
  // A mask has laid the digits out in its own groups, or a picker has written its own idea of the day.
  const shown = field.value;
  const named = formatOf(field);
  if (named && named !== ISO) return yield* fillFormatted(field, date, named, entry.before);
  if (calendarNear(field)) {
    yield* putBack(field, entry.before);
    return yield* fillFromCalendar(field, date);
  }
  const mark = /[./-]/.exec(shown + entry.before + field.placeholder)?.[0] ?? '/';
  const formats = [`DD${mark}MM${mark}YYYY`, `MM${mark}DD${mark}YYYY`];
  // Only one order makes a day of the 25th, so a field that checks its text gives its order away.
  const taken = [];
  for (const format of formats) if (yield* typeDay(field, { ...date, day: 25 }, format)) taken.push(format);
  if (!taken.length) taken.push(ISO);
  if (taken.length === 1 || date.day === date.month) return yield* fillFormatted(field, date, taken[0], entry.before);
  yield* putBack(field, entry.before);
  const [dayFirst, monthFirst] = formats.map((format) => quote(formatDay(date, format)));
  throw rejected(
    `${describe(field)} does not tell whether the day or the month comes first, and holds ${quoteContent(field)}`,
    `pass ${dayFirst} or ${monthFirst}, whichever the site means`,
  );
}

/** Clicks the field, and then a button beside it. @param {HTMLElement} field @returns {Steps<Element | undefined>} */
async function* openCalendar(field) {
  const beside = lineage(field)
    .slice(1, 3)
    .filter((outer) => outer.clientHeight < 3 * field.clientHeight)
    .flatMap((outer) => [...outer.querySelectorAll('button,[role=button]')])
    .find((button) => {
      const opens = button.matches('[aria-haspopup],[aria-expanded]');
      const named = /date|calendar|📅/iu.test(
        `${button.ariaLabel} ${button.getAttribute('title')} ${button.textContent}`,
      );
      return button !== field && isVisible(button) && (opens || named) && !/clear/i.test(button.ariaLabel ?? '');
    });
  // A calendar that was there before may be another field's, so it counts only after the click.
  const opened = field.matches(':focus') && calendarNear(field);
  if (opened) return opened;
  for (const opener of beside ? [field, beside] : [field]) {
    yield click(opener);
    await nextFrame();
    const calendar = await until(() => calendarNear(field), opener === field && beside ? REACTION_MS : EFFECT_MS);
    if (calendar) return calendar;
  }
  return undefined;
}

/** @param {HTMLElement} field a read-only input or a button @param {Day} date @returns {Steps} */
export async function* fillFromCalendar(field, date) {
  const locked = field.matches(READ_ONLY);
  const calendar = yield* openCalendar(field);
  if (!calendar && locked && isLine(field) && !field.matches(READ_ONLY)) {
    return yield* fillFormatted(field, date, formatOf(field) ?? ISO, field.value);
  }
  if (!calendar) {
    const cause = `${describe(field)} takes no typing, and a click on it opens no calendar`;
    throw new Obstacle('not_editable', cause, 'see what unlocks it with snapshot()', true);
  }
  yield* pickDay(calendar, field, date);
  const shows = () => writesDay(contentOf(field), date);
  const confirm = !(await until(shows, REACTION_MS)) && confirmButtonOf(calendar);
  if (confirm) yield click(confirm, { final: true });
  if (await until(shows, EFFECT_MS)) return outcome(field, date);
  const cause = `the day was clicked in the calendar, and ${describe(field)} holds ${quoteContent(field)}`;
  throw rejected(cause, 'see what the calendar asks for with snapshot()');
}
