// From a selector to the one element that it means, or to the reason why there is none.

import { ownerOfFrame } from '../dom/frames.js';
import { Obstacle } from '../dom/obstacle.js';
import { rowOf, rowText } from '../dom/rows.js';
import { quote, tidy } from '../dom/strings.js';
import { veiledTest } from '../dom/veil.js';
import { isShown, isVisible } from '../dom/visibility.js';
import { describe, nameOf } from '../name/names.js';
import { elementOfRef, isIssued, isStale, issuedName, issueRefs, missingRef, successorOf } from '../ref/refs.js';
import { readTarget } from '../target/find.js';
import { follow } from './chain.js';
import { contenders, RANK, usable } from './rivals.js';
import { compileRole } from './role.js';
import { parse, readRef, refsIn } from './syntax.js';
import { byTextAround, textsIn } from './text.js';
import { nearest, Words, wordsIn } from './words.js';

/** @param {string} selector */
export function isRef(selector) {
  return refsIn(selector).length > 0;
}

/** The name of the control, if the selector is a ref and nothing more. @param {string} selector */
export function refName(selector) {
  const [step, ...more] = parse(selector);
  const ref = step.kind === 'ref' && more.length === 0 ? readRef(step.value) : undefined;
  return ref && !ref.compound && !ref.rest ? issuedName(ref.number) : '';
}

/** @param {string} selector @param {boolean} forField @returns {ReturnType<typeof follow>} */
function search(selector, forField) {
  try {
    return follow(parse(selector), forField);
  } catch (error) {
    if (!(error instanceof DOMException || error instanceof SyntaxError || /XPath/.test(String(error)))) throw error;
    const next = 'use a ref from look() such as e3, text=Save, label=Email, role=button[name=Save], CSS or XPath';
    throw new Obstacle('invalid_selector', `${quote(selector)} is not a selector`, next, true);
  }
}

/** Every match in this document. @param {string} selector @param {boolean} [forField] */
export function matches(selector, forField = false) {
  return search(selector, forField).matches.map(({ element }) => element);
}

/** What the host needs to choose between frames.
 * @param {import('../operations.js').Args<'survey'>} args */
export function survey({ selector, forField, frames }) {
  const { matches: all, handovers } = search(selector, forField);
  const rivals = usable(all.map(({ element }) => element)).filter(isShown);
  const isVeiled = veiledTest();
  const shown = frames.flatMap((id) => {
    const owner = ownerOfFrame(id);
    return owner && isVisible(owner) ? [{ id, owner }] : [];
  });
  return {
    // The document that gave a ref out is the one to say why it is stale.
    count:
      all.length || Number(!handovers.length && refsIn(selector).some((ref) => isIssued(ref) && !elementOfRef(ref))),
    visible: rivals.length,
    rank: all[0]?.rank,
    veiled: rivals.every(isVeiled),
    handovers,
    shownFrames: shown.map(({ id }) => id),
    veiledFrames: shown.filter(({ owner }) => isVeiled(owner)).map(({ id }) => id),
  };
}

/**
 * The one element that is meant: the only usable match, or else a hidden one.
 * @param {string} selector @param {boolean} [forField] whether a text may be the label of the field that is meant
 * @returns {{element: Element, inexact: string}} `inexact` quotes the texts of which the selector had only a part
 */
export function locate(selector, forField = false) {
  const found = search(selector, forField).matches;
  const rivals = contenders(found.map(({ element }) => element));
  const match = rivals.length === 1 && found.find(({ element }) => element === rivals[0]);
  if (match) return { element: match.element, inexact: inexactTexts(selector, match) };
  if (!rivals.length) throw missing(selector);
  const shown = isShown(rivals[0]);
  const listed = rivals.slice(0, 5).map(describe).join(', ') + (rivals.length > 5 ? ', …' : '');
  const cause = `${selector} matches ${rivals.length} ${shown ? 'visible' : 'hidden'} elements: ${listed}`;
  if (shown) throw new Obstacle('ambiguous_selector', cause, 'use a ref from look(), or a narrower selector', true);
  throw new Obstacle(
    'not_visible',
    cause,
    `name its row, as in tr:has-text("…") >> ${selector}, or open or hover what reveals it`,
  );
}

