// Finds the controls on a page, with the groups around them. This alone decides what a control is. It reads no names.

import { imageOf } from '../dom/boxes.js';
import { CONTROL_ROLES, isEditingHost } from '../dom/controls.js';
import { frameIds } from '../dom/frames.js';
import { DIALOGS, isOnTop } from '../dom/layers.js';
import { queryEach } from '../dom/query.js';
import { tidy, wordSet } from '../dom/strings.js';
import { breaksLine, forEachPart } from '../dom/text.js';
import { hasBox, isClosedDetails, isDisplayed, isRendered, isVisible } from '../dom/visibility.js';
import { forEachChildElement, shadowOf, withAncestors } from '../dom/walk.js';
import { askedElements, internalRole } from '../name/internals.js';
import { actsByItself, isSortable, mayInvite, namesAction, PointerRules } from './invites.js';
import { dropZones } from './listeners.js';

/**
 * One thing that is worth a line. findItems() sets the first five properties, and model.js the others.
 * @typedef {object} Item
 * @property {'control' | 'clickable' | 'label' | 'group' | 'heading' | 'image' | 'text' | 'frame'} kind
 *   A `clickable` is a plain element that takes clicks. A `label` is one that is pressed in place of its hidden input.
 * @property {Element} element
 * @property {Item | null} group the dialog, form or the like around it
 * @property {Element | null} heading the last heading before it
 * @property {string} text of the kind `text`
 * @property {string} role
 * @property {string} name as it is shown
 * @property {boolean} inferred whether the name is a guess
 * @property {string} ownName what nameOf() gives. The ref goes stale when this changes.
 * @property {string[]} states
 * @property {number} ref 0 if it is no target
 * @property {string} context the text that tells it from its twins
 * @property {Element | undefined} row where that text comes from
 */

/**
 * @typedef {object} Surroundings
 * @property {Item | null} group
 * @property {boolean} pointer whether the parent has a pointer cursor
 * @property {boolean} named whether text here is part of some item's name, and so needs no line
 * @property {boolean} inControl
 * @property {boolean} delegated whether a list or a table around listens for its rows
 * @property {Element} [clickable] the nearest plain element around that takes clicks
 * @property {number} [countUntil] the value of looseText past which more text changes nothing for that element
 * @property {{seen: boolean}} [hidden] set under aria-hidden, with whether a control there was found on top
 */

/** @typedef {{withText?: boolean, skipped?: ReadonlyMap<Element, unknown>}} Options */

const GROUP_TAGS = wordSet('dialog form fieldset nav');
const GROUP_ROLES = wordSet(
  'alertdialog dialog form group menu menubar navigation radiogroup search tablist toolbar tree',
);
const LIST_TAGS = wordSet('ul ol table tbody');
const CONTROL_TAGS = wordSet('button input select textarea');
const OPAQUE_TAGS = wordSet('select textarea input iframe frame video audio canvas');

const MAY_BE_ITEM = `${[...CONTROL_TAGS, ...GROUP_TAGS]},[role],[contenteditable],label,summary,map,
  iframe,frame,object,embed,body,h1,h2,h3,h4,h5,h6`.split(',');

/** Past this much text, an element that has a listener and contains controls is taken to delegate for its content. */
const MAX_CLICKABLE_TEXT = 300;

/** @param {Element} root @param {Set<Element> | WeakSet<Element>} listening @param {Options} [options] @returns {Item[]} */
export function findItems(root, listening, options = {}) {
  const finder = new Finder(listening, options);
  finder.visit(root, { group: null, pointer: false, named: false, inControl: false, delegated: false });
  finder.endRun(root);
  return finder.items.filter((item) => item !== null);
}

/** Whether it is something to act on, and so gets a ref. @param {Item['kind'] | undefined} kind */
export function isTarget(kind) {
  return kind === 'control' || kind === 'clickable' || kind === 'label';
}

class Finder {
  /** @param {Set<Element> | WeakSet<Element>} listening @param {Options} options */
  constructor(listening, { withText = false, skipped }) {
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
    /** How many characters were passed that belong to no control. */
    this.looseText = 0;
    this.run = '';
    /** @type {Item | null} */
    this.runGroup = null;
  }

  /** @param {Item['kind']} kind @param {Element} element @param {Surroundings} around */
  add(kind, element, around) {
    this.endRun(element);
    const item = newItem(kind, element, around.group, this.heading, '');
    this.items.push(item);
    return item;
  }

