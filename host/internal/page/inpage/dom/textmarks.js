// Writes out what a text says only by how it is drawn: ~~struck out~~, raised as in 10^6, and lowered as in 101_2.

import { boxOfText } from './boxes.js';
import { untilChange } from './cache.js';
import { styledWith } from './sheets.js';
import { wordSet } from './strings.js';
import { renderedParent } from './walk.js';

/** These end a run of text, and need no style read to tell. */
const BREAKS = wordSet('td th li p br img');
/** What would read as more of the number before it. An ordinal's ending does not. */
const JOINS_NUMBER = /^[-−+]?\d|^[inkx]$/;

/** @param {Node} node */
function flows(node) {
  if (!(node instanceof Element)) return true;
  return !BREAKS.has(node.localName) && /^(inline|contents)/.test(getComputedStyle(node).display);
}

/** The text that comes next to a node on its line.
 * @param {Node} node @param {'previousSibling' | 'nextSibling'} side @returns {Text | undefined} */
export function textBeside(node, side) {
  const edge = side === 'nextSibling' ? 'firstChild' : 'lastChild';
  for (let at = node; ; ) {
    let beside = at[side];
    if (!beside) {
      if (!at.parentElement || !flows(at.parentElement)) return undefined;
      at = at.parentElement;
      continue;
    }
    for (; beside; beside = beside[edge]) {
      at = beside;
      if (at instanceof Element && getComputedStyle(at).display === 'none') break;
      if (!flows(at)) return undefined;
    }
    if (at instanceof Text && at.data) return at;
  }
}

/** What keeps a text out of the number before it, if the two are not on one level. @param {Text} node @param {string} text */
export function levelMark(node, text) {
  const before = JOINS_NUMBER.test(text) ? textBeside(node, 'previousSibling') : undefined;
  if (!before || before.parentNode === node.parentNode || !/\d[.,]?$/.test(before.data)) return '';
  const left = boxOfText(before, before.length - 1);
  const right = boxOfText(node, 0);
  const [top, bottom] = [right.top - left.top, right.bottom - left.bottom];
  const level = Math.abs(top) < 2 && Math.abs(bottom) < 2;
  if (level || right.top >= left.bottom || !left.height || !right.height) return '';
  if (right.height > left.height + 1) return ' '; // it is the text before that is raised or lowered
  if (bottom > 0) return '_';
  // Smaller decimals on the same line, as in 19.<small>99</small>, are a part of the number.
  return /\d$/.test(before.data) || top < left.height / 5 ? '^' : '';
}

const struckTest = untilChange(() => {
  const styled = styledWith('text-decoration-line', /^(?!.*line-through)/);
  const suspects = styled && new Set([...styled, ...document.querySelectorAll('s,del,strike,[style*=line-through]')]);
  if (suspects?.size === 0) return () => false;
  /** @type {Map<Element | null, boolean>} */
  const known = new Map([[null, false]]);
  // A loop, since a page may nest deeper than the stack does.
  return (/** @type {Element} */ element) => {
    const unknown = [];
    let /** @type {Element | null} */ outer = element;
    for (; outer && !known.has(outer); outer = renderedParent(outer)) unknown.push(outer);
    let struck = !!known.get(outer);
    for (const inner of unknown.reverse()) {
      struck = (struck && !standsApart(inner)) || ((suspects?.has(inner) ?? true) && strikes(inner));
      known.set(inner, struck);
    }
    return struck;
  };
});

/** @param {Element} element */
function strikes(element) {
  return element.localName === 'del' || getComputedStyle(element).textDecorationLine.includes('line-through');
}

/** A line is not drawn through a box that stands apart from its parent's text. @param {Element} element */
function standsApart(element) {
  const { display, position, float } = getComputedStyle(element);
  return display.startsWith('inline-') || /absolute|fixed/.test(position) || float !== 'none';
}

/** @param {Element | null | undefined} element */
export function isStruck(element) {
  return !!element && struckTest()(element);
}

/** A text with its marks. A struck run of several texts gets one pair.
 * @param {string} text @param {Text} node @param {Element} parent */
export function marked(text, node, parent) {
  const level = levelMark(node, text);
  if (!text.trim() || !isStruck(parent)) return level + text;
  const mark = (/** @type {'previousSibling' | 'nextSibling'} */ side) => {
    const beside = textBeside(node, side);
    return beside?.data.trim() && isStruck(beside.parentElement) ? '' : '~~';
  };
  return level + text.replace(/\S(.*\S)?/s, (words) => mark('previousSibling') + words + mark('nextSibling'));
}
