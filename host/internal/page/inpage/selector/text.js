// Finds elements by the words that they show or are called by.

import { headingLevel, isControl, isField, NATIVE_CONTROLS } from '../dom/controls.js';
import { labelsOf } from '../dom/labels.js';
import { queryDeep } from '../dom/query.js';
import { tidy, wordSet } from '../dom/strings.js';
import { forEachText, leadingText } from '../dom/text.js';
import { isRendered, isShown, isVisible } from '../dom/visibility.js';
import { lineage, renderedParent } from '../dom/walk.js';
import { findItems, isTarget } from '../model/items.js';
import { everListening } from '../model/listeners.js';
import { drawnTick } from '../name/classes.js';
import { decorates, isIconWord } from '../name/icons.js';
import { explainGlyph, inferName, labelBeside } from '../name/infer.js';
import { approximateName } from '../name/names.js';
import { isAtHand, RANK } from './rivals.js';
import { fold } from './words.js';

/** @typedef {import('./words.js').Words} Words */
/** @typedef {import('./rivals.js').Match} Match */
/** @typedef {{text: string, node: Text, start: number, end: number}} Piece */

const UNREAD = wordSet('head noscript script select style template textarea title');
const NAMED =
  '[aria-label],[aria-labelledby],[title],[alt],[placeholder],input:is([type=button],[type=submit],[type=reset])';
const FIELDS = `input:not([type=hidden],[type=button],[type=submit],[type=reset]),select,textarea,[contenteditable],
  [role=textbox],[role=searchbox],[role=combobox],[role=listbox],[role=checkbox],[role=radio],[role=switch],
  [role=slider],[role=spinbutton]`;

/** A scope's folded text as one string, and the stretch that each text has in it. The words of icon fonts are kept apart.
 * @param {Element} scope @param {boolean} hiddenToo */
function readText(scope, hiddenToo) {
  let all = '';
  let endsInDigit = false;
  /** @type {Piece[]} */
  const pieces = [];
  /** @type {Element[]} */
  const icons = [];
  const enters = (/** @type {Element} */ inner) => !UNREAD.has(inner.localName) && (hiddenToo || isRendered(inner));
  forEachText(scope, enters, (text, node) => {
    const line = fold(text);
    if (!line) return;
    const parent = /^[a-z\d_]+$/.test(line) ? node.parentElement : null;
    if (parent && isIconWord(parent, line)) return void icons.push(parent);
    const sameNumber = endsInDigit && /^[.,]?\d/.test(text) && runsOn(pieces[pieces.length - 1].node, node);
    if (all && !sameNumber) all += ' ';
    pieces.push({ text, node, start: all.length, end: all.length + line.length });
    all += line;
    endsInDigit = /\d/.test(text[text.length - 1]);
  });
  return { text: all, pieces, icons };
}

/** Whether two texts are drawn as one, as when a search has marked half of a number. @param {Node} left @param {Node} right */
function runsOn(left, right) {
  const isBare = (/** @type {Element | null} */ element) => {
    if (!element || element.matches('td,th,div,sup,sub,del,s')) return false;
    const { display, marginInline } = getComputedStyle(element);
    return display === 'inline' && marginInline === '0px';
  };
  while (!left.nextSibling && isBare(left.parentElement)) left = /** @type {Element} */ (left.parentElement);
  while (!right.previousSibling && isBare(right.parentElement)) right = /** @type {Element} */ (right.parentElement);
  let next = left.nextSibling;
  while (next instanceof Comment) next = next.nextSibling;
  return next === right;
}

/** Its text, or else the words of its icons. @param {Element} element */
export function textIn(element) {
  const { text, icons } = readText(element, !isRendered(element));
  return /\p{L}/u.test(text) ? text : [...icons.map((icon) => icon.textContent), text].join(' ');
}

/** The short texts and names that are shown, for saying what comes nearest. @param {Element} scope */
export function textsIn(scope) {
  const texts = readText(scope, false).pieces.map(({ text }) => text);
  const names = queryDeep(NAMED, scope).filter(isVisible).flatMap(givenNames);
  return [...texts, ...names].map((text) => tidy(text, 60)).filter(Boolean);
}

/** @param {Element} element */
function invitesClicks(element) {
  // A listener on an element that contains controls is for those controls.
  const listens = (/** @type {Element} */ outer) =>
    (everListening.has(outer) || outer.hasAttribute('onclick')) && !outer.querySelector(NATIVE_CONTROLS);
  return (
    isControl(element) || getComputedStyle(element).cursor === 'pointer' || lineage(element).slice(0, 3).some(listens)
  );
}

/** The control or label that a text belongs to. @param {Element} element @param {Element} scope */
function ownerOf(element, scope) {
  const line = lineage(element);
  const owner = line
    .slice(0, line.indexOf(scope) + 1)
    .find((outer) => isControl(outer) || (outer instanceof HTMLLabelElement && outer.control));
  return owner && !owner.matches('[role=listbox],[role=textbox],:has([role=group])') ? owner : undefined;
}

