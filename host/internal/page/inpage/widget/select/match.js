// Which option a text means.

import { Obstacle } from '../../dom/obstacle.js';
import { letters, quote, tidy } from '../../dom/strings.js';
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
  const plain = text.normalize('NFKD').replace(/[\u0300-\u036f]|\ufe0f|\p{So}|\p{Cf}/gu, '');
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

/** The options whose whole label, value or path is the text, by the strictest test that any passes.
 * @template {Labelled} T @param {T[]} options @param {string} wanted */
function exactMatches(options, wanted) {
  const [text, folded, path] = [tidy(wanted, 400).normalize(), fold(wanted), levelsOf(wanted).map(fold).join('\n')];
  const levels = (/** @type {T} */ option) => fold(option.label).split(/\s*[/>›»→]\s*/);
  return firstPassed(options, [
    (option) => option.label.normalize() === text,
    (option) => option.value === wanted,
    (option) => option.label.normalize().toLowerCase() === text.toLowerCase(),
    (option) => fold(option.label) === folded,
    (option) => path.includes('\n') && !!option.group && `${fold(option.group)}\n${fold(option.label)}` === path,
    (option) => path.includes('\n') && levels(option).join('\n') === path,
  ]);
}

/** @template {Labelled} T @param {T[]} options @param {string} wanted @returns {T | undefined} */
export function exactMatch(options, wanted) {
  return exactMatches(options, wanted)[0];
}

/** Where `words` stand in a label. Unlike for indexOfWords, "INV-104" is not in "INV-104-B", nor "Stone" in "Stone-Smith".
 * @param {string} label @param {string} words */
function indexOfName(label, words) {
  const join = (/** @type {string} */ text) => text.replace(/(?<=[\p{L}\p{N}])[-_/.'](?=[\p{L}\p{N}])/gu, 'x');
  return indexOfWords(join(label), join(words));
}

/** A replay is exact: it takes an option by its whole label, or by the whole title above its hint. */
export const matching = { exact: false };

/** The options of which the text is the main part or the start.
 * @template {Labelled} T @param {T[]} options @param {string} wanted @param {boolean} [typed] whether the page was given the text */
export function partialMatches(options, wanted, typed) {
  const text = fold(wanted).replace(/\s*\.{3}$/, '');
  // "Grape" does not mean "Grapefruit", but "Grape…" was cut short.
  const cutShort = text !== fold(wanted);
  const echoes = (/** @type {T} */ option) => ECHO.test(fold(option.label).replace(text, ''));
  const candidates = text ? options.filter((option) => !typed || !echoes(option)) : [];
  if (matching.exact) return candidates.filter((option) => fold(option.parts[0] ?? '') === text);
  const found = firstPassed(candidates, [
    (option) => option.parts.some((part) => fold(part) === text),
    (option) => segmentsOf(fold(option.label)).includes(text),
    (option) => indexOfName(fold(option.label), text) === 0,
    (option) => {
      const label = fold(option.label);
      const at = indexOfName(label, text);
      return at > 0 && !NEGATION.test(label.slice(0, at));
    },
    (option) => cutShort && fold(option.label).startsWith(text),
  ]);
  return [...new Map(found.map((option) => [option.label, option])).values()];
}

/** The one option that a text means. @template {Labelled} T
 * @param {string} name of the select @param {string} wanted @param {T[]} options all that it has */
export function pickOption(name, wanted, options) {
  const exact = exactMatch(options, wanted);
  const found = exact ? [exact] : partialMatches(options, wanted);
  if (found.length !== 1) throw noSuchOption(name, wanted, options);
  if (found[0].disabled) throw disabledOption(found[0]);
  checkTwins(name, wanted, found[0], options);
  return found[0];
}

/** Throws if the text fits other options as well as the one that was found, and they can be told apart.
 * Options with one value are the same choice, as a country is that is also listed at the top.
 * @param {string} name of the select @param {string} wanted @param {Labelled} found @param {Labelled[]} options
 * @returns {number} how many there are, if nothing tells them apart */
export function checkTwins(name, wanted, found, options) {
  const exact = exactMatches(options, wanted);
  const twins = exact.length ? exact : options.filter((option) => option.label === found.label && !option.disabled);
  if (twins.length < 2 || twins.every(({ value }) => typeof value === 'string' && value === twins[0].value)) return 1;
  /** @type {((option: Labelled) => string | null | undefined)[]} */
  const ways = [(option) => option.label, pathOf, (option) => option.value];
  const spellings = ways.map((way) => [...new Set(twins.flatMap((twin) => way(twin) || []))]);
  const distinct =
    spellings.find((each) => each.length === twins.length) ?? spellings.findLast((each) => each.length > 1);
  if (!distinct) return twins.length;
  const cause = `${quote(wanted)} fits ${twins.length} options of ${name}`;
  throw new Obstacle('not_found', cause, `pass one of ${listed(distinct)}`, true);
}

/** "Costs / Other" for an option in a group. @param {Labelled} option */
export function pathOf({ group, label }) {
  return group ? `${group} / ${label}` : undefined;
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

/** "Pena" finds "Peña", who may be someone else. @param {string} label @param {string} text */
function differInAccents(label, text) {
  const [a, b] = [label, text].map((each) => letters(each.normalize()));
  return a !== b && fold(label) === fold(text);
}

/** What to report as `value`: nothing if each option was named in full. @param {Labelled[]} chosen @param {string[]} wanted */
export function reportedValue(chosen, wanted) {
  const named = chosen.every(
    (option, index) => exactMatch([option], wanted[index]) && !differInAccents(option.label, wanted[index]),
  );
  return named ? undefined : chosen.map((option) => option.label).join(', ');
}
