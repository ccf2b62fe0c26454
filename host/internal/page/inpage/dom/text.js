// The text of a page. Every reader takes an element's content from forEachPart(): get_text(), Markdown, tables,
// looks, snapshots, names, selectors and widgets. They differ only in which elements they enter and how they join texts.

import { frameIds } from './frames.js';
import { isSecret } from './passwords.js';
import { allRoots, queryRoots, shape } from './query.js';
import { tidy, withoutControlChars } from './strings.js';
import { generated, markerOf } from './textcontent.js';
import { isStruck, levelMark, marked } from './textmarks.js';
import { TextWriter } from './textwriter.js';
import { DRAWN_IN_PART, listsDrawnInPart } from './undrawn.js';
import { hasBox, isLaidOut, isRendered, isVisible, showsOwnText } from './visibility.js';
import { forEachChild, STOP, withAncestors } from './walk.js';

/** @typedef {import('./textwriter.js').Piece} Piece */
/** @typedef {(text: string, node: Text) => unknown} OnText `node` says where the text stands */
/** @typedef {(text: string, node?: Text, style?: CSSStyleDeclaration) => unknown} OnReadText a style sheet's text has a style, and no node */

/** From this many elements on, the style sheets are asked which of them to look at. */
const MANY_ELEMENTS = 1000;

/**
 * Visits an element's content in reading order. This is the one place that says what text an element has.
 * If it gives an element other text than innerText does, beyondInnerText() must find that element.
 * @param {Element} element @param {(child: Element) => unknown} onElement @param {OnText} onText
 */
export function forEachPart(element, onElement, onText) {
  return forEachChild(element, (child) => {
    if (child instanceof Element) return onElement(child);
    return child instanceof Text ? onText(child.data, child) : undefined;
  });
}

/** The elements whose content innerText misses: it stops at shadow roots, slots and frames. @param {Element} scope */
function beyondInnerText(scope) {
  const roots = allRoots(scope);
  return [
    ...(scope.matches('slot,iframe,frame') ? [scope] : []),
    ...roots.flatMap((root) => (root instanceof ShadowRoot ? root.host : [])),
    ...queryRoots(roots, 'slot,iframe,frame,object,embed'),
  ];
}

/** The elements whose text a person reads otherwise than innerText gives it. @param {Element} scope */
function readOtherwise(scope) {
  const all = [scope, ...scope.querySelectorAll('*')];
  if (all.length > MANY_ELEMENTS) Object.assign(shape(), { flat: allRoots().length === 1, large: true });
  const roots = allRoots(scope);
  const lists = listsDrawnInPart();
  const found = [...all, ...queryRoots(roots.slice(1), '*')].filter((element) => {
    if (!isLaidOut(element)) return hasBox(element); // innerText leaves out what Chrome draws late
    const written = generated(element, '::before') ?? generated(element, '::after');
    return written || isStruck(element) || markerOf(element) || lists.has(element);
  });
  for (const root of roots) {
    const texts = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
    while (texts.nextNode()) {
      const node = /** @type {Text} */ (texts.currentNode);
      if (levelMark(node, node.data) && node.parentElement) found.push(node.parentElement);
    }
  }
  return found;
}

/** forEachPart as a person reads it: with what style sheets write, and with marks on struck, raised and lowered text.
 * @param {Element} element @param {(child: Element) => unknown} onElement @param {OnReadText} onText */
export function forEachReadPart(element, onElement, onText) {
  const before = generated(element, '::before');
  if (before) onText(before.text, undefined, before.style);
  forEachPart(element, onElement, (text, node) => onText(marked(text, node, element), node));
  const after = generated(element, '::after');
  if (after) onText(after.text, undefined, after.style);
}

/** forEachReadPart, without the text that the element hides.
 * @param {Element} element @param {CSSStyleDeclaration} style @param {(child: Element) => unknown} onElement @param {OnReadText} onText */
export function forEachShownPart(element, style, onElement, onText) {
  const shown = showsOwnText(element, style);
  forEachReadPart(element, onElement, (text, node) => (shown || !node) && onText(text, node));
}

/** Visits each text inside an element, until onText returns STOP.
 * @param {Element} element @param {(inner: Element) => boolean} enters @param {OnText} onText */
export function forEachText(element, enters, onText) {
  /** @type {(inner: Element) => unknown} */
  const onElement = (inner) => enters(inner) && forEachPart(inner, onElement, onText);
  forEachPart(element, onElement, onText);
}

/** Whether an element with this `display` stands on lines of its own. A table's cell does not. @param {string} display */
export function breaksLine(display) {
  return !/^(inline|contents|ruby|table-cell)/.test(display);
}

/** visibleText with all that forEachReadPart adds, which takes longer to find. @param {Element} element */
export function readText(element) {
  return visibleText(element, readOtherwise(element));
}