/** @param {Words} words @param {Element} scope @param {boolean} [hiddenToo] @returns {Match[]} */
export function byShownText(words, scope, hiddenToo = false) {
  const { text, pieces, icons } = readText(scope, hiddenToo);
  /** @type {Piece[][]} */
  const runs = words.isPattern ? pieces.filter((piece) => words.isPartOf(piece.text)).map((piece) => [piece]) : [];
  let at = 0;
  for (const found of words.isPattern ? [] : text.matchAll(words.part)) {
    while (pieces[at].end <= found.index) at++;
    let last = at;
    while (pieces[last].end < found.index + found[0].length) last++;
    runs.push(pieces.slice(at, last + 1));
  }
  const lineOf = (/** @type {Piece[]} */ run) =>
    run.length === 1 ? run[0].text : text.slice(run[0].start, run[run.length - 1].end);
  return [
    ...runs.flatMap((run) => matchOf(words, run, lineOf(run), scope) ?? []),
    ...icons.flatMap((icon) => matchOfIcon(words, icon, scope) ?? []),
  ];
}

/** An icon's word names a control that has no other. Beside words it counts only as it is spelt, and last.
 * @param {Words} words @param {Element} icon @param {Element} scope @returns {Match | undefined} */
function matchOfIcon(words, icon, scope) {
  const word = icon.textContent.trim();
  if (!words.isAllOf(word) && !words.isAllOf(word.replaceAll('_', ' '))) return undefined;
  const owner = ownerOf(icon, scope);
  const element = owner ?? icon;
  if (!decorates(icon)) return { element, rank: invitesClicks(element) ? RANK.piece : RANK.icon };
  if (owner && words.text !== word) return undefined;
  return { element, rank: RANK.icon, partOf: owner && textIn(owner) };
}

/** @param {Words} words @param {Piece[]} run the texts that the words are in @param {string} line those as one
 * @param {Element} scope @returns {Match | undefined} */
function matchOf(words, run, line, scope) {
  const [first, last] = [run[0], run[run.length - 1]].map(({ node }) => lineage(renderedParent(node)));
  const container = first.find((outer) => last.includes(outer));
  if (!container) return undefined;
  // A match must not run from the end of one row into the next.
  if (first.slice(0, first.indexOf(container)).some((inner) => inner.matches('tr,li,p,button'))) return undefined;
  const restyled = getComputedStyle(container).textTransform !== 'none';
  const whole = words.isAllOf(line, restyled);
  if (!whole && words.exact) return undefined;
  const owner = ownerOf(container, scope);
  if (!whole) {
    const [element, pressable] = [owner ?? container, !!owner || invitesClicks(container)];
    if (words.isNearlyAllOf(line)) return { element, rank: pressable ? RANK.piece : RANK.plainPart };
    return { element, rank: pressable ? RANK.part : RANK.plainPart, partOf: line };
  }
  if (!owner) return { element: container, rank: invitesClicks(container) ? RANK.whole : RANK.plainWhole };
  const all = textIn(owner);
  if (words.isAllOf(all, restyled)) return { element: owner, rank: RANK.whole };
  const addsLittle = /^[^\p{L}\d]*(?:\d{1,3}|required|optional)?[^\p{L}\d]*$/iu.test(all.replace(fold(line), ''));
  return { element: owner, rank: RANK.piece, partOf: addsLittle ? undefined : all };
}

/** How some words match in the smallest part around an element that has them. @param {Words} words @param {Element} element */
export function byTextAround(words, element) {
  for (const outer of lineage(element)) {
    const found = byShownText(words, outer);
    if (found.length) return found;
  }
  return [];
}

/** @param {Element} element */
function givenNames(element) {
  const given = ['aria-label', 'title', 'alt', 'placeholder'].map((name) => element.getAttribute(name) ?? '');
  return element.matches('[aria-labelledby],input') ? [...given, approximateName(element)] : given;
}

/** @param {Words} words @param {Element} element @param {string[]} names @returns {Match[]} */
export function byNames(words, element, names) {
  if (names.some((name) => words.isAllOf(name))) return [{ element, rank: RANK.whole }];
  if (names.some((name) => words.isNearlyAllOf(name))) return [{ element, rank: RANK.piece }];
  const partOf = names.find((name) => words.isPartOf(name));
  return partOf ? [{ element, rank: RANK.part, partOf }] : [];
}

