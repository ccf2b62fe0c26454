// A date in one field: typed in the field's own format, or picked from its calendar.

import { Obstacle } from '../../dom/obstacle.js';
import { quote, tidy } from '../../dom/strings.js';
import { isVisible } from '../../dom/visibility.js';
import { nextFrame } from '../../dom/wait.js';
import { lineage } from '../../dom/walk.js';
import { describe } from '../../name/names.js';
import { click, EFFECT_MS, REACTION_MS, until } from '../steps.js';
import { mayBlur, readBlurred } from './blur.js';
import { calendarNear, confirmButtonOf, ignoresDay, pickDay } from './calendar.js';
import { cluesOf, languageOf } from './clues.js';
import { calendarOf, formatsOf, usualFormat } from './dateformat.js';
import { formatDay, ISO, writesDay } from './days.js';
import { contentOf, isLine, isSearch, quoteContent, READ_ONLY, rejected } from './fields.js';
import { putBack } from './text.js';
import { empty, pressIn, replace, retype, typeKeys } from './typing.js';

/** @template [T=import('../steps.js').Outcome] @typedef {import('../steps.js').Steps<T>} Steps */
/** @typedef {import('./days.js').Day} Day */
/** @typedef {import('./days.js').Format} Format */

const DATE_WORDS =
  /\bd[aá]t[aeoău]|datum|[_-]date|birth|fecha|tarih|päivä|дата|ημερομηνία|تاريخ|تاریخ|วัน|日|날짜|ngày|tanggal/i;

/** The one format that a field's own clues give. @param {HTMLInputElement} field @param {string[]} values see cluesOf */
export function formatOf(field, values) {
  const formats = formatsOf(cluesOf(field, values));
  return formats.length === 1 ? formats[0] : undefined;
}

/** @param {HTMLElement} field @param {Day} date @param {Format} [format] @returns {import('../steps.js').Outcome} */
function outcome(field, date, format) {
  const value = tidy(contentOf(field).replace(/\p{Cf}/gu, ''));
  const note =
    format?.guess &&
    `the field does not tell ${format.guess}, so it got the page's usual one; check what the page makes of it`;
  return { ...(value !== formatDay(date, ISO) && { value }), ...(note && { note }) };
}

/** Pickers read their text when the focus leaves, and then may drop or change it.
 * @param {HTMLInputElement} field @param {Day} date @param {Format} [format] */
async function keepsDay(field, date, format) {
  const shows = (/** @type {string} */ text) => writesDay(text, date, format ?? { language: languageOf(field) });
  if (!(await until(() => shows(field.value), 0))) return false;
  const hasCalendar = !!calendarNear(field);
  const lost = (/** @type {HTMLInputElement} */ now) => !shows(now.value) || now.ariaInvalid === 'true';
  const { text, invalid } = await readBlurred(field, lost, hasCalendar ? REACTION_MS : 0);
  return shows(text) && (!invalid || (!format && !hasCalendar));
}

/** Tries the text whole, as keys, and as digits from the first section on.
 * @param {HTMLInputElement} field @param {Day} date @param {Format} format @returns {Steps<boolean>} */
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

/** @param {HTMLInputElement} field @param {Day} date @param {Format} format @param {string} before @returns {Steps} */
export async function* fillFormatted(field, date, format, before) {
  if (yield* typeDay(field, date, format)) return outcome(field, date, format);
  const cause = `${describe(field)} did not take ${quote(formatDay(date, format))}: ${yield* putBack(field, before)}`;
  if (!calendarNear(field)) throw rejected(cause, 'see which days the page allows');
  return yield* fillFromCalendar(field, date);
}

/** Follows up a date that went as 2031-08-19 into a field that names no other format.
 * @param {import('./entry.js').Entry} entry @param {HTMLInputElement} field @param {Day} date
 * @param {string[]} values see cluesOf @returns {Steps} */
