// Compares fingerprints. Nothing here reads the page.

/**
 * @typedef {object} Fingerprint
 * @property {string} tag
 * @property {string} make
 * @property {number} depth of a plain element, and 0 for a control
 * @property {string} name
 * @property {string[]} row the texts of its row
 * @property {string} key all that must stay equal: make, name, row, address and headings
 * @property {string[][]} around lists of texts that may grow or shrink, as when a message appears, but not change
 * @property {string[]} values of the fields in its view
 */

export const MAX_VIEW_TEXTS = 12;

const COUNTED =
  'selected|unread|new|items?|results?|rows?|records?|entries|changes?|messages?|notifications?|tasks?|contacts?|comments?|matches';
/** What changes while a view stays about the same thing. Any other number may be a record, an amount, a time or a date. */
const COUNTS = new RegExp(
  [
    /(?<=(?:[^su]s|inbox|unread|spam|trash|sent|cart|basket|\ball|open|pending|ed) ?)\(\d{1,3}\)/.source,
    /\d+\s*[-–]\s*\d+ of \d+/.source,
    `\\d+(?: of \\d+)?(?= (?:${COUNTED})\\b)|(?<=\\b(?:count|${COUNTED}): ?)\\d+$`,
    /\d+ (?:second|minute)s? ago|(?<=\b(?:updated|saved|synced|refreshed)(?: at|:)? )\d+:\d\d(?::\d\d)?/.source,
  ].join('|'),
  'gi',
);

/** @param {string} text */
export function withoutCounts(text) {
  return text.replace(COUNTS, '');
}

/** @param {Fingerprint} before @param {Fingerprint} now @param {Set<string>} typed values that do not count */
export function isSame(before, now, typed) {
  const within = (/** @type {string[]} */ few, /** @type {string[]} */ many) =>
    few.every((text) => many.includes(text));
  const agree = (/** @type {string[]} */ a, /** @type {string[]} */ b) =>
    within(a, b) || within(b, a) || onlyPushedOut(a, b) || onlyPushedOut(b, a);
  const untyped = (/** @type {string[]} */ values) => values.filter((value) => !typed.has(value));
  return (
    before.key === now.key &&
    before.around.every((texts, index) => agree(texts, now.around[index])) &&
    agree(untyped(before.values), untyped(now.values))
  );
}

/** Only a view's first texts are read, so one that is added pushes the last out. @param {string[]} before @param {string[]} now */
function onlyPushedOut(before, now) {
  const kept = now.filter((text) => before.includes(text));
  const unbroken = kept.every((text, index) => text === before[index]) && kept.at(-1) === now.at(-1);
  return now.length === MAX_VIEW_TEXTS && kept.length >= MAX_VIEW_TEXTS - 2 && unbroken;
}
