// Days: reading one, converting it to another calendar, and writing it in a format. Nothing here reads the page.

import { plainDigits } from './digits.js';

/** @typedef {{year: number, month: number, day: number, hour?: number, minute?: number}} Day */
/**
 * @typedef {object} Format
 * @property {string} pattern such as "DD.MM.YYYY". G stands for the name of an era
 * @property {string} [language] of month names
 * @property {string} [calendar] as Intl names it; Gregorian unless given
 * @property {string} [guess] what about the format is only assumed, for the caller to hear of
 */

/** @type {Format} */
export const ISO = { pattern: 'YYYY-MM-DD' };

/** A calendar often speaks another language than its page declares. */
const COMMON_LANGUAGES = [undefined, 'en', 'de', 'fr', 'es', 'it', 'pt', 'nl', 'ru'];

/** @param {string} text @returns {Day | undefined} if the text is a real day, as 2031-08-19 or 2031-08-19T14:30 */
export function parseDay(text) {
  const found = /^(\d{4})-(\d\d)-(\d\d)(?:[T ](\d\d):(\d\d))?$/.exec(text.trim());
  if (!found) return undefined;
  const [year, month, day] = found.slice(1, 4).map(Number);
  if (new Date(Date.UTC(year, month - 1, day)).getUTCMonth() !== month - 1) return undefined;
  return found[4] ? { year, month, day, hour: Number(found[4]), minute: Number(found[5]) } : { year, month, day };
}

/** @param {string} text @returns {Day[] | undefined} if the text is two days, as 2031-08-19,2031-08-25 */
export function parseRange(text) {
  const days = text.split(/\s*[,/–~]\s*|\s+(?:-|to)\s+/).map(parseDay);
  return days.length === 2 && days.every((day) => day && day.hour === undefined)
    ? /** @type {Day[]} */ (days)
    : undefined;
}

/** The calendar in which a page means a year that it shows: 2569 is Buddhist, and 1404 Persian or Islamic.
 * @param {number} year @param {string} language @returns {string | undefined} nothing if the year does not tell */
export function calendarOfYear(year, language) {
  if (year >= 1800 && year < 2400) return 'gregory';
  if (year >= 2450 && year < 2650) return 'buddhist';
  if (year > 99 && year < 200 && language.startsWith('zh')) return 'roc';
  if (year < 1250 || year > 1550) return undefined;
  if (/^(fa|ps)\b/.test(language)) return 'persian';
  return /^(ar|ur|ms|id)\b/.test(language) ? 'islamic-umalqura' : undefined;
}

/** @param {Day} date @param {string} locale @param {Intl.DateTimeFormatOptions} options */
function partsOf({ year, month, day }, locale, options) {
  const format = new Intl.DateTimeFormat(locale, { ...options, timeZone: 'UTC' });
  const parts = format.formatToParts(Date.UTC(year, month - 1, day));
  return Object.fromEntries(parts.map(({ type, value }) => [type, value]));
}

/** The same day, as another calendar counts it. @param {Day} date @param {string} [calendar] @returns {Day} */
export function inCalendar(date, calendar) {
  if (!calendar || calendar === 'gregory') return date;
  const { year, month, day } = partsOf(date, 'en', { calendar, year: 'numeric', month: 'numeric', day: 'numeric' });
  return { ...date, year: Number(year), month: Number(month), day: Number(day) };
}

/** @param {Day} date @param {Format} format */
export function formatDay(date, { pattern, language, calendar = 'gregory' }) {
  const { year, month, day } = inCalendar(date, calendar);
  return pattern.replace(/D+|M+|Y+|G/g, (token) => {
    if (token === 'G') return partsOf(date, 'ja', { calendar, era: 'long' }).era;
    if (token[0] === 'Y') return token.length === 2 ? String(year).slice(-2) : String(year);
    if (token.length <= 2) return String(token[0] === 'D' ? day : month).padStart(token.length, '0');
    return partsOf(date, language || 'en', { calendar, month: token.length === 3 ? 'short' : 'long' }).month;
  });
}

/** @type {Map<string, Map<string, number>>} the number of each month's name, by the page's language */
const monthNames = new Map();

/** @param {string} own the page's language, which wins where two use one word */
function listMonthNames(own) {
  /** @type {Map<string, number>} */
  const names = new Map();
  for (const language of [own || 'en', ...COMMON_LANGUAGES]) {
    for (const month of /** @type {const} */ (['long', 'short'])) {
      // Some languages inflect the month after a day.
      for (const day of /** @type {const} */ ([undefined, 'numeric'])) {
        const format = new Intl.DateTimeFormat(language, { month, day, calendar: 'gregory' });
        for (let index = 0; index < 12; index++) {
          const name = format.formatToParts(new Date(2000, index)).find((part) => part.type === 'month')?.value ?? '';
          const word = name.toLowerCase().replace('.', '');
          if (!names.has(word)) names.set(word, index + 1);
        }
      }
    }
  }
  monthNames.set(own, names);
  return names;
}

/** @param {string} text @param {string} [language] @returns {number[]} the months that the text names */
export function monthsIn(text, language = '') {
  const names = monthNames.get(language) ?? listMonthNames(language);
  const numbered = [...text.matchAll(/(\d\d?)\s*[月월]/g)].map((found) => Number(found[1]));
  const words = text.toLowerCase().match(/[\p{L}\p{M}]{3,}/gu) ?? [];
  return [...numbered, ...words.flatMap((word) => names.get(word) ?? [])];
}

/** Whether a text is one way of writing the day.
 * @param {string} text @param {Day} date @param {Partial<Format>} [format] a pattern decides the order of day and month */
export function writesDay(text, date, { pattern, language = '', calendar } = {}) {
  if (pattern && text === formatDay(date, { pattern, language, calendar })) return true;
  const plain = plainDigits(text);
  const numbers = (plain.match(/\d+/g) ?? []).map(Number);
  const shown = calendarOfYear(Math.max(...numbers.filter((number) => number > 99)), language);
  const { year, month, day } = inCalendar(date, calendar ?? shown);
  const isYear = (/** @type {number} */ number) => number === year || number === year % 100;
  const months = /[月월]/.test(text) ? [] : monthsIn(text, language);
  if (months.length) {
    return months.includes(month) && numbers.includes(day) && (numbers.length < 2 || numbers.some(isYear));
  }
  // No country puts the month first between dots.
  const usual = /\d\.\s?\d+\./.test(plain) ? ['DMY'] : ['DMY', 'MDY'];
  const orders = ['YMD', ...(pattern ? [pattern.replace(/[^DMY]|(.)(?=\1)/g, '')] : usual)];
  const fits = (/** @type {string} */ part, /** @type {number} */ index) =>
    part === 'Y' ? isYear(numbers[index]) : numbers[index] === (part === 'M' ? month : day);
  return orders.some((order) => [...order].every(fits));
}
