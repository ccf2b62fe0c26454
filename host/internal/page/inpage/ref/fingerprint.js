// A fingerprint is what shows that a rebuilt element is the same control as the one that it replaced.

import { memoized } from '../dom/cache.js';
import { isControl, isField, NATIVE_CONTROLS } from '../dom/controls.js';
import { isPopup } from '../dom/layers.js';
import { queryDeep } from '../dom/query.js';
import { areAlike, isRow, makeOf } from '../dom/rows.js';
import { isWordy, tidy } from '../dom/strings.js';
import { forEachPart, forEachText } from '../dom/text.js';
import { isRendered } from '../dom/visibility.js';
import { lineage, renderedChildren, renderedParent, STOP } from '../dom/walk.js';
import { inferName } from '../name/infer.js';
import { approximateName } from '../name/names.js';
import { MAX_VIEW_TEXTS, withoutCounts } from './compare.js';

/** @typedef {import('./compare.js').Fingerprint} Fingerprint */
/** @typedef {{texts: string[], headings: string[], values: string[]}} Reading */
/** @typedef {{depth: number, rows: Element[], popup?: Element, view?: Element, navigation?: Element, bar?: Element}} Place */

const PRESSABLE = 'button,[role=button],[role=switch],[role=checkbox]';
const LINKS = 'a[href*="/"]:not([href^="javascript:" i],[onclick],[role=button],[data-method])';
const UNREAD = 'script,style,select,textarea,[contenteditable],[hidden],[role=menu],[role=listbox]';
const TRANSIENT = 'nav,[role=navigation],[role=status],[role=alert],[role=timer],[class*=toast],[class*=snackbar]';
const HEADINGS = 'h1,h2,h3,[role=heading]';
const VIEWS = 'main,aside,[role=main],body,html';
const BARS = 'header,aside,[role=banner],[role=complementary],[class~=sidebar],[id=sidebar]';
const SEARCH = '[type=search],[role=search],[role=searchbox],input[placeholder*=search i]';
/** A header's button of any other name may act on the record that the view shows. */
const OF_APPLICATION =
  /^((main|my|open|toggle) )?(account|apps|compose|feedback|help|home|menu|notifications|profile|search|settings|support)$/i;
const MAX_ROW_TEXT = 600;
const MAX_VIEW_ELEMENTS = 500;

/** @type {Set<string>} the last values that were typed, which say nothing of the record that a form shows */
export const typed = new Set();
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

/** A row's words, apart from those on its buttons. Styles are not asked, since hovering changes them. @param {Element} row */
function readRow(row) {
  /** @type {{texts: string[], buttons: string[]}} */
  const read = { texts: [], buttons: [] };
  let left = MAX_ROW_TEXT;
  const enters = (/** @type {Element} */ inner) => {
    if (inner.matches(UNREAD)) return false;
    if (!inner.matches(PRESSABLE)) return true;
    if (/\p{L}/u.test(inner.textContent) && !inner.ariaPressed) read.buttons.push(tidy(inner.textContent));
    return false;
  };
  forEachText(row, enters, (text) => {
    if (!isWordy(text)) return undefined;
    read.texts.push(tidy(text, MAX_ROW_TEXT));
    left -= text.length;
    return left <= 0 && STOP;
  });
  return read;
}

/** Whether it is one record of a list. Records come and go while the view stays the same. @param {Element} element */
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
    const onElement = (/** @type {Element} */ child) => {
      if (left-- <= 0 || child.matches(`${UNREAD},${PRESSABLE},${TRANSIENT}`) || !isRendered(child)) return;
      if (child.matches(HEADINGS)) gather(child, read.headings);
      else if (into === read.headings || child.localName === 'a') gather(child, into);
      else if (getComputedStyle(child).cursor !== 'pointer' && !isListed(child) && (inPopup || !isPopup(child)))
        gather(child, into);
    };
    forEachPart(parent, onElement, (text) => {
      if (into.length < MAX_VIEW_TEXTS && isWordy(text))
        into.push(inPopup ? tidy(text, 300) : withoutCounts(tidy(text, 300)));
    });
  };
  gather(part, read.texts);
  const fields = [...part.querySelectorAll('input')].slice(0, 4);
  read.values = fields.flatMap(
    (field) => (/^(text|email|tel|url|number|date|time|datetime-local|month)$/.test(field.type) && field.value) || [],
  );
  return read;
}

