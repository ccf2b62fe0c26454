// The list that a dropdown opens. It is known by its roles, or else as the text that appeared when it was opened.

import { gapBetween } from '../../dom/boxes.js';
import { focusedElement } from '../../dom/controls.js';
import { floats } from '../../dom/layers.js';
import { queryDeep } from '../../dom/query.js';
import { linesOf } from '../../dom/text.js';
import { hasBorderOrFill, isPainted, isSeen } from '../../dom/visibility.js';
import { contains, descendants, lineage, renderedParent } from '../../dom/walk.js';
import { DROPDOWNS, isTextInput, isTypeable } from './face.js';
import { countRows, LISTS, OPTIONS, readOption, rowsOf } from './options.js';
import { PageTexts } from './pagetexts.js';

/** A list opens within this many pixels of its dropdown. */
const TOUCHING = 16;
const NEAR = 120;
const NO_LISTS = '[role=tooltip],[role=alert],[role=status],[role=log]';

/** Whether a transition of it, or of an element around it, is under way. @param {Element} element */
function isMoving(element) {
  const ends = (/** @type {Animation} */ animation) =>
    animation.playState === 'running' && Number(animation.effect?.getComputedTiming().endTime) < 1500;
  return lineage(element).some((outer) => outer.getAnimations().some(ends));
}

/** Whether the element is a list itself, which needs no opening. @param {Element} element */
function isList(element) {
  if (element.matches(`${DROPDOWNS},button,input`)) return false;
  if (element.matches('[role=radiogroup]')) return true;
  const inFlow = (/** @type {Element} */ inner) => {
    const line = lineage(inner);
    return isSeen(inner) && (element.matches(LISTS) || !line.slice(1, line.indexOf(element)).some(floats));
  };
  const rows = descendants(element).filter((inner) => inner.matches(OPTIONS));
  return rows.some(inFlow) || countRows(element) >= (floats(element) || element.matches('ul,ol') ? 2 : 3);
}

export class Popup {
  /** @param {import('./face.js').Face} face */
  constructor(face) {
    this.face = face;
    this.inline = isList(face.element);
    /** @type {Set<Element>} the boxes in which its options have appeared */
    this.layers = new Set();
    /** @type {Map<string, import('./options.js').Option>} every option seen so far, by label */
    this.known = new Map();
    this.height = face.frame.getBoundingClientRect().height;
    this.focusedBefore = focusedElement();
    const inOpenList = this.openListTest();
    this.before = new PageTexts(inOpenList);
    this.optionsBefore = new Set(queryDeep(OPTIONS).filter((option) => isSeen(option) && !inOpenList(option)));
  }

  /** Returns a test for whether an element lies in a list that was open before the call. */
  openListTest() {
    const { element, frame, expanded, controlled } = this.face;
    /** @type {Map<Element, boolean>} */
    const answers = new Map();
    const isOpenList = (/** @type {Element} */ layer) => {
      if (!floats(layer) || contains(layer, element)) return false;
      if (expanded && controlled.some((list) => contains(layer, list))) return true;
      const [box, own] = [layer.getBoundingClientRect(), frame.getBoundingClientRect()];
      const hangs = Math.abs(box.top - own.bottom) <= TOUCHING || Math.abs(box.bottom - own.top) <= TOUCHING;
      const aligned = Math.abs(box.left - own.left) <= TOUCHING || Math.abs(box.right - own.right) <= TOUCHING;
      return expanded
        ? gapBetween(layer, frame) <= TOUCHING && box.height > own.height
        : hangs && aligned && hasBorderOrFill(layer);
    };
    /** @param {Element | null} inner @returns {boolean} */
    const test = (inner) => {
      if (!inner) return false;
      if (!answers.has(inner)) answers.set(inner, isOpenList(inner) || test(renderedParent(inner)));
      return !!answers.get(inner);
    };
    return test;
  }

  /** Whether the element is one of the list's outer parts. @param {Element} element */
  isPart(element) {
    if (element === this.face.element) return false;
    return this.layers.has(element) || (element.matches(LISTS) && !this.isOnFace(element));
  }

  /** Whether it lies in the dropdown's own box. Chips and the chosen value may have the roles of a list too.
   * @param {Element} element */
  isOnFace(element) {
    const line = lineage(element);
    const depth = line.indexOf(this.face.frame);
    const isLow =
      element.getBoundingClientRect().bottom > this.face.frame.getBoundingClientRect().top + this.height + 2;
    return depth > 0 && !line.slice(0, depth).some(floats) && (!isLow || !!this.face.field);
  }

  /** The options that are drawn now. */
  options() {
    const rows = this.rowsWithRoles();
    const found = (rows.length ? rows : this.plainRows()).map(readOption).filter((option) => option.label);
    for (const option of found) this.known.set(option.label, option);
    return found;
  }

