// Where a lent tab was, and how it gets back there.

import * as ledger from './ledger.js';

/**
 * @typedef {object} Place
 * @property {number} windowId
 * @property {number} index In the strip as it would be with no tab lent.
 * @property {number[]} [strip] The ids of that strip's tabs, itself among them. They last until a restart.
 * @property {boolean} pinned
 * @property {{id: number, title?: string, color: chrome.tabGroups.TabGroup['color']}} [group]
 * @property {{left?: number, top?: number, width?: number, height?: number}} [bounds] The window's.
 * @property {string} [keeper] The address of the blank tab that keeps the window open, if it needs one.
 */

const NO_GROUP = chrome.tabGroups.TAB_GROUP_ID_NONE;

/**
 * @param {number} tabId
 * @returns {Promise<Place>}
 */
export async function of(tabId) {
  const { windowId, pinned, groupId } = await chrome.tabs.get(tabId);
  const { left, top, width, height, tabs = [] } = await chrome.windows.get(windowId, { populate: true });
  const strip = tabs.map(({ id = -1 }) => id).filter((id) => !isAway(id));
  for (const { tabId: lent, lentFrom } of ledger.entries()) {
    if (lentFrom?.windowId === windowId && isAway(lent)) strip.splice(indexAmong(strip, lent, lentFrom), 0, lent);
  }
  const place = { windowId, index: strip.indexOf(tabId), strip, pinned, bounds: { left, top, width, height } };
  if (groupId === NO_GROUP) return place;
  const { title, color } = await chrome.tabGroups.get(groupId);
  return { ...place, group: { id: groupId, title, color } };
}

/** Reports whether a tab is lent, and so may be anywhere. @param {number} tabId */
function isAway(tabId) {
  const entry = ledger.ofTab(tabId);
  return entry?.lentFrom !== undefined && !entry.settled;
}

/**
 * Returns where a tab belongs in a strip: after the nearest that was before it, or else before the nearest after it.
 * @param {(number | undefined)[]} others
 * @param {number} tabId
 * @param {Place} place
 */
function indexAmong(others, tabId, { index, strip = [] }) {
  const neighbours = strip.filter((id) => id === tabId || others.includes(id));
  const at = neighbours.indexOf(tabId);
  if (at > 0) return others.indexOf(neighbours[at - 1]) + 1;
  return neighbours.length > 1 ? others.indexOf(neighbours[1]) : Math.min(index, others.length);
}

/**
 * Shows another tab in place of one that an agent has, or is about to get. Chrome raises a window for a click in its front
 * tab, and the person's keys would go there. A window with no other tab of theirs gets a blank one, which also keeps
 * it open where it is.
 * @param {number} tabId
 * @param {Place} [place] if it is lent
 */
export async function stepBack(tabId, place) {
  const { active, index, windowId } = await chrome.tabs.get(tabId);
  const { type, tabs = [] } = await chrome.windows.get(windowId, { populate: true });
  if (!active || type !== 'normal') return;
  const theirs = tabs.filter(({ id }) => !ledger.ofTab(id) || ledger.ofTab(id)?.settled);
  let next = theirs.find((tab) => tab.index > index) ?? theirs.at(-1);
  if (!next) {
    if (place) place.keeper = `about:blank#your-tab-comes-back-here-${tabId}`;
    next = await chrome.tabs.create({ url: place?.keeper ?? 'about:blank', windowId, active: false });
  }
  if (next.id !== undefined) await chrome.tabs.update(next.id, { active: true });
}

/** Returns the blank tab that keeps a place, unless the person has closed or used it. @param {Place} place */
async function keeperOf({ keeper }) {
  return keeper
    ? (await chrome.tabs.query({})).find(({ url, pendingUrl }) => (pendingUrl || url) === keeper)
    : undefined;
}

/** Closes that blank tab. @param {Place} place */
export async function giveUp(place) {
  const keeper = await keeperOf(place);
  if (keeper?.id !== undefined) await chrome.tabs.remove(keeper.id);
}

/**
 * Puts back a tab that is in no group. A window or a group that has ended meanwhile is made again.
 * @param {number} tabId
 * @param {Place} place
 */
export async function restore(tabId, place) {
  const { pinned, group, bounds } = place;
  const keeper = await keeperOf(place);
  const standing = await groupFor(place, keeper?.windowId ?? place.windowId);
  const window =
    (await chrome.windows.get(standing?.windowId ?? keeper?.windowId ?? place.windowId).catch(() => undefined)) ??
    (await openWindow(tabId, bounds));
  if (window?.id === undefined) return;
  const together = ledger
    .entries()
    .flatMap(({ lentFrom }) => (lentFrom?.windowId === place.windowId ? [lentFrom] : []));
  if (!standing) for (const other of together) other.windowId = window.id; // which differs if it was made again
  if ((await chrome.tabs.get(tabId)).windowId !== window.id) {
    await chrome.tabs.move(tabId, { windowId: window.id, index: -1 });
  }
  if (keeper?.active) await chrome.tabs.update(tabId, { active: true });
  await giveUp(place);
  if (pinned) await chrome.tabs.update(tabId, { pinned });
  if (standing) await chrome.tabs.group({ tabIds: tabId, groupId: standing.id });
  await chrome.tabs.move(tabId, { index: await nearest(tabId, window.id, place, standing?.id) });
  if (!group || standing) return;
  const remade = await chrome.tabs.group({ tabIds: tabId, createProperties: { windowId: window.id } });
  await chrome.tabGroups.update(remade, { title: group.title, color: group.color });
}

/** @param {number} tabId @param {Place['bounds']} bounds */
async function openWindow(tabId, bounds) {
  const window = await chrome.windows.create({ tabId, focused: false });
  // A size on Chrome's command line outranks that of a new window. Bounds that are mostly off the screen are refused.
  if (window?.id !== undefined && bounds) await chrome.windows.update(window.id, bounds).catch(() => {});
  return window;
}

/**
 * Finds the tab's group. It has another id after a restart, or if a neighbour that was lent too has made it again.
 * @param {Place} place
 * @param {number} windowId
 */
async function groupFor({ group }, windowId) {
  if (!group) return undefined;
  const agents = ledger.entries().map(({ groupId }) => groupId);
  const groups = await chrome.tabGroups.query({});
  const alike = groups.filter(
    ({ id, title, color }) => title === group.title && color === group.color && !agents.includes(id),
  );
  return groups.find(({ id }) => id === group.id) ?? alike.find((each) => each.windowId === windowId || group.title);
}

/**
 * Returns the position closest to the tab's place that is inside its own group, and inside no other.
 * @param {number} tabId
 * @param {number} windowId
 * @param {Place} place
 * @param {number} [groupId]
 */
async function nearest(tabId, windowId, place, groupId) {
  const others = (await chrome.tabs.query({ windowId })).filter(({ id }) => id !== tabId);
  const index = indexAmong(
    others.map(({ id = -1 }) => (isAway(id) ? undefined : id)),
    tabId,
    place,
  );
  const groups = others.map((tab) => tab.groupId);
  if (groupId !== undefined) return Math.min(Math.max(index, groups.indexOf(groupId)), groups.lastIndexOf(groupId) + 1);
  const next = groups[index] ?? NO_GROUP;
  return next === NO_GROUP ? index : groups.indexOf(next);
}
