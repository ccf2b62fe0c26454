// The model that a snapshot and a look both render: the page's items, with their roles, names, states and refs.

import { isField } from '../dom/controls.js';
import { DIALOGS } from '../dom/layers.js';
import { allRoots } from '../dom/query.js';
import { tidy } from '../dom/strings.js';
import { leadingText } from '../dom/text.js';
import { topmostModal } from '../dom/veil.js';
import { connectedElementOf } from '../handles.js';
import { drawnTick } from '../name/classes.js';
import { explainGlyph, inferName } from '../name/infer.js';
import { approximateName, computedNameOf, contentName, nameIfSkipped, nameOf, readableName } from '../name/names.js';
import { plainNaming } from '../name/plain.js';
import { normalizeRole } from '../name/roles.js';
import { statesOf } from '../name/states.js';
import { askChrome, hasComputedNames } from '../name/tree.js';
import { issueRefs } from '../ref/refs.js';
import { findItems, isTarget } from './items.js';
import { listeningElements } from './listeners.js';
import { tellTwinsApart } from './twins.js';

/** @typedef {import('./items.js').Item} Item */
/** @typedef {import('../name/plain.js').Naming} Naming */
/** @typedef {import('./items.js').Options & {budget?: number}} Extent the budget is in characters */
/** @typedef {Omit<import('../operations.js').Args<'look'>, 'options'>} Request */
/** @typedef {{items: Item[], namings: (Naming | undefined)[], leftOut: Item[]}} Listing a naming is missing where it is not plain */

/** A budget that leaves out fewer items than this saves too little. */
const MIN_LEFT_OUT = 300;
/** Every line is at least this much longer than its name, and a ref adds at least the second. */
const [LINE_OVERHEAD, REF_OVERHEAD] = [9, 11];

/** @type {Listing | undefined} kept while the host looks names up */
let waiting;

/** Returns nothing if the host must first look up elementsToName(), and then call again with `named`.
 * @param {Request} request @param {Extent} extent */
export function buildModel(request, extent) {
  const roots = allRoots();
  const listing = (request.named && waiting) || list(request, extent, roots);
  waiting = !hasComputedNames && !request.named && listing.namings.includes(undefined) ? listing : undefined;
  if (waiting) return undefined;

  const { items, namings, leftOut } = listing;
  let asked = 0;
  for (const [at, item] of items.entries()) nameItem(item, namings[at], namings[at] ?? request.named?.[asked++]);
  const targets = items.filter((item) => isTarget(item.kind));
  for (const item of targets) item.states = statesOf(subjectOf(item), item.role, item.name);
  tellTwinsApart(targets);
  const next = issueRefs(targets, request, roots, leftOut.length > 0 || !!extent.skipped?.size);
  return { items, leftOut, next };
}

/** The elements whose roles and names the host is to look up. */
export function elementsToName() {
  return waiting?.items.filter((_, at) => !waiting?.namings[at]).map((item) => item.element) ?? [];
}

/** Finds the items, and names the plain ones until the budget is spent.
 * @param {Request} request @param {Extent} extent @param {ParentNode[]} roots @returns {Listing} */
function list({ within, listeners, drops }, extent, roots) {
  const root = within ? connectedElementOf(within) : (topmostModal(roots) ?? document.documentElement);
  const items = root ? findItems(root, listeningElements(listeners, drops), extent) : [];
  const lastFrame = items.findLastIndex((item) => item.kind === 'frame');
  const namings = [];
  let room = extent.budget || Infinity;
  for (const [at, { kind, element, text }] of items.entries()) {
    if (room < 0 && at > lastFrame && items.length - at >= MIN_LEFT_OUT)
      return { leftOut: items.splice(at), items, namings };
    /** @type {Naming | undefined} */
    const naming = kind === 'text' || kind === 'frame' ? ['', text] : plainNaming(element);
    if (naming && kind !== 'text') naming[1] = tidy(naming[1]);
    namings.push(naming);
    if (kind !== 'group') room -= (naming?.[1].length ?? 0) + LINE_OVERHEAD + (isTarget(kind) ? REF_OVERHEAD : 0);
  }
  return { items, namings, leftOut: [] };
}

/** @param {Item} item @param {Naming | undefined} plain @param {Naming | undefined} known plain, or from the host */
function nameItem(item, plain, known) {
  const { kind, element } = item;
  if (kind === 'text') return;
  if (kind === 'frame') {
    Object.assign(item, { role: 'iframe', name: approximateName(element) });
    return;
  }
  item.name = plain?.[1] ?? (known ? tidy(known[1]) || nameIfSkipped(element) : computedNameOf(element));
  if (kind === 'group') {
    Object.assign(item, { role: groupRole(element), name: item.name || groupHeading(element) });
    return;
  }
  item.role = normalizeRole(element, known ? known[0] : askChrome(element).computedRole);
  if (!isTarget(kind)) return;

  // A name from the host is not what nameOf() will give when the ref is checked.
  item.ownName = nameOf(element, plain || !known ? item.name : undefined);
  item.role = targetRole(item);
  const given = isField(element) ? item.name : readableName(element, item.name || contentName(element));
  item.name = given ? explainGlyph(element, given) : inferName(subjectOf(item));
  item.inferred = item.name !== given;
}

/** @param {Item} item */
function targetRole(item) {
  let { role } = item;
  if (item.kind === 'label') role = normalizeRole(subjectOf(item), null);
  if (item.kind === 'clickable' && !/^(cell|gridcell|columnheader|heading|img|listitem|menu|row)$/.test(role))
    role = 'generic';
  return role === 'generic' || role === 'button' ? (drawnTick(item.element)?.role ?? role) : role;
}

/** The element whose role and state an item shows: for a label, its hidden input. @param {Item} item */
export function subjectOf({ kind, element }) {
  return (kind === 'label' && /** @type {HTMLLabelElement} */ (element).control) || element;
}

/** @param {Element} element */
function groupRole(element) {
  const explicit = element.role?.toLowerCase().match(/^[a-z]+/)?.[0];
  return explicit ?? { nav: 'navigation', fieldset: 'group' }[element.localName] ?? element.localName;
}

/** @param {Element} element */
function groupHeading(element) {
  const heading = element.matches(`${DIALOGS},form`) && element.querySelector('h1,h2,h3,h4,[role=heading]');
  return heading ? leadingText(heading, 60) : '';
}
