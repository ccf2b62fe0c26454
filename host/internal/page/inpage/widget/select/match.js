// Which option a text means.

import { Obstacle } from '../../dom/obstacle.js';
import { quote, tidy } from '../../dom/strings.js';
import { nearest } from '../../selector/words.js';

/**
 * @typedef {object} Labelled
 * @property {string} label all its text
 * @property {string[]} parts its lines, and its other names
 * @property {string | null} [value]
 * @property {string} [group]
 * @property {boolean} [disabled]
 */

const MAX_LISTED = 25;
const SEPARATORS = /\s+[-–—·•|/]\s+|[:,;]\s+|\s*[()<>[\]]\s*/;
/** "Not active" is not "active". */
const NEGATION = /(^|\s)(no|not|non|never|without|don't)[\s-]$/;
/** A row that repeats what was typed, to say that nothing was found or to offer a new entry. */
const ECHO = /^(no|nothing|add|create|new|search|searching|use|press|invite)\b|["“„«]/;

/** Without case, accents, emoji and ticks. @param {string} text */
export function fold(text) {
  const plain = text.normalize('NFKD').replace(/[\u0300-\u036f]|\ufe0f|\p{So}/gu, '');
  return tidy(plain.replace(/[‘’]/g, "'").replace(/[–—]/g, '-'), 400).toLowerCase() || tidy(text);
}

/** Where `words` stand in `text`, not as the part of a longer word or number, or -1. Both are folded.
 * @param {string} text @param {string} words */
export function indexOfWords(text, words) {
  for (let at = words ? text.indexOf(words) : -1; at >= 0; at = text.indexOf(words, at + 1)) {
    const joinsBefore = /([\p{L}\p{N}]|\d[.,])$/u.test(text.slice(0, at));
    const joinsAfter = /^([\p{L}\p{N}+#]|[.,]\d)/u.test(text.slice(at + words.length));
    if (!joinsBefore && !joinsAfter) return at;
  }
  return -1;
}

/** The levels of "Germany / Berlin". @param {string} text */
export function levelsOf(text) {
  return text.split(/\s+(?:\/|>|›|»|→|->)\s+/);
}

/** The pieces of "200 - Sales (retail)". @param {string} text */
export function segmentsOf(text) {
  return text.split(SEPARATORS).filter(Boolean);
}

/** @template {Labelled} T @param {T[]} options @param {((option: T) => boolean)[]} tests the best first */
function firstPassed(options, tests) {
  for (const test of tests) {
    const found = options.filter(test);
    const usable = found.filter((option) => !option.disabled);
    if (found.length) return usable.length ? usable : found;
  }
  return [];
}

/** The option whose whole label or value is the text. @template {Labelled} T @param {T[]} options @param {string} wanted
 * @returns {T | undefined} */
export function exactMatch(options, wanted) {
  const [text, folded, path] = [tidy(wanted, 400), fold(wanted), levelsOf(wanted).map(fold).join('\n')];
  return firstPassed(options, [
    (option) => option.label === text,
    (option) => option.value === wanted,
    (option) => option.label.toLowerCase() === text.toLowerCase(),
    (option) => fold(option.label) === folded,
    (option) => !!option.group && `${fold(option.group)}\n${fold(option.label)}` === path,
    (option) =>
      path.includes('\n') &&
      fold(option.label)
        .split(/\s*[/>›»→]\s*/)
        .join('\n') === path,
  ])[0];
}

/** The options of which the text is the main part or the start.
 * @template {Labelled} T @param {T[]} options @param {string} wanted @param {boolean} [typed] whether the page was given the text */
export function partialMatches(options, wanted, typed) {
  const text = fold(wanted).replace(/\s*\.{3}$/, '');
  // "Grape" does not mean "Grapefruit", but "Ridgeway Univ" and "Ridge…" were cut short.
  const cutShort = text !== fold(wanted) || /\s\p{L}{2,}$/u.test(text);
  const echoes = (/** @type {T} */ option) => ECHO.test(fold(option.label).replace(text, ''));
  const candidates = text ? options.filter((option) => !typed || !echoes(option)) : [];
  const found = firstPassed(candidates, [
    (option) => option.parts.some((part) => fold(part) === text),
    (option) => segmentsOf(fold(option.label)).includes(text),
    (option) => indexOfWords(fold(option.label), text) === 0,
    (option) => {
      const label = fold(option.label);
      const at = indexOfWords(label, text);
      return at > 0 && !NEGATION.test(label.slice(0, at));
    },
    (option) => cutShort && fold(option.label).startsWith(text),
  ]);
  return [...new Map(found.map((option) => [option.label, option])).values()];
}

/** @param {string[]} labels */
export function listed(labels) {
  const more = labels.length > MAX_LISTED ? ` and ${labels.length - MAX_LISTED} more` : '';
  return labels.slice(0, MAX_LISTED).map(quote).join(', ') + more;
}

/** @param {string} name of the select @param {string} wanted @param {Labelled[]} options all that it has */
export function noSuchOption(name, wanted, options) {
  const rivals = partialMatches(options, wanted, true).map((option) => option.label);
  if (rivals.length > 1) {
    return new Obstacle(
      'not_found',
      `${quote(wanted)} fits several options of ${name}`,
      `pass one of ${listed(rivals)}`,
    );
  }
  const labels = [...new Set(options.filter((option) => !option.disabled).map((option) => option.label))];
  const near = labels.length > MAX_LISTED ? nearest(wanted, labels) : [];
  const next = near.length
    ? `the nearest of its ${labels.length} options are ${listed(near)}`
    : `its options are ${listed(labels)}`;
  const none = 'it shows none; see with look() what it needs first';
  return new Obstacle('not_found', `${name} has no option ${quote(wanted)}`, labels.length ? next : none);
}

/** @param {Labelled} option */
export function disabledOption(option) {
  return new Obstacle('disabled', `the option ${quote(option.label)} is disabled`, 'choose another');
}

/** What to report as `value`: nothing if each option was named in full. @param {Labelled[]} chosen @param {string[]} wanted */
export function reportedValue(chosen, wanted) {
  const named = chosen.every((option, index) => exactMatch([option], wanted[index]));
  return named ? undefined : chosen.map((option) => option.label).join(', ');
}
