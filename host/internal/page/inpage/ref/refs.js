// Refs. Each has a proof of which element it means, kept here where neither the page nor a clone can reach it.
// The data-ref attribute only shows a ref, and is never trusted.

import { memoized } from '../dom/cache.js';
import { BUTTONS } from '../dom/controls.js';
import { Obstacle } from '../dom/obstacle.js';
import { allRoots, queryRoots } from '../dom/query.js';
import { isWordy, quote, tidy } from '../dom/strings.js';
import { leadingTexts } from '../dom/text.js';
import { isExposed, isRendered } from '../dom/visibility.js';
import { lineage } from '../dom/walk.js';
import { nameOf } from '../name/names.js';
import { isSame } from './compare.js';
import { Fingerprints, typed } from './fingerprint.js';
import { Ranges } from './ranges.js';

/** @typedef {{element: WeakRef<Element>, key: string}} Row what tells a control from its twins */
/**
 * @typedef {object} Proof
 * @property {number} number
 * @property {WeakRef<Element>} element
 * @property {string} name
 * @property {Row} [row]
 * @property {import('./compare.js').Fingerprint} [fingerprint] as it was when the ref was last shown
 * @property {boolean} unique whether no other element had that fingerprint
 */

/** A page that redraws after an action may be blank for this long. */
const REDRAW_MS = 1000;
/** How many refs of elements that have left are kept, for when their view comes back. */
const MAX_ORPHANS = 3000;
/** Up to this many fingerprints are taken at once, and more only after the delay. */
const RECORD_AT_ONCE = 400;
const RECORD_AFTER_MS = 80;

/** @type {WeakMap<Element, Proof>} */
const proofs = new WeakMap();
/** @type {Map<number, Proof>} */
const issued = new Map();
/** A copy of a data-ref attribute may turn up long after its proof was dropped. */
const everIssued = new Ranges(1000);
let lastAction = -Infinity;
/** @type {WeakMap<Element, Row>} */
const rows = new WeakMap();

/** A row is known by its first text, which counters and states further on do not disturb. @param {Element} element */
function rowKey(element) {
  return leadingTexts(element, 60, (inner) => inner.matches(`${BUTTONS},[contenteditable]`)).find(isWordy) ?? '';
}

/** @param {Element} element @returns {Row} */
function rowFor(element) {
  const key = rowKey(element);
  const row = rows.get(element)?.key === key ? rows.get(element) : undefined;
  if (row) return row;
  const fresh = { element: new WeakRef(element), key };
  rows.set(element, fresh);
  return fresh;
}

/** Whether the element's row now shows another record, as in a list that reuses its rows.
 * @param {Proof} proof @param {Element} element */
function changedRow({ row }, element) {
  const outer = row?.element.deref();
  return !!outer?.contains(element) && row?.key !== rowKey(outer);
}

/** @param {Proof} proof @returns {Element | undefined} its element, if that is in this document */
function present(proof) {
  const element = proof.element.deref();
  return element?.isConnected && element.ownerDocument === document ? element : undefined;
}

/** Whether an element is, beyond doubt, a rebuilt copy of the one that a ref was given for.
 * @param {Proof} proof @param {Element} element @param {Fingerprints} fingerprints */
function mayInherit(proof, element, fingerprints) {
  const { fingerprint, unique } = proof;
  return (
    !!fingerprint &&
    unique &&
    fingerprints.matching(fingerprint).length === 1 &&
    isSame(fingerprint, fingerprints.of(element), typed)
  );
}

/** @param {Proof} proof @param {Element} heir */
function attach(proof, heir) {
  const old = proof.element.deref();
  if (old) proofs.delete(old);
  proof.element = new WeakRef(heir);
  proofs.set(heir, proof);
}

/**
 * Sets each target's ref: its own while it is the same control, that of the one which it replaced, or a new one.
 * @param {{element: Element, ownName: string, row: Element | undefined, ref: number}[]} targets
 * @param {{next: number, skip: number[]}} numbers the first that is free, and those that pages use themselves
 * @param {ParentNode[]} [roots] where to remove the attributes that clones have copied
 * @param {boolean} [fewOfMany] whether the targets are the part of a large page that a budget has room for
 * @returns {number} the first number that is still free
 */