  /** Text is gathered until a block or a control ends it. @param {Element} element */
  endRun(element) {
    if (!this.run) return;
    const text = tidy(this.run, Infinity).replace(/^(\| ?)+|( ?\|)+$/g, '');
    if (text) this.items.push(newItem('text', element, this.runGroup, null, text));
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
      if (!(element.matches(DIALOGS) && isOnTop(element))) around = { ...around, named: true, hidden: { seen: false } };
    }
    const style = getComputedStyle(element);
    const { cursor } = style;
    const pointer = cursor === 'pointer';
    let kind = this.kindOf(element, tag, cursor, around);
    if (kind && around.hidden && !showsAnyway(element, kind, around.hidden)) kind = null;
    const shown = (!kind && !this.withText) || style.visibility === 'visible';
    const display = this.withText ? style.display : 'inline';
    const block = this.withText && breaksLine(display);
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
    // A closed menu that takes clicks is the button that opens it.
    const shut = item?.kind === 'group' && element.role === 'menu' && this.controls === controlsBefore;
    if (shut && this.invitesClicks(element, tag, cursor, around)) item.kind = 'clickable';
    if (item?.kind === 'clickable' && !this.isOwnTarget(element, pointer, controlsBefore, textBefore))
      this.items[at] = null;
    else if (isTarget(item?.kind)) {
      this.controls++;
      this.looseText = textBefore;
    }
  }

  /** @param {Element} element @param {Item | null} item @param {boolean} pointer @param {Surroundings} around */
  inside(element, item, pointer, around) {
    const tag = element.localName;
    const kind = item?.kind;
    const hasOptions = kind === 'control' && /^(listbox|combobox)$/.test(element.role ?? '');
    const labels = element instanceof HTMLLabelElement && !!element.control;
    const list = LIST_TAGS.has(tag);
    const delegated = list && (around.delegated || this.listening.has(element) || (pointer && !around.pointer));
    if (!kind && !labels && pointer === around.pointer && delegated === around.delegated) return around;
    const undecided = kind === 'clickable' || (kind === 'group' && element.role === 'menu');
    const namedByContent = kind === 'control' || kind === 'label' || kind === 'heading' || labels;
    return {
      group: kind === 'group' || (hasOptions && element.role === 'listbox') ? item : around.group,
      pointer,
      named:
        around.named ||
        (namedByContent && !hasOptions) ||
        (kind === 'clickable' && (element.textContent?.length ?? 0) < 100),
      inControl: around.inControl || (kind === 'control' && !hasOptions) || labels,
      delegated,
      clickable: kind === 'clickable' ? element : around.clickable,
      countUntil: undecided ? this.looseText + MAX_CLICKABLE_TEXT : kind === 'control' ? undefined : around.countUntil,
      hidden: around.hidden,
    };
  }

  /** @param {Element} element @param {boolean} shown @param {Surroundings} around */
  visitChildren(element, shown, around) {
    const textCounts = this.withText || this.looseText <= (around.countUntil ?? -1);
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
      const image = imageOf(area);
      if (area.href && image && hasBox(image)) this.add('control', area, around);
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
      const hidden = !isDisplayed(control) || control.ariaHidden === 'true';
      return hidden && control.matches('[type=checkbox],[type=radio],[type=file]') ? 'label' : null;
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
  isOwnTarget(element, pointer, controlsBefore, textBefore) {
    const text = this.looseText - textBefore;
    const inside = this.controls - controlsBefore;
    if (inside && !text) return element.getAttribute('draggable') === 'true' || dropZones.has(element);
    return (
      (pointer || dropZones.has(element) || !inside || (text <= MAX_CLICKABLE_TEXT && inside <= 8)) &&
      isVisible(element)
    );
  }
}

/** aria-hidden usually marks the page behind a modal, but some pages put it on controls that a person sees and uses.
 * @param {Element} element @param {Item['kind']} kind @param {{seen: boolean}} hidden */
function showsAnyway(element, kind, hidden) {
  if (!isTarget(kind)) return false;
  const onTop = isOnTop(element) ?? hidden.seen;
  hidden.seen ||= onTop;
  return onTop;
}

/** All items have one shape, which keeps the loops over them fast.
 * @param {Item['kind']} kind @param {Element} element @param {Item | null} group @param {Element | null} heading
 * @param {string} text @returns {Item} */
function newItem(kind, element, group, heading, text) {
  // biome-ignore format: the rest is blank
  return { kind, element, group, heading, text,
    role: kind, name: text, inferred: false, ownName: '', states: [], ref: 0, context: '', row: undefined };
}

/** The elements that may be items or contain one, if that can be told without a walk. @param {Set<Element>} listening */
function pathsToItems(listening) {
  const inviting = mayInvite();
  return inviting && withAncestors(inviting.concat([...listening], askedElements(), queryEach(MAY_BE_ITEM)));
}