/** All of an element's text, with the lines and tabs of its layout.
 * @param {Element} element @param {Element[]} [special] more elements for which innerText will not do @returns {Piece[]} */
export function visibleText(element, special = []) {
  if (!isRendered(element)) return [{ text: '' }];
  if (element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement) {
    return [{ text: isSecret(element) ? '' : withoutControlChars(element.value) }];
  }
  const assembled = withAncestors([...beyondInnerText(element), ...special]);
  if (!assembled.size && element instanceof HTMLElement) return [{ text: withoutControlChars(element.innerText) }];
  const out = new TextWriter();
  assemble(element, assembled.add(element), out);
  return out.pieces;
}

/** @param {Element} element @param {Set<Element>} assembled those for which the faster innerText will not do
 * @param {TextWriter} out */
function assemble(element, assembled, out) {
  if (!isRendered(element)) return;
  const style = getComputedStyle(element);
  const keepsSpaces = /^(pre|pre-wrap|break-spaces)$/.test(style.whiteSpace);
  if (element.localName === 'br') return keepsSpaces ? out.exact('\n') : out.endLine();
  const block = breaksLine(style.display);
  const endBlock = () => (element.localName === 'p' ? out.endParagraph() : out.endLine());
  if (block) endBlock();
  const marker = assembled.has(element) && markerOf(element);
  if (marker) out.marker += `${marker} `;
  if (frameIds.has(element)) {
    if (isVisible(element)) out.frame(frameIds.get(element));
  } else if (element instanceof HTMLElement && !assembled.has(element)) {
    out.exact(element.innerText);
  } else if (!element.matches('iframe,frame')) {
    const exact = keepsSpaces || style.whiteSpace.startsWith('pre');
    forEachShownPart(
      element,
      style,
      (child) => assemble(child, assembled, out),
      (text) => (exact ? out.exact(inItsCase(text, style)) : out.flowing(inItsCase(text, style))),
    );
    if (listsDrawnInPart().has(element)) {
      out.endLine();
      out.exact(`(${DRAWN_IN_PART})`);
    }
  }
  if (marker) out.marker = '';
  if (style.display === 'table-cell') out.endCell();
  else if (block) endBlock();
}

/** As innerText does. @param {string} text @param {CSSStyleDeclaration} style */
function inItsCase(text, { textTransform }) {
  if (textTransform === 'uppercase') return text.toUpperCase();
  if (textTransform === 'capitalize') return text.replace(/(?<!\S)\p{Ll}/gu, (letter) => letter.toUpperCase());
  return textTransform === 'lowercase' ? text.toLowerCase() : text;
}

/**
 * The first rendered texts in an element, each by itself. The cost is bounded and no style is read, which suits names.
 * @param {Element} element
 * @param {number} limit characters after which to stop
 * @param {(inner: Element) => boolean} [skip]
 */
export function leadingTexts(element, limit, skip) {
  /** @type {string[]} */
  const pieces = [];
  let left = limit;
  const enters = (/** @type {Element} */ inner) =>
    !inner.matches('textarea,select') && !skip?.(inner) && isRendered(inner);
  forEachText(element, enters, (text) => {
    const piece = tidy(text, limit);
    if (piece) pieces.push(piece);
    left -= piece.length;
    return left <= 0 && STOP;
  });
  return pieces;
}

/** leadingTexts on one line. @param {Element} element @param {number} limit @param {(inner: Element) => boolean} [skip] */
export function leadingText(element, limit, skip) {
  return tidy(leadingTexts(element, limit + 1, skip).join(' '), limit);
}

/** An element's painted text, in the pieces that layout sets apart, such as an option's title and its hint.
 * Unlike in leadingTexts, a highlighted half of a word stays in its word.
 * @param {Element} element @param {(inner: Element) => boolean} [skip] */
export function linesOf(element, skip) {
  let all = '';
  const onText = (/** @type {string} */ text) => (all += text.replace(/\s+/g, ' '));
  const onElement = (/** @type {Element} */ inner) => {
    if (inner.matches('svg,select,textarea') || skip?.(inner)) return;
    const style = getComputedStyle(inner);
    if (style.display === 'none' || style.visibility !== 'visible' || style.opacity === '0') return;
    const inline = /^(inline|contents)$/.test(style.display) && inner.localName !== 'br';
    const edge = inline && style.marginLeft === '0px' && style.marginRight === '0px' ? '' : '\n';
    all += edge;
    forEachPart(inner, onElement, onText);
    all += edge;
  };
  forEachPart(element, onElement, onText);
  return all.split('\n').flatMap((line) => tidy(line, 400) || []);
}

/** The text that stands directly in an element. @param {Element} element */
export function ownText(element) {
  let text = '';
  for (let child = element.firstChild; child; child = child.nextSibling) if (child instanceof Text) text += child.data;
  return text.trim();
}
