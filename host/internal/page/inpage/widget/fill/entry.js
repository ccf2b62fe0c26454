// Watches one entry of text: whether it arrives, and what the page makes of it.

import { focusedElement } from '../../dom/controls.js';
import { floats } from '../../dom/layers.js';
import { forEachText } from '../../dom/text.js';
import { isVisible } from '../../dom/visibility.js';
import { lineage } from '../../dom/walk.js';
import { letters } from './compare.js';
import { contentOf, hasFocus, takesText } from './fields.js';

/** The guard ends by itself after this long, so that a lost host cannot block the person's keys. */
const GUARD_MS = 10_000;
const MAX_MUTATIONS = 5000;
const GUARDED = ['keydown', 'beforeinput', 'keyup'];
/** Text in these is an offer or a message, and not a chip. */
const NOT_ENTRIES = '[role=alert],[role=status],[role=tooltip],[role=menu],[role=option]:not([aria-selected=true])';

/** @type {Entry | undefined} */
let current;

export function currentEntry() {
  return current;
}

export class Entry {
  /** True once the page moved the focus away before any text arrived. */
  strayed = false;
  heard = false;
  #keyUps = 0;
  #wake = () => {};
  #skipped = false;
  /** @type {Event | undefined} */
  #firstKey;
  /** @type {MutationRecord[]} */
  #mutations = [];
  #observer = new MutationObserver((records) => {
    if (this.#mutations.length < MAX_MUTATIONS) this.#mutations = this.#mutations.concat(records);
  });
  #field;
  #probing;
  #timer;

  /** Keeps the text out of any field to which the page has moved the focus.
   * @param {HTMLElement} field
   * @param {boolean} [probing] block the text if the page handles its first key itself */
  constructor(field, probing = false) {
    current?.end();
    current = this;
    this.#field = field;
    this.#probing = probing;
    this.before = contentOf(field);
    this.#timer = setTimeout(() => this.unguard(), GUARD_MS);
    for (const type of GUARDED) addEventListener(type, this.#see, true);
    const changes = { subtree: true, childList: true, characterData: true, characterDataOldValue: true };
    for (const root of new Set([document, field.getRootNode()])) this.#observer.observe(root, changes);
  }

  /** The field, or the one that the page put in its place. */
  get field() {
    const focused = focusedElement();
    return !this.#field.isConnected && takesText(focused) ? focused : this.#field;
  }

  /** Whether the page handled the first key itself, and so reads keys and not text. */
  get readsKeys() {
    return !!this.#firstKey?.defaultPrevented;
  }

  get sawChanges() {
    return this.#mutations.length > 0;
  }

  get blocked() {
    return this.#probing && this.readsKeys;
  }

  #see = (/** @type {Event} */ event) => {
    if (!event.isTrusted) return;
    const swallow = () => {
      event.preventDefault();
      event.stopImmediatePropagation();
    };
    if (event.type === 'keyup') {
      this.#keyUps++;
      this.#wake();
    } else if (this.blocked) {
      swallow();
    } else if (event.type === 'keydown') {
      const isShift = /** @type {KeyboardEvent} */ (event).key === 'Shift';
      if (!isShift && hasFocus(this.#field)) this.#firstKey ??= event;
    } else if (this.heard || this.readsKeys || !this.#field.isConnected || hasFocus(this.#field)) {
      this.heard = true;
    } else {
      this.strayed = true;
      swallow();
    }
  };

  /** @param {number} count */
  async awaitKeyUps(count) {
    while (this.#keyUps < count && !this.#skipped) {
      await new Promise((resolve) => (this.#wake = () => resolve(undefined)));
    }
  }

  skipKeyUps() {
    this.#skipped = true;
    this.#wake();
  }

  /** Lets all input through again. The page's changes are noted for as long as a verdict may take. */
  unguard() {
    for (const type of GUARDED) removeEventListener(type, this.#see, true);
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.end(), GUARD_MS);
  }

  end() {
    this.unguard();
    clearTimeout(this.#timer);
    this.#observer.disconnect();
    this.#mutations = [];
  }

  /** The letters of each piece of text that has appeared outside the field, such as a chip. */
  appeared() {
    const gone = this.#mutations
      .flatMap((record) => [record.oldValue, ...[...record.removedNodes].map((node) => node.textContent)])
      .map((text) => letters(text?.slice(0, 2000) ?? ''));
    const added = this.#mutations.flatMap((record) =>
      record.type === 'characterData' ? [record.target] : [...record.addedNodes],
    );
    const pieces = new Set();
    for (const text of new Set([...new Set(added)].flatMap(textsIn))) {
      const parent = text.parentElement;
      if (!parent || !isVisible(parent) || this.#field.contains(parent) || isOffer(parent, this.#field)) continue;
      const piece = letters(text.data);
      pieces.add(piece);
      // A line that is written anew repeats its old text before the new.
      for (const old of gone) if (piece.startsWith(old)) pieces.add(piece.slice(old.length));
    }
    pieces.delete('');
    return /** @type {string[]} */ ([...pieces]);
  }
}

/** @param {Node} node @returns {Text[]} */
function textsIn(node) {
  const texts = node instanceof Text ? [node] : [];
  const all = () => true;
  if (node instanceof Element) forEachText(node, all, (_, text) => texts.push(text));
  return node.isConnected ? texts : [];
}

/** Suggestions float over the page, and chips do not. @param {Element} element @param {Element} field */
function isOffer(element, field) {
  return !!element.closest(NOT_ENTRIES) || lineage(element).some((outer) => !outer.contains(field) && floats(outer));
}
