// The texts that a person sees on the page, and which of them are new since an earlier moment.

import { queryDeep } from '../../dom/query.js';
import { ownText } from '../../dom/text.js';
import { isSeen } from '../../dom/visibility.js';

/** The elements that show a text of their own. */
function elementsWithText() {
  return queryDeep('*').filter((element) => ownText(element) && isSeen(element));
}

/** @param {Element} element */
function placeOf(element) {
  const { x, y } = element.getBoundingClientRect();
  return `${Math.round(x + scrollX)},${Math.round(y + scrollY)},${ownText(element)}`;
}

/** The page's texts at one moment. A text that is drawn anew in its old place counts as the same. */
export class PageTexts {
  /** @param {(element: Element) => boolean} [ignore] texts to leave out, so that they count as new later */
  constructor(ignore) {
    const elements = elementsWithText().filter((element) => !ignore?.(element));
    this.texts = new Map(elements.map((element) => [element, ownText(element)]));
    this.places = new Set(elements.map(placeOf));
  }

  /** Sorts the texts that show now. A new text in an old element is `changed`, and in a new element `fresh`. */
  compare() {
    /** @type {Record<'fresh' | 'changed' | 'old', Element[]>} */
    const sorted = { fresh: [], changed: [], old: [] };
    for (const element of elementsWithText()) {
      const before = this.texts.get(element);
      if (before !== undefined) sorted[before === ownText(element) ? 'old' : 'changed'].push(element);
      else sorted[this.places.has(placeOf(element)) ? 'old' : 'fresh'].push(element);
    }
    return sorted;
  }

  /** Whether the element's text was there before, in the same place. @param {Element} element */
  showed(element) {
    const first = [element, ...element.querySelectorAll('*')].find(ownText);
    return !!first && this.places.has(placeOf(first));
  }

  /** How many more texts pass a test than did before.
   * @param {(text: string) => boolean} test @param {(element: Element) => boolean} ignore */
  gained(test, ignore) {
    const now = elementsWithText().filter((element) => test(ownText(element)) && !ignore(element));
    return now.length - [...this.texts.values()].filter(test).length;
  }
}