/** The outermost element that contains nothing but a part, and so has no more to read. @param {Element} part */
function withWrappers(part) {
  for (let outer = renderedParent(part); outer && !part.matches(HEADINGS); outer = renderedParent(part)) {
    if (part.previousElementSibling || part.nextElementSibling) break;
    const says = (/** @type {Node} */ node) => node instanceof Element || (node instanceof Text && isWordy(node.data));
    if (renderedChildren(outer).some((child) => child !== part && says(child))) break;
    part = outer;
  }
  return part;
}

/** Whether a header or a side bar is the application's own: it lies outside the content, and leads to other views.
 * @param {Element} bar */
function isOfApplication(bar) {
  if (bar.parentElement?.closest('main,[role=main],article,section,form')) return false;
  if (bar.querySelector(`nav,[role=navigation],${SEARCH}`) || bar.querySelectorAll(LINKS).length >= 3) return true;
  const isEntry = (/** @type {Element} */ part) =>
    !part.matches(PRESSABLE) &&
    areAlike(part, part.previousElementSibling) &&
    areAlike(part, part.nextElementSibling) &&
    getComputedStyle(part).cursor === 'pointer';
  return [...bar.querySelectorAll('*')].slice(0, 200).some(isEntry);
}

/** Whether a control of the application's bar is the same in every view. @param {Element} element @param {string} name @param {Element} bar */
function outlivesView(element, name, bar) {
  if (element.matches(SEARCH) || OF_APPLICATION.test(name)) return true;
  const hasTwin = (/** @type {Element} */ part) =>
    areAlike(part, part.previousElementSibling) || areAlike(part, part.nextElementSibling);
  const isInList = lineage(element)
    .slice(0, 2)
    .some((part) => bar.contains(part.parentElement) && hasTwin(part));
  return isInList && !element.matches(PRESSABLE) && !bar.matches('header,[role=banner]');
}

/** The attributes by which a control outside any row names its record. @param {Element} element */
function recordMarks(element) {
  const names = element
    .getAttributeNames()
    .filter((name) => /^(href|onclick|data-(?!test)([\w-]+-)?(id|key))$/.test(name));
  return names.map((name) => element.getAttribute(name));
}

/** Takes fingerprints and caches what it reads, so an instance is good only until the page changes. */
export class Fingerprints {
  of = memoized((/** @type {Element} */ element) => this.take(element));
  name = memoized((/** @type {Element} */ element) => {
    const hasOwnText = !isControl(element) && !isField(element) && !element.ariaLabel;
    const name = (hasOwnText && this.readRow(element).texts.join(' ')) || approximateName(element);
    return isWordy(name) ? name : `${name} ${inferName(element)}`;
  });
  /** The rendered elements of a tag, by their make. */
  makes = memoized((/** @type {string} */ tag) =>
    Map.groupBy(queryDeep(CSS.escape(tag)), (element) => this.make(element)),
  );
  depths = memoized((/** @type {Element[]} */ candidates) => Map.groupBy(candidates, (element) => this.depth(element)));
  names = memoized((/** @type {Element[]} */ candidates) => Map.groupBy(candidates.filter(isRendered), this.name));
  keys = memoized((/** @type {Element[]} */ namesakes) => Map.groupBy(namesakes, (element) => this.of(element).key));
  readRow = memoized(readRow);
  readView = memoized((/** @type {Element} */ part) => readView(part, !!this.placeOf(part).popup));

  /** @type {Map<Element | null, Place>} */
  places = new Map([[null, { depth: 0, rows: [] }]]);

  /** The rows, popup and view around an element, itself included. @param {Element} element */
  placeOf(element) {
    const unplaced = [];
    /** @type {Element | null} */
    let outer = element;
    for (; outer && !this.places.has(outer); outer = renderedParent(outer)) unplaced.push(outer);
    let place = /** @type {Place} */ (this.places.get(outer));
    for (const inner of unplaced.reverse()) {
      place = { ...place, depth: place.depth + 1 };
      if (!place.bar && inner.matches(BARS) && isOfApplication(inner)) place.bar = inner;
      if (inner.matches(VIEWS)) place.view = inner;
      else if (inner.matches('nav,[role=navigation]')) place.navigation = inner;
      else if (isPopup(inner)) place.popup = inner;
      else if (isRow(inner) && this.readRow(inner).texts.length) place.rows = [inner, ...place.rows];
      this.places.set(inner, place);
    }
    return place;
  }

  /** @param {Element} element */
  make(element) {
    return isControl(element)
      ? `${element.localName} ${element.role} ${element.getAttribute('type')}`
      : makeOf(element);
  }

