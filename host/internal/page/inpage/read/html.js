// What is visible, as plain HTML for the host to turn into Markdown.

import { memoized, untilChange } from '../dom/cache.js';
import { frameIds } from '../dom/frames.js';
import { withoutControlChars } from '../dom/strings.js';
import { forEachShownPart, visibleText } from '../dom/text.js';
import { markerOf } from '../dom/textcontent.js';
import { DRAWN_IN_PART, listsDrawnInPart } from '../dom/undrawn.js';
import { isRendered, isVisible } from '../dom/visibility.js';
import { pictureName } from '../name/names.js';
import { fieldValue } from '../name/states.js';
import { cellText, drawnRows, partOf, TABLES } from './cells.js';
import { hasUndrawnRows } from './table.js';

const INLINE_TAGS = /^(b|strong|i|em|code|kbd|samp)$/;
const BLOCK_TAGS = /^(p|ul|ol|li|blockquote|main|h[1-6])$/;
/** @type {Record<string, string | undefined>} */
const ROLE_TAGS = { list: 'ul', listitem: 'li', main: 'main' };
/** A table that contains one of these lays out a page, and its cells read as blocks. */
const LAYOUT_MARKS = 'table,h1,h2,h3,h4,h5,h6,pre,iframe';
/** Separates a frame's id from the HTML around it. Text never contains it, since control characters are taken out. */
const FRAME_MARK = '\0';
/** The host makes this a full stop that Markdown does not escape, so that an item reads "- 3. Bronze". */
const LITERAL_DOT = '\x03';
const UNDRAWN_ROWS = '<p>(more rows are not drawn: read them with get_table())</p>';

/** Whether Markdown numbers a list's items as the page does. Those of another list are given their numbers as text. */
const countsUp = untilChange(() =>
  memoized((/** @type {Element | null} */ list) => {
    if (!(list instanceof HTMLOListElement)) return false;
    return [...list.children].filter(isRendered).every((item, i) => markerOf(item) === `${list.start + i}.`);
  }),
);

/** @param {Element} element @returns {import('../dom/text.js').Piece[]} */
export function visibleHTML(element) {
  const parts = htmlOf(element, false).split(FRAME_MARK);
  return parts.flatMap((text, i) => (i % 2 ? [] : [{ text, frame: parts[i + 1] }]));
}

