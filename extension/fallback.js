// Keeps a gated tab's writes from leaving while the daemon does not intercept it: Chrome sends
// what is paused when the debugger detaches, and pauses nothing afterwards.

import { serial } from './serial.js';
import * as shims from './shims.js';

// How long a request that has just passed the rules may take to be paused.
const IN_FLIGHT_MS = 200;
// One that needs a CORS preflight is paused only once its server has answered that.
const PREFLIGHT_MS = 2000;
/** @type {`${chrome.declarativeNetRequest.ResourceType}`[]} */
const DOCUMENTS_AND_DATA = ['main_frame', 'sub_frame', 'xmlhttprequest'];

/** @type {Map<number, Map<string, string | undefined>>} By tab, the session of each request that is paused. */
const paused = new Map();
/** @type {Map<string, number>} The tab of each preflight that is under way. */
const preflights = new Map();
/** @type {Set<number>} The tabs that may be blocked. A worker that starts blocks all of them anew. */
const blocked = new Set();
const inOrder = serial();

/**
 * @param {chrome.debugger.DebuggerSession} source
 * @param {string} method An event, or a command that the daemon sends.
 * @param {{requestId?: string, request?: {method: string}}} [params]
 */
export function follow({ tabId = -1, sessionId }, method, { requestId, request } = {}) {
  if (!requestId) return;
  if (method === 'Fetch.requestPaused') paused.set(tabId, (paused.get(tabId) ?? new Map()).set(requestId, sessionId));
  else if (/^Fetch\.(continue|fail|fulfill)/.test(method)) paused.get(tabId)?.delete(requestId);
  else if (method === 'Network.requestWillBeSent' && request?.method === 'OPTIONS') preflights.set(requestId, tabId);
  else if (method === 'Network.loadingFinished' || method === 'Network.loadingFailed') preflights.delete(requestId);
}

/** @returns {Promise<Record<number, string[]>>} For each gated tab, the words that mark a GET as a write. */
async function gated() {
  /** @type {{gated?: Record<number, string[]>}} */
  const stored = await chrome.storage.session.get('gated');
  return stored.gated ?? {};
}

/**
 * Says what to block in a tab at its next detach. With no signs, it is not gated.
 * @param {number} tabId
 * @param {string[] | null} signs
 */
export function set(tabId, signs) {
  inOrder(async () => {
    const { [tabId]: before, ...others } = await gated();
    // A further profile of a browser that webhelm launched lacks the permission.
    if ((!before && !signs) || !chrome.declarativeNetRequest) return;
    await chrome.storage.session.set({ gated: signs ? { ...others, [tabId]: signs } : others });
  });
  return { blocked: blocked.has(tabId) };
}

/** @param {number} tabId */
export function unblock(tabId) {
  blocked.delete(tabId);
  return inOrder(async () => {
    if (!chrome.declarativeNetRequest) return;
    const removeRuleIds = (await rulesOf(tabId)).map(({ id }) => id);
    if (removeRuleIds.length > 0) await chrome.declarativeNetRequest.updateSessionRules({ removeRuleIds });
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
  blocked.add(tabId);
  return inOrder(async () => {
    const signs = (await gated())[tabId];
    if (signs && (await rulesOf(tabId)).length === 0) {
      await addRules(tabId, signs);
      await awaitInFlight(tabId);
    }
    for (const [requestId, itsTab] of preflights) if (itsTab === tabId) preflights.delete(requestId);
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

/** Waits until the requests that came before the rules are paused, or else stops them. @param {number} tabId */
async function awaitInFlight(tabId) {
  const hasPreflight = () => [...preflights.values()].includes(tabId);
  for (let waited = 0; waited < PREFLIGHT_MS; waited += IN_FLIGHT_MS) {
    const had = hasPreflight();
    await new Promise((resolve) => setTimeout(resolve, IN_FLIGHT_MS));
    if (!had && !hasPreflight()) return;
  }
  await chrome.debugger.sendCommand({ tabId }, 'Page.stopLoading').catch(() => {}); // fails if Chrome has let go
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
  set(tabId, null);
  return unblock(tabId);
}
