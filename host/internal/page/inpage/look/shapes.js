// Gives the content of one element its shape in a look: a control, a row or a group.

import { isField } from '../dom/controls.js';
import { letters, quote, tidy } from '../dom/strings.js';
import { dropEchoes, isBlock, isText, isToken, nest, toLines } from './lines.js';

/** @typedef {import('./lines.js').Part} Part */
/** @typedef {import('./lines.js').Control} Control */

/** Past these many characters a control is shown around its content, and a row on several lines. */
const MAX_NAME = 100;
const MAX_ONE_LINE = 320;
/** Past this many lines, what looks like its neighbour is a part of the page, and no card. */
const MAX_CARD_LINES = 16;

const ROWS = 'tr,li,article,[role=row],[role=listitem],[role=article]';

/** @param {Part[]} content */
function sizeOf(content) {
  return content.reduce(
    (size, part) => size + (isToken(part) ? part.text.length + (part.control?.name.length ?? 0) : 0),
    0,
  );
}

/** @param {Part[]} content */
export function textOf(content) {
  const words = content.map((part) => (typeof part === 'string' ? ' ' : isToken(part) && !part.mark ? part.text : ''));
  return tidy(words.join(''), Infinity);
}

/** Whether content could stand on one line. @param {Part[]} content */
export function isShort(content) {
  return !content.some((part) => isBlock(part) || (isToken(part) && part.verbatim)) && sizeOf(content) <= MAX_ONE_LINE;
}

/**
 * @param {Element} element @param {Control} control @param {Part[]} content @param {boolean} inWindow
 * @returns {{parts: Part[], holdsContent?: boolean}}
 */
export function shapeControl(element, control, content, inWindow) {
  const token = { text: '', inWindow, control };
  const holdsControls = content.some((part) => isBlock(part) || (isToken(part) && part.control));
  // A field's text is its value, which its states give.
  if (isField(element)) return { parts: [token, ...(holdsControls ? content.filter((part) => !isText(part)) : [])] };
  const text = textOf(content);
  const [shown, named] = [letters(text), letters(control.name)];
  if (holdsControls || text.length > MAX_NAME || content.includes('cell')) {
    const namedByContent = !!shown && (!!control.inferred || control.role === '' || shown.includes(named.slice(0, 12)));
    if (namedByContent || (element.textContent?.trim() && !element.ariaLabel)) control.name = '';
    if (/^(row|listitem)$/.test(control.role)) control.role = '';
    return { parts: [token, 'gap', ...content], holdsContent: true };
  }
  if (!control.name || (shown.includes(named) && shown !== named && named)) control.name = text;
  else if (!named.includes(shown)) control.states = ` text=${quote(text)}${control.states}`;
  const level = content.find(isToken)?.level;
  return { parts: [level ? { ...token, level } : token] };
}

/** @param {Element} element */
function makeOf(element) {
  const kind = (/** @type {Element | null} */ part) => (part ? `${part.localName}.${part.classList[0] ?? ''}` : '');
  return `${kind(element)} ${kind(element.firstElementChild)}`;
}

/** Whether the element is one of several of the same make, above each other or as cards. @param {Element} element */
function isRepeated(element) {
  if (element.matches('p,td,th,tbody,thead,ul,ol')) return false;
  const box = element.getBoundingClientRect();
  return [element.previousElementSibling, element.nextElementSibling].some(
    (other) =>
      other?.localName === element.localName &&
      makeOf(other) === makeOf(element) &&
      (box.height >= 100 || Math.abs(other.getBoundingClientRect().top - box.top) >= box.height / 2),
  );
}

/** @param {Element} element @param {Part[]} content @param {boolean} holdsContent @returns {Part[] | undefined} nothing if it is no row */
export function shapeRow(element, content, holdsContent) {
  const first = content.find((part) => isBlock(part) || isText(part) || (isToken(part) && (part.control || part.mark)));
  if (!first || (isBlock(first) && first.lines[0].row)) return undefined;
  const declared = holdsContent || element.matches(ROWS);
  if (!declared && !(content.length > 1 && isRepeated(element))) return undefined;
  dropEchoes(content);
  const short = isShort(content);
  const lines = toLines(content, short);
  if (!lines.length || (lines.length > MAX_CARD_LINES && !holdsContent)) return undefined;
  // A card's ref does not take a line by itself.
  if (
    holdsContent &&
    lines.length > 1 &&
    /^\[[^\]]*\]$/.test(lines[0].text) &&
    !lines[1].row &&
    !lines[1].frame &&
    !lines[2]?.depth
  ) {
    lines.splice(0, 2, { ...lines[1], text: `${lines[0].text} ${lines[1].text}` });
  }
  return [nest({ ...lines[0], row: true }, lines.slice(1))];
}

/** @param {string} role @param {string} name @param {Part[]} content @returns {Part[]} */
export function shapeGroup(role, name, content) {
  dropEchoes(content);
  const lines = toLines(content);
  if (!lines.length) return [];
  const saidInside = lines.slice(0, 3).some((line) => letters(line.text).includes(letters(name)));
  if (saidInside && !/dialog|menu|listbox|navigation|tree/.test(role)) return [{ lines }];
  const text = `${role}${saidInside ? '' : ` ${quote(name)}`}:`;
  return [nest({ depth: 0, text, inWindow: lines.some((line) => line.inWindow) }, lines)];
}
