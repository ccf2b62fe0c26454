// Finds elements by the words that they show or are called by.

import { isControl, isField, NATIVE_CONTROLS } from '../dom/controls.js';
import { labelsOf } from '../dom/labels.js';
import { queryDeep } from '../dom/query.js';
import { tidy, wordSet } from '../dom/strings.js';
import { forEachText, leadingText } from '../dom/text.js';
import { isRendered, isShown, isVisible } from '../dom/visibility.js';
import { lineage, renderedParent } from '../dom/walk.js';
import { findItems, isTarget } from '../model/items.js';
import { everListening } from '../model/listeners.js';
import { drawnTick } from '../name/classes.js';
import { explainGlyph, inferName, labelBeside } from '../name/infer.js';
import { approximateName } from '../name/names.js';

/** @typedef {import('./words.js').Words} Words */
/** @typedef {{element: Element, rank: number}} Match */
/** @typedef {{text: string, node: Text, end: number}} Piece */

/** Lower is better. A piece is a whole text inside a control that says more, as "Inbox" is in "Inbox 3". */
export const RANK = { whole: 0, piece: 1, plainWhole: 2, part: 3, plainPart: 4 };

const UNREAD = wordSet('head noscript script select style template textarea title');
const NAMED =
  '[aria-label],[aria-labelledby],[title],[alt],[placeholder],input:is([type=button],[type=submit],[type=reset])';
const FIELDS = `input:not([type=hidden],[type=button],[type=submit],[type=reset]),select,textarea,[contenteditable],
  [role=textbox],[role=searchbox],[role=combobox],[role=listbox],[role=checkbox],[role=radio],[role=switch],
  [role=slider],[role=spinbutton]`;

/** A scope's text as one string, and the stretch that each text has in it. @param {Element} scope @param {boolean} hiddenToo */
function readText(scope, hiddenToo) {
  let all = '';
  /** @type {Piece[]} */
  const pieces = [];
  const enters = (/** @type {Element} */ inner) => !UNREAD.has(inner.localName) && (hiddenToo || isRendered(inner));
  forEachText(scope, enters, (text, node) => {
    if (!text.trim()) return;
    pieces.push({ text, node, end: all.length + text.length });
    all += `${text} `;
  });
  return { text: all, pieces };
}

/** @param {Element} element */
export function textIn(element) {
  return readText(element, !isRendered(element)).text;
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
  const { text, pieces } = readText(scope, hiddenToo);
  /** @type {Piece[][]} */
  const runs = words.isPattern ? pieces.filter((piece) => words.isPartOf(piece.text)).map((piece) => [piece]) : [];
  let at = 0;
  for (const found of words.isPattern ? [] : text.matchAll(words.part)) {
    while (pieces[at].end <= found.index) at++;
    let last = at;
    while (pieces[last].end < found.index + found[0].length) last++;
    runs.push(pieces.slice(at, last + 1));
  }
  return runs.flatMap((run) => matchOf(words, run, scope) ?? []);
}

/** @param {Words} words @param {Piece[]} run the texts that the words are in @param {Element} scope @returns {Match | undefined} */
function matchOf(words, run, scope) {
  const [first, last] = [run[0], run[run.length - 1]].map(({ node }) => lineage(renderedParent(node)));
  const container = first.find((outer) => last.includes(outer));
  if (!container) return undefined;
  // A match must not run from the end of one row into the next.
  if (first.slice(0, first.indexOf(container)).some((inner) => inner.matches('tr,li,p,button'))) return undefined;
  const restyled = getComputedStyle(container).textTransform !== 'none';
  const whole = words.isAllOf(run.map(({ text }) => text).join(' '), restyled);
  if (!whole && words.exact) return undefined;
  const owner = ownerOf(container, scope);
  if (!whole)
    return { element: owner ?? container, rank: owner || invitesClicks(container) ? RANK.part : RANK.plainPart };
  if (owner) return { element: owner, rank: words.isAllOf(textIn(owner), restyled) ? RANK.whole : RANK.piece };
  return { element: container, rank: invitesClicks(container) ? RANK.whole : RANK.plainWhole };
}

/** @param {Element} element */
function givenNames(element) {
  const given = ['aria-label', 'title', 'alt', 'placeholder'].map((name) => element.getAttribute(name) ?? '');
  return element.matches('[aria-labelledby],input') ? [...given, approximateName(element)] : given;
}

/** @param {Words} words @param {Element} element @param {string[]} names @returns {Match[]} */
export function byNames(words, element, names) {
  if (names.some((name) => words.isAllOf(name))) return [{ element, rank: RANK.whole }];
  return names.some((name) => words.isPartOf(name)) ? [{ element, rank: RANK.part }] : [];
}

/** @param {Words} words @param {Element} scope @returns {Match[]} */
export function byText(words, scope) {
  const shown = byShownText(words, scope);
  const labels = new Set(shown.map(({ element }) => element));
  const named = queryDeep(NAMED, scope)
    .flatMap((element) => byNames(words, element, givenNames(element)))
    .filter(({ element }) => !labelsOf(element).some((label) => labels.has(label)))
    .map(({ element, rank }) => {
      const owner = ownerOf(element, scope);
      // A button that says "Search" is meant before the field that is called so. Actions on fields ask byLabel first.
      if (isField(element) && rank === RANK.whole) return { element, rank: RANK.piece };
      if (owner || invitesClicks(element)) return { element: owner ?? element, rank };
      return { element, rank: rank === RANK.whole ? RANK.plainWhole : RANK.plainPart };
    });
  const found = [...shown, ...named];
  if (found.some(({ element, rank }) => rank <= RANK.piece && isShown(element))) return found;
  const inferred = targetsIn(scope)
    .filter((element) => !isField(element) && !/\p{L}/u.test(approximateName(element)))
    .flatMap((element) => byNames(words, element, inferredNames(element, approximateName(element))));
  return found.length || inferred.length ? [...found, ...inferred] : byShownText(words, scope, true);
}

/** What a look may call a control whose name has no letters. @param {Element} element @param {string} name */
export function inferredNames(element, name) {
  const explained = name ? explainGlyph(element, name) : inferName(element);
  return explained === name ? [] : [explained, explained.slice(0, explained.length - name.length)];
}

/** @param {Element} scope */
function targetsIn(scope) {
  return findItems(scope, everListening).flatMap(({ kind, element }) => (isTarget(kind) ? element : []));
}

/** @param {Element} field */
function labelTexts(field) {
  const labels = labelsOf(field).map((label) => leadingText(label, 300, (inner) => inner === field));
  const labelled = labels.length || field.matches('[aria-label],[aria-labelledby]');
  return [...labels, ...givenNames(field), ...(labelled ? [] : [labelBeside(field), inferName(field)])];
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
  if (fields.some(({ element, rank }) => rank === RANK.whole && isShown(element))) return fields;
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
  return [
    ...fields,
    ...scripted,
    ...drawn,
    ...others.flatMap((element) => byNames(words, element, [approximateName(element)])),
  ];
}

/** @param {Element} label */
function targetAfter(label) {
  let next = label.nextElementSibling;
  while (next && !(isVisible(next) && next.getBoundingClientRect().height > 1)) next = next.nextElementSibling;
  return next && !next.matches('label,:has(label)') ? targetsIn(next)[0] : undefined;
}
