// Compares the words in a selector with the words on a page.

import { tidy } from '../dom/strings.js';
import { textsInCss, unquote } from './syntax.js';

/** Icons and marks that stand around a name: "💳 Cards", "+ New", "Email *", "Name:". */
const ORNAMENTS = /^(?:[^\p{L}\p{N}]+\s|\p{Extended_Pictographic}\ufe0f?)|(?:\s[^\p{L}\p{N}]+|[:*…]+|\.{3})$/gu;
/** In scripts that put spaces between words, a part starts where a word does: "edit" is no part of "Credit". */
const SPACED_LETTER = '[\\p{Script=Latin}\\p{Script=Cyrillic}\\p{Script=Greek}]';

export class Words {
  /** @param {string} value bare words, a quoted text, which is exact, or a /regular expression/ @param {boolean} [exact] */
  constructor(value, exact) {
    const quoted = unquote(value);
    const pattern = quoted === undefined && /^\/(.+)\/([imsu]*)$/s.exec(value);
    this.text = tidy(quoted ?? value, Infinity);
    this.exact = exact ?? quoted !== undefined;
    if (!this.text) throw new SyntaxError('no text');
    const source = pattern ? pattern[1] : spacedAnyhow(this.text);
    const flags = pattern ? pattern[2] : 'iu';
    const start = !pattern && new RegExp(`^${SPACED_LETTER}`, 'u').test(this.text) ? `(?<!${SPACED_LETTER})` : '';
    this.isPattern = !!pattern;
    this.part = new RegExp(start + source, `g${flags}`);
    this.anyCase = new RegExp(`^(?:${source})$`, flags);
    this.whole = this.exact && !pattern ? new RegExp(`^${source}$`, 'u') : this.anyCase;
  }

  /** @param {string} text @param {boolean} [anyCase] for text whose case a style changes */
  isAllOf(text, anyCase = false) {
    const line = tidy(text, Infinity);
    const whole = anyCase ? this.anyCase : this.whole;
    return whole.test(line) || whole.test(line.replace(ORNAMENTS, ''));
  }

  /** @param {string} text */
  isPartOf(text) {
    return !this.exact && tidy(text, Infinity).search(this.part) >= 0;
  }
}

/** A pattern for the text with any spaces between its letters. @param {string} text */
function spacedAnyhow(text) {
  const letters = [...text.replace(/…$/, (dots) => (text.length > 20 ? '' : dots)).replaceAll(' ', '')];
  return letters
    .map((char) => (/['’]/.test(char) ? "['’]" : char.replace(/[\\^$.*+?()[\]{}|/]/, '\\$&')))
    .join('[\\s\\u00ad\\u200b]*');
}

/** @param {string} text */
function pairsOf(text) {
  const line = ` ${text.toLowerCase()} `;
  return new Set(Array.from({ length: line.length - 1 }, (_, i) => line.slice(i, i + 2)));
}

/** The texts that share most pairs of letters with what was wanted. @param {string} wanted @param {string[]} texts */
export function nearest(wanted, texts) {
  const pairs = pairsOf(wanted);
  const scored = [...new Set(texts)].map((text) => {
    const other = pairsOf(text);
    const shared = [...pairs].filter((pair) => other.has(pair)).length;
    return { text, score: shared / pairs.size + shared / other.size };
  });
  return scored
    .filter(({ score }) => score > 0.4)
    .sort((a, b) => b.score - a.score)
    .slice(0, 5)
    .map(({ text }) => text);
}

/** The texts that the elements of a CSS selector must contain. @param {string} css */
export function wordsIn(css) {
  return textsInCss(css).map((text) => new Words(text, false));
}
