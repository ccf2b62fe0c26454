// Labels. Chrome finds a control's labels by walking the whole document, also inside computedName,
// which makes a form of n fields cost n² to name.

import { allRoots } from './dom.js';

/** Up to this many look-ups in one task, asking Chrome is cheaper than an index. */
const DIRECT_LOOK_UPS = 4;
const PLAIN_TAGS = new Set(['span', 'b', 'strong', 'i', 'em', 'small']);

let lookUps = 0;
/** @type {Map<Element | null, HTMLLabelElement[]> | undefined} by control; it lasts until the page can change */
let labelIndex;

/** @param {Element} element @returns {HTMLLabelElement[]} */
export function labelsOf(element) {
  if (!('labels' in element) || element instanceof HTMLFormElement) return [];
  if (lookUps++ === 0) {
    queueMicrotask(() => {
      lookUps = 0;
      labelIndex = undefined;
    });
  }
  const field = /** @type {HTMLInputElement} */ (element);
  if (lookUps <= DIRECT_LOOK_UPS) return [...(field.labels ?? [])];
  if (!labelIndex) {
    labelIndex = new Map();
    for (const label of allRoots().flatMap((root) => [...root.querySelectorAll('label')])) {
      labelIndex.set(label.control, [...(labelIndex.get(label.control) ?? []), label]);
    }
  }
  return labelIndex.get(element) ?? [];
}

/** A field's name where that is plainly the text of its one label, and otherwise "". @param {Element} element */
export function plainLabelText(element) {
  if (!/^(input|select|textarea)$/.test(element.localName)) return '';
  if (element.hasAttribute('aria-label') || element.hasAttribute('aria-labelledby')) return '';
  const labels = labelsOf(element);
  return (labels.length === 1 && plainText(labels[0], element)) || '';
}

/** @param {Element} part @param {Element} control @returns {string | undefined} nothing if markup or styles add to it */
function plainText(part, control) {
  const style = getComputedStyle(part);
  if (part.getAttributeNames().some((name) => name.startsWith('aria-') || name === 'role' || name === 'title')) return;
  if (style.textTransform !== 'none' || style.visibility !== 'visible' || !part.checkVisibility()) return;
  if (part.localName !== 'label' && (!PLAIN_TAGS.has(part.localName) || style.display !== 'inline' || part.shadowRoot))
    return;
  if (['::before', '::after'].some((pseudo) => getComputedStyle(part, pseudo).content !== 'none')) return;
  let text = '';
  for (let child = part.firstChild; child; child = child.nextSibling) {
    const piece =
      child === control
        ? ' '
        : child instanceof Element
          ? plainText(child, control)
          : child instanceof Text
            ? child.data
            : '';
    if (piece === undefined) return;
    text += piece;
  }
  return text.trim() || part.localName !== 'label' ? text : undefined;
}
