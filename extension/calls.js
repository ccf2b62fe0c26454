// Answers the daemon's calls: those of the relay, and those that move a tab between the person and a session.

import * as ledger from './ledger.js';
import * as link from './link.js';
import * as offers from './offers.js';
import * as ownership from './ownership.js';
import * as places from './places.js';
import * as popups from './popups.js';
import { profile } from './profile.js';
import * as relay from './relay.js';

/** @import { Call } from './protocol.js' */

/** @type {Record<string, (call: Call) => Promise<unknown>>} */
const operations = {
  ...relay.operations,
  open: ({ url }) => open(url),
  offers: () => ledger.inTurn(offers.list),
  claim: ({ target, session }) => ledger.inTurn(() => claim(target, session)),
  taken: () => ledger.inTurn(() => ledger.entries().flatMap(({ target, released }) => (released ? [target] : []))),
  behind: ({ target }) => popups.awaitBehind(target),
  release: ({ target }) => ledger.inTurn(() => release(target)),
};

/**
 * Runs one of the daemon's calls and replies. Commands reach Chrome in the order in which they came.
 * @param {Call} call
 */
export async function serve(call) {
  const reply = link.sender();
  try {
    const operation = Object.hasOwn(operations, call.op) ? operations[call.op] : undefined;
    if (!operation) throw new Error(`the extension has no operation ${call.op}`);
    reply({ type: 'reply', id: call.id, result: (await operation(call)) ?? {} });
  } catch (error) {
    reply({ type: 'reply', id: call.id, error: error instanceof Error ? error.message : String(error) });
  }
}

/**
 * @param {string} target
 * @param {string} [session]
 */
async function claim(target, session) {
  const toRecord = (await offers.list()).some((offer) => offer.target === target && offer.toRecord);
  const entry = await offers.claim(target, session);
  if (entry.lentFrom && !toRecord) await places.stepBack(entry.tabId, entry.lentFrom).catch(() => {}); // as during a drag
  await ledger.save();
  relay.onTabOpened(entry, (await ledger.tabOf(entry))?.url ?? '');
}

/** For a managed Chrome in which another profile is in front, where DevTools would open the tab. @param {string} url */
async function open(url) {
  if (!profile.managed) throw new Error('webhelm did not launch this browser');
  return (await relay.openBlank(url)).target;
}

/** @param {string} target */
async function release(target) {
  const entry = ledger.ofTarget(target);
  if (entry) await ownership.release(entry);
}