  /** The rows that have the role of an option. */
  rowsWithRoles() {
    const { element, controlled } = this.face;
    const roles = this.inline ? `${OPTIONS},[role=radio],label:has([type=radio])` : OPTIONS;
    const own = [element, ...controlled].flatMap(descendants).filter((inner) => inner.matches(roles) && isSeen(inner));
    if (this.inline) return own;
    const isNew = (/** @type {Element} */ option) => !this.optionsBefore.has(option) && isSeen(option);
    const fresh = queryDeep(OPTIONS).filter((option) => isNew(option) && !this.before.showed(option));
    const rows = [...new Set([...own, ...fresh])].filter((option) => !this.isOnFace(option));
    for (const parent of new Set(rows.map(renderedParent))) {
      const apart = lineage(parent).filter((outer) => !contains(outer, element));
      const layer = apart.findLast(floats) ?? apart.find((outer) => outer.matches(LISTS));
      if (layer) this.layers.add(layer);
    }
    return rows;
  }

  /** The rows of a list without roles, from the texts that have appeared. */
  plainRows() {
    const { element, frame } = this.face;
    if (this.inline) return rowsOf(element, [...element.children].filter(isSeen));
    const { fresh, changed, old } = this.before.compare();
    const settled = new Set([element, ...old, ...changed].flatMap(lineage));
    /** @type {Map<Element, Element[]>} */
    const texts = new Map();
    for (const text of fresh) {
      const line = lineage(text).filter((outer) => !settled.has(outer));
      const layer =
        line.find((outer) => this.layers.has(outer)) ??
        line.findLast((outer) => floats(outer) && isSeen(outer)) ??
        line.at(-1);
      if (!layer || line.some((outer) => outer.matches(NO_LISTS))) continue;
      if (!texts.has(layer)) texts.set(layer, []);
      texts.get(layer)?.push(text);
    }
    return [...texts].flatMap(([layer, inside]) => {
      if (!this.layers.has(layer) && !this.mayBeList(layer, frame)) return [];
      this.layers.add(layer);
      return rowsOf(layer, inside);
    });
  }

  /** Tells a list from a chip, a new value or a message that has appeared. @param {Element} layer @param {Element} frame */
  mayBeList(layer, frame) {
    const [box, own] = [layer.getBoundingClientRect(), frame.getBoundingClientRect()];
    if (box.top >= own.top - TOUCHING && box.bottom <= own.bottom + 2 && gapBetween(layer, frame) < 0) return false;
    const known = [...this.layers];
    const near = [frame, ...known.filter(isSeen)].some((other) => gapBetween(layer, other) <= NEAR);
    const column = [layer, ...descendants(layer).slice(0, 30)].some((inner) => countRows(inner) > 1);
    if (floats(layer)) return near || column;
    // A list in the flow of the page may be drawn anew, but a chip beside the dropdown is not that list.
    return (
      near &&
      (!known.length ||
        known.some((other) => !other.isConnected && other.className === layer.className) ||
        (column && known.some(isSeen)))
    );
  }

  /** The parts of the list that show now. */
  shownLayers() {
    return [...this.layers].filter(isPainted);
  }

  isOpen() {
    return this.options().length > 0;
  }

  /** Whether it is still opening or shutting. */
  isMoving() {
    const [first] = this.options();
    return !!first && isMoving(first.element);
  }

  /** Whether it says that options are on their way. */
  isBusy() {
    const scopes = [this.face.frame, ...this.face.controlled, ...this.shownLayers()];
    const spins = (/** @type {Animation} */ animation) => animation.effect?.getComputedTiming().endTime === Infinity;
    return scopes.some(
      (scope) =>
        scope.matches('[aria-busy=true],:has([aria-busy=true],[role=progressbar])') ||
        scope.getAnimations({ subtree: true }).some(spins) ||
        /^(loading|searching|fetching|please wait)\b/i.test(linesOf(scope).at(-1) ?? ''),
    );
  }

  /** The field that filters the list: one inside it, one that took the focus when it opened, or the dropdown's own. */
  searchField() {
    const inside = this.shownLayers().flatMap(descendants).filter(isTypeable).find(isSeen);
    const focused = focusedElement();
    const near =
      focused && isTextInput(focused) && focused !== this.focusedBefore && gapBetween(focused, this.face.frame) <= NEAR;
    return inside ?? (near && isTypeable(focused) ? focused : this.face.field);
  }

  /** A button that the list wants pressed before a choice counts. */
  submitButton() {
    const buttons = this.shownLayers()
      .flatMap(descendants)
      .filter((inner) => inner.matches('button,[role=button]'));
    return buttons.find(
      (button) => isSeen(button) && /^(apply|ok|done|save|confirm)\b/i.test(linesOf(button).join(' ')),
    );
  }
}
