// Watches the input that the host sends, and swallows a press that lands on the wrong element.

import { sameBox } from '../dom/boxes.js';
import { focusedElement, isDisabled, isField, receiversOf } from '../dom/controls.js';
import { lineageAt } from '../dom/layers.js';
import { hasBox } from '../dom/visibility.js';
import { lineage } from '../dom/walk.js';
import { describe } from '../name/names.js';
import { checkLabel } from '../ref/refs.js';

const PRESS_EVENTS = [
  'pointerdown',
  'mousedown',
  'pointerup',
  'mouseup',
  'click',
  'auxclick',
  'dblclick',
  'contextmenu',
];
const DRAG_EVENTS = ['dragstart', 'dragover', 'drop'];

/** If the host never comes back, the person must get the page back. */
const ARMED_MS = 10_000;

/** These act on the click event, so a press whose release missed them has done nothing. */
const ACTS_ON_CLICK =
  'a[href],button,input:is([type=checkbox],[type=radio],[type=submit],[type=button]),label,summary,[role=button],[role=link],[role=checkbox]';

/** @type {PointerMonitor | undefined} */
let armed;
/** @type {[Element, Node | null, Element | null][]} where the dragged element, and each that holds it, stood */
let lifted = [];

/** Chrome counts the presses that reach this window, also those that the page keeps from every later listener. */
function pressCount() {
  return performance.eventCounts.get('pointerdown') ?? 0;
}

export class PointerMonitor {
  /** @param {Element | null} element null in a frame that the press should only pass through
   * @param {{byRef?: boolean, dragging?: boolean, dropping?: boolean}} options */
  constructor(element, { byRef, dragging, dropping }) {
    armed?.disarm();
    armed = this;
    this.element = element;
    this.byRef = byRef;
    this.dragging = dragging;
    this.receivers = element ? receiversOf(element) : [];
    this.box = element?.getBoundingClientRect();
    this.expanded = element?.ariaExpanded;
    this.pressesBefore = pressCount();
    this.pressed = false;
    this.released = false;
    this.clicked = false;
    this.missed = '';
    /** How the element was described as the press was about to take the focus from a field. */
    this.beforeBlur = '';
    /** @type {Event | undefined} */
    this.click = undefined;
    /** @type {Record<string, Event | undefined>} */
    this.dragEvents = {};
    this.listening = new AbortController();
    const options = { capture: true, signal: this.listening.signal };
    this.mutated = false;
    this.observer = dropping ? new MutationObserver(() => (this.mutated = true)) : undefined;
    this.observer?.observe(document, { subtree: true, childList: true, attributes: true, characterData: true });
    for (const type of dropping ? [] : PRESS_EVENTS)
      addEventListener(type, (event) => this.see(/** @type {MouseEvent} */ (event)), options);
    addEventListener('mousedown', (event) => this.noteBeforeBlur(event), { signal: this.listening.signal });
    for (const type of DRAG_EVENTS) addEventListener(type, (event) => (this.dragEvents[type] = event), options);
    this.droppedFiles = 0;
    this.onCanvas = false;
    addEventListener('drop', (event) => (this.droppedFiles = event.dataTransfer?.files.length ?? 0), options);
    addEventListener(
      'pointermove',
      (event) => (this.onCanvas ||= event.composedPath()[0] instanceof HTMLCanvasElement),
      options,
    );
    if (dragging && element)
      lifted = lineage(element).map((part) => [part, part.parentNode, part.previousElementSibling]);
    this.timer = setTimeout(() => this.disarm(), ARMED_MS);
  }

  /** @param {MouseEvent} event */
  see(event) {
    if (!event.isTrusted) return;
    if (!this.missed) this.judge(event);
    if (!this.missed) return;
    event.preventDefault();
    event.stopImmediatePropagation();
  }

