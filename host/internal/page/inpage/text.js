// Visible text, through shadow roots and frames.

import { allRoots, frameIds, isRendered, isSecret, isVisible, lineage, renderedChildren, tidy } from './dom.js';

/** @typedef {{text: string, frame?: string}} Piece text, and the frame whose own text follows it */

/** @param {string} text */
function withoutControls(text) {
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
  /** @type {Piece[]} */
  const pieces = [{ text: '' }];
  assemble(element, assembled, pieces);
  for (const piece of pieces) piece.text = piece.text.replace(/ *\n[ \n]*/g, '\n');
  pieces[0].text = pieces[0].text.trimStart();
  pieces[pieces.length - 1].text = pieces[pieces.length - 1].text.trimEnd();
  return pieces;
}

/** @param {Element} element @param {Set<Element>} assembled @param {Piece[]} pieces */
function assemble(element, assembled, pieces) {
  const write = (/** @type {string} */ text) => (pieces[pieces.length - 1].text += text);
  if (!isRendered(element)) return;
  if (element.localName === 'br') return void write('\n');
  const style = getComputedStyle(element);
  const edge = /^(inline|contents|ruby|table-cell)/.test(style.display) ? '' : '\n';
  write(edge);
  if (frameIds.has(element)) {
    if (isVisible(element)) {
      write('\n');
      pieces[pieces.length - 1].frame = frameIds.get(element);
      pieces.push({ text: '\n' });
    }
  } else if (element instanceof HTMLElement && !assembled.has(element)) {
    write(withoutControls(element.innerText));
  } else if (!element.matches('iframe,frame')) {
    const shut = style.contentVisibility === 'hidden' || element.matches('details:not([open])');
    for (const child of renderedChildren(element)) {
      if (child instanceof Element) assemble(child, assembled, pieces);
      else if (child instanceof Text && style.visibility === 'visible' && !shut) {
        write(withoutControls(style.whiteSpace.startsWith('pre') ? child.data : child.data.replace(/\s+/g, ' ')));
      }
    }
  }
  write(style.display === 'table-cell' ? '\t' : edge);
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
