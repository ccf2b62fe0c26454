// What shows that a rebuilt element is the same thing as the one that it replaced.

import { memoized } from '../dom/cache.js';
import { isControl, isField, NATIVE_CONTROLS } from '../dom/controls.js';
import { isPopup } from '../dom/layers.js';
import { queryDeep } from '../dom/query.js';
import { areAlike, isRow, makeOf } from '../dom/rows.js';
import { isWordy, tidy } from '../dom/strings.js';
import { isRendered } from '../dom/visibility.js';
import { lineage, renderedChildren, renderedParent } from '../dom/walk.js';
import { inferName } from '../name/infer.js';
import { approximateName } from '../name/names.js';

/**
 * @typedef {object} Identity
 * @property {string} tag
 * @property {string} make
 * @property {number} depth of a plain element, and 0 for a control
 * @property {string} name
 * @property {string[]} row the texts of its row
 * @property {string} key all that must stay equal: make, name, row, address and headings
 * @property {string[][]} around lists of texts that may grow or shrink, as when a message appears, but not change
 * @property {string[]} values of the fields in its view
 */
/** @typedef {{texts: string[], headings: string[], values: string[]}} Reading */

const BUTTONS = 'button,[role=button],[role=switch],[role=checkbox]';
const LINKS = 'a[href*="/"]:not([href^="javascript:" i],[onclick],[role=button],[data-method])';
const UNREAD = 'script,style,select,textarea,[contenteditable],[hidden],[role=menu],[role=listbox]';
const PASSING = 'nav,[role=navigation],[role=status],[role=alert],[role=timer],[class*=toast],[class*=snackbar],time';
const HEADINGS = 'h1,h2,h3,[role=heading]';
const VIEWS = 'main,aside,[role=main],body,html';
/** Counts and clocks change while a view stays about the same thing. Other numbers may name a record. */
const COUNTS =
  /\(\d+\)|\d+\s*[-–]\s*\d+ of \d+|^\d+(?: of \d+)?(?= \p{Ll})|\d+(?= (?:selected|unread|items?|results?)\b)|\d+:\d\d(?::\d\d)?|(?<=\b(?:[Tt]otal|[Cc]ount|[Uu]nread|\p{L}+ed):\s?)[^\p{L}]+$/gu;
const MAX_ROW_TEXT = 600;
const MAX_VIEW_TEXTS = 12;
const MAX_VIEW_ELEMENTS = 500;

/** @type {Set<string>} the last values that were typed, which say nothing of the record that a form shows */
const typed = new Set();
/** Counts the times that a popup was left. "Are you sure?" may be about another record the next time. */
let popupsLeft = 0;

export function watchTyping() {
  const note = (/** @type {Event} */ event) => {
    const field = event.composedPath()[0];
    if (field instanceof HTMLInputElement && field.type !== 'password') typed.add(field.value);
    if (typed.size > 200) typed.delete(typed.values().next().value ?? '');
  };
  addEventListener('input', note, true);
}

/** @param {Element} target of an action */
export function noteTarget(target) {
  if (!lineage(target).some(isPopup)) popupsLeft++;
}

/** @param {Identity} before @param {Identity} now */
export function isSame(before, now) {
  const within = (/** @type {string[]} */ few, /** @type {string[]} */ many) =>
    few.every((text) => many.includes(text));
  const agree = (/** @type {string[]} */ a, /** @type {string[]} */ b) =>
    within(a, b) || within(b, a) || onlyPushedOut(a, b) || onlyPushedOut(b, a);
  const untyped = (/** @type {string[]} */ values) => values.filter((value) => !typed.has(value));
  return (
    before.key === now.key &&
    before.around.every((texts, index) => agree(texts, now.around[index])) &&
    agree(untyped(before.values), untyped(now.values))
  );
}

/** Only a view's first texts are read, so one that is added pushes the last out. @param {string[]} before @param {string[]} now */
function onlyPushedOut(before, now) {
  const kept = now.filter((text) => before.includes(text));
  const unbroken = kept.every((text, index) => text === before[index]) && kept.at(-1) === now.at(-1);
  return now.length === MAX_VIEW_TEXTS && kept.length >= MAX_VIEW_TEXTS - 2 && unbroken;
}

/** A row's words, apart from those on its buttons. Styles are not asked, since hovering changes them. @param {Element} row */
function readRow(row) {
  /** @type {{texts: string[], buttons: string[]}} */
  const read = { texts: [], buttons: [] };
  let left = MAX_ROW_TEXT;
  /** @param {Element} parent */
  const gather = (parent) => {
    for (const child of renderedChildren(parent)) {
      if (left <= 0) return;
      if (child instanceof Text && isWordy(child.data)) {
        read.texts.push(tidy(child.data, MAX_ROW_TEXT));
        left -= child.data.length;
      } else if (!(child instanceof Element) || child.matches(UNREAD)) continue;
      else if (!child.matches(BUTTONS)) gather(child);
      else if (/\p{L}/u.test(child.textContent) && !child.ariaPressed) read.buttons.push(tidy(child.textContent));
    }
  };
  gather(row);
  return read;
}

