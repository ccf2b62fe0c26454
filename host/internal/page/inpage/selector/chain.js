// Follows a selector's steps through one document.

import { isField } from '../dom/controls.js';
import { frameIds } from '../dom/frames.js';
import { queryDeep } from '../dom/query.js';
import { areAlike, isRow } from '../dom/rows.js';
import { isVisible } from '../dom/visibility.js';
import { contains, innermost, lineage } from '../dom/walk.js';
import { checkLabel, elementOfRef } from '../ref/refs.js';
import { byTarget } from '../target/find.js';
import { byCss, compile, searchEach } from './css.js';
import { bestRanked, isAtHand, RANK, usable } from './rivals.js';
import { byRole } from './role.js';
import { mask, parse, readRef, readsText, unquote } from './syntax.js';
import { byLabel, byNames, byText, byTextAround } from './text.js';
import { Words, wordsIn } from './words.js';

/** @typedef {import('./syntax.js').Step} Step */
/** @typedef {import('./rivals.js').Match} Match */
/** @typedef {{frame: string, selector: string}} Handover the rest of a chain that has reached a frame */

/** @param {Element[]} elements @returns {Match[]} */
function unranked(elements) {
  return elements.map((element) => ({ element, rank: RANK.whole }));
}

/** @param {string} source @param {Element} [scope] */
function byRef(source, scope) {
  const { number, compound, rest } = readRef(source);
  const element = elementOfRef(number);
  if (!element || (scope && !contains(scope, element))) return [];
  checkLabel(element);
  const { native, passes } = compile(compound);
  if (!element.matches(native) || !passes(element)) return [];
  return rest ? byCss(rest, element) : [element];
}

/** @param {string} path @param {Element} [scope] */
function byXPath(path, scope) {
  const relative = scope ? path.replace(/^(\(*)\//, '$1./') : path;
  const found = new XPathEvaluator().evaluate(
    relative,
    scope ?? document,
    null,
    XPathResult.ORDERED_NODE_SNAPSHOT_TYPE,
  );
  const nodes = Array.from({ length: found.snapshotLength }, (_, index) => found.snapshotItem(index));
  return nodes.flatMap((node) => (node instanceof Element ? node : (node?.parentElement ?? [])));
}

/** Of the elements that contain a text, those in which it is whole come first. @param {string} css @param {Element} [scope] */
function byRankedCss(css, scope) {
  const found = byCss(css, scope);
  const wanted = wordsIn(css);
  if (!wanted.length || found.length < 2 || mask(css).includes(',')) return unranked(found);
  const rankIn = (/** @type {Words} */ words, /** @type {Element} */ element) => {
    const ranks = byTextAround(words, element).map(({ rank }) => (rank === RANK.plainWhole ? RANK.whole : rank));
    return Math.min(RANK.part, ...ranks);
  };
  if (/:not\(/.test(css)) return unranked(found);
  return found.map((element) => ({ element, rank: Math.max(...wanted.map((words) => rankIn(words, element))) }));
}

/** An action on a field takes a text for that field's label. @param {Words} words @param {Element} scope */
function byTextOfField(words, scope) {
  const [fields, texts] = [bestRanked(byLabel(words, scope, true)), bestRanked(byText(words, scope))];
  if (!fields.length || !texts.length) return fields.length ? fields : texts;
  const onlyFieldAtHand = () => isAtHand(fields[0].element) && !texts.some(({ element }) => isAtHand(element));
  return fields[0].rank <= texts[0].rank || onlyFieldAtHand() ? fields : texts;
}

/** @param {Step} step @param {Element | undefined} scope @param {boolean} forField @returns {Match[]} */
function search({ kind, value }, scope, forField) {
  const root = scope ?? document.documentElement;
  if (!root) return [];
  switch (kind) {
    case 'ref':
      return unranked(byRef(value, scope));
    case 'text':
      return (forField ? byTextOfField : byText)(new Words(value), root);
    case 'label':
      return byLabel(new Words(value), root, false);
    case 'placeholder':
      return queryDeep('[placeholder]', scope).flatMap((field) =>
        byNames(new Words(value), field, [field.getAttribute('placeholder') ?? '']),
      );
    case 'role':
      return byRole(value, scope);
    case 'target':
      return unranked(
        byTarget(value, scope, (selector) => follow(parse(selector), forField).matches.map(({ element }) => element)),
      );
    case 'xpath':
      return unranked(byXPath(value, scope));
    case 'css':
      return byRankedCss(value, scope);
    default:
      return unranked(queryDeep(`[${kind}="${CSS.escape(unquote(value) ?? value)}"]`, scope));
  }
}

/** @param {Step} step @param {Match[]} matches @returns {Match[]} */
function filter({ kind, value }, matches) {
  if (kind === 'visible') return matches.filter(({ element }) => isVisible(element) === (value !== 'false'));
  if (!/^-?\d+$/.test(value)) throw new SyntaxError(value);
  const chosen = usable(matches.map(({ element }) => element))
    .sort((a, b) => (a.compareDocumentPosition(b) & Node.DOCUMENT_POSITION_FOLLOWING ? -1 : 1))
    .at(Number(value));
  return matches.filter(({ element }) => element === chosen);
}

/** Where several that lie in each other match by the same words, the innermost is meant. @param {Match[]} matches @param {Step} step */
function withoutWrappers(matches, step) {
  if (!(step.kind === 'text' || step.kind === 'label' || readsText(step.source))) return matches;
  const inner = new Set(innermost(matches.map(({ element }) => element)));
  return matches.filter(({ element }) => inner.has(element));
}

/** A page may build a row's buttons only under the pointer. Those of that row must not pass for the named row's.
 * @param {Element} element @param {(Element | undefined)[]} scopes */
function isOfHoveredNeighbour(element, scopes) {
  const isNeighbour = (/** @type {Element} */ outer) =>
    !scopes.includes(outer) &&
    outer.matches(':scope:hover') &&
    scopes.some((row) => row?.parentNode === outer.parentNode && areAlike(row, outer) && isRow(row));
  return scopes.length > 1 && !isField(element) && lineage(element).some(isNeighbour);
}

/** @param {Step[]} steps @param {boolean} forField @returns {{matches: Match[], handovers: Handover[]}} */
export function follow(steps, forField) {
  /** @type {Match[]} */
  let matches = [];
  /** @type {Handover[]} */
  const handovers = [];
  const filters = (/** @type {Step} */ step) => step.kind === 'nth' || step.kind === 'visible';
  if (filters(steps[0])) throw new SyntaxError('nothing to choose from');
  for (const [index, step] of steps.entries()) {
    if (filters(step)) {
      matches = filter(step, matches);
      continue;
    }
    const rest = steps.slice(index);
    for (const { element } of matches) {
      const frame = frameIds.get(element);
      if (frame) handovers.push({ frame, selector: rest.map(({ source }) => source).join(' >> ') });
    }
    const isLast = rest.slice(1).every(filters);
    const scopes = index ? matches.map(({ element }) => element) : [undefined];
    const scopedByText = index > 0 && readsText(steps[index - 1].source);
    matches = bestRanked(searchEach(scopes, scopedByText, (scope) => search(step, scope, forField && isLast)));
    if (scopedByText) matches = matches.filter(({ element }) => !isOfHoveredNeighbour(element, scopes));
    if (isLast || filters(rest[1])) matches = withoutWrappers(matches, step);
  }
  return { matches, handovers };
}
