// Small DOM tools. Text is only ever assigned to textContent, so a page's title cannot become markup.

/**
 * @param {string} selector
 * @param {ParentNode} [root]
 */
export function find(selector, root = document) {
  const element = root.querySelector(selector);
  if (!(element instanceof HTMLElement)) throw new Error(`popup.html has no ${selector}`);
  return element;
}

/**
 * Leaves equal text alone, so that a selection survives and a screen reader does not repeat it.
 * @param {HTMLElement} element
 * @param {string} text
 */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/**
 * Gives `list` one child for each item, made from a template. Children are kept from one draw to the next, so the
 * keyboard focus and a half-made click survive a live update.
 * @template {{id: string}} Item
 * @param {HTMLElement} list
 * @param {string} templateId
 * @param {Item[]} items
 * @param {(element: HTMLElement, item: Item) => void} draw
 */
export function drawList(list, templateId, items, draw) {
  const children = /** @type {HTMLElement[]} */ ([...list.children]);
  for (const child of children) {
    if (!items.some(({ id }) => id === child.dataset.id)) child.remove();
  }
  items.forEach((item, index) => {
    const element = children.find((child) => child.dataset.id === item.id) ?? instantiate(templateId);
    element.dataset.id = item.id;
    if (list.children[index] !== element) list.insertBefore(element, list.children[index] ?? null);
    draw(element, item);
  });
}

/** @param {string} templateId */
function instantiate(templateId) {
  const template = /** @type {HTMLTemplateElement} */ (find(`#${templateId}`));
  return find('*', document.importNode(template.content, true));
}
