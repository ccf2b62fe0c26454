// Visible text, through shadow roots and frames.

import { allRoots, frameIds, isRendered, isSecret, isVisible, lineage, renderedChildren, tidy } from './dom.js';

/** @typedef {{text: string, frame?: string}} Piece text, and the frame whose own text follows it */

/** @param {string} text */
export function withoutControls(text) {
  return text.replace(/[^\P{Cc}\n\t]/gu, '');
}

/** @param {Element} element @returns {Piece[]} */
export function visibleText(element) {
  if (element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement) {
    return [{ text: isSecret(element) || !isRendered(element) ? '' : withoutControls(element.value) }];
  }
  // innerText is right and fast, but stops at shadow roots, slots and frames.
  const seams = allRoots(element).flatMap((root) => [
    ...(root instanceof ShadowRoot ? [root.host] : []),
    ...root.querySelectorAll('slot,iframe,frame,object,embed'),
  ]);
  const assembled = new Set([element, ...seams].flatMap(lineage));
  const whole = !seams.length && !element.matches('slot,iframe,frame') && element instanceof HTMLElement;
  if (whole) return [{ text: isRendered(element) ? withoutControls(element.innerText) : '' }];
  const out = new TextWriter();
  assemble(element, assembled, out);
  return out.pieces;
}

/** Joins text as a browser lays it out. A gap is written only once text follows it. */
class TextWriter {
  /** @type {Piece[]} */
  pieces = [{ text: '' }];
  gap = '';
  atLineStart = true;

  /** Text whose spaces all count, such as code. @param {string} text */
  exact(text) {
    if (!text) return;
    const gap = this.atLineStart && !this.gap.includes('\t') ? '' : this.gap;
    this.pieces[this.pieces.length - 1].text += gap + withoutControls(text);
    this.gap = '';
    this.atLineStart = text.endsWith('\n');
  }

  /** Text in which a run of spaces is one. @param {string} text */
  flowing(text) {
    const spaced = text.replace(/\s+/g, ' ');
    if (spaced.startsWith(' ')) this.gap ||= ' ';
    this.exact(spaced.trim());
    if (spaced.endsWith(' ')) this.gap ||= ' ';
  }

  endLine() {
    this.gap = '\n';
  }

  endCell() {
    this.gap = `${this.gap.replace(/[ \n]$/, '')}\t`;
  }

  /** @param {string | undefined} id */
  frame(id) {
    const last = this.pieces[this.pieces.length - 1];
    if (!this.atLineStart) last.text += '\n';
    last.frame = id;
    this.pieces.push({ text: '' });
    this.atLineStart = false;
    this.endLine();
  }
}

/** Whether the text that stands directly in an element is shown. @param {Element} element @param {CSSStyleDeclaration} style */
export function showsOwnText(element, style) {
  const shut = style.contentVisibility === 'hidden' || element.matches('details:not([open])');
  return style.visibility === 'visible' && !shut;
}

/** @param {Element} element @param {Set<Element>} assembled @param {TextWriter} out */
function assemble(element, assembled, out) {
  if (!isRendered(element)) return;
  const style = getComputedStyle(element);
  const keepsSpaces = /^(pre|pre-wrap|break-spaces)$/.test(style.whiteSpace);
  if (element.localName === 'br') return keepsSpaces ? out.exact('\n') : out.endLine();
  const block = !/^(inline|contents|ruby|table-cell)/.test(style.display);
  if (block) out.endLine();
  if (frameIds.has(element)) {
    if (isVisible(element)) out.frame(frameIds.get(element));
  } else if (element instanceof HTMLElement && !assembled.has(element)) {
    out.exact(element.innerText);
  } else if (!element.matches('iframe,frame')) {
    const shown = showsOwnText(element, style);
    for (const child of renderedChildren(element)) {
      if (child instanceof Element) assemble(child, assembled, out);
      else if (!(child instanceof Text && shown)) continue;
      else if (style.whiteSpace.startsWith('pre') || keepsSpaces) out.exact(child.data);
      else out.flowing(child.data);
    }
  }
  if (style.display === 'table-cell') out.endCell();
  else if (block) out.endLine();
}

/**
 * The first pieces of visible text in an element, at a bounded cost.
 * @param {Element} element
 * @param {number} limit characters after which to stop
 * @param {(inner: Element) => boolean} [skip]
 * @returns {string[]}
 */
export function leadingTexts(element, limit, skip) {
  /** @type {string[]} */
  const pieces = [];
  let left = limit;
  /** @param {Element} parent */
  const gather = (parent) => {
    for (const child of renderedChildren(parent)) {
      if (left <= 0) return;
      if (child instanceof Text) {
        const piece = tidy(child.data, limit);
        if (piece) pieces.push(piece);
        left -= piece.length;
      } else if (child instanceof Element && !child.matches('textarea,select') && !skip?.(child) && isRendered(child)) {
        gather(child);
      }
    }
  };
  gather(element);
  return pieces;
}

/** @param {Element} element @param {number} limit @param {(inner: Element) => boolean} [skip] */
export function leadingText(element, limit, skip) {
  return tidy(leadingTexts(element, limit + 1, skip).join(' '), limit);
}
