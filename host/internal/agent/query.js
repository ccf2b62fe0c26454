/**
 * Runs in the page. Describes the elements that match a selector, through open
 * shadow roots and same-origin frames, as JSON of about `budget` characters.
 * @param {string} selector
 * @param {number} most
 * @param {number} budget
 */
export function query(selector, most, budget) {
  const unread = new Set(['script', 'style', 'noscript', 'template', 'svg']);
  /** @type {Element[]} */
  const matches = [];
  /** @param {Document | ShadowRoot} root */
  function search(root) {
    for (const match of root.querySelectorAll(selector)) matches.push(match);
    for (const element of root.querySelectorAll('*')) {
      const inner = element.shadowRoot ?? /** @type {HTMLIFrameElement} */ (element).contentDocument;
      if (inner) search(inner);
    }
  }

  let left = budget;
  /** @type {(text: string, limit: number) => string} */
  function spend(text, limit) {
    const kept = text.length > limit ? `${text.slice(0, limit)}…` : text;
    left -= JSON.stringify(kept).length + 2;
    return kept;
  }

  /** @type {(element: Element, depth: number) => object} */
  function describe(element, depth) {
    /** @type {Record<string, string>} */
    const attributes = {};
    const secret = element.matches('input[type=password i]');
    for (const { name, value } of element.attributes) {
      if (left <= 0 || name === 'style' || name === 'data-ref' || (secret && name === 'value')) continue;
      attributes[spend(name, 60)] = spend(value, 200);
    }
    left -= 45;
    const children = [];
    for (const child of unread.has(element.localName) ? [] : (element.shadowRoot ?? element).childNodes) {
      if (left <= 0 || depth > 12) {
        children.push('…');
        break;
      }
      const text = child.nodeType === Node.TEXT_NODE ? child.textContent?.replace(/\s+/g, ' ').trim() : '';
      if (text) children.push(spend(text, 500));
      if (child.nodeType === Node.ELEMENT_NODE) children.push(describe(/** @type {Element} */ (child), depth + 1));
    }
    return {
      tag: element.localName,
      ...(Object.keys(attributes).length > 0 && { attributes }),
      ...(children.length > 0 && { children }),
    };
  }

  search(document);
  const elements = [];
  for (const match of matches.slice(0, most)) {
    if (left > 0) elements.push(describe(match, 0));
  }
  const cut = left <= 0 || (most > 1 && elements.length < matches.length);
  return { matches: matches.length, ...(cut && { truncated: 'use a narrower selector for the rest' }), elements };
}
