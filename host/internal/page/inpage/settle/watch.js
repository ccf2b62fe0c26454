// Follows a document's changes between looks: which are news, which are only a clock, and which were messages.

import { allRoots } from '../dom/query.js';
import { after } from '../dom/wait.js';
import { shadowOf } from '../dom/walk.js';
import { notePassingAlert, noteRefusedField } from './alerts.js';
import { busySignIn, messageIn, refusalOf, spinners } from './messages.js';

/** @typedef {{first: number, last: number, count: number}} Run changes of one element, each soon after the last */
/** @typedef {Run & {earlier: Run[]}} Rhythm */

/** An element that has changed this often, each time soon after the last, is ticking. */
const TICKS = 3;
const MAX_TICK_MS = 1200;
const MAX_EARLIER_RUNS = 4;
/** A message gets this long to be filled in and placed. */
const READ_AFTER_MS = 60;
const MAX_SCROLL_STEP_MS = 250;
const MAX_CHANGED = 60;
const MAX_MESSAGES = 8;
/** A page that no agent uses any more stops paying for the watch. */
const FORGET_AFTER_MS = 10 * 60_000;

/** @type {Watch | undefined} */
let current;

/** Starts to watch, unless that has begun. */
export function watchPage() {
  current ??= new Watch();
  current.used = performance.now();
  return current;
}

class Watch {
  constructor() {
    this.used = performance.now();
    this.looked = false;
    this.scrollKey = false;
    /** @type {WeakMap<Node, Rhythm>} */
    this.rhythms = new WeakMap();
    /** @type {Map<Element, number>} when each changed last, since the last look */
    this.changed = new Map();
    /** @type {Set<Element>} */
    this.unread = new Set();
    /** @type {WeakMap<Element, string>} */
    this.said = new WeakMap();
    /** @type {Set<string>} */
    this.messages = new Set();
    /** The signs of being busy that the last look showed. A page may draw them anew, and they are still old. */
    this.busyBefore = new Set();
    /** @type {Set<EventTarget | null>} what has begun to scroll and not ended */
    this.scrolling = new Set();
    this.scrolledAt = 0;
    this.listening = new AbortController();
    this.observer = new MutationObserver((records) => this.hear(records));
    this.observe([document]);
    const options = { capture: true, signal: this.listening.signal };
    addEventListener('invalid', (event) => this.hearRefusal(event), options);
    addEventListener('keydown', (event) => (this.scrollKey ||= /^(Page|Home|End)/.test(event.key)), options);
    addEventListener('scroll', (event) => this.hearScroll(event), options);
    addEventListener('scrollend', (event) => this.scrolling.delete(event.target), options);
  }

  /** @param {Node[]} roots */
  observe(roots) {
    for (const root of roots)
      this.observer.observe(root, { subtree: true, childList: true, attributes: true, characterData: true });
  }

  /** @param {MutationRecord[]} records */
  hear(records) {
    const now = performance.now();
    if (now - this.used > FORGET_AFTER_MS) return this.stop();
    for (const { target, addedNodes, attributeName } of records.slice(-10 * MAX_CHANGED)) {
      const element =
        target instanceof Element ? target : target instanceof ShadowRoot ? target.host : target.parentElement;
      if (!element || attributeName === 'data-ref') continue;
      this.beat(element, now);
      if (!attributeName) this.said.delete(element);
      const added = [...addedNodes].filter((node) => node instanceof Element);
      this.note(element, now, !added.length);
      for (const child of added.slice(0, 8)) {
        this.note(child, now, true);
        const root = shadowOf(child);
        if (root) this.observe([root]);
      }
    }
    if (records.some(({ removedNodes }) => removedNodes.length)) this.releaseRemoved();
  }

  /** Their parents stand for them, as they have changed too. */
  releaseRemoved() {
    for (const element of this.changed.keys()) if (!element.isConnected) this.changed.delete(element);
  }

