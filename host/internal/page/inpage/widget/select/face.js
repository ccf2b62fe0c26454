// The face of a dropdown is the part that is always there: where it is pressed, and what it shows.

import { middleOf } from '../../dom/boxes.js';
import { lineageAt } from '../../dom/layers.js';
import { referredBy } from '../../dom/query.js';
import { tidy } from '../../dom/strings.js';
import { linesOf } from '../../dom/text.js';
import { hasBorderOrFill, hasBox, isDisplayed, isSeen, isVisible } from '../../dom/visibility.js';
import { contains, descendants, lineage, renderedParent } from '../../dom/walk.js';
import { track } from '../track.js';

export const DROPDOWNS = '[role=combobox],[aria-haspopup]:not([aria-haspopup=false]),[aria-expanded]';
const FIELDS = 'input:not([type=hidden],[type=checkbox],[type=radio]),select,textarea,[role=combobox]';
/** A dropdown's box is no higher than this, even with several rows of chips. */
const MAX_FRAME_HEIGHT = 160;

/** A field for free text, and so not for a number, a date or a password.
 * @param {Element} element @returns {element is HTMLInputElement} */
export function isTextInput(element) {
  return element.matches(
    'textarea,input:is([type=text],[type=search],[type=email],[type=tel],[type=url],:not([type]))',
  );
}

/** @param {Element} element @returns {element is HTMLInputElement} */
export function isTypeable(element) {
  const locked = element.matches('[readonly],[aria-readonly=true],[inputmode=none],:disabled');
  return isTextInput(element) && !locked && isDisplayed(element);
}

/** The element and the wrappers that belong to it alone, innermost first. @param {Element} element */
function wrappersOf(element) {
  const wrappers = [element];
  const isRival = (/** @type {Element} */ other) =>
    other.matches(`${FIELDS},[aria-haspopup=listbox]`) &&
    !contains(element, other) &&
    !contains(other, element) &&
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
  if (!isTextInput(element) && linesOf(element).length) return element;
  const isBox = (/** @type {Element} */ outer) => isSeen(outer) && hasBorderOrFill(outer) && outer.clientWidth > 20;
  return wrappers.find(isBox) ?? (isTextInput(element) ? wrappers.slice(0, 3).at(-1) : undefined) ?? element;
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
    const listsOf = (/** @type {Element} */ part, /** @type {string} */ attribute) =>
      // A field in a shadow root may name a list that is outside it.
      referredBy(part, attribute).flatMap(
        (list) => list ?? document.getElementById(part.getAttribute(attribute) ?? '') ?? [],
      );
    return this.parts.flatMap((part) => [...listsOf(part, 'aria-controls'), ...listsOf(part, 'aria-owns')]);
  }

  /** Its own text field, if it has one. */
  get field() {
    return [this.element, ...descendants(this.element)].find(isTypeable);
  }

  /** Where a click opens it. Its field may be tiny, or lie under the chosen value. @returns {Element | undefined} */
  get opener() {
    const line = lineage(this.field && isVisible(this.field) ? this.field : this.element);
    return line.slice(0, Math.max(line.indexOf(this.frame), line.indexOf(this.element)) + 1).find((element) => {
      const box = element.getBoundingClientRect();
      return box.width > 3 && box.height > 3 && lineageAt(middleOf(box)).includes(element);
    });
  }

  /** The texts in its frame, without what is typed into its field. @param {(inner: Element) => boolean} inList */
  texts(inList) {
    const { frame } = this;
    if (!frame.isConnected) return [];
    const unseen = (/** @type {Element} */ inner) => inner.matches('label,legend,[aria-live],[role=log],[role=status]');
    const fixed = [frame, ...descendants(frame)].filter(
      (inner) => inner.matches('input[type=button]') || (isTextInput(inner) && !isTypeable(inner) && isSeen(inner)),
    );
    const values = fixed.map((input) => tidy(/** @type {HTMLInputElement} */ (input).value, 400));
    return [...values, ...linesOf(frame, (inner) => inList(inner) || unseen(inner))].filter(Boolean);
  }

  /** What it shows other than text: icons, colours and tooltips. @param {(inner: Element) => boolean} inList */
  picture(inList) {
    const { frame } = this;
    const drawn = descendants(frame).filter((inner) => hasBox(inner) && !lineage(inner).some(inList));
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
