// Brings the ledger and the groups in line with the daemon's state, and reports what pages and the person do.

import * as drags from './drags.js';
import * as groups from './groups.js';
import * as ledger from './ledger.js';
import * as leftovers from './leftovers.js';
import * as link from './link.js';
import * as offers from './offers.js';
import * as places from './places.js';
import { profile } from './profile.js';
import * as relay from './relay.js';

/** @import { Entry } from './ledger.js' */
/** @import { State } from './protocol.js' */

// The daemon lists a tab a moment after it opens, and drops it a moment before it closes.
const UNLISTED_GRACE_MS = 15_000;

/** @type {State | undefined} Unknown while there is no daemon. */
export let state;
let reconcileQueued = false;

/** @param {State | undefined} next */
export function setState(next) {
  state = next;
  return reconcile();
}

/** Reports whether a later `reconcile` has work to do even if the state stays the same. */
export function isUnsettled() {
  return groups.ungrouped().length > 0 || ledger.entries().some((entry) => entry.unlistedSince);
}

export async function reconcile() {
  if (reconcileQueued) return;
  reconcileQueued = true;
  await ledger.inTurn(async () => {
    reconcileQueued = false;
    if (!state) return;
    const before = JSON.stringify(ledger.entries());
    await follow(ownersIn(state));
    await groups.groupAll();
    const running = state?.workspaces.flatMap(({ sessions }) => sessions.map(({ id }) => id));
    if (running) await offers.withdraw(({ session, toRecord }) => !!session && !toRecord && !running.includes(session));
    if (JSON.stringify(ledger.entries()) !== before) await ledger.save();
  });
}

/** @param {State} listed */
function ownersIn(listed) {
  /** @type {Map<string, {session: string, workspace: string}>} */
  const owners = new Map();
  for (const { name, sessions } of listed.workspaces) {
    for (const { id, targets } of sessions) {
      for (const target of targets) owners.set(target, { session: id, workspace: name });
    }
  }
  return owners;
}

/** @param {ReturnType<typeof ownersIn>} owners */
async function follow(owners) {
  // In the person's own browser the daemon's word adds no tab: only the extension opens them.
  const unknown = profile.managed ? [...owners.keys()].filter((target) => !ledger.ofTarget(target)) : [];
  if (unknown.length > 0) {
    for (const [target, tabId] of await ledger.openTabs()) {
      if (unknown.includes(target)) ledger.add({ target, tabId, relayed: false });
    }
  }
  for (const entry of ledger.entries()) {
    const owner = owners.get(entry.target);
    if (!owner) await unlisted(entry);
    else if (entry.released) link.send({ type: 'released', target: entry.target });
    else Object.assign(entry, owner, { unlistedSince: undefined });
  }
}

/** @param {Entry} entry */
async function unlisted(entry) {
  entry.unlistedSince ??= Date.now();
  const returned = entry.lentFrom && entry.session;
  if (entry.released || returned || Date.now() - entry.unlistedSince > UNLISTED_GRACE_MS) {
    relay.onTabLost(entry);
    entry.released = true;
    await groups.letGo(entry);
    if (entry.settled) ledger.remove(entry);
  } else if (entry.opener && !entry.session) {
    link.send({ type: 'popup', opener: entry.opener, target: entry.target });
  }
}

/**
 * Gives a tab to the person. The caller has the ledger's turn.
 * @param {Entry} entry
 */
export async function release(entry) {
  if (entry.released) return;
  entry.released = true;
  link.send({ type: 'released', target: entry.target });
  await Promise.all([relay.detach(entry), groups.letGo(entry), ledger.save()]);
}

/**
 * Gives the person every one of these tabs that they moved out of its group. A lent one stays where they put it.
 * @param {Entry[]} entries
 * @param {(entry: Entry) => Promise<boolean>} [wasTaken]
 */
export function releaseMoved(entries, wasTaken = groups.hasLeft) {
  return ledger.inTurn(async () => {
    for (const entry of entries) {
      if (entry.released || !(await wasTaken(entry))) continue;
      entry.moved = true;
      await release(entry);
    }
  });
}

/** @param {number} tabId A tab that has moved along its strip, or to another window. */
export function onTabMoved(tabId) {
  const entry = ledger.ofTab(tabId);
  if (entry) onDragged([entry]);
}

/** Gives the person a group's only tab that they have dragged, unless they hold its label. @param {Entry[]} entries */
export function onDragged(entries) {
  releaseMoved(
    entries.filter((entry) => groups.isPlaced(entry) && !drags.isCarried(entry)),
    drags.isShownAlone,
  );
}

/** Ends the offers, puts the lent tabs back and closes the agents' own, without waiting for a daemon. */
export async function dismissAll() {
  await ledger.inTurn(async () => {
    await offers.withdraw(() => true);
    for (const entry of ledger.entries()) if (entry.lentFrom) await release(entry);
  });
  await relay.closeAll();
}

/**
 * @param {number} tabId
 * @param {string} url
 */
export function onTabNavigated(tabId, url) {
  offers.onTabLeft(tabId, url);
  ledger.inTurn(() => leftovers.onTabNavigated(tabId, url));
  const entry = ledger.ofTab(tabId);
  if (!entry) return;
  entry.url = ledger.traceOf(url);
  ledger.inTurn(ledger.save);
}

/**
 * @param {number} tabId
 * @param {boolean} withWindow Chrome may restore such a tab.
 */
export function onTabRemoved(tabId, withWindow) {
  offers.onTabLeft(tabId);
  return ledger.inTurn(async () => {
    const entry = ledger.ofTab(tabId);
    if (!entry) return;
    if (withWindow) await leftovers.remember([entry]);
    else if (entry.lentFrom) await places.giveUp(entry.lentFrom).catch(() => {});
    relay.onTabLost(entry);
    ledger.remove(entry);
    await ledger.save();
  });
}
