// Finds elements by the words that they show or are called by.

import { isControl, isField, NATIVE_CONTROLS } from '../dom/controls.js';
import { labelsOf } from '../dom/labels.js';
import { queryDeep } from '../dom/query.js';
import { tidy } from '../dom/strings.js';
import { leadingText } from '../dom/text.js';
import { isRendered, isShown, isVisible } from '../dom/visibility.js';
import { lineage, renderedChildren, renderedParent } from '../dom/walk.js';
import { isTarget, knownListeners, Walk } from '../look/walk.js';
import { drawnTick } from '../name/classes.js';
import { explainGlyph, inferName, labelBeside } from '../name/infer.js';
import { approximateName } from '../name/names.js';

/** @typedef {import('./words.js').Words} Words */
/** @typedef {{element: Element, rank: number}} Match */

/** Lower is better. A piece is a whole text inside a control that says more, as "Inbox" is in "Inbox 3". */
export const RANK = { whole: 0, piece: 1, plainWhole: 2, part: 3, plainPart: 4 };

const UNREAD = new Set('head noscript script select style template textarea title'.split(' '));
const NAMED =
  '[aria-label],[aria-labelledby],[title],[alt],[placeholder],input:is([type=button],[type=submit],[type=reset])';
const FIELDS = `input:not([type=hidden],[type=button],[type=submit],[type=reset]),select,textarea,[contenteditable],
  [role=textbox],[role=searchbox],[role=combobox],[role=listbox],[role=checkbox],[role=radio],[role=switch],
  [role=slider],[role=spinbutton]`;

/** A scope's text as one string, and the stretch that each node has in it. @param {Element} scope @param {boolean} hiddenToo */
function readText(scope, hiddenToo) {
  let text = '';
  /** @type {{node: Text, start: number, end: number}[]} */
  const pieces = [];
  /** @param {Element} parent */
  const gather = (parent) => {
    for (const node of renderedChildren(parent)) {
      if (node instanceof Text && node.data.trim()) {
        pieces.push({ node, start: text.length, end: text.length + node.data.length });
        text += `${node.data} `;
      } else if (node instanceof Element && !UNREAD.has(node.localName) && (hiddenToo || isRendered(node)))
        gather(node);
    }
  };
  gather(scope);
  return { text, pieces };
}

/** @param {Element} element */
export function textIn(element) {
  return readText(element, !isRendered(element)).text;
}

/** The short texts and names that are shown, for saying what comes nearest. @param {Element} scope */
export function textsIn(scope) {
  const texts = readText(scope, false).pieces.map(({ node }) => node.data);
  const names = queryDeep(NAMED, scope).filter(isVisible).flatMap(givenNames);
  return [...texts, ...names].map((text) => tidy(text, 60)).filter(Boolean);
}

/** @param {Element} element */
function invitesClicks(element) {
  const listening = knownListeners();
  // What holds controls listens for them.
  const listens = (/** @type {Element} */ outer) =>
    (listening.has(outer) || outer.hasAttribute('onclick')) && !outer.querySelector(NATIVE_CONTROLS);
  return (
    isControl(element) || getComputedStyle(element).cursor === 'pointer' || lineage(element).slice(0, 3).some(listens)
  );
}

/** Text inside a control or a label stands for it. @param {Element} element @param {Element} scope */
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
  /** @type {Node[][]} */
  const runs = words.isPattern ? pieces.filter(({ node }) => words.isPartOf(node.data)).map(({ node }) => [node]) : [];
  let at = 0;
  for (const found of words.isPattern ? [] : text.matchAll(words.part)) {
    while (pieces[at].end <= found.index) at++;
    let last = at;
    while (pieces[last].end < found.index + found[0].length) last++;
    runs.push(pieces.slice(at, last + 1).map(({ node }) => node));
  }
  return runs.flatMap((run) => matchOf(words, run, scope) ?? []);
}

/** @param {Words} words @param {Node[]} run the text nodes that hold the words @param {Element} scope @returns {Match | undefined} */
function matchOf(words, run, scope) {
  const [first, last] = [run[0], run[run.length - 1]].map((node) => lineage(renderedParent(node)));
  const holder = first.find((outer) => last.includes(outer));
  if (!holder) return undefined;
  // The end of one row and the start of the next are no text.
  if (first.slice(0, first.indexOf(holder)).some((inner) => inner.matches('tr,li,p,button'))) return undefined;
  const restyled = getComputedStyle(holder).textTransform !== 'none';
  const whole = words.isAllOf(run.map((node) => node.nodeValue).join(' '), restyled);
  if (!whole && words.exact) return undefined;
  const owner = ownerOf(holder, scope);
  if (!whole) return { element: owner ?? holder, rank: owner || invitesClicks(holder) ? RANK.part : RANK.plainPart };
  if (owner) return { element: owner, rank: words.isAllOf(textIn(owner), restyled) ? RANK.whole : RANK.piece };
  return { element: holder, rank: invitesClicks(holder) ? RANK.whole : RANK.plainWhole };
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
export function targetsIn(scope) {
  return new Walk(knownListeners(), false)
    .from(scope)
    .filter(isTarget)
    .map((item) => item.element);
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