  /** @param {Element} element @param {number} now */
  beat(element, now) {
    const rhythm = this.rhythms.get(element);
    if (!rhythm) this.rhythms.set(element, { first: now, last: now, count: 1, earlier: [] });
    else if (now - rhythm.last > MAX_TICK_MS) {
      const { earlier, ...run } = rhythm;
      if (run.count >= TICKS) rhythm.earlier = [...earlier, run].slice(-MAX_EARLIER_RUNS);
      Object.assign(rhythm, { first: now, last: now, count: 1 });
    } else if (now - rhythm.last > 10) Object.assign(rhythm, { last: now, count: rhythm.count + 1 });
  }

  /** @param {Element} element @param {number} now @param {boolean} mayBeMessage */
  note(element, now, mayBeMessage) {
    this.changed.delete(element);
    this.changed.set(element, now);
    if (this.changed.size > MAX_CHANGED) this.changed.delete(/** @type {Element} */ (this.changed.keys().next().value));
    if (!mayBeMessage || this.unread.size >= MAX_CHANGED) return;
    if (!this.unread.size) after(READ_AFTER_MS).then(() => this.read());
    this.unread.add(element);
  }

  /**
   * Whether an element changes by itself, as a clock does. One that began to tick after an action is
   * that action's work, unless the watch is too young to know.
   * @param {Element} element @param {number} actionBegan
   */
  isAmbient(element, actionBegan) {
    const rhythm = this.rhythms.get(element) ?? (element.parentElement && this.rhythms.get(element.parentElement));
    if (!rhythm || rhythm.count < TICKS) return false;
    // A dialog or a long task holds a clock up, and it goes on afterwards.
    const heldUp = rhythm.earlier.some(({ first, last }) => first < actionBegan && actionBegan - last < MAX_TICK_MS);
    return rhythm.first < actionBegan || heldUp || (!this.looked && rhythm.count > 3 * TICKS);
  }

  read() {
    for (const element of this.unread) {
      const ticking = (this.rhythms.get(element)?.count ?? 0) > 2 * TICKS;
      const text = ticking ? '' : messageIn(element);
      if (text && this.said.get(element) !== text) {
        this.say(text);
        notePassingAlert(element);
      }
      this.said.set(element, text);
    }
    this.unread.clear();
  }

  /** @param {string} text */
  say(text) {
    const known = [...this.messages].some((other) => other.includes(text));
    if (!known && this.messages.size < MAX_MESSAGES) this.messages.add(text);
  }

  /** @param {Event} event */
  hearScroll(event) {
    this.scrolledAt = performance.now();
    if (this.scrolling.size < MAX_CHANGED) this.scrolling.add(event.target);
  }

  /** Whether a key that may scroll has been pressed since this was last asked. */
  takeScrollKey() {
    const pressed = this.scrollKey;
    this.scrollKey = false;
    return pressed;
  }

  /** A scroll that the layout causes has no end event, so one that stands still counts as over. */
  isScrolling() {
    return this.scrolling.size > 0 && performance.now() - this.scrolledAt < MAX_SCROLL_STEP_MS;
  }

  /** @param {Event} event */
  hearRefusal(event) {
    const field = /** @type {HTMLInputElement} */ (event.target);
    // Chrome gives the focus to the one field that it complains of. A script's checkValidity() shows nothing.
    after(0).then(() => {
      if (event.defaultPrevented || !field.matches(':focus,:user-invalid')) return;
      this.say(refusalOf(field));
      noteRefusedField(field);
    });
  }

  /** Returns the messages since the last look, and starts afresh. */
  takeMessages() {
    this.read();
    const messages = [...this.messages];
    this.messages.clear();
    this.changed.clear();
    this.scrolling.clear();
    this.busyBefore = new Set([...spinners(0), document.body ? busySignIn(document.body) : '']);
    this.observe(allRoots());
    this.looked = true;
    return messages;
  }

  stop() {
    this.observer.disconnect();
    this.listening.abort();
    current = undefined;
  }
}
