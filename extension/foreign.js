// Chrome keeps an extension's debugger out of a tab that holds another extension's frame, such as a password
// manager's menu. Those frames are taken out when an agent needs the tab, and at no other time.

const FOREIGN = /chrome-extension:\/\/ URL of different extension/;
const ATTEMPTS = 10;
// Chrome learns of a frame's removal a moment after the script has returned.
const RETRY_MS = 30;
// A stuck page never runs the script, and other tabs wait for this one's turn.
const SCRIPT_MS = 300;

/** @type {Map<number, {turn: number, resume: () => void}[]>} The calls that wait for a tab to be cleared. */
const held = new Map();
let turns = 0;

/**
 * Makes a debugger call, past any such frame. Chrome refuses before the tab sees the call, so it is safe to repeat.
 * @template T
 * @param {number} tabId
 * @param {() => Promise<T>} call
 */
export async function past(tabId, call) {
  const turn = turns++;
  if (held.has(tabId)) await cleared(tabId, turn);
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    try {
      return await call();
    } catch (error) {
      if (!FOREIGN.test(String(error))) throw error;
    }
    await cleared(tabId, turn);
  }
  throw new Error('another extension keeps a frame in this page; ask the person to turn it off for this site');
}

/**
 * @param {number} tabId
 * @param {number} turn
 * @returns {Promise<void>}
 */
function cleared(tabId, turn) {
  if (!held.has(tabId)) clear(tabId);
  return new Promise((resume) => held.get(tabId)?.push({ turn, resume }));
}

/**
 * Removes the frames, and lets the waiting calls go on in the order in which they came.
 * @param {number} tabId
 */
async function clear(tabId) {
  held.set(tabId, []);
  const removal = chrome.scripting
    .executeScript({ target: { tabId, allFrames: true }, func: removeFrames, injectImmediately: true })
    .catch(() => {});
  await Promise.race([removal, sleep(SCRIPT_MS)]);
  await sleep(RETRY_MS);
  const waiting = held.get(tabId) ?? [];
  held.delete(tabId);
  for (const { resume } of waiting.sort((a, b) => a.turn - b.turn)) resume();
}

/** @param {number} milliseconds */
function sleep(milliseconds) {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}

/** Runs in each of the page's documents. Password managers keep their frames in closed shadow roots. */
function removeFrames() {
  /** @type {ParentNode[]} */
  const roots = [document];
  for (const root of roots) {
    for (const element of root.querySelectorAll('*')) {
      const shadow = element instanceof HTMLElement && chrome.dom.openOrClosedShadowRoot(element);
      if (shadow) roots.push(shadow);
    }
    for (const frame of root.querySelectorAll('iframe, frame, embed, object')) {
      const address = frame.getAttribute('src') ?? frame.getAttribute('data');
      if (address?.startsWith('chrome-extension:')) frame.remove();
    }
  }
}
