// Which format a field wants a date in, from the clues that it gives. Nothing here reads the page.

import { calendarOfYear, formatDay } from './days.js';
import { plainDigits } from './digits.js';

/** @typedef {import('./days.js').Format} Format */
/** @typedef {import('./clues.js').Clues} Clues */

/** The letters for the day, the month and the year. One letter may mean several things: "aa" is a Spanish year
 * and a Turkish month. So the three tokens of a format must fit one language.
 * @type {Record<string, string>} */
const LETTERS = Object.fromEntries(
  `en:dmy fr:jma de:tmj it:gma ru:дмг fi:pkv sv:dmå pl:dmr es:dma nl:dmj tr:gay hr:dmg sl:dml et:pka hu:nhé ro:zla
  id:hbt uk:дмр el:ημε th:วดป zh:日月年`
    .split(/\s+/)
    .map((entry) => entry.split(':')),
);
/** A token that stands alone is read in the page's language, and then in these. */
const COMMON_LANGUAGES = ['en', 'fr', 'de', 'it', 'ru', 'fi', 'sv', 'pl'];
const PARTS = /** @type {const} */ (['day', 'month', 'year']);

/** Words that name a calendar. @type {[RegExp, string][]} */
const ERAS = [
  [/พ\.\s?ศ\.|\bB\.E\./, 'buddhist'],
  [/ค\.\s?ศ\.|西暦|西元|میلادی|ميلادي/, 'gregory'],
  [/民國/, 'roc'],
  [/令和|平成|昭和/, 'japanese'],
  [/شمسی/, 'persian'],
  [/هجري|هـ/, 'islamic-umalqura'],
];

/** @param {string} token @param {string} letters of one language @returns {number} its place in PARTS, or -1 */
function indexOfToken(token, letters) {
  const index = /^(.)\1{0,3}$/iu.test(token) ? letters.indexOf(token[0].toLowerCase()) : -1;
  const lengths = [[1, 2], [1, 2, 3, 4], token === '年' ? [1] : [2, 4]];
  return lengths[index]?.includes(token.length) ? index : -1;
}

/** The part that "DD" or the like stands for. @param {string} token @param {string} [language] */
export function partOfToken(token, language = '') {
  const alphabets = [language.split('-')[0], ...COMMON_LANGUAGES].flatMap((each) => LETTERS[each] ?? []);
  return alphabets.flatMap((letters) => PARTS[indexOfToken(token, letters)] ?? []).at(0);
}

/** Turns "Tag.Monat.Jahr" into "DD.MM.YYYY". @param {string} text @param {string} language */
function abbreviate(text, language) {
  return text.replace(/[\p{L}\p{M}]+( ?[./-] ?)[\p{L}\p{M}]+\1[\p{L}\p{M}]+/gu, (words, mark) => {
    for (const each of [language || 'en', 'en']) {
      const names = PARTS.map((part) => new Intl.DisplayNames(each, { type: 'dateTimeField' }).of(part)?.toLowerCase());
      const tokens = words.split(mark).map((word) => ['DD', 'MM', 'YYYY'][names.indexOf(word.toLowerCase())]);
      if (tokens.every(Boolean)) return tokens.join(mark);
    }
    return words;
  });
}

/** The pattern that a text spells out, such as "TT.MM.JJJJ". @param {string} text @returns {string | undefined} */
function spelledPattern(text) {
  for (const [, ...pieces] of text.matchAll(/(?<!\p{L})(?=(\p{L}+)([\s./,-]{1,3})(\p{L}+)([\s./,-]{1,3})(\p{L}+))/gu)) {
    for (const letters of Object.values(LETTERS)) {
      const indexes = pieces.map((piece) => indexOfToken(piece, letters));
      if (![0, 1, 2].every((index) => indexes.includes(index))) continue;
      const width = (/** @type {string} */ piece) => ({ 年: 4, 月: 2, 日: 2 })[piece] ?? piece.length;
      return pieces.map((piece, nth) => 'DMY'[indexes[nth]]?.repeat(width(piece)) ?? piece).join('');
    }
  }
  const [, era, year, month, day] =
    /(令和|平成|昭和)?\s*(?:Y+|\d+)([年년]\s*)(?:M+|\d+)([月월]\s*)(?:D+|\d+)([日일])/i.exec(text) ?? [];
  if (day) return `${era ? 'G' : ''}YYYY${year}${/MM|0\d[月월]/i.test(text) ? `MM${month}DD` : `M${month}D`}${day}`;
  return /\b(YYYYMMDD|DDMMYYYY|MMDDYYYY)\b/i.exec(text)?.[1].toUpperCase();
}

/** Day first and month first. No country puts the month first between dots. @param {string} mark */
function bothOrders(mark) {
  const [dayFirst, monthFirst] = [`DD${mark}MM${mark}YYYY`, `MM${mark}DD${mark}YYYY`];
  return mark.startsWith('.') ? [dayFirst] : [dayFirst, monthFirst];
}

/** The patterns that an example such as "15/03/2026", or a mask such as "__/__/____", allows.
 * @param {string} text @param {string} language @returns {{patterns: string[], year?: number}} */
