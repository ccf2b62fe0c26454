// What a snapshot's budget left out. These items get no names, but changes=True must still notice when they change or go.

import { labelsOf } from '../dom/labels.js';
import { isSecret } from '../dom/passwords.js';
import { referredBy } from '../dom/query.js';
import { withName } from '../dom/strings.js';
import { subjectOf } from '../model/model.js';
import { approximateName } from '../name/names.js';
import { markupOf } from '../ref/refs.js';

/** @typedef {import('../model/items.js').Item} Item */

/** A string that changes whenever the item's line would, and costs far less than the line. @param {Item} item */
function markOf(item) {
  const { kind, element, text } = item;
  if (kind === 'text' || kind === 'group') return text;
  const markup = markupOf(element);
  if (element.localName === 'a') return markup;
  const field = /** @type {HTMLInputElement} */ (subjectOf(item));
  const labels = [...labelsOf(element), ...referredBy(element, 'aria-labelledby')].map((label) => label?.textContent);
  const chosen = field instanceof HTMLSelectElement && [...field.selectedOptions].map((option) => option.index);
  return [markup, labels, field.value, field.checked, chosen, field.matches(':disabled')].join('\n');
}

/** @param {Item} item */
function keyOf({ element, text }) {
  return text || element;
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
      const name = text || (isSecret(element) ? '' : approximateName(element));
      return `- ${withName(kind, name)}\n`;
    });
  }
}
