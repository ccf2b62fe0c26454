// What every site's in-page code needs. It is bundled with each site's inpage.js.

const MARK = 'data-webhelm-mark';

/**
 * @param {string} selector
 * @param {ParentNode} root
 * @returns {HTMLElement[]}
 */
export const all = (selector, root = document) => /** @type {HTMLElement[]} */ ([...root.querySelectorAll(selector)]);

/** @param {Element} element */
export const isVisible = (element) => {
  const { width, height } = element.getBoundingClientRect();
  return (width > 0 || height > 0) && element.checkVisibility({ visibilityProperty: true });
};

/**
 * @param {string} selector
 * @param {ParentNode} root
 */
export const visible = (selector, root = document) => all(selector, root).filter(isVisible);

/** @param {Element} element */
export const isEnabled = (element) => !element.matches(':disabled, [disabled], [aria-disabled=true]');

/** @param {string | null | undefined} text */
export const collapse = (text) => (text ?? '').replace(/\s+/g, ' ').trim();

/** @param {HTMLElement} element */
export const linesOf = (element) => (element.innerText ?? '').split('\n').map(collapse).filter(Boolean);

/**
 * Whether the element's label or text is one of the names.
 * @param {Element} element
 * @param {string[]} names
 */
export const isNamed = (element, names) =>
  [element.getAttribute('aria-label'), element.textContent].some((name) => names.includes(collapse(name)));

/**
 * The first of the phrases that the text contains, in any case, or ''.
 * @param {string} text
 * @param {string[]} phrases
 */
export const phraseIn = (text, phrases) => {
  const lower = collapse(text).toLowerCase();
  return phrases.find((phrase) => lower.includes(phrase.toLowerCase())) ?? '';
};

/**
 * Drops the elements that lie inside another of them.
 * @param {HTMLElement[]} elements
 */
export const outermost = (elements) =>
  elements.filter((element) => !elements.some((other) => other !== element && other.contains(element)));

/**
 * The rendered text under a node, with a space at each line break, without the parts that match skip.
 * @param {Node} node
 * @param {string} skip
 * @returns {string}
 */
export const textUnder = (node, skip) => {
  if (node instanceof Text) return node.data;
  if (!(node instanceof Element) || node.matches(skip)) return '';
  const { display } = getComputedStyle(node);
  if (display === 'none') return '';
  const text = [...(node.shadowRoot ?? node).childNodes].map((child) => textUnder(child, skip)).join('');
  return node.localName === 'br' || !/^(inline|contents)/.test(display) ? ` ${text} ` : text;
};

/**
 * Returns a selector by which a helper finds just this element, or '' for none.
 * @param {Element | null | undefined} element
 */
export const mark = (element) => {
  if (!element) return '';
  const name = crypto.getRandomValues(new Uint32Array(2)).join('-');
  element.setAttribute(MARK, name);
  return `[${MARK}="${name}"]`;
};

/**
 * Whether a click would reach the element, once it is scrolled into view.
 * @param {Element} element
 */
export const isReachable = (element) => {
  const root = /** @type {Document | ShadowRoot} */ (element.getRootNode());
  return /** @type {const} */ (['nearest', 'center']).some((block) => {
    element.scrollIntoView({ block, inline: block, behavior: 'instant' });
    const { x, y, width, height } = element.getBoundingClientRect();
    return element.contains(root.elementFromPoint(x + width / 2, y + height / 2));
  });
};