  /** @param {MouseEvent} event */
  judge(event) {
    if (event.type === 'pointerdown' && !this.pressed) {
      this.pressed = this.reaches(event) && this.isUnchanged();
      if (!this.pressed) this.missed = describe(/** @type {Element} */ (event.composedPath()[0]));
    } else if (event.type === 'pointerup' && this.pressed && !this.released) {
      this.released = true;
      if (!this.dragging && this.slipped(event)) this.missed = describe(/** @type {Element} */ (event.target));
    } else if (event.type === 'click') {
      this.clicked ||= this.reaches(event);
      this.click = event;
    }
  }

  /** @param {MouseEvent} event */
  reaches(event) {
    const path = event.composedPath();
    return this.receivers.some((receiver) => {
      if (path.includes(receiver)) return true;
      // From the window, a path ends at the host of a closed root.
      const sealed = lineage(receiver).some(
        (outer) => /** @type {ShadowRoot} */ (outer.getRootNode()).mode === 'closed',
      );
      return sealed && lineageAt({ x: event.clientX, y: event.clientY }).includes(receiver);
    });
  }

  isUnchanged() {
    try {
      if (this.element && this.byRef) checkLabel(this.element);
      return true;
    } catch {
      return false;
    }
  }

  /** Runs after the page's own listeners, so an element that they took away is not blamed on the blur.
   * @param {MouseEvent} event */
  noteBeforeBlur(event) {
    const { element } = this;
    const focused = focusedElement();
    if (!event.isTrusted || event.defaultPrevented || !element?.matches(ACTS_ON_CLICK)) return;
    if (!focused || !isField(focused)) return;
    const under = lineageAt({ x: event.clientX, y: event.clientY });
    if (!isDisabled(element) && this.receivers.some((receiver) => under.includes(receiver)))
      this.beforeBlur = describe(element);
  }

  /** Whether the press, by taking the focus from a field, made the page move, cover, disable or redraw the element.
   * @param {MouseEvent} release */
  slipped(release) {
    const { element, box, beforeBlur } = this;
    if (!box || !element?.matches(ACTS_ON_CLICK) || element.ariaExpanded !== this.expanded) return false;
    if (this.reaches(release)) return !!beforeBlur && element.matches(':disabled');
    if (element.isConnected && hasBox(element)) return !!beforeBlur || !sameBox(box, element.getBoundingClientRect());
    // One that is just gone may have acted on the press, as the suggestions of a field do.
    const under = lineageAt({ x: release.clientX, y: release.clientY });
    return under.some((other) => sameBox(box, other.getBoundingClientRect()) && describe(other) === beforeBlur);
  }

  disarm() {
    this.listening.abort();
    this.mutated ||= !!this.observer?.takeRecords().length;
    this.observer?.disconnect();
    clearTimeout(this.timer);
  }

  report() {
    const { dragstart, dragover, drop } = this.dragEvents;
    // In quirks mode a bare :hover matches only links.
    const hovered = this.receivers.some((receiver) => receiver.matches(':scope:hover'));
    return {
      pressed: this.pressed,
      missed: this.missed,
      hovered,
      pressedUnseen: hovered && pressCount() > this.pressesBefore,
      unclicked:
        this.pressed &&
        !this.clicked &&
        !!this.element?.matches(ACTS_ON_CLICK) &&
        this.element.ariaExpanded === this.expanded,
      downloads: this.clicked && !this.click?.defaultPrevented && !!this.element?.closest('a[href][download]'),
      dragStarted: !!dragstart && !dragstart.defaultPrevented,
      takesDrop: !!dragover && (dragover.defaultPrevented || !!this.element?.matches(':read-write')),
      mutated: this.mutated,
      dropped: !!drop,
      droppedFiles: this.droppedFiles,
      onCanvas: this.onCanvas,
      moved: lifted.some(
        ([part, parent, before]) => part.parentNode !== parent || part.previousElementSibling !== before,
      ),
    };
  }
}

export function armedMonitor() {
  return armed;
}
