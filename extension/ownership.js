// Brings the ledger and the groups in line with the daemon's state, and reports what pages and the person do.

import * as groups from './groups.js';
import * as ledger from './ledger.js';
import * as link from './link.js';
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
  if (entry.released || Date.now() - entry.unlistedSince > UNLISTED_GRACE_MS) {
    relay.onTabLost(entry);
    ledger.remove(entry);
    if (!entry.released) await groups.letGo(entry);
  } else if (entry.opener && !entry.session) {
    link.send({ type: 'popup', opener: entry.opener, target: entry.target });
  }
}

/**
 * Gives the person every one of these tabs that they moved out of its group.
 * @param {Entry[]} entries
 */
export function releaseMoved(entries) {
  return ledger.inTurn(async () => {
    for (const entry of entries) {
      if (entry.released || !(await groups.hasLeft(entry))) continue;
      entry.released = true;
      link.send({ type: 'released', target: entry.target });
      await Promise.all([relay.detach(entry), groups.letGo(entry), ledger.save()]);
    }
  });
}

/** @param {number} tabId */
export function onTabRemoved(tabId) {
  return ledger.inTurn(async () => {
    const entry = ledger.ofTab(tabId);
    if (!entry) return;
    relay.onTabLost(entry);
    ledger.remove(entry);
    await ledger.save();
  });
}
