// The first half of a snapshot: what on the page is worth a line. It reads no names, so both paths share it.

import { imageOf } from '../dom/boxes.js';
import { CONTROL_ROLES, isEditingHost } from '../dom/controls.js';
import { frameIds } from '../dom/frames.js';
import { isOnTop } from '../dom/layers.js';
import { queryEach } from '../dom/query.js';
import { tidy } from '../dom/strings.js';
import { forEachPart } from '../dom/text.js';
import { isClosedDetails, isRendered, isVisible } from '../dom/visibility.js';
import { forEachChildElement, shadowOf } from '../dom/walk.js';
import { askedElements, internalRole } from '../name/internals.js';
import { actsByItself, isSortable, mayInvite, namesAction, PointerRules } from './invites.js';

/**
 * @typedef {object} Item
 * @property {'control' | 'clickable' | 'stand-in' | 'group' | 'heading' | 'image' | 'text' | 'frame'} kind
 * @property {Element} element
 * @property {Item | null} group the dialog, form or the like that holds it
 * @property {Element | null} heading the last heading before it
 * @property {string} [text]
 */

/**
 * @typedef {object} Surroundings
 * @property {Item | null} group
 * @property {boolean} pointer
 * @property {boolean} named
 * @property {boolean} inControl
 * @property {boolean} delegated
 * @property {Element} [clickable] the nearest plain element around that takes clicks
 * @property {number} [weighUntil] the amount of loose text past which more decides nothing for the element around
 * @property {{seen: boolean}} [hidden] set under aria-hidden, with whether a control there was found on top
 */

const GROUP_TAGS = new Set(['dialog', 'form', 'fieldset', 'nav']);
const GROUP_ROLES = new Set(
  'alertdialog dialog form group menu menubar navigation radiogroup search tablist toolbar tree'.split(' '),
);
const LIST_TAGS = new Set(['ul', 'ol', 'table', 'tbody']);
const CONTROL_TAGS = new Set(['button', 'input', 'select', 'textarea']);
const OPAQUE_TAGS = new Set(['select', 'textarea', 'input', 'iframe', 'frame', 'video', 'audio', 'canvas']);

const MAY_BE_ITEM = `${[...CONTROL_TAGS, ...GROUP_TAGS]},[role],[contenteditable],label,summary,map,
  iframe,frame,object,embed,body,h1,h2,h3,h4,h5,h6`.split(',');

/** Past this much text, an element that has a listener and holds controls is taken to delegate for its content. */
const MAX_CLICKABLE_TEXT = 300;

export class Walk {
  /** @param {Set<Element> | WeakSet<Element>} listening @param {boolean} withText @param {{has(element: Element): boolean}} [skipped] */
  constructor(listening, withText, skipped) {
    this.listening = listening;
    this.skipped = skipped;
    this.paths = !withText && listening instanceof Set ? pathsToItems(listening) : undefined;
    this.withText = withText;
    /** @type {(Item | null)[]} null where a candidate was withdrawn */
    this.items = [];
    /** @type {Element | null} */
    this.heading = null;
    this.pointerRules = new PointerRules();
    this.controls = 0;
    this.looseText = 0;
    this.run = '';
    /** @type {Item | null} */
    this.runGroup = null;
  }

  /** @param {Element} root @returns {Item[]} */
  from(root) {
    this.visit(root, { group: null, pointer: false, named: false, inControl: false, delegated: false });
    this.endRun(root);
    return this.items.filter((item) => item !== null);
  }

  /** @param {Item['kind']} kind @param {Element} element @param {Surroundings} around */
  add(kind, element, around) {
    this.endRun(element);
    const item = { kind, element, group: around.group, heading: this.heading };
    this.items.push(item);
    return item;
  }

  /** Text is gathered until a block or a control ends it. @param {Element} element */
  endRun(element) {
    if (!this.run) return;
    const text = tidy(this.run, Number.POSITIVE_INFINITY).replace(/^(\| ?)+|( ?\|)+$/g, '');
    if (text) this.items.push({ kind: 'text', element, group: this.runGroup, heading: null, text });
    this.run = '';
  }

