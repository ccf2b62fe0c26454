// Where a lent tab was, and how it gets back there.

/**
 * @typedef {object} Place
 * @property {number} windowId
 * @property {number} index
 * @property {boolean} pinned
 * @property {{id: number, title?: string, color: chrome.tabGroups.TabGroup['color']}} [group]
 */

/**
 * @param {number} tabId
 * @returns {Promise<Place>}
 */
export async function of(tabId) {
  const { windowId, index, pinned, groupId } = await chrome.tabs.get(tabId);
  if (groupId === chrome.tabGroups.TAB_GROUP_ID_NONE) return { windowId, index, pinned };
  const { title, color } = await chrome.tabGroups.get(groupId);
  return { windowId, index, pinned, group: { id: groupId, title, color } };
}

/**
 * Puts back a tab that is in no group. A window or a group that ended when the tab left it is made again.
 * @param {number} tabId
 * @param {Place} place
 */
export async function restore(tabId, { windowId, index, pinned, group }) {
  const standing = group && (await chrome.tabGroups.get(group.id).catch(() => undefined));
  const window =
    (await chrome.windows.get(standing?.windowId ?? windowId).catch(() => undefined)) ??
    (await chrome.windows.create({ tabId, focused: false }));
  if (window?.id === undefined) return;
  if ((await chrome.tabs.get(tabId)).windowId !== window.id) {
    await chrome.tabs.move(tabId, { windowId: window.id, index: -1 });
  }
  if (pinned) await chrome.tabs.update(tabId, { pinned });
  if (standing) await chrome.tabs.group({ tabIds: tabId, groupId: standing.id });
  await chrome.tabs.move(tabId, { index: await nearest(tabId, window.id, index, standing?.id) });
  if (!group || standing) return;
  const remade = await chrome.tabs.group({ tabIds: tabId, createProperties: { windowId: window.id } });
  await chrome.tabGroups.update(remade, { title: group.title, color: group.color });
}

/**
 * Returns the position closest to `index` that is inside the tab's own group, and inside no other.
 * @param {number} tabId
 * @param {number} windowId
 * @param {number} index
 * @param {number} [groupId]
 */
async function nearest(tabId, windowId, index, groupId) {
  const others = (await chrome.tabs.query({ windowId })).filter(({ id }) => id !== tabId).map((tab) => tab.groupId);
  if (groupId !== undefined) return Math.min(Math.max(index, others.indexOf(groupId)), others.lastIndexOf(groupId) + 1);
  const next = others[index] ?? chrome.tabGroups.TAB_GROUP_ID_NONE;
  return next === chrome.tabGroups.TAB_GROUP_ID_NONE ? index : others.indexOf(next);
}
