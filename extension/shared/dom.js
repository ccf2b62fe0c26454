// Small DOM tools. Text is only ever assigned to textContent, so a page's title cannot become markup.

/**
 * Drops the characters that reorder text, with which a page could make one value read as another.
 * @param {string} text
 */
export function plain(text) {
  return text.replaceAll(/\p{Bidi_Control}/gu, '');
}

/**
 * @param {string} selector
 * @param {ParentNode} [root]
 */
export function find(selector, root = document) {
  const element = root.querySelector(selector);
  if (!(element instanceof HTMLElement)) throw new Error(`the page has no ${selector}`);
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {(Node | string)[]} children
 */
export function make(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children.map((child) => (typeof child === 'string' ? plain(child) : child)).filter(Boolean));
  return element;
}

/**
 * @param {string} className
 * @param {string} [label]
 */
export function button(className, label = '') {
  return Object.assign(make('button', className, label), { type: 'button' });
}

/**
 * Leaves equal text alone, so that a selection survives and a screen reader does not repeat it.
 * @param {HTMLElement} element
 * @param {string} text
 */
export function setText(element, text) {
  if (element.textContent !== plain(text)) element.textContent = plain(text);
}

/**
 * Sets text that the layout may cut, with the whole in a tooltip.
 * @param {HTMLElement} element
 * @param {string} text
 * @param {string} [tooltip]
 */
export function setCutText(element, text, tooltip = text) {
  setText(element, text);
  element.title = plain(tooltip);
  element.dir = 'auto';
}

/**
 * Gives `list` one child for each item. Children are kept from one draw to the next, so the keyboard focus and a
 * half-made click survive a live update.
 * @template {{id: string}} Item
 * @param {HTMLElement} list
 * @param {Item[]} items
 * @param {() => HTMLElement} create
 * @param {(element: HTMLElement, item: Item) => void} draw
 */
export function drawList(list, items, create, draw) {
  const children = new Map([...list.children].map((child) => [child.getAttribute('data-id'), child]));
  const ids = new Set(items.map(({ id }) => id));
  for (const [id, child] of children) {
    if (!ids.has(id ?? '')) child.remove();
  }
  items.forEach((item, index) => {
    const element = /** @type {HTMLElement} */ (children.get(item.id) ?? create());
    element.dataset.id = item.id;
    if (list.children[index] !== element) list.insertBefore(element, list.children[index] ?? null);
    draw(element, item);
  });
}
