// The agents' tabs that no session on show accounts for: leftovers, and all of them while there is no daemon.

import * as ledger from './ledger.js';
import * as leftovers from './leftovers.js';
import * as link from './link.js';
import * as ownership from './ownership.js';
import * as relay from './relay.js';

/**
 * @typedef {{id: string, title: string, url: string, lent: boolean}} StrayTab
 * @typedef {{leftover: StrayTab[], unattended: StrayTab[]}} StraysView
 * @typedef {{type: 'settle', which: keyof StraysView, close: boolean}} StraysCommand
 */

function unattended() {
  const stopped = link.status.phase !== 'connected' && link.status.phase !== 'connecting';
  return stopped ? ledger.entries().filter((entry) => !entry.released) : [];
}

/**
 * @param {chrome.tabs.Tab | undefined} tab
 * @param {boolean} lent
 * @returns {StrayTab[]}
 */
function describe(tab, lent) {
  return tab ? [{ id: String(tab.id), title: tab.title ?? '', url: tab.url ?? '', lent }] : [];
}

/** @returns {Promise<StraysView>} */
export async function view() {
  const open = unattended().map(async (entry) => describe(await ledger.tabOf(entry), Boolean(entry.lentFrom)));
  return {
    leftover: (await leftovers.list()).flatMap(({ tab }) => describe(tab, false)),
    unattended: (await Promise.all(open)).flat(),
  };
}

/** @param {StraysCommand} command */
export function onCommand({ which, close }) {
  return ledger.inTurn(async () => {
    if (which === 'leftover') return leftovers.settle(close);
    for (const entry of unattended()) {
      await (close && !entry.lentFrom ? relay.close(entry) : ownership.release(entry));
    }
  });
}
