// Recognises the agents' tabs that Chrome restores after a restart. They have new ids and no session, so they are
// known by their address, in a group with their workspace's title and colour.

import { colorOf } from './colors.js';
import * as ledger from './ledger.js';
import * as places from './places.js';

/** @import { Entry } from './ledger.js' */

/**
 * @typedef {{workspace: string, url: string, at: number, lentFrom?: places.Place}} Remembered
 * @typedef {Remembered & {tabId: number, groupId: number}} Leftover
 */

const REMEMBER_MS = 7 * 24 * 3600 * 1000;

/** @type {Remembered[]} Tabs that went with their window, and have not come back. */
let remembered = [];
/** @type {Leftover[]} */
let found = [];

/** @param {Entry[]} gone The ledger's entries whose tabs are no longer open. */
export async function load(gone) {
  /** @type {[{remembered?: Remembered[], found?: Leftover[]}, {foundHere?: boolean}]} */
  const [lasting, current] = await Promise.all([
    chrome.storage.local.get(['remembered', 'found']),
    chrome.storage.session.get('foundHere'),
  ]);
  // Those that were found in an earlier run have other ids now, and are looked for again.
  const earlier = current.foundHere ? [] : (lasting.found ?? []);
  remembered = [...(lasting.remembered ?? []), ...earlier].filter(({ at }) => Date.now() - at < REMEMBER_MS);
  found = current.foundHere ? (lasting.found ?? []) : [];
  await remember(gone);
}

function save() {
  return Promise.all([
    chrome.storage.local.set({ remembered, found }),
    chrome.storage.session.set({ foundHere: true }),
  ]);
}

/** @param {Entry[]} entries */
export async function remember(entries) {
  for (const { workspace, url, lentFrom, released } of entries) {
    if (workspace && url && !released) remembered.push({ workspace, url, lentFrom, at: Date.now() });
  }
  await save();
}

/** @param {number} tabId @param {string} url */
export async function onTabNavigated(tabId, url) {
  const leftover = found.find((known) => known.tabId === tabId);
  if (!leftover) return;
  leftover.url = ledger.traceOf(url) ?? '';
  await save();
}

/** Reports whether a restored tab could still turn out to be an agent's. */
export function areExpected() {
  return remembered.length > 0;
}

/** Looks for the remembered tabs. One that the person had lent is theirs again at once. */
export async function recognise() {
  if (!areExpected()) return;
  const before = remembered.length;
  /** @type {{tabId: number, place: places.Place}[]} */
  const lent = [];
  for (const { id: groupId, title: workspace = '', color } of await chrome.tabGroups.query({})) {
    if (color !== colorOf(workspace)) continue;
    for (const { id: tabId = -1, url, pendingUrl, windowId } of await chrome.tabs.query({ groupId })) {
      if (ledger.ofTab(tabId) || found.some((known) => known.tabId === tabId)) continue;
      const forms = [ledger.traceOf(url || pendingUrl), url || pendingUrl]; // earlier releases stored the address itself
      const alike = remembered.filter((tab) => tab.workspace === workspace && forms.includes(tab.url));
      if (alike.length === 0) continue;
      // Two tabs at one address cannot be told apart, so if one was lent, neither is offered for closing.
      const lentFrom = alike.find((tab) => tab.lentFrom)?.lentFrom;
      const match = alike.find((tab) => !tab.lentFrom) ?? alike[0];
      remembered = remembered.filter((tab) => tab !== match);
      if (lentFrom) lent.push({ tabId, place: inThisRun(lentFrom, windowId) });
      else found.push({ tabId, groupId, workspace, url: match?.url ?? '', at: Date.now() });
    }
  }
  // Their positions count each other, so those to the left go first.
  for (const { tabId, place } of lent.sort((a, b) => a.place.index - b.place.index)) {
    await chrome.tabs
      .ungroup(tabId)
      .then(() => places.restore(tabId, place))
      .catch(() => {});
  }
  if (remembered.length !== before) await save();
}

/**
 * The place's ids are those of an earlier run. So the tab stays in its window, unless its group or its keeper is found.
 * @param {places.Place} place
 * @param {number} windowId
 * @returns {places.Place}
 */
function inThisRun(place, windowId) {
  return { ...place, windowId, strip: undefined, group: place.group && { ...place.group, id: -1 } };
}

/** Returns the leftovers that the person has not closed or taken out of their group. */
export async function list() {
  const open = await Promise.all(
    found.map(async (leftover) => {
      const tab = await ledger.tabOf(leftover);
      return tab?.groupId === leftover.groupId ? [{ ...leftover, tab }] : [];
    }),
  );
  return open.flat();
}

/**
 * Makes ordinary tabs of the leftovers, and closes them if asked to. They are ungrouped in either case, because
 * Chrome keeps a group that was closed among its saved ones.
 * @param {boolean} close
 */
export async function settle(close) {
  const [first, ...rest] = (await list()).map(({ tabId }) => tabId);
  if (first !== undefined) await chrome.tabs.ungroup([first, ...rest]);
  found = [];
  await save();
  if (close && first !== undefined) chrome.tabs.remove([first, ...rest]).catch(() => {}); // a page may ask first
}
