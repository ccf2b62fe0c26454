// Refs. The proof of identity is kept here, where neither the page nor a clone can reach it.

import { memoized } from '../dom/cache.js';
import { Obstacle } from '../dom/obstacle.js';
import { allRoots } from '../dom/query.js';
import { isWordy, quote, tidy } from '../dom/strings.js';
import { leadingTexts } from '../dom/text.js';
import { isExposed, isRendered } from '../dom/visibility.js';
import { lineage } from '../dom/walk.js';
import { nameOf } from '../name/names.js';
import { Identities, isSame } from './identity.js';

/** @typedef {{element: Element, key: string}} Row what tells a control from its twins */
/**
 * @typedef {object} Proof
 * @property {number} number
 * @property {WeakRef<Element>} holder
 * @property {string} name
 * @property {Row} [row]
 * @property {import('./identity.js').Identity} [identity] as it was when the ref was last shown
 * @property {boolean} unique whether no other element had that identity
 */

/** A page that redraws after an action may be blank for this long. */
const REDRAW_MS = 1000;
/** How many refs of elements that have left are kept, for when their view comes back. */
const MAX_ORPHANS = 3000;
const RECORD_AT_ONCE = 400;
const RECORD_AFTER_MS = 80;

/** @type {WeakMap<Element, Proof>} */
const proofs = new WeakMap();
/** @type {Map<number, Proof>} */
const issued = new Map();
let lastAction = -Infinity;
/** @type {Set<string>} attribute values that were written here; any other is the page's own */
const written = new Set();
/** @type {WeakMap<Element, Row>} */
const rows = new WeakMap();

const HANDOVER = 'webhelm-handover';