export function issueRefs(targets, { next, skip }, roots = [], fewOfMany = false) {
  const taken = new Set(skip);
  const fingerprints = new Fingerprints();
  const rowOf = memoized(rowFor);
  const gone = [...issued.values()].filter((proof) => !present(proof));
  for (const { number } of gone.slice(0, -MAX_ORPHANS)) issued.delete(number);
  const orphans = Map.groupBy(gone.slice(-MAX_ORPHANS), (proof) => proof.fingerprint?.key);
  const listed = targets.map((target) => {
    const { element, ownName: name } = target;
    let proof = proofs.get(element);
    const row = target.row && rowOf(target.row);
    const sameRow = !!row && proof?.row === row;
    if (proof && (proof.name !== name || (!sameRow && changedRow(proof, element)))) {
      issued.delete(proof.number);
      proof = undefined;
    }
    if (!proof && gone.length) {
      const namesakes = orphans.get(fingerprints.of(element).key);
      proof = namesakes?.findLast((orphan) => !present(orphan) && mayInherit(orphan, element, fingerprints));
    }
    if (!proof) {
      while (taken.has(next)) next++;
      everIssued.add(next);
      proof = { number: next++, element: new WeakRef(element), name, unique: false };
    }
    if (proofs.get(element) !== proof) attach(proof, element);
    proof.name = name;
    proof.row = row;
    proof.unique = false;
    issued.set(proof.number, proof);
    target.ref = proof.number;
    return proof;
  });
  if (listed.length <= RECORD_AT_ONCE && !fewOfMany) record(listed, fingerprints);
  else recordLater(listed);
  // Writing comes after all reading, since each write makes Chrome check its styles again.
  removeCopiedRefs(roots);
  for (const { element, ref } of targets) writeRef(element, ref);
  return next;
}

/** @param {Proof[]} listed @param {Fingerprints} fingerprints */
function record(listed, fingerprints) {
  for (const proof of listed) {
    const element = present(proof);
    if (!element) continue;
    proof.fingerprint = fingerprints.of(element);
    proof.unique = fingerprints.matching(proof.fingerprint).length === 1;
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
    timer: setTimeout(recordFingerprints, RECORD_AFTER_MS),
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
export function recordFingerprints() {
  if (unrecorded) record(takeUnrecorded(), new Fingerprints());
}

/** @param {number} number @returns {Element | undefined} its element, or the one that the page has rebuilt it as */
export function elementOfRef(number) {
  const proof = issued.get(number);
  if (!proof || present(proof)) return proof && present(proof);
  const fingerprints = new Fingerprints();
  const [heir] = proof.fingerprint ? fingerprints.matching(proof.fingerprint) : [];
  if (!heir || proofs.has(heir) || !mayInherit(proof, heir, fingerprints)) return undefined;
  const name = nameOf(heir);
  attach(proof, heir);
  const row = proof.row && fingerprints.placeOf(heir).rows[0];
  Object.assign(proof, { name, row: row && rowFor(row) });
  writeRef(heir, number);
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

/** The element that a caller with a stale ref most likely wants. @param {number} number */
export function successorOf(number) {
  const proof = issued.get(number);
  if (!proof) return undefined;
  const own = present(proof);
  const successor = proof.fingerprint && new Fingerprints().successor(proof.fingerprint);
  return successor ?? (own && !changedRow(proof, own) ? own : undefined);
}

/** @param {number} number */
export function missingRef(number) {
  const proof = issued.get(number);
  const row = proof?.fingerprint?.row ?? [];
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
  const element = elementOfRef(number);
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

/** Call this after an action: if the action itself changed the element's name or row, the ref stays valid.
 * @param {Element} element */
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

/** @param {string | null} value of a data-ref attribute @returns {number} 0 if it does not have the form of a ref */
function numberIn(value) {
  return value && /^e[1-9]\d{0,8}$/.test(value) ? Number(value.slice(1)) : 0;
}

/** Whether a data-ref attribute was written here, or is a copy of one. Any other is the page's own. @param {string | null} value */
function isOurs(value) {
  const number = numberIn(value);
  return issued.has(number) || everIssued.has(number);
}

/** The numbers that the page uses itself. @param {ParentNode[]} roots */
export function pageNumbers(roots) {
  const values = queryRoots(roots, '[data-ref^=e]').map((element) => element.getAttribute('data-ref'));
  return values.flatMap((value) => (!isOurs(value) && numberIn(value)) || []);
}

/** outerHTML, without the attributes that show refs. @param {Element} element */
export function markupOf(element) {
  return element.outerHTML.replace(/ data-ref="e\d+"/g, '');
}

/** @param {Element} element @param {number} number */
function writeRef(element, number) {
  const old = element.getAttribute('data-ref');
  if (old !== `e${number}` && (old === null || isOurs(old))) element.setAttribute('data-ref', `e${number}`);
}

/** A clone has its original's attribute, and not its ref. @param {ParentNode[]} roots */
function removeCopiedRefs(roots) {
  for (const element of queryRoots(roots, '[data-ref]')) {
    if (!proofs.has(element) && isOurs(element.getAttribute('data-ref'))) element.removeAttribute('data-ref');
  }
}

/** After a daemon restart, the last world removes its attributes, so that they do not pass for the page's. */
export function takeOverRefs() {
  dispatchEvent(new Event('webhelm-handover'));
  addEventListener('webhelm-handover', () => {
    for (const proof of issued.values()) {
      const element = proof.element.deref();
      if (element?.getAttribute('data-ref') === `e${proof.number}`) element.removeAttribute('data-ref');
    }
  });
}