/** @param {Words} words @param {Element} scope @returns {Match[]} */
export function byText(words, scope) {
  const shown = byShownText(words, scope);
  const labels = new Set(shown.map(({ element }) => element));
  const named = queryDeep(NAMED, scope)
    .flatMap((element) => byNames(words, element, givenNames(element)))
    .filter(({ element }) => !labelsOf(element).some((label) => labels.has(label)))
    .map(({ element, rank, partOf }) => {
      const owner = ownerOf(element, scope);
      // A button that says "Search" is meant before the field that is called so. Actions on fields ask byLabel first.
      if (isField(element) && rank === RANK.whole) return { element, rank: RANK.piece };
      if (owner || invitesClicks(element)) return { element: owner ?? element, rank, partOf };
      return { element, rank: rank === RANK.whole ? RANK.plainWhole : RANK.plainPart, partOf };
    });
  const found = [...shown, ...named];
  if (found.some(({ element, rank }) => rank <= RANK.piece && isAtHand(element))) return found;
  const inferred = targetsIn(scope)
    .filter((element) => !isField(element) && !/\p{L}/u.test(approximateName(element)))
    .flatMap((element) => byNames(words, element, inferredNames(element, approximateName(element))));
  return found.length || inferred.length ? [...found, ...inferred] : byShownText(words, scope, true);
}

/** What a look may call a control whose name has no letters. @param {Element} element @param {string} name */
export function inferredNames(element, name) {
  const explained = name ? explainGlyph(element, name) : inferName(element);
  return explained === name ? [] : [explained, explained.slice(0, explained.length - name.length)].flatMap(spellings);
}

/** A name from markup, and its words: "add-allergy" and "add allergy". @param {string} name */
function spellings(name) {
  return [name, name.replace(/[-_]+/g, ' ')];
}

/** @param {Element} scope */
function targetsIn(scope) {
  return findItems(scope, everListening).flatMap(({ kind, element }) => (isTarget(kind) ? element : []));
}

/** @param {Element} field */
function labelTexts(field) {
  const labels = labelsOf(field).map((label) => leadingText(label, 300, (inner) => inner === field));
  const labelled = labels.length || field.matches('[aria-label],[aria-labelledby]');
  return [...labels, ...givenNames(field), ...(labelled ? [] : [labelBeside(field), ...spellings(inferName(field))])];
}

/** @param {Words} words @param {Element} scope @param {boolean} fieldsOnly @returns {Match[]} */
export function byLabel(words, scope, fieldsOnly) {
  const fields = queryDeep(FIELDS, scope).flatMap((field) =>
    byNames(
      words,
      field,
      field.matches('input') || isField(field) ? labelTexts(field) : [...labelTexts(field), approximateName(field)],
    ),
  );
  if (fields.some(({ element, rank }) => rank === RANK.whole && isAtHand(element))) return fields;
  // A dropdown or a switch that is made of <div>s has a label that is tied to nothing, or to a hidden field.
  const scripted = queryDeep('label', scope).flatMap((label) => {
    const control = /** @type {HTMLLabelElement} */ (label).control;
    const names = [leadingText(label, 300)];
    if ((control && isShown(control) && !/^button$|-/.test(control.localName)) || !byNames(words, label, names).length)
      return [];
    const target = control && isShown(control) ? control : targetAfter(label);
    return target ? byNames(words, target, names) : [];
  });
  const drawn = queryDeep('[class*=switch],[class*=toggle],[class*=checkbox]', scope)
    .filter(drawnTick)
    .flatMap((box) => byNames(words, box, [approximateName(box), labelBeside(box)]));
  const others = fieldsOnly ? [] : queryDeep('[aria-label],[aria-labelledby]', scope);
  const found = [
    ...fields,
    ...scripted,
    ...drawn,
    ...others.flatMap((element) => byNames(words, element, [approximateName(element)])),
  ];
  return found.length ? found : byCaption(words, scope, fieldsOnly);
}

/** A field that has a label of its own may also stand alone after a caption, as in a table of settings.
 * @param {Words} words @param {Element} scope @param {boolean} declaredOnly @returns {Match[]} */
function byCaption(words, scope, declaredOnly) {
  return byShownText(words, scope).flatMap(({ element, rank }) => {
    if (rank !== RANK.plainWhole || headingLevel(element)) return [];
    const caption = element.closest('th,dt,legend') ?? (declaredOnly ? null : (element.closest('td') ?? element));
    if (!caption || !words.isAllOf(textIn(caption))) return [];
    const next = caption.matches('legend') ? caption.parentElement : caption.nextElementSibling;
    const fields = next ? [next, ...queryDeep(FIELDS, next)].filter((one) => one.matches(FIELDS) && isShown(one)) : [];
    return fields.length === 1 ? [{ element: fields[0], rank: RANK.piece, partOf: approximateName(fields[0]) }] : [];
  });
}

/** @param {Element} label */
function targetAfter(label) {
  let next = label.nextElementSibling;
  while (next && !(isVisible(next) && next.getBoundingClientRect().height > 1)) next = next.nextElementSibling;
  return next && !next.matches('label,:has(label)') ? targetsIn(next)[0] : undefined;
}
