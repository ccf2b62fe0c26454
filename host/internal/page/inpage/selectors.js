// Selectors: CSS through shadow roots, refs, and role=ROLE[name="NAME"].

import { allRoots, isVisible, NATIVE_CONTROLS, Obstacle, queryDeep, quote } from './dom.js';
import { describe, nameOf, roleOf } from './names.js';
import { checkLabel, holderOf, refOf, stale } from './refs.js';

const REF = /^(?:[a-z]*|\*)\[\s*data-ref\s*=\s*(["']?)e(\d+)\1\s*\](.*)$/s;
const ROLE = /^role=([\w-]+)(?:\[name=("(?:[^"\\]|\\.)*")\])?$/s;
const HELD = /^:held\((\d+)\)$/;
const MAX_HELD = 32;

/** @type {Map<number, WeakRef<Element>>} elements that the host names again in the steps of one action */
const held = new Map();
let lastHeld = 0;

/** @param {Element} element @returns {string} a selector for the next few calls */
export function hold(element) {
  held.set(++lastHeld, new WeakRef(element));
  held.delete(lastHeld - MAX_HELD);
  return `:held(${lastHeld})`;
}

/** @param {string} selector @returns {Element | undefined} even if it has left the page */
export function heldElement(selector) {
  return held.get(Number(HELD.exec(selector)?.[1]))?.deref();
}

/** @param {string} selector */
export function isRef(selector) {
  return REF.test(selector);
}

/** Every match in this document. @param {string} selector @returns {Element[]} */
export function matches(selector) {
  if (HELD.test(selector)) {
    const element = heldElement(selector);
    return element?.isConnected ? [element] : [];
  }
  try {
    const [ref, role] = [REF.exec(selector), ROLE.exec(selector)];
    if (ref) return fromRef(Number(ref[2]), ref[3]);
    if (role) return byRole(role[1], role[2] && JSON.parse(role[2]));
    return byCss(selector);
  } catch (error) {
    if (!(error instanceof DOMException || error instanceof SyntaxError)) throw error;
    const next = 'use CSS, [data-ref="e3"] from a snapshot, or role=button[name="Save"]';
    throw new Obstacle('invalid_selector', `${quote(selector)} is not a selector`, next, true);
  }
}

/** @param {number} number @param {string} rest */
function fromRef(number, rest) {
  const element = holderOf(number);
  if (!element) return [];
  checkLabel(element);
  if (!rest) return [element];
  if (/^\s*[+~]/.test(rest)) {
    const position = [...(element.parentNode?.children ?? [])].indexOf(element) + 1;
    return [...(element.parentElement?.querySelectorAll(`:scope > :nth-child(${position})${rest}`) ?? [])];
  }
  if (/^\s*>/.test(rest)) return [...element.querySelectorAll(`:scope${rest}`)];
  if (/^\s/.test(rest)) return queryDeep(rest, element);
  return element.matches(`*${rest}`) ? [element] : [];
}

/** @param {string} role @param {string | undefined} name */
export function byRole(role, name) {
  return queryDeep(`${NATIVE_CONTROLS},[role],[contenteditable],h1,h2,h3,h4,h5,h6,dialog,form`).filter(
    (element) => roleOf(element) === role && (name === undefined || nameOf(element) === name),
  );
}

/** @param {string} css */
function byCss(css) {
  const roots = allRoots();
  const direct = roots.flatMap((root) => [...root.querySelectorAll(css)]);
  if (direct.length || roots.length === 1) return direct;
  // A descendant combinator may cross into a shadow root.
  const steps = splitDescendants(css);
  if (steps.length < 2) return [];
  return steps.reduce(
    (/** @type {Element[]} */ scopes, step, index) =>
      index ? [...new Set(scopes.flatMap((scope) => queryDeep(step, scope)))] : queryDeep(step),
    [],
  );
}

/** @param {string} css @returns {string[]} nothing for a list of selectors */
function splitDescendants(css) {
  const masked = css
    .replace(/\\.|"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'/g, (text) => '_'.repeat(text.length))
    .replace(/\(.*\)|\[[^\]]*\]|\s*[>+~]\s*/g, (text) => '_'.repeat(text.length));
  if (masked.includes(',')) return [];
  return [...masked.matchAll(/\S+/g)].map((step) => css.slice(step.index, step.index + step[0].length));
}

/** @param {Element} element */
export function candidateLine(element) {
  const ref = refOf(element);
  return `${describe(element)}${ref ? ` [ref=e${ref}]` : ''}`;
}

/** The one element that is meant: the only visible match, or else a hidden one. @param {string} selector */
export function locate(selector) {
  const all = matches(selector);
  if (all.length === 1) return all[0];
  const visible = all.filter(isVisible);
  if (visible.length === 1) return visible[0];
  if (!all.length) throw missing(selector);
  const rivals = visible.length ? visible : all;
  const cause = `${selector} matches ${rivals.length} ${visible.length ? 'visible' : 'hidden'} elements: `;
  const listed = rivals.slice(0, 5).map(candidateLine).join(', ') + (rivals.length > 5 ? ', …' : '');
  const code = visible.length ? 'ambiguous_selector' : 'not_visible';
  throw new Obstacle(code, cause + listed, 'use a ref from snapshot(), or a narrower selector', visible.length > 0);
}

/** @param {string} selector */
function missing(selector) {
  const ref = REF.exec(selector);
  if (ref && !holderOf(Number(ref[2]))) return stale(`e${ref[2]} is not on the page any more`);
  if (HELD.test(selector)) return new Obstacle('not_found', 'the element left the page', 'take a new snapshot()', true);
  return new Obstacle('not_found', `nothing matches ${selector}`, 'see what is there with snapshot()');
}
