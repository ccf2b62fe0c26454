// How pages write dates.

import { labelsOf } from '../../dom/labels.js';
import { tidy } from '../../dom/strings.js';

/** @typedef {{year: number, month: number, day: number, hour?: number, minute?: number}} Day */

/** The letters for a day and for a year in the formats of common languages. "jj" is French, and "jjjj" German. */
const DAY = /^(d{1,2}|jj|tt|gg|дд|pp)$/i;
const MONTH = /^(m{1,4}|мм|kk)$/i;
const YEAR = /^(yy|aa|гг|åå|rr|vv){1,2}$|^jjjj$/i;

/** @param {string} text @returns {Day | undefined} if the text is a real day, as 2031-08-19 or 2031-08-19T14:30 */
export function parseDay(text) {
  const found = /^(\d{4})-(\d\d)-(\d\d)(?:[T ](\d\d):(\d\d))?$/.exec(text.trim());
  if (!found) return undefined;
  const [year, month, day] = found.slice(1, 4).map(Number);
  if (new Date(Date.UTC(year, month - 1, day)).getUTCMonth() !== month - 1) return undefined;
  return found[4] ? { year, month, day, hour: Number(found[4]), minute: Number(found[5]) } : { year, month, day };
}

/** @param {string} token @returns {'day' | 'month' | 'year' | undefined} the part that "DD" or the like stands for */
export function partOfToken(token) {
  if (DAY.test(token)) return 'day';
  if (MONTH.test(token)) return 'month';
  return YEAR.test(token) ? 'year' : undefined;
}

/** @param {string} text @returns {string | undefined} a format such as "DD.MM.YYYY" that the text names or is an example of */
export function formatIn(text) {
  for (const [, ...pieces] of text.matchAll(/(?<!\p{L})(?=(\p{L}+)([\s./,-]{1,3})(\p{L}+)([\s./,-]{1,3})(\p{L}+))/gu)) {
    const parts = [pieces[0], pieces[2], pieces[4]].map(partOfToken);
    if (parts.includes(undefined) || new Set(parts).size < 3) continue;
    const spell = (/** @type {string} */ piece) => partOfToken(piece)?.[0].toUpperCase().repeat(piece.length) ?? piece;
    return pieces.map(spell).join('');
  }
  const compact = /\b(YYYYMMDD|DDMMYYYY|MMDDYYYY)\b/i.exec(text);
  if (compact) return compact[1].toUpperCase();
  const [, first, mark, second, last] = /\b(\d{1,4})([./-])(\d\d?)\2(\d{1,4})\b/.exec(text) ?? [];
  if (first?.length === 4) return ['YYYY', 'MM', 'DD'].join(mark);
  if (last?.length !== 4 || Number(first) > 12 === Number(second) > 12) return undefined;
  return (Number(first) > 12 ? ['DD', 'MM', 'YYYY'] : ['MM', 'DD', 'YYYY']).join(mark);
}

/** The format that a field's placeholder, content, label or description gives. @param {HTMLInputElement} field */
export function formatOf(field) {
  const root = /** @type {Document} */ (field.getRootNode());
  const ids = `${field.getAttribute('aria-describedby')} ${field.getAttribute('aria-labelledby')}`.split(/\s+/);
  const wrapper = field.parentElement?.querySelectorAll('input').length === 1 ? field.parentElement : null;
  const around = [...labelsOf(field), ...ids.map((id) => root.getElementById(id))];
  const texts = [field.placeholder, field.ariaPlaceholder, field.value, field.ariaLabel, field.title];
  const given = [...texts, ...around.map((element) => element?.textContent)];
  // Other text nearby may name the format, but a date in it need be no example.
  const beside = wrapper && wrapper.clientHeight < 150 ? wrapper.innerText.replace(/\d/g, '') : '';
  return [...given, beside].map((text) => formatIn(withoutMarks(tidy(text, 300)))).find(Boolean);
}

/** Fields with sections put invisible marks of direction around each. @param {string} text */
function withoutMarks(text) {
  return text.replace(/\p{Cf}/gu, '');
}

/** The page's language first. */
function languages() {
  const known = [document.documentElement.lang, ...navigator.languages, 'en'];
  return [...new Set(known.filter((tag) => /^[a-z]{2,3}(-[A-Z]{2})?$/.test(tag)))];
}

/** @param {Day} date @param {string} format */
export function formatDay({ year, month, day }, format) {
  return format.replace(/D+|M+|Y+/g, (token) => {
    if (token[0] === 'Y') return String(year).slice(-token.length);
    if (token.length <= 2) return String(token[0] === 'D' ? day : month).padStart(token.length, '0');
    const style = token.length === 3 ? 'short' : 'long';
    return new Date(2000, month - 1).toLocaleString(languages()[0], { month: style });
  });
}

/** @type {Map<string, number> | undefined} */
let monthNames;

function listMonthNames() {
  const names = new Map();
  // A calendar often speaks another language than its page declares.
  for (const language of [...languages(), 'de', 'fr', 'es', 'it', 'pt', 'nl', 'ru']) {
    for (const month of /** @type {const} */ (['long', 'short'])) {
      // Some languages inflect the month after a day.
      for (const options of [{ month }, { month, day: /** @type {const} */ ('numeric') }]) {
        const format = new Intl.DateTimeFormat(language, options);
        for (let index = 0; index < 12; index++) {
          const name = format.formatToParts(new Date(2000, index)).find((part) => part.type === 'month')?.value ?? '';
          const word = name.toLowerCase().replace('.', '');
          if (!names.has(word)) names.set(word, index + 1);
        }
      }
    }
  }
  return names;
}

/** @param {string} text @returns {number[]} the months that the text names */
export function monthsIn(text) {
  monthNames ??= listMonthNames();
  const numbered = [...text.matchAll(/(\d\d?)\s*[月월]/g)].map((found) => Number(found[1]));
  const words = text.toLowerCase().match(/\p{L}{3,}/gu) ?? [];
  return [...numbered, ...words.flatMap((word) => monthNames?.get(word) ?? [])];
}

/** Whether a text is one way of writing the day.
 * @param {string} text @param {Day} date @param {string} [format] if known, it decides the order of day and month */
export function writesDay(text, { year, month, day }, format) {
  if (format && text === formatDay({ year, month, day }, format)) return true;
  const numbers = (withoutMarks(text).match(/\d+/g) ?? []).map(Number);
  const named = !/[月월]/.test(text) && monthsIn(text).length > 0;
  if (named) return monthsIn(text).includes(month) && numbers.includes(day) && (numbers.length < 2 || hasYear(numbers));
  /** @param {number[]} all */
  function hasYear(all) {
    return all.includes(year) || all.includes(year % 100);
  }
  const orders = format ? [format.replace(/(\w)\1*\W*/g, '$1'), 'YMD'] : ['YMD', 'DMY', 'MDY'];
  const fits = (/** @type {string} */ part, /** @type {number} */ index) =>
    part === 'Y' ? hasYear([numbers[index]]) : numbers[index] === (part === 'M' ? month : day);
  return orders.some((order) => [...order].every(fits));
}
