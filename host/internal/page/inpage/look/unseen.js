// What a snapshot's budget left out. It is not named, yet changes=True must tell what becomes of it.

import { labelsOf } from '../dom/labels.js';
import { isSecret } from '../dom/passwords.js';
import { quote } from '../dom/strings.js';
import { approximateName } from '../name/names.js';

/** @typedef {import('./walk.js').Item} Item */

/** Enough of an item to tell that its line is the same, at a small part of the line's cost. @param {Item} item */
function markOf({ kind, element, text }) {
  if (kind === 'text' || kind === 'group') return text ?? '';
  const markup = element.outerHTML.replace(/ data-ref="e\d+"/g, '');
  if (element.localName === 'a') return markup;
  const field = /** @type {HTMLInputElement} */ (element instanceof HTMLLabelElement ? element.control : element);
  const root = /** @type {Document} */ (element.getRootNode());
  const named = (element.getAttribute('aria-labelledby')?.split(/\s+/) ?? []).map((id) => root.getElementById(id));
  const labels = [...labelsOf(element), ...named].map((label) => label?.textContent);
  const chosen = field instanceof HTMLSelectElement && [...field.selectedOptions].map((option) => option.index);
  return [markup, labels, field?.value, field?.checked, chosen, field?.matches(':disabled')].join('\n');
}

/** @param {Item} item */
function keyOf({ element, text }) {
  return text ?? element;
}

export class Unseen {
  /** @param {Item[]} items */
  constructor(items) {
    this.marks = new Map(items.map((item) => [keyOf(item), { item, mark: markOf(item) }]));
  }

  /** @param {Item} item */
  isUnchanged(item) {
    return this.marks.get(keyOf(item))?.mark === markOf(item);
  }

  /** A line for each that is not among items any more. @param {Item[]} items */
  linesOfGone(items) {
    const present = new Set(items.map(keyOf));
    const gone = [...this.marks.values()].filter(({ item }) => item.kind !== 'group' && !present.has(keyOf(item)));
    return gone.map(({ item: { kind, element, text } }) => {
      const name = text ?? (isSecret(element) ? '' : approximateName(element));
      return `- ${kind}${name && ` ${quote(name)}`}\n`;
    });
  }
}