/** @param {string} text */
function escaped(text) {
  return withoutControlChars(text).replace(/[&<>"]/g, (char) => `&#${char.charCodeAt(0)};`);
}

/** @param {Element} element @param {boolean} oneLine in a cell, a heading or a link, where blocks cannot be @returns {string} */
function htmlOf(element, oneLine) {
  if (!isRendered(element)) return '';
  const style = getComputedStyle(element);
  const block = frameIds.has(element) || !/^(inline|contents|ruby)/.test(style.display);
  const leaf = leafHTML(element, style, oneLine);
  const tag = leaf === undefined ? tagOf(element) : '';
  let html = leaf ?? '';
  if (leaf === undefined) html = contentHTML(element, style, oneLine || /^h\d$/.test(tag));
  else if (style.visibility !== 'visible') return '';
  if (element instanceof HTMLAnchorElement) html = linkHTML(element, html);
  if (INLINE_TAGS.test(tag)) html = inlineHTML(tag, html);
  const marker = escaped(markerOf(element));
  if (oneLine) return block || element.matches('button') ? ` ${marker} ${html} ` : html;
  if (listsDrawnInPart().has(element) && !html.includes(UNDRAWN_ROWS)) html += `<p>(${DRAWN_IN_PART})</p>`;
  if (element instanceof HTMLOListElement)
    return countsUp()(element) ? `<ol start="${element.start}">${html}</ol>` : `<ul>${html}</ul>`;
  if (marker && !countsUp()(element.parentElement))
    html = html.replace(/^(\s|<(p|div|h\d)>)*/, (opening) => `${opening}${marker.replace('.', LITERAL_DOT)} `);
  if (BLOCK_TAGS.test(tag)) return `<${tag}>${html}</${tag}>`;
  if (block && html) return `<div>${html}</div>`;
  return style.display.startsWith('inline-') ? ` ${html} ` : html;
}

/** A struck run that only begins or ends in the element gets its mark outside, so that the two nest.
 * @param {string} tag @param {string} html */
function inlineHTML(tag, html) {
  const unpaired = html.split('~~').length % 2 === 0;
  const [, opens = '', inner = html, closes = ''] = (unpaired && /^(\s*~~)?(.*?)(~~\s*)?$/s.exec(html)) || [];
  return `${opens}<${tag}>${inner}</${tag}>${closes}`;
}

/** @param {Element} element */
function tagOf(element) {
  if (element.role === 'heading') return `h${Math.min(Number.parseInt(element.ariaLevel ?? '', 10) || 2, 6)}`;
  return ROLE_TAGS[element.role ?? ''] ?? element.localName;
}

/** @param {Element} element @param {CSSStyleDeclaration} style @param {boolean} oneLine */
function contentHTML(element, style, oneLine) {
  const lineEnd = !oneLine && /^(pre|break-spaces)/.test(style.whiteSpace) ? '<br>' : ' ';
  let html = '';
  forEachShownPart(
    element,
    style,
    (child) => (html += htmlOf(child, oneLine)),
    (text) => (html += escaped(text).replaceAll('\n', lineEnd)),
  );
  return html;
}

/** @param {HTMLAnchorElement} link @param {string} html */
function linkHTML(link, html) {
  if (!link.href || /^(javascript|data):/.test(link.href) || html.includes(FRAME_MARK)) return html;
  const open = `<a href="${escaped(link.href)}">`;
  // Markdown has no link around blocks, so a card's heading carries it.
  const heading = /(<h\d>)(.*?)(<\/h\d>)/s;
  if (heading.test(html)) return html.replace(heading, (_, start, text, end) => `${start}${open}${text}</a>${end}`);
  const text = html.replace(/<\/?(div|p|ul|ol|li|br|blockquote)\b[^>]*>/g, ' ');
  const name = text.trim() ? text : isVisible(link) && escaped(pictureName(link));
  return name ? `${open}${name}</a>` : '';
}

/** The HTML of an element that is not read child by child.
 * @param {Element} element @param {CSSStyleDeclaration} style @param {boolean} oneLine @returns {string | undefined} */
function leafHTML(element, style, oneLine) {
  if (frameIds.has(element)) return isVisible(element) ? FRAME_MARK + frameIds.get(element) + FRAME_MARK : '';
  if (element.matches('br,hr')) return oneLine ? ' ' : `<${element.localName}>`;
  if (element instanceof HTMLImageElement) {
    const name = escaped(pictureName(element));
    const source = element.currentSrc || element.src;
    return name && source.startsWith('http') ? `<img alt="${name}" src="${escaped(source)}">` : name;
  }
  if (element instanceof SVGSVGElement && !element.querySelector('text,foreignObject'))
    return escaped(pictureName(element));
  if (element instanceof HTMLCanvasElement)
    return isVisible(element) ? escaped(`(${pictureName(element) || 'a canvas'}: see capture_screenshot())`) : '';
  const value = fieldValue(element);
  if (value !== undefined) return ` ${escaped(value).replaceAll('\n', oneLine ? ' ' : '<br>')} `;
  if (oneLine) return undefined;
  return element.matches(TABLES) ? tableHTML(element) : codeHTML(element, style);
}

/** @param {Element} element @param {CSSStyleDeclaration} style */
function codeHTML(element, style) {
  const styledAsCode =
    style.display === 'block' && /^pre(-wrap)?$/.test(style.whiteSpace) && style.fontFamily.includes('monospace');
  if (element.localName !== 'pre' && !styledAsCode) return undefined;
  const code = visibleText(element).map((piece) => piece.text);
  const classes = [element.querySelector('code'), element].map((marked) => marked?.getAttribute('class'));
  const language = /\blang(?:uage)?-[\w+#-]+/.exec(classes.join(' '))?.[0] ?? '';
  return `<pre><code class="${language}">${escaped(code.join(''))}</code></pre>`;
}

/** @param {Element} table */
function tableHTML(table) {
  if (table.matches('[role=presentation],[role=none]')) return undefined;
  const laysOut = table.localName === 'table' && table.querySelector(`td :is(${LAYOUT_MARKS})`);
  const drawn = laysOut ? [] : drawnRows(table);
  if (!drawn.length) return undefined;
  // Parts of one row, such as its pinned columns, share an index.
  const indexOf = (/** @type {import('./cells.js').Row} */ row) => Number(row.element.ariaRowIndex);
  const ordered = drawn.toSorted((a, b) => partOf(a) - partOf(b) || indexOf(a) - indexOf(b));
  /** @type {Map<unknown, Map<number, Element>>} */
  const joined = new Map();
  for (const row of ordered) {
    const key = indexOf(row) ? `${partOf(row)} ${indexOf(row)}` : row;
    joined.set(key, new Map([...(joined.get(key) ?? []), ...row.cells]));
  }
  const rows = [...joined.values()];
  const columns = [...new Set(rows.flatMap((cells) => [...cells.keys()]))].sort((a, b) => a - b);
  const lines = rows.map((cells) => `<tr>${columns.map((column) => `<td>${cellHTML(cells.get(column))}`).join('')}`);
  const caption = table instanceof HTMLTableElement && table.caption ? htmlOf(table.caption, false) : '';
  const more = hasUndrawnRows(table, drawn) ? UNDRAWN_ROWS : '';
  return `${caption}<table>${lines.join('')}</table>${more}`;
}

/** @param {Element | undefined} cell */
function cellHTML(cell) {
  if (!cell) return '';
  return contentHTML(cell, getComputedStyle(cell), true).trim() || escaped(cellText(cell));
}