/** One of a list of records, whose coming and going leaves the view the same. @param {Element} element */
function isListed(element) {
  const other = [element.previousElementSibling, element.nextElementSibling].find((sibling) =>
    areAlike(element, sibling),
  );
  if (!other && !element.matches('tr,li')) return false;
  if (getComputedStyle(element).cursor === 'pointer') return true;
  const [own, others] = [element, other ?? element].map((row) => row.querySelector(NATIVE_CONTROLS));
  if (!own || own.localName !== others?.localName) return false;
  return (
    element.matches('tr,li') ||
    own.localName !== 'button' ||
    !isWordy(own.textContent) ||
    own.textContent === others.textContent
  );
}

/** The first plain texts of a part of the page, which say what it is about. @param {Element} part @param {boolean} inPopup @returns {Reading} */
function readView(part, inPopup) {
  /** @type {Reading} */
  const read = { texts: [], headings: [], values: [] };
  let left = MAX_VIEW_ELEMENTS;
  /** @param {Element} parent @param {string[]} into */
  const gather = (parent, into) => {
    for (const child of renderedChildren(parent)) {
      if (child instanceof Text && into.length < MAX_VIEW_TEXTS && isWordy(child.data)) {
        const text = tidy(child.data, 300);
        into.push(inPopup ? text : text.replace(COUNTS, ''));
      }
      if (!(child instanceof Element) || left-- <= 0) continue;
      if (child.matches(`${UNREAD},${BUTTONS},${PASSING}`) || !isRendered(child)) continue;
      if (child.matches(HEADINGS)) gather(child, read.headings);
      else if (into === read.headings || child.localName === 'a') gather(child, into);
      else if (getComputedStyle(child).cursor !== 'pointer' && !isListed(child) && (inPopup || !isPopup(child)))
        gather(child, into);
    }
  };
  gather(part, read.texts);
  const fields = [...part.querySelectorAll('input')].slice(0, 4);
  read.values = fields.flatMap((field) => (/^(text|email|tel|url)$/.test(field.type) && field.value) || []);
  return read;
}

/** The outermost element that holds nothing but a part, and so has no more to read. @param {Element} part */
function withWrappers(part) {
  for (let outer = renderedParent(part); outer && !part.matches(HEADINGS); outer = renderedParent(part)) {
    if (part.previousElementSibling || part.nextElementSibling) break;
    const says = (/** @type {Node} */ node) => node instanceof Element || (node instanceof Text && isWordy(node.data));
    if ([...renderedChildren(outer)].some((child) => child !== part && says(child))) break;
    part = outer;
  }
  return part;
}

/** The attributes by which a control outside any row names its record. @param {Element} element */
function recordMarks(element) {
  const names = element
    .getAttributeNames()
    .filter((name) => /^(href|onclick|data-(?!test)([\w-]+-)?(id|key))$/.test(name));
  return names.map((name) => element.getAttribute(name));
}

/** Works identities out for one state of the page, and must not be kept past it. */
export class Identities {
  of = memoized((/** @type {Element} */ element) => this.identify(element));
  name = memoized((/** @type {Element} */ element) => {
    const holdsText = !isControl(element) && !isField(element) && !element.ariaLabel;
    const name = (holdsText && this.readRow(element).texts.join(' ')) || approximateName(element);
    return isWordy(name) ? name : `${name} ${inferName(element)}`;
  });
  /** The rendered elements of a tag, by their make. */
  makes = memoized((/** @type {string} */ tag) =>
    Map.groupBy(queryDeep(CSS.escape(tag)), (element) => this.make(element)),
  );
  depths = memoized((/** @type {Element[]} */ kin) => Map.groupBy(kin, (element) => this.depth(element)));
  names = memoized((/** @type {Element[]} */ kin) => Map.groupBy(kin.filter(isRendered), this.name));
  keys = memoized((/** @type {Element[]} */ namesakes) => Map.groupBy(namesakes, (element) => this.of(element).key));
  readRow = memoized(readRow);
  readView = memoized((/** @type {Element} */ part) => readView(part, !!this.setting(part).popup));

  /** What holds an element, itself included.
   * @type {(element: Element) => {depth: number, rows: Element[], popup?: Element, view?: Element, navigation?: Element}} */
  setting = memoized((element) => {
    const parent = renderedParent(element);
    const outer = parent ? this.setting(parent) : { depth: 0, rows: [] };
    const own = { ...outer, depth: outer.depth + 1 };
    if (element.matches(VIEWS)) own.view = element;
    else if (element.matches('nav,[role=navigation]')) own.navigation = element;
    else if (isPopup(element)) own.popup = element;
    else if (isRow(element) && this.readRow(element).texts.length) own.rows = [element, ...outer.rows];
    return own;
  });

