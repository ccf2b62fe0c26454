// The tree as it is rendered: through shadow roots, open and closed, and slots.

/** @type {WeakMap<Element, ShadowRoot>} filled by the host, which alone can see closed roots */
export const closedRoots = new WeakMap();

/** @param {Element} element */
export function shadowOf(element) {
  return element.shadowRoot ?? closedRoots.get(element);
}

/** A visitor returns this to end its loop. */
export const STOP = Symbol('stop');

/** Only a script nests deeper than the parser's 512 levels. Much deeper, a recursive walk would overflow the stack. */
const MAX_DEPTH = 550;
/** How many calls of forEachChild and forEachChildElement are under way. */
let depth = 0;

/** One level of the tree. To go further down, use forEachChild. @param {Element} element @returns {Node[]} */
export function renderedChildren(element) {
  const children = element instanceof HTMLSlotElement ? element.assignedNodes() : [];
  if (children.length) return children;
  for (let child = (shadowOf(element) ?? element).firstChild; child; child = child.nextSibling) children.push(child);
  return children;
}

/**
 * Visits the rendered children. Every recursive walk goes down through this function, and so survives any depth:
 * past MAX_DEPTH, the wrappers of a deep tree are left out and their content is visited in their place.
 * @param {Element} element @param {(child: Node) => unknown} visit @returns {typeof STOP | undefined}
 */
export function forEachChild(element, visit) {
  depth++;
  try {
    for (const child of depth > MAX_DEPTH ? unwrappedChildren(element) : renderedChildren(element)) {
      if (visit(child) === STOP) return STOP;
    }
    return undefined;
  } finally {
    depth--;
  }
}

/** forEachChild for elements only. It is faster, because a script pays for each node that it touches.
 * @param {Element} element @param {(child: Element) => void} visit */
export function forEachChildElement(element, visit) {
  if (depth >= MAX_DEPTH || element instanceof HTMLSlotElement) {
    forEachChild(element, (child) => child instanceof Element && visit(child));
    return;
  }
  depth++;
  try {
    for (let child = (shadowOf(element) ?? element).firstElementChild; child; child = child.nextElementSibling) {
      visit(child);
    }
  } finally {
    depth--;
  }
}

/** @param {Element} element */
function unwrappedChildren(element) {
  const children = [];
  const waiting = renderedChildren(element).reverse();
  for (let node = waiting.pop(); node; node = waiting.pop()) {
    if (!isDeep(node, 16)) children.push(node);
    else for (const inner of renderedChildren(/** @type {Element} */ (node)).reverse()) waiting.push(inner);
  }
  return children;
}

/** @param {Node} node @param {number} levels @returns {boolean} */
function isDeep(node, levels) {
  return node instanceof Element && (!levels || renderedChildren(node).some((child) => isDeep(child, levels - 1)));
}

/** Every element inside one, in the order in which they are rendered. @param {Element} element */
export function descendants(element) {
  /** @type {Element[]} */
  const found = [];
  const visit = (/** @type {Element} */ inner) => {
    found.push(inner);
    forEachChildElement(inner, visit);
  };
  forEachChildElement(element, visit);
  return found;
}

/** The descendants that match and lie in no other match. @param {Element} element @param {string} css */
export function outermost(element, css) {
  /** @type {Element[]} */
  const found = [];
  /** @param {Element} inner */
  const visit = (inner) => {
    if (inner.matches(css)) found.push(inner);
    else forEachChildElement(inner, visit);
  };
  forEachChildElement(element, visit);
  return found;
}

/** Those of the elements that contain none of the others. @param {Element[]} elements */
export function innermost(elements) {
  const outer = withAncestors(elements.map(renderedParent));
  return elements.filter((element) => !outer.has(element));
}

/** @param {Node} node @returns {Element | null} */
export function renderedParent(node) {
  const parent = node.parentNode;
  if (!(parent instanceof Element)) return parent instanceof ShadowRoot ? parent.host : null;
  const slots = shadowOf(parent)?.querySelectorAll('slot');
  return (slots && [...slots].find((slot) => slot.assignedNodes().includes(node))) ?? parent;
}

/** The element and its rendered ancestors, innermost first. @param {Element | null} element */
export function lineage(element) {
  const line = [];
  for (; element; element = renderedParent(element)) line.push(element);
  return line;
}

/** @param {Iterable<Element | null>} elements @returns {Set<Element>} they and all their rendered ancestors */
export function withAncestors(elements) {
  const all = new Set();
  for (let element of elements) {
    for (; element && !all.has(element); element = renderedParent(element)) all.add(element);
  }
  return all;
}

/** Node.contains, also through shadow roots and slots. @param {Element} outer @param {Element | null} inner */
export function contains(outer, inner) {
  return outer.contains(inner) || lineage(inner).includes(outer);
}
