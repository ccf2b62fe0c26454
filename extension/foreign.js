// Chrome keeps an extension's debugger out of a tab that holds another extension's frame, such as a password
// manager's menu. Those frames are taken out when an agent needs the tab, and at no other time.

const FOREIGN = /chrome-extension:\/\/ URL of different extension/;
const ATTEMPTS = 10;
// Chrome learns of a frame's removal a moment after the script has returned.
const RETRY_MS = 30;
// A stuck page never runs the script, and other tabs wait for this one's turn.
const SCRIPT_MS = 300;

/**
 * Attaches the debugger, past any such frame.
 * @param {number} tabId
 */
export async function attachPast(tabId) {
  for (let attempt = 1; ; attempt++) {
    try {
      return await chrome.debugger.attach({ tabId }, '1.3');
    } catch (error) {
      if (!FOREIGN.test(String(error))) throw error;
      if (attempt === ATTEMPTS) {
        throw new Error('another extension keeps a frame in this page; ask the person to turn it off for this site');
      }
    }
    const removal = chrome.scripting
      .executeScript({ target: { tabId, allFrames: true }, func: removeFrames, injectImmediately: true })
      .catch(() => {});
    await Promise.race([removal, sleep(SCRIPT_MS)]);
    await sleep(RETRY_MS);
  }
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