  /** Plain elements that lie in each other share their text, and differ in depth. @param {Element} element */
  depth(element) {
    return isControl(element) ? 0 : this.placeOf(element).depth;
  }

  /** @param {Fingerprint} fingerprint @returns {Map<string, Element[]>} the elements of its make, by name */
  candidates({ tag, make, depth }) {
    return this.names(this.depths(this.makes(tag).get(make) ?? []).get(depth) ?? []);
  }

  /** @param {Fingerprint} fingerprint @returns {Element[]} the elements that have its key now */
  matching(fingerprint) {
    return this.keys(this.candidates(fingerprint).get(fingerprint.name) ?? []).get(fingerprint.key) ?? [];
  }

  /** @param {Element} element @returns {Fingerprint} */
  take(element) {
    const { rows, popup, view = element, navigation, bar } = this.placeOf(element);
    const [make, depth, name] = [this.make(element), this.depth(element), this.name(element)];
    const listed = rows.length > 0 && this.isListed(rows[0]);
    // A toolbar can pass for a row.
    const row = (rows[0] ? this.readRow(rows[0]).texts : []).map((text) => (listed ? text : withoutCounts(text)));
    const outerRows = rows.slice(1).map((outer, index) => this.captionOf(outer, rows[index]));
    const own = { tag: element.localName, make, depth, name, row };
    // An entry of the site's navigation, or a link to an address, means the same in every view.
    const isEntry = navigation && (!element.matches(PRESSABLE) || this.marksCurrentPage(navigation));
    if (!popup && (isEntry || element.matches(LINKS))) {
      return {
        ...own,
        key: JSON.stringify([make, depth, name, row, outerRows, recordMarks(element)]),
        around: [],
        values: [],
      };
    }
    // So does a control of the application's header or side bar, for as long as that says the same.
    if (bar && !popup && outlivesView(element, name, bar)) {
      const { texts, headings, values } = this.readView(bar);
      const trail = bar.querySelector('[aria-label*=breadcrumb i],[class*=breadcrumb]')?.textContent;
      const key = JSON.stringify([make, depth, name, row, outerRows, recordMarks(element), headings, trail]);
      return { ...own, key, around: [texts], values };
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

  /** Buttons in a <nav> lead to pages if one is marked as the current page. Otherwise they are a toolbar. */
  marksCurrentPage = memoized(
    (/** @type {Element} */ navigation) => !!navigation.querySelector('[aria-current],.active,.current'),
  );

  /** What an outer row says before its inner rows begin. @param {Element} outer @param {Element} inner */
  captionOf(outer, inner) {
    const first = this.readRow(outer).texts[0];
    const list = renderedParent(inner) ?? inner;
    return list !== outer && first === this.readRow(list).texts[0] ? '' : withoutCounts(first);
  }

  /** The words on a row's buttons that its neighbours lack, as when a record's name is a button. */
  ownButtons = memoized((/** @type {Element} */ row) => {
    const neighbours = [row.previousElementSibling, row.nextElementSibling].filter((other) => other !== null);
    const common = neighbours.flatMap((other) => this.readRow(other).buttons);
    return this.readRow(row).buttons.filter((words) => !common.includes(words));
  });

  /** @type {(part: Element | null) => string[]} the texts of the smallest part around that has any */
  textsNear = memoized((part) => {
    for (; part; part = renderedParent(withWrappers(part))) {
      const { texts, headings } = this.readView(part);
      if (texts.length || headings.length) return [...headings, ...texts];
    }
    return [];
  });

  /** The element that most likely took the place of one that is gone. @param {Fingerprint} gone */
  successor(gone) {
    const candidates = this.candidates(gone);
    const namesakes = candidates.get(gone.name) ?? [];
    const digitless = (/** @type {string} */ name) => name.replace(/[^\p{L}]/gu, '');
    const renamed = [...candidates].flatMap(([name, elements]) =>
      digitless(name) === digitless(gone.name) ? elements : [],
    );
    const sharing = (/** @type {Element[]} */ elements, /** @type {number} */ count) =>
      elements.filter((element) => {
        const { row } = this.of(element);
        return gone.row.length > 0 && gone.row.slice(0, count).every((text, index) => text === row[index]);
      });
    const guesses = [
      () => sharing(namesakes, Infinity),
      () => sharing(renamed, Infinity),
      () => sharing([...candidates.values()].flat(), Infinity),
      () => sharing(namesakes, 1),
      () => namesakes,
      () => renamed,
    ];
    return guesses.map((guess) => guess()).find((found) => found.length === 1)?.[0];
  }
}
