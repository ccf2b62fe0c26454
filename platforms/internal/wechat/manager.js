import { all, collapse, isVisible, textUnder } from '../site/dom.js';
import { appRoot } from './editor.js';
import { MARKUP } from './markup.js';

/** @param {Element} element */
const textOf = (element) => collapse(textUnder(element, 'script, style'));

/**
 * The ids that an element carries in its attributes or its link, each with its rank.
 * @param {Element} element
 */
const idsOn = (element) => {
  const query = new URLSearchParams(element.getAttribute('href')?.match(/\?([^#]*)/)?.[1]);
  return [...[...element.attributes].map(({ name, value }) => [name, value]), ...query]
    .map(([name, value]) => ({ rank: MARKUP.idNames.indexOf(name.toLowerCase().replace(/^data-|[-_]/g, '')), value }))
    .filter(({ rank, value }) => rank >= 0 && value);
};

/**
 * The status labels of an element, best first. The post's own words are no labels.
 * @param {Element} element
 * @param {string[]} own
 */
const labelsOf = (element, own) => {
  const shown = textUnder(element, 'script, style, button');
  const text = own.reduce((rest, words) => rest.replace(words, ' '), collapse(shown));
  return MARKUP.statusLabels.filter(({ label }) => text.includes(label));
};

/**
 * Climbs from a post's title to its row, never so far as to take in a neighbour's status.
 * @param {HTMLElement} start
 * @param {string[]} own
 */
const rowAround = (start, own) => {
  /** @type {HTMLElement | undefined} */
  let labelled;
  for (let node = /** @type {HTMLElement | null} */ (start); node; node = node.parentElement) {
    const element = node;
    const labels = labelsOf(element, own);
    const hasClass = (/** @type {RegExp} */ pattern) => [...element.classList].some((name) => pattern.test(name));
    const isNeighbour = (/** @type {Element} */ other) =>
      other !== element &&
      other.localName === element.localName &&
      other.className === element.className &&
      element.localName !== 'td' &&
      labelsOf(other, []).some(
        ({ label }) => textOf(other) !== label && (labels.length > 0 || other.children.length > 1),
      );
    if (element.matches(MARKUP.row) || hasClass(MARKUP.rowClass)) return element;
    if (labels.length > 0 && (hasClass(MARKUP.likelyRowClass) || idsOn(element).length > 0)) return element;
    if ([...(element.parentNode?.children ?? [])].some(isNeighbour)) return element;
    if (labels.length === 1) labelled ??= element;
  }
  return labelled ?? start;
};

/**
 * Finds a post by its id, or else by its words, in the shortest row that has them.
 * @param {string} id
 * @param {string} words
 * @param {string[]} own the post's title and description, longest first
 */
export function readManager(id, words, own) {
  const elements = [...all('*', appRoot()), ...all('body *')].filter((each) => !each.matches('script, style'));
  const holds = (/** @type {Element} */ element) => collapse(element.textContent).includes(words);
  const starts = id
    ? elements.filter((element) => idsOn(element).some(({ value }) => value === id))
    : elements.filter((element) => holds(element) && ![...element.children].some(holds) && isVisible(element));
  const [row] = starts.map((start) => rowAround(start, own)).sort((a, b) => textOf(a).length - textOf(b).length);
  const loaded = document.body !== null && textOf(document.querySelector(MARKUP.app) ?? document.body) !== '';
  if (!row) return { url: location.href, loaded };
  const ids = [row, ...all('*', row)].flatMap(idsOn).sort((a, b) => a.rank - b.rank);
  return { url: location.href, loaded, row: textOf(row), id: id || ids[0]?.value, ...labelsOf(row, own)[0] };
}
