// What the cards for lending and for leftovers are built from.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {...(Node | string)} children A string becomes text, never markup.
 */
export function make(tag, className, ...children) {
  const element = Object.assign(document.createElement(tag), { className });
  element.append(...children);
  return element;
}

/**
 * A script's click does nothing: these presses must be the person's.
 * @param {string} label
 * @param {string} className
 * @param {() => void} onPress
 */
export function button(label, className, onPress) {
  const element = Object.assign(make('button', className, label), { type: 'button' });
  element.onclick = (event) => event.isTrusted && onPress();
  return element;
}

/**
 * A tab's title on one line, with all of it in the tooltip.
 * @param {{title: string, url?: string}} tab
 */
export function tabTitle({ title, url = '' }) {
  return Object.assign(make('span', 'card-tab', title || url), { dir: 'auto', title: `${title}\n${url}`.trim() });
}

/** @type {WeakMap<HTMLElement, string>} */
const drawn = new WeakMap();

/**
 * Fills the container again only when `shown` has changed, so that the focus and a half-made click survive.
 * @param {HTMLElement} container
 * @param {object} shown
 * @param {() => HTMLElement[]} build
 */
export function redraw(container, shown, build) {
  if (drawn.get(container) === JSON.stringify(shown)) return;
  drawn.set(container, JSON.stringify(shown));
  container.replaceChildren(...build());
  container.hidden = container.childElementCount === 0;
}