  /** @param {Element} element */
  make(element) {
    return isControl(element)
      ? `${element.localName} ${element.role} ${element.getAttribute('type')}`
      : makeOf(element);
  }

  /** Plain elements that lie in each other share their text, and differ in depth. @param {Element} element */
  depth(element) {
    return isControl(element) ? 0 : this.setting(element).depth;
  }

  /** @param {Identity} identity @returns {Map<string, Element[]>} the elements of its make, by name */
  kin({ tag, make, depth }) {
    return this.names(this.depths(this.makes(tag).get(make) ?? []).get(depth) ?? []);
  }

  /** @param {Identity} identity @returns {Element[]} the elements that have its key now */
  bearers(identity) {
    return this.keys(this.kin(identity).get(identity.name) ?? []).get(identity.key) ?? [];
  }

  /** @param {Element} element @returns {Identity} */
  identify(element) {
    const { rows, popup, view = element, navigation } = this.setting(element);
    const [make, depth, name] = [this.make(element), this.depth(element), this.name(element)];
    const listed = rows.length > 0 && this.isListed(rows[0]);
    // A toolbar can pass for a row.
    const row = (rows[0] ? this.readRow(rows[0]).texts : []).map((text) => (listed ? text : text.replace(COUNTS, '')));
    const outerRows = rows.slice(1).map((outer, index) => this.captionOf(outer, rows[index]));
    const own = { tag: element.localName, make, depth, name, row };
    // An entry of the site's navigation, or a link to an address, means the same in every view.
    const isEntry = navigation && (!element.matches(BUTTONS) || this.marksAPlace(navigation));
    if (!popup && (isEntry || element.matches(LINKS))) {
      return {
        ...own,
        key: JSON.stringify([make, depth, name, row, outerRows, recordMarks(element)]),
        around: [],
        values: [],
      };
    }
    const { texts, headings, values } = this.readView(popup ?? view);
    const place = [location.href, headings.slice(0, 2), popup && popupsLeft, !rows.length && recordMarks(element)];
    const near = listed ? [] : this.textsNear(renderedParent(rows[0] ?? element));
    return {
      ...own,
      key: JSON.stringify([make, depth, name, row, outerRows, place]),
      around: [rows[0] ? this.ownButtons(rows[0]) : [], listed && !popup ? texts.slice(0, 1) : texts, near],
      values: listed && !isField(element) ? [] : values,
    };
  }

  isListed = memoized(isListed);

  /** Buttons are entries if one of them says where the person is. A toolbar has no such button. */
  marksAPlace = memoized(
    (/** @type {Element} */ navigation) => !!navigation.querySelector('[aria-current],.active,.current'),
  );

  /** What an outer row says before its inner rows begin. @param {Element} outer @param {Element} inner */
  captionOf(outer, inner) {
    const first = this.readRow(outer).texts[0];
    const list = renderedParent(inner) ?? inner;
    return list !== outer && first === this.readRow(list).texts[0] ? '' : first.replace(COUNTS, '');
  }

  /** The words on a row's buttons that its neighbours lack, as when a record's name is a button. */
  ownButtons = memoized((/** @type {Element} */ row) => {
    const neighbours = [row.previousElementSibling, row.nextElementSibling].filter((other) => other !== null);
    const common = neighbours.flatMap((other) => this.readRow(other).buttons);
    return this.readRow(row).buttons.filter((words) => !common.includes(words));
  });

  /** @type {(part: Element | null) => string[]} the texts of the smallest part around that has any */
  textsNear = memoized((part) => {
    if (!part) return [];
    const { texts, headings } = this.readView(part);
    return texts.length || headings.length
      ? [...headings, ...texts]
      : this.textsNear(renderedParent(withWrappers(part)));
  });

  /** The element that most likely took the place of one that is gone. @param {Identity} gone */
  successor(gone) {
    const kin = this.kin(gone);
    const namesakes = kin.get(gone.name) ?? [];
    const digitless = (/** @type {string} */ name) => name.replace(/[^\p{L}]/gu, '');
    const renamed = [...kin].flatMap(([name, elements]) => (digitless(name) === digitless(gone.name) ? elements : []));
    const sharing = (/** @type {Element[]} */ elements, /** @type {number} */ count) =>
      elements.filter((element) => {
        const { row } = this.of(element);
        return gone.row.length > 0 && gone.row.slice(0, count).every((text, index) => text === row[index]);
      });
    const guesses = [
      () => sharing(namesakes, Infinity),
      () => sharing(renamed, Infinity),
      () => sharing([...kin.values()].flat(), Infinity),
      () => sharing(namesakes, 1),
      () => namesakes,
      () => renamed,
    ];
    return guesses.map((guess) => guess()).find((found) => found.length === 1)?.[0];
  }
}
