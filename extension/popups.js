// Adopts the tabs that agents' pages open.

import * as downloads from './downloads.js';
import * as focus from './focus.js';
import * as groups from './groups.js';
import * as ledger from './ledger.js';
import * as link from './link.js';
import { state } from './ownership.js';
import * as relay from './relay.js';

/** @import { Entry } from './ledger.js' */

const BEHIND_MS = 4000;

/**
 * Adopts a tab that an agent's tab opened. This event is used because a tab's `openerTabId` names the person's
 * active tab when the real opener is in the background.
 * @param {{sourceTabId: number, tabId: number, url: string}} details
 */
export function onPopup({ sourceTabId, tabId, url }) {
  const giveBack = () => focus.giveBack(tabId).catch(() => {}); // the popup may close at any moment
  // Keys go astray until the focus is back, so that does not wait for its turn.
  const known = ledger.ofTab(sourceTabId);
  const givenBack = known && !known.released && !personIsDriving(known) ? giveBack() : undefined;
  const adopted = ledger.inTurn(async () => {
    const opener = ledger.ofTab(sourceTabId);
    if (!opener || opener.released) return;
    if (opener.relayed) downloads.expectFromPopup(tabId, opener.target, url);
    const wanted = personIsDriving(opener);
    const [target] = await Promise.all([ledger.targetOf(tabId), wanted || (givenBack ?? giveBack())]);
    if (!target) return;
    const entry = ledger.ofTarget(target) ?? ledger.add({ target, tabId, relayed: opener.relayed });
    entry.opener = opener.target;
    entry.workspace = opener.workspace;
    await ledger.save();
    relay.onTabOpened(entry, url);
    link.send({ type: 'popup', opener: opener.target, target });
    await groups.groupAll();
    await Promise.all([ledger.save(), wanted && focus.raise(tabId).catch(() => {})]);
  });
  if (known && givenBack) relay.withholdKeys(tabId, known, adopted.finally(focus.settled)).catch(() => {});
  return adopted;
}

/**
 * Waits until a popup is in its group, and the person has their keyboard back. The daemon withholds keys from it
 * until then, and may ask before Chrome has told of the popup.
 * @param {string} target
 */
export async function awaitBehind(target) {
  for (const deadline = Date.now() + BEHIND_MS; Date.now() < deadline; ) {
    const entry = await ledger.inTurn(() => ledger.ofTarget(target));
    if (entry?.opener && entry.groupId !== undefined) break;
    await new Promise((resolve) => setTimeout(resolve, 20));
  }
  await focus.settled();
}

/** @param {{tabId: number, frameId: number}} details */
export function onLoadBegun({ tabId, frameId }) {
  const entry = ledger.ofTab(tabId);
  if (frameId === 0 && entry?.opener && !entry.released && !personIsDriving(entry))
    focus.giveBackIfJustShown(tabId).catch(() => {}); // the popup may close at any moment
}

/**
 * While an agent waits, the person works in its tab, and a login window that they open should stay in front.
 * @param {Entry} entry
 */
export function personIsDriving({ session }) {
  const sessions = state?.workspaces.flatMap((workspace) => workspace.sessions) ?? [];
  return (
    state?.asks.some((ask) => ask.session === session) || sessions.some(({ id, paused }) => id === session && paused)
  );
}
