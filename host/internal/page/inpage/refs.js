// Refs. The proof of identity is kept here, where neither the page nor a clone can reach it.

import { isRendered, lineage, Obstacle, quote } from './dom.js';
import { nameOf } from './names.js';
import { leadingTexts } from './text.js';

/** @typedef {{element: Element, key: string}} Row what tells a control from its twins */
/** @typedef {{number: number, name: string, row?: Row}} Proof */

/** @type {WeakMap<Element, Proof>} */
const proofs = new WeakMap();
/** @type {Map<number, WeakRef<Element>>} */
const holders = new Map();
/** @type {Set<string>} attribute values that were written here; any other is the page's own */
const written = new Set();
/** @type {WeakMap<Element, Row>} */
const rows = new WeakMap();

const HANDOVER = 'webhelm-handover';

/** After a daemon restart, the last world takes its attributes back, so that they do not pass for the page's. */
export function takeOverRefs() {
  dispatchEvent(new Event(HANDOVER));
  addEventListener(HANDOVER, () => {
    for (const [number, holder] of holders) {
      const element = holder.deref();
      if (element?.getAttribute('data-ref') === `e${number}`) element.removeAttribute('data-ref');
    }
  });
}

/** The numbers that the page uses itself. @param {ParentNode[]} roots */
export function pageNumbers(roots) {
  return roots
    .flatMap((root) => [...root.querySelectorAll('[data-ref^=e]')])
    .map((element) => element.getAttribute('data-ref') ?? '')
    .filter((value) => /^e\d{1,9}$/.test(value) && !written.has(value))
    .map((value) => Number(value.slice(1)));
}

/** A row is known by its first text, which counters and states further on do not disturb. @param {Element} element */
function rowKey(element) {
  return leadingTexts(element, 60, (inner) => inner.matches('button,[role=button],[contenteditable]'))[0] ?? '';
}

/** @param {Element} element @returns {Row} */
function rowFor(element) {
  const key = rowKey(element);
  const row = rows.get(element)?.key === key ? rows.get(element) : undefined;
  if (row) return row;
  const fresh = { element, key };
  rows.set(element, fresh);
  return fresh;
}

/** @param {Proof} proof @param {Element} element */
function changedRow({ row }, element) {
  return !!row && row.element.contains(element) && row.key !== rowKey(row.element);
}

/**
 * Gives an element its number: the old one while it is the same control, or else a fresh one.
 * @param {Element} element @param {string} name @param {Element | undefined} row @param {() => number} fresh
 */
export function issueRef(element, name, row, fresh) {
  let proof = proofs.get(element);
  if (!proof || proof.name !== name || changedRow(proof, element)) {
    if (proof) holders.delete(proof.number);
    proof = { number: fresh(), name };
    proofs.set(element, proof);
    holders.set(proof.number, new WeakRef(element));
  }
  proof.row = row && rowFor(row);
  return proof.number;
}

/** Writes the attributes, after all reading is done, since each write makes Chrome check its styles.
 * @param {Element[]} elements @param {ParentNode[]} roots */
export function writeRefs(elements, roots) {
  for (const element of roots.flatMap((root) => [...root.querySelectorAll('[data-ref]')])) {
    if (!proofs.has(element) && written.has(element.getAttribute('data-ref') ?? ''))
      element.removeAttribute('data-ref');
  }
  for (const element of elements) {
    const value = `e${proofs.get(element)?.number}`;
    const present = element.getAttribute('data-ref');
    if (present === value || (present !== null && !written.has(present))) continue;
    element.setAttribute('data-ref', value);
    written.add(value);
  }
  for (const [number, holder] of holders) if (!holder.deref()) holders.delete(number);
}

/** @param {number} number @returns {Element | undefined} the element, if it is in this document */
export function holderOf(number) {
  const element = holders.get(number)?.deref();
  return element?.isConnected && element.ownerDocument === document ? element : undefined;
}

/** @param {number} number */
export function missingRef(number) {
  return stale(`e${number} is not on the page any more`);
}

/** @param {string} cause */
function stale(cause) {
  return new Obstacle('stale_ref', cause, 'look() again', true);
}

/** Chrome gives no name to what is hidden from its tree, and that is no new label. @param {Element} element */
function isNamed(element) {
  const modal = document.querySelector(':modal');
  const line = lineage(element);
  const hidden = line.some((outer) => outer.ariaHidden === 'true' || outer.hasAttribute('inert'));
  return (
    isRendered(element) &&
    getComputedStyle(element).visibility === 'visible' &&
    !hidden &&
    (!modal || line.some((outer) => outer.matches(':modal')))
  );
}

/** Throws if the element no longer is what its ref was given for. @param {Element} element */
export function checkLabel(element) {
  const proof = proofs.get(element);
  if (!proof) return;
  const name = nameOf(element);
  if (name !== proof.name && isNamed(element)) {
    throw stale(`e${proof.number} was ${quote(proof.name)} and now is ${quote(name)}`);
  }
  if (changedRow(proof, element) && isRendered(element)) {
    throw stale(`e${proof.number} was in the row ${quote(proof.row?.key ?? '')}, which now shows something else`);
  }
}

/** What an action itself does to its element's label, or row, leaves the ref good. @param {Element} element */
export function acceptLabel(element) {
  if (!element.isConnected) return;
  const proof = proofs.get(element);
  if (proof && isNamed(element)) proof.name = nameOf(element);
  for (const outer of lineage(element)) {
    const row = rows.get(outer);
    if (row) row.key = rowKey(outer);
  }
}
