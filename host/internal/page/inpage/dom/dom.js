// The page as it is rendered: through shadow roots, open and closed, and slots.

/** @type {WeakMap<Element, ShadowRoot>} filled by the host, which alone can see closed roots */
export const closedRoots = new WeakMap();

/** @type {WeakMap<Element, string>} the frame that each frame element holds */
export const frameIds = new WeakMap();

export { isSecret } from './passwords.js';

export const NATIVE_CONTROLS = 'a[href],area[href],button,input,select,textarea,summary';

/** Why an element cannot be acted on. Unless it is final, the host waits and tries again. */
export class Obstacle {
  /** @param {string} code @param {string} cause @param {string} next @param {boolean} [final] */
  constructor(code, cause, next, final = false) {
    this.code = code;
    this.cause = cause;
    this.next = next;
    this.final = final;
  }
}

/** Keeps a value until the page's scripts can next run. @template T @param {() => T} compute @returns {() => T} */
export function untilChange(compute) {
  /** @type {T | undefined} */
  let value;
  return () => {
    if (value === undefined) {
      value = compute();
      queueMicrotask(() => (value = undefined));
    }
    return value;
  };
}

/** What the host's census has found, for one walk: that the document has no shadow roots, and that it is large. */
export const shape = untilChange(() => ({ flat: false, large: false }));

/** @param {Element} element */
export function shadowOf(element) {
  return element.shadowRoot ?? closedRoots.get(element);
}

/** @param {Element} element @returns {Iterable<Node>} */
export function renderedChildren(element) {
  if (element instanceof HTMLSlotElement) {
    const assigned = element.assignedNodes();
    if (assigned.length) return assigned;
  }
  const children = [];
  for (let child = (shadowOf(element) ?? element).firstChild; child; child = child.nextSibling) children.push(child);
  return children;
}

/** Only a script nests deeper than the parser's 512 levels, and a walk's stack would not last. */
export const MAX_DEPTH = 550;

/** renderedChildren for a walk that is `depth` levels down. Very far down it leaves out the wrappers of deep trees.
 * @param {Element} element @param {number} depth @returns {Iterable<Node>} */
export function childrenAt(element, depth) {
  if (depth !== MAX_DEPTH) return renderedChildren(element);
  const children = [];
  for (const waiting = [...renderedChildren(element)].reverse(); waiting.length; ) {
    const node = /** @type {Node} */ (waiting.pop());
    if (node instanceof Element && holdsDeepTree(node)) waiting.push(...[...renderedChildren(node)].reverse());
    else children.push(node);
  }
  return children;
}

/** @param {Element} element @param {number} [levels] @returns {boolean} */
function holdsDeepTree(element, levels = 16) {
  return levels === 0 || [...element.children].some((child) => holdsDeepTree(child, levels - 1));
}

/** @param {Node} node @returns {Element | null} */
export function renderedParent(node) {
  const parent = node.parentNode;
  if (parent instanceof ShadowRoot) return parent.host;
  if (!(parent instanceof Element)) return null;
  const slots = shadowOf(parent)?.querySelectorAll('slot') ?? [];
  return [...slots].find((slot) => slot.assignedNodes().includes(node)) ?? parent;
}

/** The element and its rendered ancestors, innermost first. @param {Element | null} element */
export function lineage(element) {
  const line = [];
  for (; element; element = renderedParent(element)) line.push(element);
  return line;
}

/** @param {Document | ShadowRoot | Element} [scope] @returns {(Document | ShadowRoot | Element)[]} scope and every shadow root in it */
export function allRoots(scope = document) {
  if (shape().flat) return [scope];
  const own = scope instanceof Element && shadowOf(scope);
  const roots = own ? [scope, own] : [scope];
  for (const root of roots) {
    const elements = root.querySelectorAll('*');
    for (let i = 0; i < elements.length; i++) {
      const shadow = shadowOf(elements[i]);
      if (shadow) roots.push(shadow);
    }
  }
  return roots;
}

/** @param {string} css @param {Document | ShadowRoot | Element} [scope] */
export function queryDeep(css, scope) {
  return allRoots(scope).flatMap((root) => [...root.querySelectorAll(css)]);
}

/** Chrome has short cuts for one selector, and none for a list. An element may come twice. @param {string[]} selectors */
export function queryEach(selectors) {
  /** @type {Element[]} */
  const found = [];
  for (const css of selectors) {
    const matches = document.querySelectorAll(css);
    for (let i = 0; i < matches.length; i++) found.push(matches[i]);
  }
  return found;
}