/** @param {string} selector @param {import('./rivals.js').Match} match */
function inexactTexts(selector, { element, partOf }) {
  const steps = parse(selector).filter(({ kind }) => kind !== 'nth' && kind !== 'visible');
  const around = steps.flatMap(({ kind, value }, index) => {
    if (kind === 'text' && index < steps.length - 1) return [new Words(value)];
    return /^(css|ref)$/.test(kind) && !value.includes(':not(') ? wordsIn(value) : [];
  });
  const texts = around.map((words) => {
    const found = words.isPattern ? [] : byTextAround(words, element);
    return found.every((one) => one.partOf && one.rank !== RANK.piece) ? found[0]?.partOf : undefined;
  });
  const isPattern = /=\s*\/.+\/[imsu]*\]?$/s.test(steps[steps.length - 1].source);
  return [...texts, isPattern ? '' : partOf].flatMap((text) => (text ? quote(tidy(text, 60)) : [])).join(', ');
}

/** A frame's title may match while the frame loads the text that is meant. @param {Element} element @param {string} selector */
export function checkNoFrameTitle(element, selector) {
  if (!element.matches('iframe,frame') || parse(selector).at(-1)?.kind !== 'text') return;
  const next = 'see what the frame holds with look(); a CSS selector names the frame itself';
  throw new Obstacle('not_found', `${selector} matches only the title of ${describe(element)}`, next);
}

/** @typedef {{selector: string, forField: boolean, limit: number, next: number, skip: number[]}} Listing */

/** Gives the first of some elements refs, and describes each with its row. @param {Element[]} elements @param {Listing} request */
function list(elements, request) {
  const targets = elements
    .slice(0, request.limit)
    .map((element) => ({ element, ownName: nameOf(element), row: rowOf(element, elements), ref: 0 }));
  const next = issueRefs(targets, request);
  const lines = targets.map(({ element, row, ref }) => {
    const context = row ? ` in=${quote(rowText(row, element))}` : '';
    return `${describe(element)} [ref=e${ref}]${context}`;
  });
  return { lines, count: elements.length, next };
}

/** @param {Listing} request */
export function listRivals(request) {
  return list(contenders(matches(request.selector, request.forField)).filter(isShown), request);
}

/** Lists the likely successor of a selector's stale ref, if it has one. @param {Listing} request */
export function listSuccessor(request) {
  const successor = successorOf(refsIn(request.selector).find(isStale) ?? 0);
  return list(successor ? [successor] : [], request);
}

/** @param {string} selector */
function missing(selector) {
  const gone = refsIn(selector).find((number) => !elementOfRef(number));
  if (gone !== undefined) return missingRef(gone);
  return new Obstacle(
    'not_found',
    `nothing matches ${selector}${nearestTo(selector)}`,
    'see what is there with look()',
  );
}

/** Says what comes nearest to the first step that matches nothing. @param {string} selector */
function nearestTo(selector) {
  const steps = parse(selector);
  let scopes = [document.body ?? document.documentElement].filter(Boolean);
  for (const [index, { kind, value }] of steps.entries()) {
    const found = follow(steps.slice(0, index + 1), false).matches.map(({ element }) => element);
    if (found.length) {
      scopes = /** @type {HTMLElement[]} */ (found);
      continue;
    }
    if (kind === 'nth') return `; there are ${usable(scopes).length}, counted from 0`;
    if (kind === 'target') return nearestToTarget(value, scopes);
    const texts = /^(text|label|placeholder)$/.test(kind) ? [new Words(value)] : wordsIn(value);
    const wanted =
      (kind === 'role' ? compileRole(value).name : texts[0])?.text ?? (/^[\p{Lu}][\p{L} ]+$/u.test(value) && value);
    const near = wanted ? nearest(wanted, scopes.slice(0, 20).flatMap(textsIn)) : [];
    return near.length ? `; the nearest texts are ${near.map(quote).join(', ')}` : '';
  }
  return '';
}

/** @param {string} source what follows `target=` @param {Element[]} scopes */
function nearestToTarget(source, scopes) {
  const { name, row } = readTarget(source);
  const texts = scopes.flatMap(textsIn);
  const gone = [...(row ?? []).map(({ text }) => text), name].find((text) => text && !texts.includes(text));
  const near = gone ? nearest(gone, texts) : [];
  return near.length ? `; the nearest texts are ${near.map(quote).join(', ')}` : '';
}
