// Tells whether the person drags a group's only tab, or the group. Chrome takes the group along either way, so the tab
// never leaves it. It selects the tab in both cases, but collapses a group only while that is dragged by its label.

import * as focus from './focus.js';
import * as ledger from './ledger.js';

/** @import { Entry } from './ledger.js' */

// Chrome expands a group for an instant as it goes to another window.
const EXPANDED_MS = 500;
const LOOK_EVERY_MS = 100;
// A tab that is held for less may only have been clicked.
const HELD_MS = 400;
const NO_WINDOW = 0;

/** @type {Map<number, {collapsed: boolean, at: number}>} Each group's latest change. */
const folds = new Map();

/** @param {chrome.tabGroups.TabGroup} group */
export function onGroupUpdated({ id, collapsed }) {
  if (collapsed !== (folds.get(id)?.collapsed ?? false)) folds.set(id, { collapsed, at: Date.now() });
}

/** Reports whether the group's label is in the person's hand, as far as events have told. @param {Entry} entry */
export function isCarried({ groupId = -1 }) {
  const fold = folds.get(groupId);
  return fold !== undefined && (fold.collapsed || Date.now() - fold.at < EXPANDED_MS);
}

/** Reports whether the tab is alone in its group, and selected. @param {Entry} entry */
export async function isShownAlone({ tabId, groupId }) {
  const members = await chrome.tabs.query({ groupId });
  return members.length === 1 && members[0]?.id === tabId && members[0].active;
}

/**
 * Watches for a drag of which Chrome tells nothing, because the tab ends where it began: the strip's last, dragged
 * to the right. Chrome only refuses to move tabs while a tab or a label is held.
 * @param {(entries: Entry[]) => void} onDropped gets the agents' tabs that are on show in the window in use
 */
export async function watch(onDropped) {
  let heldSince = 0;
  for (;;) {
    await new Promise((resolve) => setTimeout(resolve, LOOK_EVERY_MS));
    const shown = ledger.entries().filter(({ tabId }) => focus.isShown(tabId));
    if (shown[0] && (await isHeld(shown[0]))) {
      heldSince ||= Date.now();
      continue;
    }
    const since = heldSince;
    heldSince = 0;
    if (!since || Date.now() - since < HELD_MS) continue;
    const [tab] = await chrome.tabs.query({ active: true, lastFocusedWindow: true });
    const wasLabel = [...folds.values()].some(({ at }) => at > since - LOOK_EVERY_MS);
    if (!wasLabel) onDropped(shown.filter(({ tabId }) => tabId === tab?.id));
  }
}

/** Asks for a move that cannot happen, and reads why not. @param {Entry} entry */
function isHeld({ tabId }) {
  return chrome.tabs.move(tabId, { windowId: NO_WINDOW, index: 0 }).then(
    () => false,
    (error) => /dragging/i.test(String(error)),
  );
}