function readExample(text, language) {
  const [, first, mark, second, last] = /(?<![\d.])(\d{1,4})([./-]|\. )(\d\d?)\2(\d{1,4})(?!\.?\d)/.exec(text) ?? [];
  if (first?.length === 4 || (first?.length === 3 && calendarOfYear(Number(first), language))) {
    return { patterns: [`YYYY${mark}MM${mark}DD`], year: Number(first) };
  }
  if (last?.length === 4 && first.length < 3) {
    const [high, secondHigh] = [Number(first) > 12, Number(second) > 12];
    const told = high ? `DD${mark}MM${mark}YYYY` : `MM${mark}DD${mark}YYYY`;
    return { patterns: high === secondHigh ? bothOrders(mark) : [told], year: Number(last) };
  }
  if (/^[0-3]\d\.[01]\d\.\d\d$/.test(text)) return { patterns: ['DD.MM.YY'] };
  const yearFirst = /^(\S)\1{3}([./-])(\S)\3\2(\S)\4$/u.exec(text)?.[2];
  if (yearFirst) return { patterns: [`YYYY${yearFirst}MM${yearFirst}DD`] };
  const yearLast = /^(\S)\1([./-])(\S)\3\2(\S)\4{3}$/u.exec(text)?.[2];
  return { patterns: yearLast ? bothOrders(yearLast) : [], year: Number(/(\d+)[年년]/.exec(text)?.[1]) };
}

/** The patterns that a text spells out or is an example of. @param {string} text @param {string} language */
function patternsIn(text, language) {
  const spelled = spelledPattern(abbreviate(plainDigits(text), language));
  return spelled ? [spelled] : readExample(plainDigits(text), language).patterns;
}

/** The patterns that a field's `pattern` attribute accepts. @param {Clues['accepts']} accepts */
function acceptedPatterns(accepts) {
  const all = ['-', '.', '/'].flatMap((mark) => [`YYYY${mark}MM${mark}DD`, ...bothOrders(mark)]);
  const accepted = all.filter((pattern) => accepts?.(formatDay({ year: 2031, month: 8, day: 25 }, { pattern })));
  // One that takes the year first as well as last is no pattern for dates.
  if (accepted[0]?.startsWith('Y')) return accepted.every((pattern) => pattern.startsWith('Y')) ? [accepted[0]] : [];
  return accepted.filter((pattern) => pattern[2] === accepted[0][2]);
}

/** The calendar that a field or its neighbours name or show a year in, or else that of the page's language.
 * @param {Clues} clues @returns {Omit<Format, 'pattern'>} */
export function calendarOf({ own, neighbours, language }) {
  const texts = [...own, ...neighbours].map(plainDigits);
  const years = texts.flatMap((text) => readExample(text, language).year || []);
  const named = ERAS.find(([words]) => texts.some((text) => words.test(text)))?.[1];
  const shown = named ?? years.map((year) => calendarOfYear(year, language)).find(Boolean);
  if (shown) return { language, calendar: shown };
  const { calendar } = new Intl.DateTimeFormat(language || 'en').resolvedOptions();
  const odd = years.some((year) => year > 1250 && year < 1550);
  return calendar === 'gregory' && !odd ? { language } : { language, calendar, guess: 'in which calendar it counts' };
}

/** The formats that a field's own clues allow: none, one, or two if they leave the order of day and month open.
 * @param {Clues} clues @returns {Format[]} */
export function formatsOf(clues) {
  const { own, beside, accepts, language } = clues;
  const readings = [
    ...own.map((text) => patternsIn(text, language)),
    acceptedPatterns(accepts),
    // Text beside the field may spell out a format, but a date in it need be no example.
    patternsIn(beside.replace(/\p{Nd}/gu, ''), language),
  ];
  const patterns = readings.find((each) => each.length === 1) ?? readings.find((each) => each.length) ?? [];
  return patterns.map((pattern) => ({ pattern, ...calendarOf(clues) }));
}

/** How the form's other fields write a date, if they agree, or else the page's language. Plain "en" tells nothing:
 * English has both orders and pages declare it by default. @param {Clues} clues @returns {Format | undefined} */
export function usualFormat(clues) {
  const { neighbours, language } = clues;
  const calendar = calendarOf(clues);
  const examples = neighbours.map((text) => patternsIn(text, language));
  const shown = [...new Set(examples.filter((patterns) => patterns.length === 1).flat())];
  if (shown.length === 1) return { pattern: shown[0], ...calendar };
  if (!language || language === 'en') return undefined;
  /** @type {Record<string, string | undefined>} */
  const tokens = { day: 'DD', month: 'MM', year: 'YYYY' };
  const format = new Intl.DateTimeFormat(language, { year: 'numeric', month: '2-digit', day: '2-digit' });
  const pattern = format.formatToParts(0).map(({ type, value }) => tokens[type] ?? (type === 'literal' ? value : ''));
  return { pattern: plainDigits(pattern.join('')).trim(), ...calendar, guess: 'which format it reads' };
}
