// Carries DevTools calls to the agents' tabs in the person's own browser, and to no other tab.

import * as downloads from './downloads.js';
import * as fallback from './fallback.js';
import * as focus from './focus.js';
import * as foreign from './foreign.js';
import * as ledger from './ledger.js';
import * as link from './link.js';
import { profile } from './profile.js';
import { serial } from './serial.js';
import * as shims from './shims.js';

/** @import { Entry } from './ledger.js' */
/** @import { Call } from './protocol.js' */

// The rest of these domains reaches past the tab: Chrome would let Target.createTarget through.
const BROWSER_WIDE = /^(Target\.(?!setAutoAttach$|detachFromTarget$)|Browser\.|Extensions\.)/;
// On any other page, and on the stores, Chrome ends the attachment and refuses another.
const REACHABLE = /^(https?:|file:|data:|blob:|about:(blank|srcdoc))/i;
const STORES = /^https:\/\/(chromewebstore\.google\.com|chrome\.google\.com\/webstore)([/?#]|$)/i;
const ONLY_LENT = 'the person has only lent that tab, so it stays open';
const DETACHED = /^(Detached while handling|Debugger is not attached|No tab with)/;

/** @type {Set<number>} */
const attached = new Set();
const inOrder = serial();

/** @type {Record<string, (call: Call) => Promise<unknown>>} */
export const operations = {
  ping: async () => ({}),
  list: async () => (await Promise.all(ledger.entries().filter(isRelayed).map(describe))).filter(Boolean),
  create: ({ url }) => ledger.inTurn(() => create(url)),
  close: ({ target }) => close(opened(target)),
  activate: ({ target }) => focus.raise(owned(target).tabId),
  attach: ({ target }) => inOrder(() => attach(owned(target))),
  detach: ({ target }) => detach(opened(target)),
  send,
};

/** @param {Entry | undefined} entry */
function isRelayed(entry) {
  return entry?.relayed === true && !entry.released;
}

/**
 * Returns the entry of a tab that the extension opened for an agent, and that the person has not taken.
 * @param {string} target
 */
function opened(target) {
  const entry = ledger.ofTarget(target);
  if (!entry || !isRelayed(entry)) throw new Error('No target with given id found: no session owns that tab');
  return entry;
}

/** @param {string} target */
function owned(target) {
  requireConsent();
  return opened(target);
}

function requireConsent() {
  if (!profile.allowed) throw new Error('"Allow agents in this browser" is off');
}

/** @param {string} url */
async function create(url) {
  requireConsent();
  const entry = ledger.add({ ...(await openBlank(url)), relayed: true });
  await ledger.save();
  onTabOpened(entry, url);
  return { targetId: entry.target };
}

/** Opens a tab in the background, in this profile. @param {string} url */
export async function openBlank(url) {
  if (!/^about:blank(#|$)/.test(url)) throw new Error('a tab for an agent starts at about:blank');
  const window = await chrome.windows.getLastFocused({ windowTypes: ['normal'] }).catch(() => undefined);
  const tab = window
    ? await chrome.tabs.create({ url, active: false, windowId: window.id })
    : (await chrome.windows.create({ url, focused: false }))?.tabs?.[0];
  const target = tab?.id === undefined ? undefined : await ledger.targetOf(tab.id);
  if (tab?.id === undefined || !target) throw new Error('the new tab closed at once');
  return { target, tabId: tab.id };
}

/**
 * From Chrome 155, a policy that blocks any host for extensions, or screenshots, refuses the debugger in every tab.
 * @param {Error} error
 */
function explainPolicy(error) {
  if (!/restricted by policy/i.test(error.message)) throw error;
  throw new Error(
    `a company policy keeps agents out of this browser (${error.message}); use the managed browser, or ask your administrator about ExtensionSettings, DisableScreenshots and data-loss rules`,
  );
}

/** @param {Entry} entry */
async function attach(entry) {
  await attachTab(entry.tabId);
  return describe(entry);
}

/** @param {number} tabId */
async function attachTab(tabId) {
  if (attached.has(tabId)) return;
  await foreign.past(tabId, () => chrome.debugger.attach({ tabId }, '1.3')).catch(explainPolicy);
  attached.add(tabId);
}

/**
 * Keeps the person's keys from a popup that Chrome has put in front of them. The daemon would hear of it too late.
 * @param {number} tabId
 * @param {Entry} opener
 * @param {Promise<unknown>} behind settles when the person has their keyboard back
 */
export async function withholdKeys(tabId, opener, behind) {
  if (!attached.has(opener.tabId)) return;
  /** @param {boolean} ignore */
  const ignoreInput = (ignore) => chrome.debugger.sendCommand({ tabId }, 'Input.setIgnoreInputEvents', { ignore });
  await Promise.allSettled([inOrder(() => attachTab(tabId)).then(() => ignoreInput(true)), behind]);
  if (isRelayed(ledger.ofTab(tabId))) await ignoreInput(false);
  else if (attached.delete(tabId)) await chrome.debugger.detach({ tabId }); // it did not become an agent's
}

/** @param {Entry} entry */
export function detach(entry) {
  const { tabId } = entry;
  return inOrder(async () => {
    attached.delete(tabId);
    if (!entry.relayed) return shims.release(tabId);
    await fallback.block(tabId);
    await chrome.debugger.detach({ tabId }).catch(() => {}); // fails if it was not attached
    shims.release(tabId);
    if (entry.released) await fallback.giveBack(tabId);
  });
}

/** Also ends attachments that an earlier run of the worker left, so the next one starts from nothing. */
export async function detachAll() {
  await Promise.all(ledger.entries().map(detach));
}

/**
 * Closes a tab through DevTools where it can, because `tabs.remove` lets the page ask "Leave site?".
 * @param {Entry} entry
 */
export async function close(entry) {
  const { tabId, target } = entry;
  if (entry.lentFrom) throw new Error(ONLY_LENT);
  await fallback.block(tabId); // a page writes as it closes
  try {
    await inOrder(() => attach(entry));
    await foreign.past(tabId, () => chrome.debugger.sendCommand({ tabId }, 'Target.closeTarget', { targetId: target }));
  } catch {
    chrome.tabs.remove(tabId).catch(() => {}); // not awaited, since only the person can answer the page
  }
}

/** Closes the agents' tabs, without waiting for a daemon that may not be there. */
export async function closeAll() {
  await ledger.inTurn(() => Promise.all(ledger.entries().filter(isRelayed).map(close)));
  await detachAll();
}

/** @param {Call} call */
async function send({ target, session, method, params }) {
  const { tabId, lentFrom } = owned(target);
  if (lentFrom && method === 'Page.close') throw new Error(ONLY_LENT);
  if (method === 'Webhelm.setFallback') return fallback.set(tabId, /** @type {string[] | null} */ (params?.signs));
  if (method === 'Webhelm.unblock') return attached.has(tabId) ? fallback.unblock(tabId) : undefined;
  if (method === 'Webhelm.fallBack') return fallback.block(tabId);
  fallback.follow({ tabId }, method, params);
  if (BROWSER_WIDE.test(method)) throw new Error(`${method} is not available in a personal browser`);
  if (method === 'Page.navigate' && (!REACHABLE.test(String(params?.url)) || STORES.test(String(params?.url)))) {
    throw new Error(
      'Chrome keeps extensions out of this page, so a personal browser cannot load it; use the managed one',
    );
  }
  try {
    return await foreign.past(tabId, () => chrome.debugger.sendCommand({ tabId, sessionId: session }, method, params));
  } catch (error) {
    // Chrome fails the call before it says why; the daemon expects the reason first.
    if (error instanceof Error && DETACHED.test(error.message)) onDetached({ tabId });
    throw error;
  }
}

/**
 * @param {chrome.debugger.DebuggerSession} source
 * @param {string} method
 * @param {object} [params]
 */
export function onEvent({ tabId, sessionId }, method, params) {
  fallback.follow({ tabId, sessionId }, method, params);
  const entry = ledger.ofTab(tabId);
  if (!entry || !isRelayed(entry) || !attached.has(entry.tabId)) return;
  if (method === 'Page.downloadWillBegin') downloads.expect(entry.tabId, /** @type {downloads.Start} */ (params));
  link.send({ type: 'event', target: entry.target, session: sessionId, method, params });
}

/** @param {chrome.debugger.Debuggee} source */
export function onDetached({ tabId }) {
  const entry = ledger.ofTab(tabId);
  if (!entry || !attached.delete(entry.tabId)) return;
  fallback.block(entry.tabId);
  link.send({ type: 'detached', target: entry.target });
}

/**
 * @param {Entry} entry
 * @param {string} url
 */
export function onTabOpened(entry, url) {
  if (isRelayed(entry)) link.send({ type: 'created', info: infoOf(entry, { url }) });
}

/**
 * @param {Entry} entry
 * @param {chrome.tabs.Tab} tab
 */
export function onTabChanged(entry, tab) {
  if (isRelayed(entry)) link.send({ type: 'changed', info: infoOf(entry, tab) });
}

/**
 * Ends the relay for a tab that closed, or that no session lists any more.
 * @param {Entry} entry
 */
export function onTabLost(entry) {
  if (!isRelayed(entry)) return;
  link.send({ type: 'destroyed', target: entry.target });
  detach(entry).then(() => fallback.giveBack(entry.tabId));
}

/** @param {Entry} entry */
async function describe(entry) {
  const tab = await ledger.tabOf(entry);
  return tab && infoOf(entry, tab);
}

/**
 * @param {Entry} entry
 * @param {{url?: string, pendingUrl?: string, title?: string}} tab
 */
function infoOf(entry, { url, pendingUrl, title = '' }) {
  return { targetId: entry.target, openerId: entry.opener, url: url || pendingUrl || '', title };
}
