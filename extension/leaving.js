// Puts an agent's tab behind once the person has left its window. Chrome raises a window for a click in its
// front tab, also for an agent's, and the keys that the person types elsewhere would go to that page.

import * as display from './display.js';
import * as focus from './focus.js';
import * as ledger from './ledger.js';
import * as places from './places.js';
import { personIsDriving } from './popups.js';

/** A window is without the keyboard for a moment as a menu or the popup closes. */
const LOOKS_AWAY = 2;

/** @type {Map<number, number>} For each tab that the person has had in front, how many looks have found them away. */
const watched = new Map();

/** @param {chrome.windows.Window[]} windows */
export async function onLook(windows) {
  const shown = ledger.entries().filter(({ tabId, released }) => !released && focus.isShown(tabId));
  for (const tabId of watched.keys()) if (!shown.some((entry) => entry.tabId === tabId)) watched.delete(tabId);
  for (const entry of shown) {
    const tab = await ledger.tabOf(entry);
    const away = watched.get(entry.tabId);
    if (windows.some(({ id, focused }) => id === tab?.windowId && focused)) watched.set(entry.tabId, 0);
    else if (away === undefined || display.isWatched() || personIsDriving(entry)) continue;
    else if (away + 1 < LOOKS_AWAY) watched.set(entry.tabId, away + 1);
    else if (watched.delete(entry.tabId)) await places.stepBack(entry.tabId).catch(() => {}); // as during a drag
  }
}
