// The part of a dropdown that is always there: where it is pressed, and what it shows.

import { lineageAt } from '../../dom/layers.js';
import { tidy } from '../../dom/strings.js';
import { isVisible } from '../../dom/visibility.js';
import { lineage, renderedParent } from '../../dom/walk.js';
import { descendants, holds, isPainted, isSeen, linesOf } from './sight.js';

export const DROPDOWNS = '[role=combobox],[aria-haspopup]:not([aria-haspopup=false]),[aria-expanded]';
const FIELDS = 'input:not([type=hidden],[type=checkbox],[type=radio]),select,textarea,[role=combobox]';
/** A dropdown's box is no higher than this, even with several rows of chips. */
const MAX_FRAME_HEIGHT = 160;

/** @param {Element} element @returns {element is HTMLInputElement} */
export function isTextField(element) {
  return element.matches(
    'textarea,input:is([type=text],[type=search],[type=email],[type=tel],[type=url],:not([type]))',
  );
}

/** @param {Element} element @returns {element is HTMLInputElement} */
export function isTypeable(element) {
  const locked = element.matches('[readonly],[aria-readonly=true],[inputmode=none],:disabled');
  return isTextField(element) && !locked && element.checkVisibility({ visibilityProperty: true });
}

/** Returns a function that finds the element, or the one that the page has drawn in its place. @param {Element} element */
function track(element) {
  const line = lineage(element);
  const indexes = line.map((one) => [...(one.parentNode?.children ?? [])].indexOf(one));
  return () => {
    if (element.isConnected) return element;
    const kept = line.findIndex((one) => one.isConnected);
    /** @type {Element | null | undefined} */
    let found = line[kept];
    for (let level = kept - 1; level >= 0; level--) {
      const { id, localName } = line[level];
      found = (id && document.getElementById(id)) || found?.children[indexes[level]];
      if (found?.localName !== localName) found = undefined;
    }
    return found ?? element;
  };
}

/** The element and the wrappers that belong to it alone, innermost first. @param {Element} element */
function wrappersOf(element) {
  const wrappers = [element];
  const isRival = (/** @type {Element} */ other) =>
    other.matches(`${FIELDS},[aria-haspopup=listbox]`) &&
    !holds(element, other) &&
    !holds(other, element) &&
    isSeen(other);
  for (let outer = renderedParent(element); outer && wrappers.length < 5; outer = renderedParent(outer)) {
    if (outer.matches('body,form,tr,dialog') || outer.getBoundingClientRect().height > MAX_FRAME_HEIGHT) break;
    // A field that is kept for screen readers alone belongs to the box that is drawn around it.
    if (wrappers.some(isSeen) && descendants(outer).some(isRival)) break;
    wrappers.push(outer);
  }
  return wrappers;
}

/** The box that is drawn around a dropdown's value. A text field is often a small part of it.
 * @param {Element[]} wrappers */
function frameAmong(wrappers) {
  const [element] = wrappers;
  if (!isTextField(element) && linesOf(element).length) return element;
  const isBox = (/** @type {Element} */ outer) => isSeen(outer) && isPainted(outer) && outer.clientWidth > 20;
  return wrappers.find(isBox) ?? (isTextField(element) ? wrappers.slice(0, 3).at(-1) : undefined) ?? element;
}

export class Face {
  /** @param {Element} element */
  constructor(element) {
    const wrappers = wrappersOf(element);
    this.findElement = track(element);
    this.findFrame = track(frameAmong(wrappers));
    this.findSurroundings = track(wrappers.at(-1) ?? element);
  }

  get element() {
    return this.findElement();
  }

  get frame() {
    return this.findFrame();
  }

  /** The elements that may carry the dropdown's ARIA attributes. */
  get parts() {
    const around = lineage(this.element).slice(1, 4);
    const inside = descendants(this.element).filter((inner) => inner.matches(DROPDOWNS));
    return [this.element, ...inside.slice(0, 2), ...around.filter((outer) => outer.role === 'combobox')];
  }

  /** @returns {boolean | undefined} undefined if it does not say */
  get expanded() {
    const said = this.parts.find((part) => part.ariaExpanded)?.ariaExpanded;
    return said ? said === 'true' : undefined;
  }

  /** The lists that it names as its own. */
  get controlled() {
    return this.parts.flatMap((part) => {
      const ids = ['aria-controls', 'aria-owns'].flatMap((name) => part.getAttribute(name)?.split(/\s+/) ?? []);
      const root = /** @type {Document} */ (part.getRootNode());
      return ids.flatMap((id) => root.getElementById(id) ?? document.getElementById(id) ?? []);
    });
  }

  /** Its own text field, if it has one. */
  get field() {
    return [this.element, ...descendants(this.element)].find(isTypeable);
  }

  /** Where a click opens it. Its field may be tiny, or lie under the chosen value. @returns {Element | undefined} */
  get handle() {
    const line = lineage(this.field && isVisible(this.field) ? this.field : this.element);
    return line.slice(0, Math.max(line.indexOf(this.frame), line.indexOf(this.element)) + 1).find((element) => {
      const { x, y, width, height } = element.getBoundingClientRect();
      return width > 3 && height > 3 && lineageAt({ x: x + width / 2, y: y + height / 2 }).includes(element);
    });
  }

  /** The texts in its frame, less those that are being typed. @param {(inner: Element) => boolean} inList */
  texts(inList) {
    const { frame } = this;
    if (!frame.isConnected) return [];
    const unseen = (/** @type {Element} */ inner) => inner.matches('label,legend,[aria-live],[role=log],[role=status]');
    const fixed = [frame, ...descendants(frame)].filter(
      (inner) => inner.matches('input[type=button]') || (isTextField(inner) && !isTypeable(inner) && isSeen(inner)),
    );
    const values = fixed.map((input) => tidy(/** @type {HTMLInputElement} */ (input).value, 400));
    return [...values, ...linesOf(frame, (inner) => inList(inner) || unseen(inner))].filter(Boolean);
  }

  /** What it shows other than text: icons, colours and tooltips. @param {(inner: Element) => boolean} inList */
  picture(inList) {
    const { frame } = this;
    const drawn = descendants(frame).filter((inner) => inner.checkVisibility() && !lineage(inner).some(inList));
    const looks = [frame, ...drawn].map((inner) => {
      const style = getComputedStyle(inner);
      const sources = ['src', 'href', 'd', 'title', 'aria-label', 'alt'].map((name) => inner.getAttribute(name));
      const swatch = inner !== frame && !inner.hasChildNodes() ? style.backgroundColor : '';
      return [
        ...sources,
        style.backgroundImage,
        style.backgroundPosition,
        swatch,
        getComputedStyle(inner, '::before').content,
      ];
    });
    return looks.join('\n');
  }
}