  /** @param {Element} element @param {Surroundings} around */
  visit(element, around) {
    const tag = element.localName;
    if (tag === 'map') return this.visitMap(element, around);
    if (this.skipped?.has(element) || !isRendered(element) || element.hasAttribute('inert')) return;
    if (element.getAttribute('aria-hidden') === 'true' && tag !== 'body' && tag !== 'html' && !around.hidden) {
      if (around.inControl) return;
      // An author may forget to unhide a dialog.
      if (!(element.matches('dialog,[role*=dialog]') && isOnTop(element)))
        around = { ...around, named: true, hidden: { seen: false } };
    }
    const style = getComputedStyle(element);
    const { cursor } = style;
    const pointer = cursor === 'pointer';
    let kind = this.kindOf(element, tag, cursor, around);
    if (kind && around.hidden && !showsAnyway(element, kind, around.hidden)) kind = null;
    const shown = (!kind && !this.withText) || style.visibility === 'visible';
    const display = this.withText ? style.display : 'inline';
    const block = display !== 'table-cell' && !/^(inline|contents|ruby)/.test(display);
    if (block) this.endRun(element);
    else if (this.withText && tag === 'br') this.run += ' ';
    else if (display === 'table-cell') this.run += ' | ';

    const item = kind && shown ? this.add(kind, element, around) : null;
    const [at, controlsBefore, textBefore] = [this.items.length - 1, this.controls, this.looseText];
    if (/^h[1-6]$/.test(tag) || kind === 'heading') this.heading = element;
    const isLeaf = kind === 'control' && shown && !element.firstElementChild && !shadowOf(element) && !this.withText;
    if (!isLeaf && !OPAQUE_TAGS.has(tag) && !(kind === 'control' && isEditingHost(element))) {
      this.visitChildren(element, shown, this.inside(element, item, pointer, around));
    }
    if (block) this.endRun(element);
    // A menu that is shut is its own button.
    const shut = item?.kind === 'group' && element.role === 'menu' && this.controls === controlsBefore;
    if (shut && this.invitesClicks(element, tag, cursor, around)) item.kind = 'clickable';
    if (item?.kind === 'clickable' && !this.earnsLine(element, pointer, controlsBefore, textBefore))
      this.items[at] = null;
    else if (item?.kind === 'control' || item?.kind === 'clickable' || item?.kind === 'stand-in') {
      this.controls++;
      this.looseText = textBefore;
    }
  }

  /** @param {Element} element @param {Item | null} item @param {boolean} pointer @param {Surroundings} around */
  inside(element, item, pointer, around) {
    const tag = element.localName;
    const kind = item?.kind;
    const holdsOptions = kind === 'control' && /^(listbox|combobox)$/.test(element.role ?? '');
    const labels = element instanceof HTMLLabelElement && !!element.control;
    const list = LIST_TAGS.has(tag);
    const delegated = list && (around.delegated || this.listening.has(element) || (pointer && !around.pointer));
    if (!kind && !labels && pointer === around.pointer && delegated === around.delegated) return around;
    const weighed = kind === 'clickable' || (kind === 'group' && element.role === 'menu');
    const spoken = kind === 'control' || kind === 'stand-in' || kind === 'heading' || labels;
    return {
      group: kind === 'group' || (holdsOptions && element.role === 'listbox') ? item : around.group,
      pointer,
      named:
        around.named || (spoken && !holdsOptions) || (kind === 'clickable' && (element.textContent?.length ?? 0) < 100),
      inControl: around.inControl || (kind === 'control' && !holdsOptions) || labels,
      delegated,
      clickable: kind === 'clickable' ? element : around.clickable,
      weighUntil: weighed ? this.looseText + MAX_CLICKABLE_TEXT : kind === 'control' ? undefined : around.weighUntil,
      hidden: around.hidden,
    };
  }

  /** @param {Element} element @param {boolean} shown @param {Surroundings} around */
  visitChildren(element, shown, around) {
    const textCounts = this.withText || this.looseText <= (around.weighUntil ?? -1);
    if (textCounts) {
      const showsText = shown && !isClosedDetails(element);
      forEachPart(
        element,
        (child) => this.visit(child, around),
        (text) => showsText && this.addText(text, around),
      );
      return;
    }
    const anyMayInvite = around.delegated || this.listening.has(element) || (around.pointer && around.clickable);
    const paths = anyMayInvite ? undefined : this.paths;
    forEachChildElement(element, (child) => {
      if (!paths || paths.has(child)) this.visit(child, around);
    });
  }

  /** @param {string} text @param {Surroundings} around */
  addText(text, around) {
    this.looseText += text.trim().length;
    if (!this.withText || around.named) return;
    this.run += text;
    this.runGroup = around.group;
  }

  /** @param {Element} map @param {Surroundings} around */
  visitMap(map, around) {
    for (const area of map.querySelectorAll('area')) {
      if (area.href && imageOf(area)?.checkVisibility()) this.add('control', area, around);
    }
  }

