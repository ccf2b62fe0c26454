// Keeps each workspace's tabs in one group. A group is known by the entries in it, never by its title, so one
// that the person made is never taken over.

import { colorOf } from './colors.js';
import * as ledger from './ledger.js';
import * as leftovers from './leftovers.js';
import * as places from './places.js';
import * as shims from './shims.js';

/** @import { Entry } from './ledger.js' */

/** @type {Entry | undefined} The one that is being moved into its group. */
let placing;

/** Returns the entries that belong in a group and are not yet in one. */
export function ungrouped() {
  return ledger.entries().filter((entry) => entry.workspace && entry.groupId === undefined && !entry.released);
}

/** Groups what can be grouped now. Chrome refuses while the person drags a tab; the heartbeat tries again. */
export async function groupAll() {
  for (const entry of ungrouped()) {
    placing = entry;
    await group(entry, entry.workspace ?? '').catch(() => {});
    placing = undefined;
  }
}

/**
 * @param {Entry} entry
 * @param {string} workspace
 */
async function group(entry, workspace) {
  const { tabId } = entry;
  const existing = await groupOf(workspace);
  const tab = await chrome.tabs.update(tabId, { autoDiscardable: false, pinned: false });
  if (!tab) return;
  entry.url = ledger.traceOf(tab.url || tab.pendingUrl);
  const windowId = existing?.windowId ?? (await windowForGroup(tab));
  if (tab.active && tab.windowId !== windowId) await moveShown(entry, windowId);
  if (existing) {
    entry.groupId = await chrome.tabs.group({ tabIds: tabId, groupId: existing.id });
    return;
  }
  entry.groupId = await chrome.tabs.group({ tabIds: tabId, createProperties: { windowId } });
  await chrome.tabGroups.update(entry.groupId, { title: workspace, color: colorOf(workspace) });
}

/**
 * A popup with a size gets a window of its own, which cannot hold a group.
 * @param {chrome.tabs.Tab} tab
 */
async function windowForGroup({ windowId }) {
  if ((await chrome.windows.get(windowId)).type === 'normal') return windowId;
  return (await chrome.windows.getLastFocused({ windowTypes: ['normal'] })).id ?? windowId;
}

/**
 * Moves a tab that is on show to the background of another window. If it was shown to the last, it never paints again
 * and drops all input. So it first goes behind another tab, or where a window holds only one, is shown for an instant
 * in the new one. The daemon withholds a popup's keys meanwhile.
 * @param {Entry} entry
 * @param {number} windowId
 */
async function moveShown({ tabId, lentFrom }, windowId) {
  if (lentFrom) await places.stepBack(tabId, lentFrom);
  if (!(await chrome.tabs.get(tabId)).active) return;
  const [front] = await chrome.tabs.query({ active: true, windowId });
  await chrome.tabs.move(tabId, { windowId, index: -1 });
  await chrome.tabs.update(tabId, { active: true });
  if (front?.id !== undefined) await chrome.tabs.update(front.id, { active: true });
}

/** @param {string} workspace */
async function groupOf(workspace) {
  const members = ledger.entries().filter((entry) => entry.workspace === workspace && !entry.released);
  for (const id of new Set(members.map((entry) => entry.groupId))) {
    const found = id === undefined ? undefined : await chrome.tabGroups.get(id).catch(() => undefined);
    if (found) return found;
  }
  await leftovers.recognise();
  const leftover = (await leftovers.list()).find((restored) => restored.workspace === workspace);
  return leftover && chrome.tabGroups.get(leftover.groupId);
}

/**
 * Reports whether the tab is open and no longer where the extension put it. Chrome is asked afresh, because it
 * also announces a change of group for a tab that closes, and for a group that moves to another window.
 * @param {Entry} entry
 */
export async function hasLeft(entry) {
  if (entry.groupId === undefined) return false;
  const tab = await ledger.tabOf(entry);
  return tab !== undefined && tab.groupId !== entry.groupId;
}

/**
 * Reports whether the extension has put the tab in its group, so that any later move is the person's.
 * @param {Entry} entry
 */
export function isPlaced(entry) {
  return entry.groupId !== undefined && entry !== placing;
}

/**
 * Makes the tab an ordinary one again, and puts a lent one back. Chrome refuses while the person drags a tab,
 * which leaves `settled` unset for another try.
 * @param {Entry} entry
 */
export async function letGo(entry) {
  if (entry.settled) return;
  const tab = await ledger.tabOf(entry);
  shims.release(entry.tabId);
  if (entry.lentFrom) shims.freeClose(entry.tabId);
  try {
    if (tab) await chrome.tabs.update(entry.tabId, { autoDiscardable: true });
    if (tab && tab.groupId === entry.groupId) await chrome.tabs.ungroup(entry.tabId);
    if (tab && entry.lentFrom && !entry.moved) await places.restore(entry.tabId, entry.lentFrom);
    else if (entry.lentFrom) await places.giveUp(entry.lentFrom);
    entry.settled = true;
  } catch (error) {
    entry.settled = !/dragging/i.test(String(error));
  }
}
