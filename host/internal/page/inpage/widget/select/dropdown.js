// A scripted select: opening and shutting it, and typing into its search field.

import { focusedElement } from '../../dom/controls.js';
import { DIALOGS, isFixed } from '../../dom/layers.js';
import { nextFrame } from '../../dom/wait.js';
import { lineage } from '../../dom/walk.js';
import { scrollTo } from '../../input/aim.js';
import { describe } from '../../name/names.js';
import { click, EFFECT_MS, press, REACTION_MS, TRANSITION_MS, until } from '../steps.js';
import { selectBehind } from './backing.js';
import { Face } from './face.js';
import { checkboxOf } from './options.js';
import { Popup } from './popup.js';
import { chipsIn, foldedCount } from './selected.js';

/** @template [T=void] @typedef {import('../steps.js').Steps<T>} Steps */

export class Dropdown {
  /** @param {Element} element @param {HTMLSelectElement | undefined} select the one that the caller named
   * @param {{timeout: number, budget: number}} limits in milliseconds: for one wait, and for all the searching */
  constructor(element, select, { timeout, budget }) {
    this.name = describe(select ?? element);
    this.timeout = timeout;
    this.deadline = performance.now() + budget;
    this.face = new Face(element);
    if (!this.face.opener && !this.face.expanded) scrollTo(this.face.frame, 'center');
    this.popup = new Popup(this.face);
    this.namedSelect = select;
    this.select = select ?? selectBehind(element);
    this.textBefore = this.face.field?.value ?? '';
    /** What the search field was last given. */
    this.typed = '';
    this.searched = false;
    this.opened = false;
    /** @type {boolean | undefined} */
    this.saidMultiple = undefined;
    this.inList = (/** @type {Element} */ element) => this.popup.isPart(element);
  }

  /** The texts that it shows as its value. */
  texts() {
    return this.popup.inline ? [] : this.face.texts(this.inList);
  }

  /** Whether it says that it takes several options. @returns {boolean | undefined} undefined if it does not say */
  get multiple() {
    this.saidMultiple ??= this.select?.multiple ?? this.readMultiple(); // asked again until it tells, since a shut list does not
    return this.saidMultiple;
  }

  readMultiple() {
    const options = this.popup.options();
    const around = [...this.face.parts, ...this.face.controlled, ...lineage(options[0]?.element ?? null)];
    const said = around.find((element) => element.ariaMultiSelectable)?.ariaMultiSelectable;
    if (said) return said === 'true';
    const boxes = options.filter((option) => ![undefined, option.element].includes(checkboxOf(option)));
    const chips = chipsIn(this, this.face.frame).filter((chip) => chip.remover);
    return boxes.length > 0 || chips.length > 1 || foldedCount(this) > 0 || undefined;
  }

  /** Opens the list, unless it is open. One that waits for text or for a server may still be empty afterwards.
   * @returns {Steps} */
  async *open() {
    const { face, popup } = this;
    await until(() => !popup.isMoving(), TRANSITION_MS);
    const wasOpen = popup.isOpen();
    if (popup.inline || (wasOpen && (face.expanded ?? this.opened))) return;
    this.opened = true;
    if (face.expanded && (await until(() => popup.isOpen(), TRANSITION_MS))) return;
    const shows = () => popup.isOpen() || (popup.searchField() ?? face.field) !== face.field;
    yield click(face.opener ?? face.element);
    if (wasOpen) {
      // If the list was open already, the click has shut it, and another opens it again.
      await nextFrame();
      await until(() => !popup.isMoving(), TRANSITION_MS);
      if (!popup.isOpen()) yield click(face.opener ?? face.element);
    }
    const appeared = await until(shows, face.field ? REACTION_MS : Math.min(this.timeout, EFFECT_MS));
    if (!appeared && !face.field) yield* this.openByKey();
  }

  /** @returns {Steps} */
  async *openByKey() {
    const { face, popup } = this;
    if (face.expanded !== false || !face.parts.includes(/** @type {Element} */ (focusedElement()))) return;
    yield press('Alt+ArrowDown');
    await until(() => popup.isOpen(), TRANSITION_MS);
  }

  /** @param {string} text @returns {Steps} */
  async *search(text) {
    const field = this.popup.searchField();
    if (!field) return;
    this.typed = text;
    this.searched = true;
    yield* replaceQuery(field, text);
  }

  /** Puts back the text that a search replaced. @returns {Steps} */
  async *restoreText() {
    const field = this.popup.searchField();
    if (!field || !this.searched) return;
    const text = field === this.face.field ? this.textBefore : '';
    if (field.value !== text) yield* replaceQuery(field, text);
  }

  /** Shuts the list, if that can be done without harm. @returns {Steps} */
  async *shut() {
    const { face, popup } = this;
    const isShut = () => face.expanded === false || (!popup.isOpen() && !face.expanded);
    if (popup.inline || isShut() || !face.element.isConnected) return;
    await until(() => !popup.isMoving(), TRANSITION_MS);
    if (isShut()) return;
    // Escape may go on to shut a dialog, with all that was entered in it.
    const inDialog = lineage(face.element).some((outer) => outer.matches(DIALOGS) || isFixed(outer));
    if (!face.field && face.opener && (inDialog || !face.expanded)) {
      yield click(face.opener, { optional: true });
      if (await until(isShut, TRANSITION_MS)) return;
    }
    if (face.field && (inDialog || !face.expanded)) {
      face.field.blur();
      if (await until(isShut, REACTION_MS)) return;
    }
    if (inDialog && !face.expanded) return;
    yield press('Escape');
    const toggles = !(await until(isShut, TRANSITION_MS)) && face.expanded && !inDialog && !face.field;
    if (toggles && face.opener) yield click(face.opener, { optional: true });
  }
}

/** @param {HTMLInputElement} field a search field @param {string} text @returns {Steps} */
async function* replaceQuery(field, text) {
  if (!field.value && !text) return;
  field.focus();
  if (!field.matches(':focus')) return; // the text would go to another field
  field.select();
  yield text ? { insert: text } : press('Delete');
}
