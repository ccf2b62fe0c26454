// Sets the pieces of a look into lines.

import { isWordy, letters, tidy, withName } from '../dom/strings.js';

/**
 * One line of a look. The host reads these keys.
 * @typedef {object} Line
 * @property {number} depth
 * @property {string} text
 * @property {boolean} inWindow
 * @property {number} [level] of a heading
 * @property {boolean} [row] it begins a row or a card
 * @property {string} [frame] the frame whose lines belong under it
 * @property {number} [standsFor] this and the next three are for distant.js; see view.Line
 * @property {number} [size]
 * @property {boolean} [changed]
 * @property {boolean} [old]
 */

/** What a look writes of an item. It leaves out what the text around it says already.
 * @typedef {Pick<import('../model/items.js').Item, 'ref' | 'role' | 'name' | 'states' | 'inferred'> & {field: boolean}} Control */
/** @typedef {{text: string, inWindow: boolean, control?: Control, mark?: boolean, level?: number, verbatim?: boolean, old?: boolean}} Token */
/** @typedef {{lines: Line[]}} Block */
/** Between tokens: a line's end, a gap between boxes that lie side by side, or the edge of a table's cell.
 * @typedef {'break' | 'gap' | 'cell'} Separator */
/** @typedef {Token | Block | Separator} Part */

/** Among more parts than this, a text is too far from a field to be its label. */
const MAX_ROW_PARTS = 30;

/** @param {Part | undefined} part @returns {part is Token} */
export function isToken(part) {
  return typeof part === 'object' && 'text' in part;
}

/** @param {Part} part @returns {part is Block} */
export function isBlock(part) {
  return typeof part === 'object' && 'lines' in part;
}

/** @param {Part | undefined} part @returns {part is Token} */
export function isText(part) {
  return isToken(part) && !part.control && !part.mark && !!part.text.trim();
}

/** Keeps page text from passing for a control, and from sending commands to a terminal. @param {string} text */
export function escapeText(text) {
  return text.replace(/[^\P{Cc}\t]|[\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu, '').replace(/\[(?=e\d)/g, '\\[');
}

/** @param {Control} control */
function formatControl({ ref, role, name, states }) {
  return `[${[withName(`e${ref}${role && ` ${role}`}`, name), ...states].join(' ')}]`;
}

/** A field's label is often the text beside it, which is then said once. @param {Part[]} parts */
export function dropEchoes(parts) {
  for (const [index, part] of parts.entries()) {
    const control = isToken(part) ? part.control : undefined;
    const name = control?.field ? letters(control.name) : '';
    if (!control || !name) continue;
    const alone =
      parts.length < MAX_ROW_PARTS && !parts.some((other) => other !== part && isToken(other) && other.control?.field);
    if (
      control.inferred &&
      alone &&
      letters(
        parts
          .filter(isText)
          .map(({ text }) => text)
          .join(''),
      ).includes(name)
    ) {
      control.name = '';
      continue;
    }
    for (const beside of [textBeside(parts, index, -1), textBeside(parts, index, 1)]) {
      if (beside && !beside.level && letters(beside.text) === name) beside.text = '';
      else if (beside && control.inferred && letters(beside.text).includes(name)) control.name = '';
      else continue;
      break;
    }
  }
}

/** @param {Part[]} parts @param {number} from @param {number} step */
function textBeside(parts, from, step) {
  for (let at = from + step; parts[at]; at += step) {
    const part = parts[at];
    if (isText(part)) return part;
    if (isBlock(part) || (isToken(part) && part.text.trim()) || (isToken(part) && part.control)) return undefined;
  }
  return undefined;
}

/** @param {Part[]} parts @param {boolean} [merged] put on one line what the page has on several @returns {Line[]} */
export function toLines(parts, merged) {
  /** @type {Line[]} */
  const lines = [];
  /** @type {(Token | Separator)[]} */
  let run = [];
  const endLine = () => {
    const line = run.length ? setLine(run, !merged) : undefined;
    if (line) lines.push(line);
    run = [];
  };
  for (const part of parts) {
    if (isBlock(part)) {
      endLine();
      for (const line of part.lines) lines.push(line);
    } else if (part === 'break' && !merged) endLine();
    else run.push(part === 'break' ? 'gap' : part);
  }
  endLine();
  return lines;
}

/** @param {(Token | Separator)[]} run @param {boolean} withHeadings @returns {Line | undefined} */
function setLine(run, withHeadings) {
  let [text, cells, gap, afterText, afterWords, inWindow, verbatim] = ['', 0, false, false, false, false, false];
  /** @type {number | undefined} */
  let level;
  for (const part of run) {
    if (part === 'cell') cells++;
    else if (!isToken(part)) gap = true;
    else if (!part.control && !part.text.trim() && !part.verbatim) text += text && part.text && ' ';
    else {
      const plain = !part.control && !part.mark;
      const worded = plain && isWordy(part.text);
      const piece = cells || gap ? part.text.trimStart() : part.text;
      if ((cells || gap) && !part.verbatim) text = text.trimEnd();
      if (text && cells) text += '|'.repeat(cells);
      else if (text && gap) text += worded && afterWords ? '|' : ' ';
      else if (text && !plain && /[\p{L}\p{N}\]:]$/u.test(text)) text += ' ';
      else if (text && !afterText && /^[\p{L}\p{N}]/u.test(part.text)) text += ' ';
      // A line of the page's own must not pass for a heading or for one of webhelm's notices.
      if (!text && plain && /^\s*(#+ |!|…)/.test(part.text) && !part.verbatim) text = '\\';
      text += part.control
        ? formatControl(part.control)
        : plain
          ? escapeText(part.verbatim ? part.text : piece)
          : piece;
      [cells, gap, afterText, afterWords] = [0, false, plain, worded];
      inWindow ||= part.inWindow;
      verbatim ||= !!part.verbatim;
      level ??= withHeadings ? part.level : undefined;
    }
  }
  text = verbatim ? text.trimEnd() : tidy(text, Infinity);
  if (!text) return undefined;
  const old = run.some((part) => isToken(part) && part.old) || undefined;
  return { depth: 0, text: level ? `${'#'.repeat(level)} ${text}` : text, inWindow, level, old };
}

/** @param {Line} head @param {Line[]} content @returns {Block} */
export function nest(head, content) {
  for (const line of content) line.depth++;
  return { lines: [head, ...content] };
}

/** Marks what was on the page at the last look, which passed over it. @param {Part[]} parts */
export function markOld(parts) {
  for (const part of parts) {
    if (isToken(part)) part.old = true;
    else if (isBlock(part)) for (const line of part.lines) line.old = true;
  }
}
