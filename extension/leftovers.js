// Recognises the agents' tabs that Chrome restores after a restart. They have new ids and no session, so they are
// known by their address, in a group with their workspace's title and colour.

import { colorOf } from './colors.js';
import * as ledger from './ledger.js';
import * as places from './places.js';

/** @import { Entry } from './ledger.js' */

/**
 * @typedef {{workspace: string, url: string, at: number, lentFrom?: places.Place}} Remembered
 * @typedef {{tabId: number, groupId: number, workspace: string}} Leftover
 */

const REMEMBER_MS = 7 * 24 * 3600 * 1000;

/** @type {Remembered[]} Tabs that went with their window, and have not come back. */
let remembered = [];
/** @type {Leftover[]} */
let found = [];

/** @param {Entry[]} gone The ledger's entries whose tabs are no longer open. */
export async function load(gone) {
  /** @type {[{remembered?: Remembered[]}, {leftovers?: Leftover[]}]} */
  const [lasting, current] = await Promise.all([
    chrome.storage.local.get('remembered'),
    chrome.storage.session.get('leftovers'),
  ]);
  remembered = (lasting.remembered ?? []).filter(({ at }) => Date.now() - at < REMEMBER_MS);
  found = current.leftovers ?? [];
  await remember(gone);
}

function save() {
  return Promise.all([chrome.storage.local.set({ remembered }), chrome.storage.session.set({ leftovers: found })]);
}

/** @param {Entry[]} entries */
export async function remember(entries) {
  for (const { workspace, url, lentFrom, released } of entries) {
    if (workspace && url && !released) remembered.push({ workspace, url, lentFrom, at: Date.now() });
  }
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
      if (lentFrom) await giveBack(tabId, windowId, lentFrom).catch(() => {});
      else found.push({ tabId, groupId, workspace });
    }
  }
  if (remembered.length !== before) await save();
}

/**
 * The place's ids are those of an earlier run, so the tab stays in its window and its group is found by name.
 * @param {number} tabId
 * @param {number} windowId
 * @param {places.Place} place
 */
async function giveBack(tabId, windowId, { group, ...place }) {
  await chrome.tabs.ungroup(tabId);
  const groups = await chrome.tabGroups.query({});
  const id = groups.find(({ title, color }) => title === group?.title && color === group?.color)?.id ?? -1;
  await places.restore(tabId, { ...place, windowId, group: group && { ...group, id } });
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