/** After a daemon restart, the last world takes its attributes back, so that they do not pass for the page's. */
export function takeOverRefs() {
  dispatchEvent(new Event(HANDOVER));
  addEventListener(HANDOVER, () => {
    for (const { number, holder } of issued.values()) {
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
  return (
    leadingTexts(element, 60, (inner) => inner.matches('button,[role=button],[contenteditable]')).find(isWordy) ?? ''
  );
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

/** @param {Proof} proof @returns {Element | undefined} its element, if that is in this document */
function present({ holder }) {
  const element = holder.deref();
  return element?.isConnected && element.ownerDocument === document ? element : undefined;
}

/** @param {Proof} proof @param {Element} element @param {Identities} identities */
function mayInherit(proof, element, identities) {
  const { identity, unique } = proof;
  return !!identity && unique && identities.bearers(identity).length === 1 && isSame(identity, identities.of(element));
}

/** @param {Proof} proof @param {Element} heir */
function handOver(proof, heir) {
  const old = proof.holder.deref();
  if (old) proofs.delete(old);
  proof.holder = new WeakRef(heir);
  proofs.set(heir, proof);
}

/**
 * Gives each element its number: its own while it is the same control, that of the one which it replaced, or a fresh one.
 * @param {{element: Element, name: string, row?: Element}[]} targets @param {() => number} fresh
 * @param {boolean} [fewOfMany] whether they are the part of a large page that a budget has room for
 */
export function issueRefs(targets, fresh, fewOfMany = false) {
  const identities = new Identities();
  const rowOf = memoized(rowFor);
  const gone = [...issued.values()].filter((proof) => !present(proof));
  for (const { number } of gone.slice(0, -MAX_ORPHANS)) issued.delete(number);
  const orphans = Map.groupBy(gone.slice(-MAX_ORPHANS), (proof) => proof.identity?.key);
  const listed = targets.map(({ element, name, row }) => {
    let proof = proofs.get(element);
    const rowNow = row && rowOf(row);
    const sameRow = !!rowNow && proof?.row === rowNow;
    if (proof && (proof.name !== name || (!sameRow && changedRow(proof, element)))) {
      issued.delete(proof.number);
      proof = undefined;
    }
    if (!proof && gone.length) {
      const namesakes = orphans.get(identities.of(element).key);
      proof = namesakes?.findLast((orphan) => !present(orphan) && mayInherit(orphan, element, identities));
    }
    proof ??= { number: fresh(), holder: new WeakRef(element), name, unique: false };
    if (proofs.get(element) !== proof) handOver(proof, element);
    proof.name = name;
    proof.row = rowNow;
    proof.unique = false;
    issued.set(proof.number, proof);
    return proof;
  });
  if (listed.length <= RECORD_AT_ONCE && !fewOfMany) record(listed, identities);
  else recordLater(listed);
  return listed.map((proof) => proof.number);
}

/** @param {Proof[]} listed @param {Identities} identities */
function record(listed, identities) {
  for (const proof of listed) {
    const element = present(proof);
    if (!element) continue;
    proof.identity = identities.of(element);
    proof.unique = identities.bearers(proof.identity).length === 1;
  }
}

/** @type {{listed: Proof[], observer: MutationObserver, timer: ReturnType<typeof setTimeout>} | undefined} */
let unrecorded;

/** On a large page this would double a snapshot's time, so it is done while the answer is being read.
 * If the page changes first, nothing is recorded, and these refs do not outlive their elements. @param {Proof[]} listed */
function recordLater(listed) {
  const earlier = takeUnrecorded();
  const observer = new MutationObserver(takeUnrecorded);
  for (const root of allRoots()) observer.observe(root, { subtree: true, childList: true, characterData: true });
  unrecorded = {
    listed: [...new Set([...earlier, ...listed])],
    observer,
    timer: setTimeout(recordIdentities, RECORD_AFTER_MS),
  };
}

function takeUnrecorded() {
  const listed = unrecorded?.listed ?? [];
  unrecorded?.observer.disconnect();
  clearTimeout(unrecorded?.timer);
  unrecorded = undefined;
  return listed;
}

/** Must run before anything that may change the page. */
export function recordIdentities() {
  if (unrecorded) record(takeUnrecorded(), new Identities());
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
    const old = element.getAttribute('data-ref');
    if (old === value || (old !== null && !written.has(old))) continue;
    element.setAttribute('data-ref', value);
    written.add(value);
  }
}

/** @param {number} number @returns {Element | undefined} its element, or the one that the page has rebuilt it as */
export function holderOf(number) {
  const proof = issued.get(number);
  if (!proof || present(proof)) return proof && present(proof);
  const identities = new Identities();
  const [heir] = proof.identity ? identities.bearers(proof.identity) : [];
  if (!heir || proofs.has(heir) || !mayInherit(proof, heir, identities)) return undefined;
  const name = nameOf(heir);
  handOver(proof, heir);
  const row = proof.row && identities.setting(heir).rows[0];
  Object.assign(proof, { name, row: row && rowFor(row) });
  writeRefs([heir], []);
  return heir;
}

/** Whether the ref was given out in this document. @param {number} number */
export function isIssued(number) {
  return issued.has(number);
}

/** The name that the ref was shown with, also after its element has gone. @param {number} number */
export function issuedName(number) {
  return issued.get(number)?.name ?? '';
}

/** The element that the holder of a stale ref most likely wants. @param {number} number */
export function successorOf(number) {
  const proof = issued.get(number);
  if (!proof) return undefined;
  const own = present(proof);
  const successor = proof.identity && new Identities().successor(proof.identity);
  return successor ?? (own && !changedRow(proof, own) ? own : undefined);
}

/** @param {number} number */
export function missingRef(number) {
  const proof = issued.get(number);
  const row = proof?.identity?.row ?? [];
  const inRow = row.length > 0 && !proof?.name.includes(row[0]);
  const was = `${proof?.name ? ` ${quote(proof.name)}` : ''}${inRow ? ` in ${quote(tidy(row.join(' '), 48))}` : ''}`;
  const mayReturn = !!proof?.unique && performance.now() < lastAction + REDRAW_MS && !successorOf(number);
  return stale(`e${number}${was} is not on the page any more`, !mayReturn);
}

/** @param {string} cause */
function stale(cause, final = true) {
  return new Obstacle('stale_ref', cause, 'look() again', final);
}

/** Whether the ref no longer means an element here. @param {number} number */
export function isStale(number) {
  const element = holderOf(number);
  return !element || !!changeOf(element);
}

/** @param {Element} element @returns {string | undefined} how it differs from what its ref was given for */
function changeOf(element) {
  const proof = proofs.get(element);
  if (!proof) return undefined;
  const name = isExposed(element) ? nameOf(element) : proof.name;
  if (name !== proof.name) return `e${proof.number} was ${quote(proof.name)} and now is ${quote(name)}`;
  if (!changedRow(proof, element) || !isRendered(element)) return undefined;
  return `e${proof.number} was in the row ${quote(proof.row?.key ?? '')}, which now shows something else`;
}

/** Throws if the element no longer is what its ref was given for. @param {Element} element */
export function checkLabel(element) {
  const change = changeOf(element);
  if (change) throw stale(change);
}

/** What an action itself does to its element's label, or row, leaves the ref good. @param {Element} element */
export function acceptLabel(element) {
  lastAction = performance.now();
  if (!element.isConnected) return;
  const proof = proofs.get(element);
  if (proof && isExposed(element)) proof.name = nameOf(element);
  for (const outer of lineage(element)) {
    const row = rows.get(outer);
    if (row) row.key = rowKey(outer);
  }
}