export async function* confirmDate(entry, field, date, values) {
  const text = formatDay(date, ISO);
  const { before } = entry;
  if (entry.blocked) yield* typeKeys(field, text.slice(1));
  const hasPicker = () => field.matches('[aria-haspopup],[role=combobox]') || !!calendarNear(field);
  const unread = field.value === text && !entry.sawChanges && !hasPicker();
  if (unread && isSearch(field)) return {};
  const kept = (unread && !mayBlur(field)) || (await keepsDay(field, date));
  if (kept && field.value !== text) return outcome(field, date);
  if (kept && hasPicker() && (await until(() => !ignoresDay(field, date), REACTION_MS))) return {};
  // The field may name its format only now, in a message.
  const clues = cluesOf(field, values);
  const formats = formatsOf(clues);
  const isIso = formats.length === 1 && formatDay(date, formats[0]) === text;
  if (formats.length === 1 && !isIso) return yield* fillFormatted(field, date, formats[0], before);
  if (calendarNear(field)) {
    yield* putBack(field, before);
    return yield* fillFromCalendar(field, date);
  }
  if (kept && isIso) return {};
  const usual = usualFormat(clues);
  if (kept && !formats.length) {
    // The field takes any text, so only the page around it tells how a date is written.
    if (!usual || formatDay(date, usual) === text) return {};
    const name = [field.name, field.id, field.autocomplete, ...clues.own]
      .join(' ')
      .replace(/(?<=[a-z])(?=[A-Z])/g, ' ');
    if (DATE_WORDS.test(name)) return yield* fillFormatted(field, date, usual, before);
    return { note: `the field does not tell its format; if it is for a date, pass ${quote(formatDay(date, usual))}` };
  }
  // A mask has laid the digits out in its own groups, or an example leaves the order open.
  const mark = /[./-]/.exec(field.value + before + field.placeholder)?.[0] ?? '/';
  const orders =
    formats.length > 1
      ? formats
      : [`DD${mark}MM${mark}YYYY`, `MM${mark}DD${mark}YYYY`].map((pattern) => ({ ...calendarOf(clues), pattern }));
  return yield* findOrder(field, date, orders, usual, before);
}

/** Only one order makes a day of the 25th, so a field that checks its text gives its order away.
 * @param {HTMLInputElement} field @param {Day} date @param {Format[]} orders
 * @param {Format | undefined} usual decides if the field takes both @param {string} before @returns {Steps} */
async function* findOrder(field, date, orders, usual, before) {
  const taken = [];
  for (const format of orders) if (yield* typeDay(field, { ...date, day: 25 }, format)) taken.push(format);
  if (taken.length < 2 || date.day === date.month) return yield* fillFormatted(field, date, taken[0] ?? ISO, before);
  const likely = taken.find(({ pattern }) => pattern[0] === usual?.pattern[0]);
  if (likely) return yield* fillFormatted(field, date, { ...likely, guess: likely.guess ?? usual?.guess }, before);
  yield* putBack(field, before);
  const [dayFirst, monthFirst] = orders.map((format) => quote(formatDay(date, format)));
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
    return yield* fillFormatted(field, date, formatOf(field, [field.value]) ?? ISO, field.value);
  }
  if (!calendar) {
    const cause = `${describe(field)} takes no typing, and a click on it opens no calendar`;
    throw new Obstacle('not_editable', cause, 'see what unlocks it with look()', true);
  }
  yield* pickDays(calendar, [field], [date]);
  return outcome(field, date);
}

/** The two fields of a range share a calendar, and keep nothing until both days are chosen.
 * @param {HTMLElement[]} fields @param {Day[]} days @returns {Steps} */
export async function* fillRange(fields, days) {
  const calendar = yield* openCalendar(fields[0]);
  if (!calendar) {
    throw new Obstacle(
      'not_editable',
      `a click on ${describe(fields[0])} opens no calendar`,
      'fill each field by itself',
      true,
    );
  }
  yield* pickDays(calendar, fields, days);
  const values = fields.map((field, index) => outcome(field, days[index]).value);
  return values.some(Boolean) ? { value: values.join(',') } : {};
}

/** Clicks a day for each field, and fails unless the fields then show them.
 * @param {Element} calendar @param {HTMLElement[]} fields @param {Day[]} days @returns {Steps<void>} */
async function* pickDays(calendar, fields, days) {
  for (const [index, field] of fields.entries()) {
    // The second field may open a calendar of its own.
    const open = !index || isVisible(calendar) ? calendar : yield* openCalendar(field);
    if (open) yield* pickDay(open, field, days[index]);
    await nextFrame();
  }
  const language = languageOf(fields[0]);
  const unset = () => fields.find((field, index) => !writesDay(contentOf(field), days[index], { language }));
  const confirm = !(await until(() => !unset(), REACTION_MS)) && confirmButtonOf(calendar);
  if (confirm) yield click(confirm, { final: true });
  await until(() => !unset(), EFFECT_MS);
  const field = unset();
  if (!field) return;
  const cause = `the day was clicked in the calendar, and ${describe(field)} holds ${quoteContent(field)}`;
  throw rejected(
    cause,
    'see what the calendar asks for with look(); a range takes both days, as 2031-08-19,2031-08-25, on the box around its fields',
  );
}
