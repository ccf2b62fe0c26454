// Keeps a gated tab's writes from leaving while the daemon does not intercept it: Chrome sends
// what is paused when the debugger detaches, and pauses nothing afterwards.

import { serial } from './serial.js';
import * as shims from './shims.js';

// How long a request that has just passed the rules may take to be paused.
const IN_FLIGHT_MS = 200;
/** @type {`${chrome.declarativeNetRequest.ResourceType}`[]} */
const DOCUMENTS_AND_DATA = ['main_frame', 'sub_frame', 'xmlhttprequest'];

/** @type {Map<number, Map<string, string | undefined>>} By tab, the session of each request that is paused. */
const paused = new Map();
const inOrder = serial();

/**
 * @param {chrome.debugger.DebuggerSession} source
 * @param {string} method An event, or a command that the daemon sends.
 * @param {{requestId?: string}} [params]
 */
export function follow({ tabId = -1, sessionId }, method, { requestId } = {}) {
  if (!requestId || !method.startsWith('Fetch.')) return;
  if (method === 'Fetch.requestPaused') paused.set(tabId, (paused.get(tabId) ?? new Map()).set(requestId, sessionId));
  else if (/^Fetch\.(continue|fail|fulfill)/.test(method)) paused.get(tabId)?.delete(requestId);
}

/** @returns {Promise<Record<number, string[]>>} For each gated tab, the words that mark a GET as a write. */
async function gated() {
  /** @type {{gated?: Record<number, string[]>}} */
  const stored = await chrome.storage.session.get('gated');
  return stored.gated ?? {};
}

/**
 * Lifts a tab's block. With signs, it is blocked again at the next detach.
 * @param {number} tabId
 * @param {string[] | null} signs
 */
export function set(tabId, signs) {
  return inOrder(async () => {
    const { [tabId]: before, ...others } = await gated();
    // A further profile of a browser that webhelm launched lacks the permission.
    if ((!before && !signs) || !chrome.declarativeNetRequest) return;
    await chrome.storage.session.set({ gated: signs ? { ...others, [tabId]: signs } : others });
    await chrome.declarativeNetRequest.updateSessionRules({
      removeRuleIds: (await rulesOf(tabId)).map(({ id }) => id),
    });
  });
}

/** @param {number} tabId */
async function rulesOf(tabId) {
  return (await chrome.declarativeNetRequest.getSessionRules()).filter(({ condition }) =>
    condition.tabIds?.includes(tabId),
  );
}

/** Blocks a gated tab's writes, and fails what is paused there. It comes before a detach, or else right after. @param {number} tabId */
export function block(tabId) {
  return inOrder(async () => {
    const signs = (await gated())[tabId];
    if (signs && (await rulesOf(tabId)).length === 0) {
      await addRules(tabId, signs);
      await new Promise((resolve) => setTimeout(resolve, IN_FLIGHT_MS));
    }
    const requests = [...(paused.get(tabId) ?? [])];
    paused.delete(tabId);
    if (!signs) return;
    await Promise.allSettled(
      requests.map(([requestId, sessionId]) =>
        chrome.debugger.sendCommand({ tabId, sessionId }, 'Fetch.failRequest', { requestId, errorReason: 'Aborted' }),
      ),
    );
  });
}

/** @param {number} tabId @param {string[]} signs */
async function addRules(tabId, signs) {
  const lastId = Math.max(0, ...(await chrome.declarativeNetRequest.getSessionRules()).map(({ id }) => id));
  /** @type {chrome.declarativeNetRequest.RuleCondition[]} */
  const conditions = [
    // With no type named, a rule would leave out the tab's own documents.
    { excludedRequestMethods: ['get', 'head', 'options'], excludedResourceTypes: ['font'] },
    ...signs.map((urlFilter) => ({ urlFilter, resourceTypes: DOCUMENTS_AND_DATA })),
  ];
  await chrome.declarativeNetRequest.updateSessionRules({
    addRules: conditions.map((condition, index) => ({
      id: lastId + index + 1,
      action: { type: 'block' },
      condition: { ...condition, tabIds: [tabId] },
    })),
  });
}

/** Ends the gate's shim and the block in a tab that is the person's again. @param {number} tabId */
export function giveBack(tabId) {
  shims.ungate(tabId);
  return set(tabId, null);
}
