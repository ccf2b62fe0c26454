// Gives back the focus that a popup took. Chrome shows a script's popup, and raises its window, before any
// extension hears of it, so what the person was doing has to be known beforehand.

import * as ledger from './ledger.js';

const REMEMBERED = 8;
// Chrome does not say when a window is minimised, and on Linux not when another application takes the keyboard.
const LOOK_EVERY_MS = 250;
// How long the window manager may take to raise a window, or to put it away again.
const SETTLE_MS = 1000;

/** @type {{tabId: number, windowId: number}[]} The latest first. */
let activations = [];
/** @type {chrome.windows.Window[]} As last seen. Empty while agents have no tabs. */
let windows = [];
/** @type {Map<number, chrome.windows.Window[]>} The windows just before each new tab. */
const windowsBefore = new Map();
let disturbedAt = 0;
let puttingBack = Promise.resolve();
/** @type {{tabId: number, at: number, windows: chrome.windows.Window[]} | undefined} With the windows just before. */
let lastShown;

/** @param {(windows: chrome.windows.Window[]) => unknown} onLook gets the windows each time that they are looked at */
export async function load(onLook) {
  const tabs = await chrome.tabs.query({ active: true });
  activations.push(...tabs.map(({ id = -1, windowId }) => ({ tabId: id, windowId })));
  if (!navigator.userAgent.includes('Headless')) setInterval(() => lookAtWindows().then(onLook), LOOK_EVERY_MS);
}

async function lookAtWindows() {
  const seen = ledger.entries().length > 0 ? await chrome.windows.getAll() : [];
  if (Date.now() - disturbedAt > SETTLE_MS) windows = seen;
  return seen;
}

/** @param {chrome.tabs.Tab} tab */
export function onTabCreated({ id = -1 }) {
  windowsBefore.set(id, windows);
}

/** @param {{tabId: number, windowId: number}} activation */
export function onTabActivated(activation) {
  lastShown = { tabId: activation.tabId, at: Date.now(), windows };
  const others = activations.filter(({ tabId }) => tabId !== activation.tabId);
  const here = others.filter(({ windowId }) => windowId === activation.windowId).slice(0, REMEMBERED);
  activations = [activation, ...here, ...others.filter(({ windowId }) => windowId !== activation.windowId)];
}

/** Reports whether a tab is in front in its window. @param {number} tabId */
export function isShown(tabId) {
  const windowId = activations.find((shown) => shown.tabId === tabId)?.windowId;
  return activations.find((shown) => shown.windowId === windowId)?.tabId === tabId;
}

/** Waits for the windows that are being put back. */
export function settled() {
  return puttingBack;
}

/** @param {number} closed */
export function onTabRemoved(closed) {
  activations = activations.filter(({ tabId }) => tabId !== closed);
  windowsBefore.delete(closed);
}

/**
 * Chrome shows a popup again when a link names it as its target, and then at once begins to load it.
 * @param {number} popupId one that has begun to load
 */
export async function giveBackIfJustShown(popupId) {
  const shown = lastShown;
  if (shown?.tabId === popupId && Date.now() - shown.at < SETTLE_MS && !windowsBefore.has(popupId))
    await giveBack(popupId, shown.windows);
}

/**
 * Shows the tab that a popup has covered, and sets about putting its window back.
 * @param {number} popupId
 * @param {chrome.windows.Window[]} before
 */
export async function giveBack(popupId, before = windowsBefore.get(popupId) ?? []) {
  const { active, windowId } = await chrome.tabs.get(popupId);
  const covered = activations.find((shown) => shown.windowId === windowId && shown.tabId !== popupId);
  onTabRemoved(popupId); // so that a second popup does not return the focus to this one
  puttingBack = Promise.allSettled([puttingBack, putBack(windowId, before)]).then(() => {}); // the window may close
  if (active && covered) await chrome.tabs.update(covered.tabId, { active: true });
}

/**
 * @param {number} windowId
 * @param {chrome.windows.Window[]} before
 */
async function putBack(windowId, before) {
  const raised = before.find(({ id }) => id === windowId);
  const inUse = before.find(({ focused, state }) => focused && state !== 'minimized')?.id;
  if (before.length === 0 || inUse === windowId) return;
  windows = before;
  disturbedAt = Date.now();
  const wasMinimized = raised?.state === 'minimized';
  if (!(await takesKeyboard(windowId)) && !wasMinimized) return;
  if (inUse !== undefined) await chrome.windows.update(inUse, { focused: true });
  // Only minimising hands the keyboard to another application. A popup's own window closes as it joins the group.
  if (wasMinimized || (raised && inUse === undefined)) await chrome.windows.update(windowId, { state: 'minimized' });
}

/**
 * Some window managers refuse to raise a window, and then there is nothing to undo.
 * @param {number} windowId
 */
async function takesKeyboard(windowId) {
  for (const deadline = Date.now() + SETTLE_MS; Date.now() < deadline; ) {
    if ((await chrome.windows.get(windowId)).focused) return true;
    await new Promise((resolve) => setTimeout(resolve, 10));
  }
  return false;
}

/**
 * Brings a tab and its window to the front.
 * @param {number} tabId
 */
export async function raise(tabId) {
  windows = []; // they are about to change, as the person wants
  const tab = await chrome.tabs.update(tabId, { active: true });
  lastShown = undefined;
  if (tab) await chrome.windows.update(tab.windowId, { focused: true });
}
