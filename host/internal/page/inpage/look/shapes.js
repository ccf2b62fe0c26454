// Gives the content of one element its shape in a look: a control, a row or a group.

import { isField } from '../dom/controls.js';
import { isRepeated, ROWS } from '../dom/rows.js';
import { letters, quote, tidy } from '../dom/strings.js';
import { hasIconWord } from '../name/icons.js';
import { dropEchoes, isBlock, isText, isToken, nest, toLines } from './lines.js';

/** @typedef {import('./lines.js').Part} Part */
/** @typedef {import('./lines.js').Control} Control */

/** Past these many characters a control is shown around its content, and a row on several lines. */
const MAX_NAME = 100;
const MAX_ONE_LINE = 320;
/** Past this many lines, what looks like its neighbour is a part of the page, and no card. */
const MAX_CARD_LINES = 16;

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
 * A short control becomes one token. One that is long, or has other controls in it, is a token before its content.
 * @param {import('../model/items.js').Item} item @param {Part[]} content @param {boolean} inWindow
 * @returns {{parts: Part[], wrapsContent?: boolean}}
 */
export function shapeControl({ element, ref, role, name, states, inferred }, content, inWindow) {
  const hasValue = isField(element);
  /** @type {Control} */
  const control = {
    ref,
    role: role === 'generic' ? '' : role,
    name,
    states: states.filter((state) => state !== 'collapsed'),
    inferred,
    field: hasValue || /^(checkbox|radio|switch)$/.test(role),
  };
  const token = { text: '', inWindow, control };
  const hasControls = content.some((part) => isBlock(part) || (isToken(part) && part.control));
  // A field's text is its value, which its states give.
  if (hasValue) return { parts: [token, ...(hasControls ? content.filter((part) => !isText(part)) : [])] };
  const text = textOf(content);
  const [shown, named] = [letters(text), letters(name)];
  if (hasControls || text.length > MAX_NAME || content.includes('cell')) {
    const namedByContent = !!shown && (inferred || role === 'generic' || shown.includes(named.slice(0, 12)));
    if (namedByContent || (element.textContent?.trim() && !element.ariaLabel)) control.name = '';
    if (/^(row|listitem)$/.test(role)) control.role = '';
    return { parts: [token, 'gap', ...content], wrapsContent: true };
  }
  const onlyIcon = !!name && shown !== named && /^[a-z\d_]+$/.test(text) && hasIconWord(element);
  // A plain element is named by its content, some of which may not be drawn.
  const saysMore =
    role === 'generic' && !inferred && !!shown && shown !== named && named === letters(element.textContent);
  const hasMarks = shown === named && /~~|\d[.,]?[_^]/.test(text); // Chrome's name has none
  if (!name || hasMarks || (!onlyIcon && (saysMore || (shown.includes(named) && shown !== named && named))))
    control.name = text;
  else if (!onlyIcon && !named.includes(shown)) control.states.unshift(`text=${quote(text)}`);
  const level = content.find(isToken)?.level;
  return { parts: [level ? { ...token, level } : token] };
}

/** @param {Element} element @param {Part[]} content @param {boolean} wrapsContent @returns {Part[] | undefined} nothing if it is no row */
export function shapeRow(element, content, wrapsContent) {
  const first = content.find((part) => isBlock(part) || isText(part) || (isToken(part) && (part.control || part.mark)));
  if (!first || (isBlock(first) && first.lines[0].row)) return undefined;
  const declared = wrapsContent || element.matches(ROWS);
  if (!declared && !(content.length > 1 && isRepeated(element))) return undefined;
  dropEchoes(content);
  const short = isShort(content);
  const lines = toLines(content, short);
  if (!lines.length || (lines.length > MAX_CARD_LINES && !wrapsContent)) return undefined;
  // A card's ref does not take a line by itself.
  if (
    wrapsContent &&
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
