// Dates and times whose parts are spin buttons or inputs of their own.

import { queryDeep } from '../../dom/query.js';
import { quote, tidy } from '../../dom/strings.js';
import { isRendered } from '../../dom/visibility.js';
import { lineage } from '../../dom/walk.js';
import { approximateName, describe } from '../../name/names.js';
import { REACTION_MS, until } from '../steps.js';
import { languageOf } from './clues.js';
import { partOfToken } from './dateformat.js';
import { calendarOfYear, inCalendar, monthsIn } from './days.js';
import { plainDigits } from './digits.js';
import { isLine, rejected } from './fields.js';
import { fillSlider } from './slider.js';
import { checkFocus, pressIn, takeFocus } from './typing.js';

/** @template [T=import('../steps.js').Outcome] @typedef {import('../steps.js').Steps<T>} Steps */
/** @typedef {Map<string, HTMLElement>} Sections by the part of the date */

const NAMES = Object.entries({
  period: /meridiem|am\/pm|^[ap]m$/i,
  hour: /\bhours?\b|^hh$/i,
  minute: /\bminutes?\b/i,
  year: /\b(year|jahr|année|año|anno|ano|jaar)\b/i,
  month: /\b(month|monat|mois|mes|mese|maand)\b/i,
  day: /\b(day|tag|jour|día|giorno|dia|dag)\b/i,
});

/** @param {HTMLElement} section @returns {string | undefined} */
function partOf(section) {
  const name = `${section.ariaLabel ?? approximateName(section)} ${section.getAttribute('autocomplete') ?? ''}`.trim();
  const named = NAMES.find(([, pattern]) => pattern.test(name))?.[0];
  const max = Number(section.ariaValueMax ?? section.getAttribute('max'));
  if (named || max === 59) return named ?? 'minute';
  const hinted = partOfToken(tidy(section.getAttribute('placeholder') ?? section.textContent), languageOf(section));
  if (hinted || section.role !== 'spinbutton') return hinted;
  if (max >= 28 && max <= 31) return 'day';
  if (max === 12) return 'month';
  return max > 1000 ? 'year' : undefined;
}

/** The sections of the date that the element contains or is a section of. @param {Element} element */
export function sectionsOf(element) {
  const isSection = element.matches('[role=spinbutton],input');
  if (isSection && !partOf(/** @type {HTMLElement} */ (element))) return undefined;
  for (const group of isSection ? lineage(element).slice(1, 6) : [element]) {
    const all = /** @type {HTMLElement[]} */ (queryDeep('[role=spinbutton],input', group).filter(isRendered));
    // A range has two dates. A part that comes again begins the second.
    /** @type {Sections[]} */
    const dates = [new Map()];
    for (const section of all) {
      const part = partOf(section);
      if (part && dates[0].has(part)) dates.unshift(new Map());
      if (part) dates[0].set(part, section);
    }
    const own = isSection ? dates.find((date) => [...date.values()].some((section) => section === element)) : dates[0];
    const whole = ['year', 'month', 'day'].every((part) => own?.has(part));
    if (whole && (isSection || dates.length === 1)) return own;
  }
  return undefined;
}

/** @param {HTMLElement} section */
function shownIn(section) {
  return tidy(plainDigits(isLine(section) ? section.value : section.textContent));
}

/** @param {HTMLElement} section @param {string} text */
function shows(section, text) {
  const shown = shownIn(section);
  if (!text) return !/\d/.test(shown);
  if (!/^\d+$/.test(text)) return shown.toLowerCase().startsWith(text.toLowerCase());
  const number = /^\d+$/.test(shown)
    ? shown
    : (monthsIn(shown, languageOf(section))[0] ?? section.ariaValueNow ?? Number.NaN);
  return Number(number) === Number(text) || (text.length === 4 && shown === text.slice(2));
}

/** @param {HTMLElement} section @param {string} text @returns {Steps<boolean>} whether it then holds the text */
async function* enter(section, text) {
  if (shows(section, text)) return true;
  // A section that keeps the focus adds the next digits to those that it has just had.
  section.blur();
  await takeFocus(section);
  if (isLine(section)) section.select();
  for (let keys = 0; !text && keys < 4 && !shows(section, ''); keys++) yield* pressIn(section, 'Backspace');
  for (const character of text) {
    checkFocus(section);
    yield { type: character };
    if (!section.matches(':focus') && shows(section, text)) break;
  }
  return await until(() => shows(section, text), REACTION_MS);
}

/** One section, or a spin button that stands alone. @param {HTMLElement} section @param {string} text @returns {Steps} */
export async function* fillSpinButton(section, text) {
  const before = shownIn(section);
  if (yield* enter(section, text.trim())) return {};
  if (shownIn(section) === before && section.ariaValueNow && Number.isFinite(Number(text))) {
    return yield* fillSlider([section], text);
  }
  yield* enter(section, /\d/.test(before) ? before : '');
  const cause = `${describe(section)} did not take ${quote(tidy(text, 60))}, and shows ${quote(shownIn(section))}`;
  throw rejected(cause, 'pass what this section shows, or a whole date as 2031-08-19');
}

/** @param {Sections} sections @param {import('./days.js').Day} date @returns {Steps} */
export async function* fillSections(sections, date) {
  const yearSection = /** @type {HTMLInputElement} */ (sections.get('year'));
  const example = Number(shownIn(yearSection)) || Number(yearSection.placeholder);
  const { year, month, day, hour, minute } = inCalendar(date, calendarOfYear(example, languageOf(yearSection)));
  const pad = (/** @type {number} */ number) => String(number).padStart(2, '0');
  const short = yearSection.maxLength === 2;
  // The year and the month come first, since they decide how many days there are.
  const wanted = new Map([
    ['year', short ? pad(year % 100) : String(year)],
    ['month', pad(month)],
    ['day', pad(day)],
  ]);
  if (hour !== undefined) {
    wanted.set('hour', pad(sections.has('period') ? hour % 12 || 12 : hour));
    wanted.set('minute', pad(minute ?? 0));
    if (sections.has('period')) wanted.set('period', hour < 12 ? 'A' : 'P');
  }
  const parts = [...wanted].map(([part, text]) => {
    const section = sections.get(part);
    if (!section) throw rejected(`the date has no section for the ${part}`, 'write it like 2031-08-19');
    return { section, text, before: shownIn(section) };
  });
  for (const { section, text } of parts) if (!(yield* enter(section, text))) break;
  const shown = () => quote([...sections.values()].map(shownIn).join(' '));
  if (parts.every(({ section, text }) => shows(section, text))) {
    const unset = ['hour', 'minute'].flatMap((part) => sections.get(part) ?? []).some((part) => shows(part, ''));
    const value = year === date.year ? {} : { value: [...sections.values()].map(shownIn).join(' ') };
    return unset ? { ...value, note: 'the time is still empty; pass both, as 2031-08-19T14:30' } : value;
  }
  const refused = shown();
  for (const { section, before } of parts) yield* enter(section, /\d/.test(before) ? before : '');
  throw rejected(`the date's sections showed ${refused}, and now show ${shown()}`, 'see which days the page allows');
}
