// Passes on the popup's buttons for recording a routine. The tab is lent to a session that no agent can work in.

import * as ledger from './ledger.js';
import * as link from './link.js';
import * as offers from './offers.js';

/** @typedef {{type: 'recording', recording: import('./shared/recording.js').Command, tabId?: number}} RecordingCommand */

/**
 * @param {RecordingCommand} command
 * @param {chrome.runtime.Port} port
 */
export async function onCommand({ recording, tabId }, port) {
  if (port.sender?.tab) return; // as for lending: the real popup is in no tab
  if (tabId === undefined) return link.press({ type: 'recording', recording });
  // The session is named here, so that no other can take the offer.
  const session = crypto.randomUUID().slice(-12);
  const target = await offers.make(tabId, session, true);
  if (target) link.press({ type: 'recording', recording: { ...recording, session, target } });
}

/** After a recording that could not begin. */
export function withdrawOffer() {
  return ledger.inTurn(() => offers.withdraw(({ toRecord }) => toRecord === true));
}
