// Compares the words in a selector with the words on a page.

import { tidy } from '../dom/strings.js';
import { textsInCss, unquote } from './syntax.js';

/** Icons and marks that stand around a name: "💳 Cards", "+ New", "Email *", "Name:". */
const ORNAMENTS = /^(?:[^\p{L}\p{N}]+\s|\p{Extended_Pictographic}\ufe0f?)|(?:\s[^\p{L}\p{N}]+|[:*…]+|\.{3})$/gu;
/** What may follow a name and leave it the same name: "Email (required)", "Inbox (3)". */
const ASIDE = /\s*\((?:required|optional|\d{1,3}\+?)\)[\s:*]*$|\s+\*\s*required$/i;
/** In scripts that put spaces between words, a part starts where a word does: "edit" is no part of "Credit". */
const SPACED_LETTER = '[\\p{Script=Latin}\\p{Script=Cyrillic}\\p{Script=Greek}]';
/** The one space that fold() keeps, which sets a number's thousands apart. */
const THOUSANDS = '\u202f';

/** One line in one spelling, for texts that look the same to a person. Raised digits and fractions stay as they are.
 * @param {string} text */
export function fold(text) {
  if (!/[^\t-\r -~]/.test(text)) return text.replace(/\s+/g, ' ').trim();
  return text
    .replace(/[\p{Default_Ignorable_Code_Point}\ue000-\uf8ff]/gu, '')
    .replace(/((?<=\d)[\u00a0\u2009\u202f](?=\d{3}(?!\d)))|\s/g, (_, inNumber) => (inNumber ? THOUSANDS : ' '))
    .replace(/[^\p{No}\u202f]+/gu, (run) => run.normalize('NFKC'))
    .replace(/[‘’ʼ]/g, "'")
    .replace(/[“”„]/g, '"')
    .replace(/[\u2010-\u2015\u2212]/g, '-')
    .replace(/ +/g, ' ')
    .trim();
}

export class Words {
  /** @param {string} value bare words, a quoted text, which is exact, or a /regular expression/ @param {boolean} [exact] */
  constructor(value, exact) {
    const quoted = unquote(value);
    const pattern = quoted === undefined && /^\/(.+)\/([imsu]*)$/s.exec(value);
    this.text = tidy(quoted ?? value, Infinity);
    this.exact = exact ?? quoted !== undefined;
    // A look ends a long text that it has cut with an ellipsis, perhaps inside a number.
    const isCut = this.text.length > 20 && this.text.endsWith('…');
    const line = fold(isCut ? this.text.slice(0, -1) : this.text);
    if (!line) throw new SyntaxError('no text');
    const source = pattern ? pattern[1] : spacedAnyhow(line, true);
    const flags = pattern ? pattern[2] : 'iu';
    this.isPattern = !!pattern;
    this.part = new RegExp(pattern ? source : startOf(line) + source + (isCut ? '' : endOf(line)), `g${flags}`);
    this.anyCase = new RegExp(`^(?:${source})$`, flags);
    this.whole = this.exact && !pattern ? new RegExp(`^${spacedAnyhow(line, false)}$`, 'u') : this.anyCase;
  }

  /** A regular expression may be written for the page's own spelling. @param {string} text */
  spellings(text) {
    return this.isPattern ? [tidy(text, Infinity), fold(text)] : [fold(text)];
  }

  /** @param {string} text @param {boolean} [anyCase] for text whose case a style changes */
  isAllOf(text, anyCase = false) {
    const whole = anyCase ? this.anyCase : this.whole;
    return this.spellings(text).some((line) => whole.test(line) || whole.test(line.replace(ORNAMENTS, '')));
  }

  /** Whether the text only adds a count or "(required)". @param {string} text */
  isNearlyAllOf(text) {
    return !this.exact && ASIDE.test(text) && this.isAllOf(text.replace(ASIDE, ''));
  }

  /** @param {string} text */
  isPartOf(text) {
    return !this.exact && this.spellings(text).some((line) => line.search(this.part) >= 0);
  }
}

/** What must not stand before a part. @param {string} line */
function startOf(line) {
  if (/^\d/.test(line)) return `(?<!\\d[.,:${THOUSANDS}]?)`;
  return new RegExp(`^${SPACED_LETTER}`, 'u').test(line) ? `(?<!${SPACED_LETTER})` : '';
}

/** A part never ends inside a number or a code: "INV-104" is no part of "INV-1042", nor "12" of "12.5". @param {string} line */
function endOf(line) {
  if (/\d[a-z]*$/i.test(line)) return `(?![-_]?(?:\\d|${SPACED_LETTER})|[.,:/'${THOUSANDS}]\\d)`;
  if (/\d[.,]$/.test(line) || /[a-z]$/i.test(line)) return '(?!\\d)';
  return '';
}

/** A pattern for the text with any spaces between its letters, though with no new one inside a number.
 * @param {string} line @param {boolean} anyCase */
function spacedAnyhow(line, anyCase) {
  const chars = [...line];
  const patterns = chars.map((char, at) => {
    if (/\s/.test(char)) return '';
    const gap = !at ? '' : /\d\d/.test(chars[at - 1] + char) ? `${THOUSANDS}?` : '\\s*';
    // Turkish pairs i with İ, and ı with I.
    const turkish = anyCase && { i: '[iİ]', İ: '[iİ]', I: '[Iıİ]', ı: '[ıI]' }[char];
    return gap + (turkish || char.replace(/[\\^$.*+?()[\]{}|/]/, '\\$&'));
  });
  return patterns.join('');
}

/** @param {string} text */
function pairsOf(text) {
  const line = ` ${fold(text).toLowerCase()} `;
  return new Set(Array.from({ length: line.length - 1 }, (_, i) => line.slice(i, i + 2)));
}

/** The texts that share about half their pairs of letters with what was wanted, or more. @param {string} wanted @param {string[]} texts */
export function nearest(wanted, texts) {
  const pairs = pairsOf(wanted);
  const scored = [...new Set(texts)].map((text) => {
    const other = pairsOf(text);
    const shared = [...pairs].filter((pair) => other.has(pair)).length;
    return { text, score: (2 * shared) / (pairs.size + other.size) };
  });
  return scored
    .filter(({ score }) => score >= 0.45)
    .sort((a, b) => b.score - a.score)
    .slice(0, 3)
    .map(({ text }) => text);
}

/** The texts that the elements of a CSS selector must contain. @param {string} css */
export function wordsIn(css) {
  return textsInCss(css).map((text) => new Words(text, false));
}