  /** @param {Element} element @param {string} tag @param {string} cursor @param {Surroundings} around
   * @returns {Item['kind'] | null} */
  kindOf(element, tag, cursor, around) {
    if (CONTROL_TAGS.has(tag) || (tag === 'a' && element.hasAttribute('href'))) return 'control';
    if (frameIds.has(element) || tag === 'iframe') return isVisible(element) ? 'frame' : null;
    const roles = element.getAttribute('role')?.toLowerCase().split(/\s+/) ?? [internalRole(element) ?? ''];
    if (roles.some((role) => CONTROL_ROLES.has(role))) return 'control';
    if (tag === 'summary' || (element.hasAttribute('contenteditable') && isEditingHost(element))) return 'control';
    if (tag === 'body' && document.designMode === 'on') return 'control';
    if (element instanceof HTMLLabelElement && element.control) {
      const control = element.control;
      const hidden = !control.checkVisibility({ visibilityProperty: true }) || control.ariaHidden === 'true';
      return hidden && control.matches('[type=checkbox],[type=radio],[type=file]') ? 'stand-in' : null;
    }
    if (GROUP_TAGS.has(tag) || GROUP_ROLES.has(roles[0])) return 'group';
    if (this.invitesClicks(element, tag, cursor, around)) return 'clickable';
    if (!this.withText) return null;
    if (/^h[1-6]$/.test(tag) || roles[0] === 'heading') return 'heading';
    return tag === 'img' && element.getAttribute('alt') && !around.named ? 'image' : null;
  }

  /** @param {Element} element @param {string} tag @param {string} cursor @param {Surroundings} around */
  invitesClicks(element, tag, cursor, around) {
    if (tag === 'body' || tag === 'html' || LIST_TAGS.has(tag)) return false;
    if (this.listening.has(element) || element.getAttribute('draggable') === 'true') return !around.inControl;
    if (around.delegated && (tag === 'li' || tag === 'tr')) return true;
    if (tag === 'video') return element.hasAttribute('controls') || (cursor === 'pointer' && !around.pointer);
    if (around.inControl) return false;
    if ((cursor === 'pointer' && !around.pointer) || namesAction(element)) return true;
    if (cursor === 'pointer' && around.clickable && actsByItself(element, around.clickable, this.pointerRules))
      return true;
    return isSortable(element, cursor, (list) => dropZones.has(list) && this.listening.has(list));
  }

  /** A mere wrapper of controls, or a whole region that delegates, is no target of its own.
   * @param {Element} element @param {boolean} pointer @param {number} controlsBefore @param {number} textBefore */
  earnsLine(element, pointer, controlsBefore, textBefore) {
    const text = this.looseText - textBefore;
    const holds = this.controls - controlsBefore;
    if (holds && !text) return element.getAttribute('draggable') === 'true' || dropZones.has(element);
    return (
      (pointer || dropZones.has(element) || !holds || (text <= MAX_CLICKABLE_TEXT && holds <= 8)) && isVisible(element)
    );
  }
}

/** The elements that may be items or hold one, if that can be told without a walk. @param {Set<Element>} listening */
function pathsToItems(listening) {
  const inviting = mayInvite();
  if (!inviting) return undefined;
  /** @type {Set<Element>} */
  const paths = new Set();
  for (const candidates of [inviting, listening, askedElements(), queryEach(MAY_BE_ITEM)]) {
    for (const candidate of candidates) {
      for (let step = /** @type {Element | null} */ (candidate); step && !paths.has(step); step = step.parentElement)
        paths.add(step);
    }
  }
  return paths;
}

/** Under aria-hidden lies the page behind a scripted modal, but also controls that a person sees and uses.
 * @param {Element} element @param {Item['kind']} kind @param {{seen: boolean}} hidden */
function showsAnyway(element, kind, hidden) {
  if (kind !== 'control' && kind !== 'clickable' && kind !== 'stand-in') return false;
  const onTop = isOnTop(element) ?? hidden.seen;
  hidden.seen ||= onTop;
  return onTop;
}

/** @type {WeakSet<Element>} elements that listen for a drop, which stay targets whatever they hold */
export const dropZones = new WeakSet();

/** @param {Item} item */
export function isTarget(item) {
  return item.kind === 'control' || item.kind === 'clickable' || item.kind === 'stand-in';
}

/** @type {Map<number, WeakRef<Element>>} by backend node id; only the host can see listeners */
export const listenerNodes = new Map();

/** @type {WeakSet<Element>} */
const everListening = new WeakSet();

/** @param {number} id @param {Element} element */
export function addListener(id, element) {
  listenerNodes.set(id, new WeakRef(element));
  everListening.add(element);
}

/** The elements that listened for presses at some snapshot or look. */
export function knownListeners() {
  return everListening;
}
