// The extension's own record of the agents' tabs. It outlives the worker, and a reload of the extension.

import { serial } from './serial.js';

/**
 * @typedef {object} Entry
 * @property {string} target The DevTools target id, which is never used again, unlike a tab id.
 * @property {number} tabId
 * @property {boolean} relayed The extension opened the tab for an agent, the person lent it, or such a tab opened
 *   it. Nothing that the host says can set this, and no other tab is ever attached to.
 * @property {import('./places.js').Place} [lentFrom] Where the person had it, if it is theirs.
 * @property {string} [url] The traceOf its address, by which it is recognised if Chrome restores it after a restart.
 * @property {string} [opener] The target that opened it.
 * @property {string} [session]
 * @property {string} [workspace]
 * @property {number} [groupId] The group that the extension put it in.
 * @property {boolean} [released] The person took it, and the daemon has yet to confirm.
 * @property {boolean} [settled] It is an ordinary tab again.
 * @property {boolean} [moved] The person took it by moving it, so it stays where it is.
 * @property {number} [unlistedSince] When the daemon's state was first seen not to list it.
 */

/** @type {Map<string, Entry>} */
const byTarget = new Map();
/** @type {Map<number, Entry>} */
const byTabId = new Map();

/** Runs every task that changes tabs or entries, so that each sees the whole of the one before. */
export const inTurn = serial();

/** Reads the stored entries, keeps those whose tabs are still open, and returns the others. */
export async function load() {
  /** @type {{tabs?: Entry[]}} */
  const { tabs = [] } = await chrome.storage.local.get('tabs');
  if (tabs.length === 0) return [];
  const open = await openTabs();
  for (const entry of tabs) {
    if (open.get(entry.target) === entry.tabId) add(entry);
  }
  await save();
  return tabs.filter(({ target }) => !byTarget.has(target));
}

export function save() {
  return chrome.storage.local.set({ tabs: entries() });
}

export function entries() {
  return [...byTarget.values()];
}

/** @param {string} target */
export function ofTarget(target) {
  return byTarget.get(target);
}

/** @param {number | undefined} tabId */
export function ofTab(tabId) {
  return tabId === undefined ? undefined : byTabId.get(tabId);
}

/** @param {Entry} entry */
export function add(entry) {
  byTarget.set(entry.target, entry);
  byTabId.set(entry.tabId, entry);
  return entry;
}

/** @param {Entry} entry */
export function remove(entry) {
  byTarget.delete(entry.target);
  byTabId.delete(entry.tabId);
}

/**
 * What is stored of an address, which may hold a password or a token: its site, and a checksum that is too short to
 * confirm a guess.
 * @param {string} [address]
 */
export function traceOf(address) {
  if (!address || !URL.canParse(address)) return undefined;
  let sum = 0;
  for (let i = 0; i < address.length; i++) sum = (sum * 257 + address.charCodeAt(i)) % 65521;
  return `${new URL(address).origin} ${sum}`;
}

/** Maps the target id of every open tab to its tab id. */
export async function openTabs() {
  /** @type {Map<string, number>} */
  const open = new Map();
  for (const { id, tabId } of await chrome.debugger.getTargets()) {
    if (tabId !== undefined) open.set(id, tabId);
  }
  return open;
}

/** @param {number} tabId */
export async function targetOf(tabId) {
  return [...(await openTabs())].find(([, id]) => id === tabId)?.[0];
}

/**
 * Returns the entry's tab, or nothing once it has closed.
 * @param {{tabId: number}} entry
 */
export function tabOf(entry) {
  return chrome.tabs.get(entry.tabId).catch(() => undefined);
}