/** Whether the element takes part in layout, whatever its size. @param {Element} element @returns {boolean} */
export function isRendered(element) {
  if (element.checkVisibility()) return true;
  const parent = getComputedStyle(element).display === 'contents' && renderedParent(element);
  return !!parent && isRendered(parent);
}

/** The boxes that the element covers, or those of its content if it has none. @param {Element} element @returns {DOMRect[]} */
export function boxesOf(element) {
  const solid = (/** @type {DOMRectList} */ boxes) => [...boxes].filter((box) => box.width > 0 && box.height > 0);
  const own = solid(element.getClientRects());
  if (own.length) return own;
  if (element instanceof HTMLAreaElement) return boxesOfImage(element);
  if (element instanceof SVGGeometryElement && getComputedStyle(element).stroke !== 'none') {
    const { x, y, width, height } = element.getBoundingClientRect(); // a level line has no height without its stroke
    return width || height ? [new DOMRect(x - 0.5, y - 0.5, width + 1, height + 1)] : [];
  }
  if (getComputedStyle(element).overflow !== 'visible') return [];
  return [...renderedChildren(element)].flatMap((child) => {
    if (child instanceof Element) return boxesOf(child);
    const range = new Range();
    range.selectNode(child);
    return solid(range.getClientRects());
  });
}

/** @param {HTMLAreaElement} area */
export function imageOf(area) {
  return [...document.images].find((image) => image.useMap === `#${area.closest('map')?.name}`);
}

/** @param {HTMLAreaElement} area */
function boxesOfImage(area) {
  const image = imageOf(area)?.getBoundingClientRect();
  const at = area.coords.split(',').map(Number);
  if (!image?.width) return [];
  if (area.shape === 'default' || at.length < 3) return [image];
  if (area.shape.startsWith('circ')) at.splice(0, 3, at[0] - at[2], at[1] - at[2], at[0] + at[2], at[1] + at[2]);
  const [xs, ys] = [0, 1].map((axis) => at.filter((_, i) => i % 2 === axis));
  const [left, top] = [Math.min(...xs), Math.min(...ys)];
  return [new DOMRect(image.x + left, image.y + top, Math.max(...xs) - left, Math.max(...ys) - top)];
}

/** @param {Element} element */
export function isVisible(element) {
  const shown = element instanceof HTMLAreaElement || isRendered(element);
  return shown && getComputedStyle(element).visibility === 'visible' && boxesOf(element).length > 0;
}

/** @param {Element} element */
export function isDisabled(element) {
  return element.matches(':disabled') || !!element.closest('[aria-disabled="true" i]');
}

/** @returns {Element | null} */
export function focusedElement() {
  let element = document.activeElement;
  for (let inner = element; inner; inner = shadowOf(inner)?.activeElement ?? null) element = inner;
  return element;
}

/** One line, with no icon-font glyphs. @param {string | null | undefined} text @param {number} [limit] */
export function tidy(text, limit = 120) {
  if (!text) return '';
  const line = text
    .replace(/[\ue000-\uf8ff\u200b\u00ad]/g, '')
    .replace(/\s+/g, ' ')
    .trim();
  return cut(line, limit);
}

/** @param {string} text @param {number} limit */
export function cut(text, limit) {
  return text.length > limit ? `${text.slice(0, limit).replace(/[\ud800-\udbff]$/, '')}…` : text;
}

/** Quotes page text so that it cannot end its line, turn it round or command a terminal. @param {string} text */
export function quote(text) {
  return JSON.stringify(text).replace(
    /[\u007f-\u009f\u2028\u2029\u202a-\u202e\u2066-\u2069]/g,
    (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

/** Resolves after the tasks that are queued already, such as a form's submission. */
export function nextTask() {
  return after(0);
}

/** Timers never fire in a sandboxed frame that has no scripts, and posted tasks do. @param {number} delay */
export function after(delay) {
  if (!matchMedia('(scripting: none)').matches) return new Promise((resolve) => setTimeout(resolve, delay));
  return /** @type {any} */ (globalThis).scheduler.postTask(() => {}, { delay });
}

/** Resolves after the next paint; a frame that is not painted has only its timers. */
export function nextFrame() {
  return Promise.race([new Promise(requestAnimationFrame).then(nextTask), after(100)]);
}
