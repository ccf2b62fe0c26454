// An icon font draws a word such as "star_border" as a picture, so a person never reads that word.

import { forEachChild, renderedParent, STOP } from '../dom/walk.js';

const ICON_WORD = /^\s*[a-z][a-z\d_]{1,40}\s*$/;
/** For a font that has not loaded, or whose style sheet has not. */
const ICON_SET = /(?:^|[\s_-])(?:icons|symbols)(?:$|[\s_-])/;

/** Whether its only content is such a word. @param {Element | null} element @param {string} [text] its text, if that is at hand */
export function isIconWord(element, text) {
  if (!element || element.firstElementChild || !ICON_WORD.test(text ?? element.textContent)) return false;
  if (element.localName.endsWith('-icon') || ICON_SET.test(element.getAttribute('class') ?? '')) return true;
  return /^[^,]*(?:icons?\b|symbols|awesome)/i.test(getComputedStyle(element).fontFamily);
}

/** Whether an icon stands beside words, which then say what it does. @param {Element} icon */
export function decorates(icon) {
  let parent = renderedParent(icon);
  if (parent?.childNodes.length === 1 && parent.matches('span,div')) parent = renderedParent(parent);
  return !!parent && !parent.matches('tr,[role=row]') && hasWords(parent);
}

/** @param {Node} node @returns {boolean} whether it has letters besides those of icons */
function hasWords(node) {
  if (!(node instanceof Element)) return node instanceof Text && /\p{L}/u.test(node.data);
  return !isIconWord(node) && forEachChild(node, (child) => hasWords(child) && STOP) === STOP;
}

/** Whether its content begins or ends with an icon's word. @param {Element} element */
export function hasIconWord(element) {
  let [first, last] = [element, element];
  while (first.firstElementChild) first = first.firstElementChild;
  while (last.lastElementChild) last = last.lastElementChild;
  return isIconWord(first) || (last !== first && isIconWord(last));
}
