// The tabs that the person has offered to agents. Only their press, in the popup or the page's menu, adds one.

import * as ledger from './ledger.js';
import * as link from './link.js';
import * as places from './places.js';
import { profile } from './profile.js';

/**
 * @typedef {object} Offer
 * @property {string} target
 * @property {number} tabId
 * @property {string} origin The offer lapses when the tab leaves this site.
 * @property {number} at
 * @property {string} [session] The only one that may claim it.
 * @property {boolean} [toRecord] That session is yet to start, for a recording.
 */

/** @type {Offer[]} Newest first. */
let offers = [];

export async function load() {
  /** @type {{offers?: Offer[]}} Session storage ends with the browser, and so do its offers. */
  const stored = await chrome.storage.session.get('offers');
  offers = stored.offers ?? [];
}

/** @param {(offer: Offer) => boolean} which */
export async function withdraw(which) {
  if (!offers.some(which)) return;
  offers = offers.filter((offer) => !which(offer));
  await chrome.storage.session.set({ offers });
}

/** @param {string} [url] */
function originOf(url = '') {
  return URL.canParse(url) ? new URL(url).origin : '';
}

/**
 * Reports whether the tab is the person's, and shows a page that an agent may be given.
 * @param {chrome.tabs.Tab} tab
 */
export function isLendable({ id, url = '' }) {
  const entry = ledger.ofTab(id);
  return (profile.allowed || profile.managed) && /^https?:/.test(url) && (!entry || entry.released === true);
}

/**
 * Offers the tab that the person is on, and returns its target.
 * @param {number} tabId
 * @param {string} [session]
 * @param {boolean} [toRecord]
 */
export function make(tabId, session, toRecord) {
  return ledger.inTurn(async () => {
    const [tab, target] = await Promise.all([ledger.tabOf({ tabId }), ledger.targetOf(tabId)]);
    if (!tab?.active || !target || !isLendable(tab)) return undefined;
    const offer = { target, tabId, origin: originOf(tab.url), at: Date.now(), session, toRecord };
    offers = [offer, ...offers.filter((other) => other.tabId !== tabId)];
    await chrome.storage.session.set({ offers });
    if (session) link.send({ type: 'offered', session, target });
    return target;
  });
}

/**
 * @param {number} tabId
 * @param {string} [url] Where the tab has gone, or nothing if it has closed.
 */
export function onTabLeft(tabId, url) {
  return ledger.inTurn(() => withdraw((offer) => offer.tabId === tabId && offer.origin !== originOf(url)));
}

/** Describes the offers that stand. */
export async function list() {
  const described = await Promise.all(
    offers.map(async ({ target, tabId, origin, at, session, toRecord }) => {
      const { url = '', title = '' } = (await ledger.tabOf({ tabId })) ?? {};
      return originOf(url) === origin ? [{ target, tabId, session, toRecord, at, url, title }] : [];
    }),
  );
  return described.flat();
}

/**
 * Turns an offer into an agent's tab. This is the only way for one of the person's tabs into the ledger.
 * @param {string} target
 * @param {string} [session]
 */
export async function claim(target, session) {
  const offer = (await list()).find((listed) => listed.target === target && (listed.session ?? session) === session);
  if (!offer) throw new Error('that tab is not on offer');
  const { tabId } = offer;
  const url = ledger.traceOf(offer.url);
  const entry = ledger.add({ target, tabId, url, relayed: !profile.managed, lentFrom: await places.of(tabId) });
  await Promise.all([ledger.save(), withdraw((other) => other.target === target)]);
  return entry;
}
