// Visible text, through shadow roots and frames.

import { allRoots, frameIds, isRendered, isSecret, isVisible, lineage, renderedChildren, tidy } from './dom.js';

/** Stands for a frame's text, which the host splices in. Page text has no control characters left. */
const FRAME_MARK = '\u0001';

/** @param {string} text */
function withoutControls(text) {
  return text.replace(/[^\P{Cc}\n\t]/gu, '');
}

/** @param {Element} element */
export function visibleText(element) {
  if (element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement) {
    return isSecret(element) || !isRendered(element) ? '' : withoutControls(element.value);
  }
  // innerText is right and fast, but stops at shadow roots, slots and frames.
  const seams = allRoots(element).flatMap((root) => [
    ...(root instanceof ShadowRoot ? [root.host] : []),
    ...root.querySelectorAll('slot,iframe,frame,object,embed'),
  ]);
  const assembled = new Set([element, ...seams].flatMap(lineage));
  const whole = !seams.length && !element.matches('slot,iframe,frame') && element instanceof HTMLElement;
  if (whole) return isRendered(element) ? withoutControls(element.innerText) : '';
  return assemble(element, assembled)
    .replace(/ *\n[ \n]*/g, '\n')
    .trim();
}

/** @param {Element} element @param {Set<Element>} assembled @returns {string} */
function assemble(element, assembled) {
  if (!isRendered(element)) return '';
  if (element.localName === 'br') return '\n';
  const style = getComputedStyle(element);
  let text = '';
  if (frameIds.has(element)) {
    if (isVisible(element)) text = `\n${FRAME_MARK}${frameIds.get(element)}${FRAME_MARK}\n`;
  } else if (element instanceof HTMLElement && !assembled.has(element)) {
    text = withoutControls(element.innerText);
  } else if (!element.matches('iframe,frame')) {
    const shut = style.contentVisibility === 'hidden' || element.matches('details:not([open])');
    for (const child of renderedChildren(element)) {
      if (child instanceof Element) text += assemble(child, assembled);
      else if (child instanceof Text && style.visibility === 'visible' && !shut) {
        text += withoutControls(style.whiteSpace.startsWith('pre') ? child.data : child.data.replace(/\s+/g, ' '));
      }
    }
  }
  if (style.display === 'table-cell') return `${text}\t`;
  return /^(inline|contents|ruby)/.test(style.display) ? text : `\n${text}\n`;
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
