// Ends the daemon's shims in pages that it can no longer reach. Nothing is awaited, since a page may be stuck.

import * as ledger from './ledger.js';
import * as link from './link.js';

/** @param {chrome.scripting.InjectionTarget} target @param {string} type */
function tell(target, type) {
  const func = (/** @type {string} */ name) => void dispatchEvent(new Event(name));
  chrome.scripting.executeScript({ target, func, args: [type], injectImmediately: true }).catch(() => {});
}

/** Gives the page Chrome's own prompts, clipboard and new tabs back. @param {number} tabId */
export function release(tabId) {
  tell({ tabId, allFrames: true }, 'webhelm-released');
}

/** Ends the block on a lent page's `window.close()`. @param {number} tabId */
export function freeClose(tabId) {
  tell({ tabId }, 'webhelm-returned');
}

/** Ends the gate's shim. @param {number} tabId */
export function ungate(tabId) {
  tell({ tabId, allFrames: true }, 'webhelm-ungated');
}

/** The managed Chrome goes on giving new documents a killed daemon's shims. @param {{tabId: number}} details */
export function onDocument({ tabId }) {
  if (link.status.phase !== 'connected' && ledger.ofTab(tabId)) release(tabId);
}
