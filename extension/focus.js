// Remembers what the person was looking at, because a page's popup takes the focus even from a background tab.

const REMEMBERED = 8;
// A window that came to the front this soon before a popup was seen is taken to have been raised by it.
const RAISED_WITHIN_MS = 1000;

/** @type {{tabId: number, windowId: number}[]} The latest first. */
let activations = [];
/** @type {number[]} The latest first. WINDOW_ID_NONE stands for another application. */
let windows = [];
let windowChangedAt = 0;

export async function load() {
  const [tabs, window] = await Promise.all([
    chrome.tabs.query({ active: true }),
    chrome.windows.getLastFocused().catch(() => undefined),
  ]);
  activations.push(...tabs.map(({ id = -1, windowId }) => ({ tabId: id, windowId })));
  if (window?.focused && window.id !== undefined) windows.push(window.id);
}

/** @param {{tabId: number, windowId: number}} activation */
export function onTabActivated(activation) {
  const others = activations.filter(({ tabId }) => tabId !== activation.tabId);
  const here = others.filter(({ windowId }) => windowId === activation.windowId).slice(0, REMEMBERED);
  activations = [activation, ...here, ...others.filter(({ windowId }) => windowId !== activation.windowId)];
}

/** @param {number} windowId */
export function onWindowFocused(windowId) {
  windows = [windowId, ...windows].slice(0, REMEMBERED);
  windowChangedAt = Date.now();
}

/** @param {number} closed */
export function onTabRemoved(closed) {
  activations = activations.filter(({ tabId }) => tabId !== closed);
}

/**
 * Returns the focus that a popup took.
 * @param {number} popupId
 */
export async function giveBack(popupId) {
  const popup = await chrome.tabs.get(popupId);
  if (!popup.active) return;
  const before = activations.find(({ tabId, windowId }) => windowId === popup.windowId && tabId !== popupId);
  if (before) await chrome.tabs.update(before.tabId, { active: true });
  onTabRemoved(popupId); // so that a second popup does not return the focus to this one

  const [now, ...earlier] = windows;
  const previous = earlier.find((id) => id !== popup.windowId && id !== chrome.windows.WINDOW_ID_NONE);
  const raised = now === popup.windowId && Date.now() - windowChangedAt < RAISED_WITHIN_MS;
  if (raised && previous !== undefined) await chrome.windows.update(previous, { focused: true });
}

/**
 * Brings a tab and its window to the front.
 * @param {number} tabId
 */
export async function raise(tabId) {
  const tab = await chrome.tabs.update(tabId, { active: true });
  if (tab) await chrome.windows.update(tab.windowId, { focused: true });
}
