// What a person sees of the page, and what has appeared on it since an earlier moment.

import { allRoots } from '../../dom/query.js';
import { tidy } from '../../dom/strings.js';
import { lineage, renderedChildren, renderedParent } from '../../dom/walk.js';

/** Whether it is drawn, and not squeezed to nothing as text for screen readers is. Being scrolled away does not count.
 * @param {Element} element */
export function isSeen(element) {
  if (!element.checkVisibility({ opacityProperty: true, visibilityProperty: true })) return false;
  const box = element.getBoundingClientRect();
  if (box.width < 2 || box.height < 2 || box.right + scrollX < 0) return false;
  let { position } = getComputedStyle(element);
  for (let outer = renderedParent(element); outer && position !== 'fixed'; outer = renderedParent(outer)) {
    const style = getComputedStyle(outer);
    if (position === 'absolute' && style.position === 'static') continue;
    const clips = style.overflow !== 'visible' && !/^(contents|inline)$/.test(style.display);
    if (clips && !outer.matches('html,body') && (outer.clientWidth < 2 || outer.clientHeight < 2)) return false;
    position = style.position;
  }
  return true;
}

/** @param {Element} outer @param {Element} inner */
export function holds(outer, inner) {
  return outer.contains(inner) || lineage(inner).includes(outer);
}

/** Every element that is rendered inside one, through shadow roots and slots. @param {Element} element @returns {Element[]} */
export function descendants(element) {
  return [...renderedChildren(element)].flatMap((child) =>
    child instanceof Element ? [child, ...descendants(child)] : [],
  );
}

/** @param {Element} element */
export function floats(element) {
  return /^(absolute|fixed)$/.test(getComputedStyle(element).position);
}

/** Whether it has a border or a background of its own. @param {Element} element */
export function isPainted(element) {
  const style = getComputedStyle(element);
  const bordered = Number.parseFloat(style.borderBottomWidth) > 0;
  return bordered || style.backgroundColor !== 'rgba(0, 0, 0, 0)' || style.boxShadow !== 'none';
}

/** Whether a transition of it, or of what holds it, is under way. @param {Element} element */
export function isMoving(element) {
  const ends = (/** @type {Animation} */ animation) =>
    animation.playState === 'running' && Number(animation.effect?.getComputedTiming().endTime) < 1500;
  return lineage(element).some((outer) => outer.getAnimations().some(ends));
}

/** An element's text, in the pieces that layout sets apart. A highlighted half of a word stays in its word.
 * @param {Element} element @param {(inner: Element) => boolean} [skip] */
export function linesOf(element, skip) {
  /** @param {Element} parent @returns {string} */
  const read = (parent) => {
    let text = '';
    for (const child of renderedChildren(parent)) {
      if (child instanceof Text) text += child.data.replace(/\s+/g, ' ');
      if (!(child instanceof Element) || child.matches('svg,select,textarea') || skip?.(child)) continue;
      const style = getComputedStyle(child);
      if (style.display === 'none' || style.visibility !== 'visible' || style.opacity === '0') continue;
      const joined =
        /^(inline|contents)$/.test(style.display) && style.marginLeft === '0px' && style.marginRight === '0px';
      text += joined && child.localName !== 'br' ? read(child) : `\n${read(child)}\n`;
    }
    return text;
  };
  return read(element)
    .split('\n')
    .map((line) => tidy(line, 400))
    .filter(Boolean);
}

/** @param {Element} element */
function ownText(element) {
  let text = '';
  for (let child = element.firstChild; child; child = child.nextSibling) if (child instanceof Text) text += child.data;
  return text.trim();
}

/** The elements that show a text of their own. */
function textHolders() {
  return allRoots()
    .flatMap((root) => [...root.querySelectorAll('*')])
    .filter((element) => ownText(element) && isSeen(element));
}

/** @param {Element} element */
function placeOf(element) {
  const { x, y } = element.getBoundingClientRect();
  return `${Math.round(x + scrollX)},${Math.round(y + scrollY)},${ownText(element)}`;
}

/** The page's texts at one moment. A text that is drawn anew in its old place counts as the same. */
export class Sight {
  /** @param {(element: Element) => boolean} [ignore] what is to count as new later on */
  constructor(ignore) {
    const holders = textHolders().filter((element) => !ignore?.(element));
    this.texts = new Map(holders.map((element) => [element, ownText(element)]));
    this.places = new Set(holders.map(placeOf));
  }

  /** Sorts the texts that show now. One whose element was there before is `changed`, and not `fresh`. */
  compare() {
    /** @type {Record<'fresh' | 'changed' | 'old', Element[]>} */
    const sorted = { fresh: [], changed: [], old: [] };
    for (const element of textHolders()) {
      const before = this.texts.get(element);
      if (before !== undefined) sorted[before === ownText(element) ? 'old' : 'changed'].push(element);
      else sorted[this.places.has(placeOf(element)) ? 'old' : 'fresh'].push(element);
    }
    return sorted;
  }

  /** Whether an element that was drawn anew showed the same text in the same place. @param {Element} element */
  showed(element) {
    const holder = [element, ...element.querySelectorAll('*')].find(ownText);
    return !!holder && this.places.has(placeOf(holder));
  }

  /** How many more texts pass a test than did before.
   * @param {(text: string) => boolean} test @param {(element: Element) => boolean} ignore */
  gained(test, ignore) {
    const now = textHolders().filter((element) => test(ownText(element)) && !ignore(element));
    return now.length - [...this.texts.values()].filter(test).length;
  }
}
