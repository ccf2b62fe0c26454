// The person's controls for lending a tab: the page's context menu, and what the popup's card shows and asks.

import * as ledger from './ledger.js';
import * as offers from './offers.js';
import * as ownership from './ownership.js';
import { profile } from './profile.js';

/**
 * @typedef {{id: string, label: string}} Borrower
 * @typedef {object} LendingView
 * @property {{id: number, title: string}} [tab] The one that the person is on, if they can lend it.
 * @property {Borrower[]} borrowers
 * @property {{id: string, title: string, url: string, borrower?: string}[]} offers
 * @typedef {{type: 'lend', tabId: number, session?: string} | {type: 'withdraw', target: string}} LendingCommand
 */

const ANYONE = 'anyone';
let menu = '';

/** @returns {Borrower[]} */
function borrowers() {
  return (ownership.state?.workspaces ?? []).flatMap(({ sessions }) =>
    sessions
      .filter(({ ended, ownJar, byHand }) => !ended && !ownJar && !byHand)
      .map(({ id, name }) => ({ id, label: name || id })),
  );
}

/** @param {string | undefined} session Nothing stands for the next agent that asks. */
function canBorrow(session) {
  return session === undefined || borrowers().some(({ id }) => id === session);
}

/** @returns {Promise<LendingView>} */
export async function view() {
  const [[tab], standing] = await Promise.all([
    chrome.tabs.query({ active: true, lastFocusedWindow: true }),
    offers.list(),
  ]);
  const free = tab?.id !== undefined && offers.isLendable(tab) && !standing.some(({ tabId }) => tabId === tab.id);
  const running = borrowers();
  return {
    tab: free ? { id: tab.id ?? 0, title: tab.title ?? '' } : undefined,
    borrowers: running,
    offers: standing
      .filter(({ toRecord }) => !toRecord)
      .map(({ target, title, url, session }) => ({
        id: target,
        title,
        url,
        borrower: running.find(({ id }) => id === session)?.label ?? session,
      })),
  };
}

/**
 * @param {LendingCommand} command
 * @param {chrome.runtime.Port} port
 */
export async function onCommand(command, port) {
  // An agent in the managed Chrome could load the popup's page in its own tab. The real popup is in no tab.
  if (port.sender?.tab) return;
  if (command.type === 'withdraw') {
    await ledger.inTurn(() => offers.withdraw(({ target }) => target === command.target));
  } else if (canBorrow(command.session)) {
    await offers.make(command.tabId, command.session);
  } else {
    port.postMessage({ type: 'failure', text: 'That agent has ended, so the tab was not lent. Choose another.' });
  }
}

/** Gives the page's menu an item for each running session. Chrome folds several under the extension's name. */
export async function drawMenu() {
  const items = profile.allowed || profile.managed ? [{ id: ANYONE, label: 'the next agent that asks' }] : [];
  if (items.length > 0) items.push(...borrowers());
  if (menu === JSON.stringify(items)) return;
  menu = JSON.stringify(items);
  await chrome.contextMenus.removeAll();
  for (const { id, label } of items) {
    chrome.contextMenus.create({
      id,
      title: `Lend this tab to ${label}`,
      contexts: ['page', 'frame', 'editable'],
      documentUrlPatterns: ['http://*/*', 'https://*/*'],
    });
  }
}

/**
 * @param {chrome.contextMenus.OnClickData} click
 * @param {chrome.tabs.Tab} [tab]
 */
export async function onMenu({ menuItemId }, tab) {
  const session = menuItemId === ANYONE ? undefined : String(menuItemId);
  if (tab?.id !== undefined && canBorrow(session)) await offers.make(tab.id, session);
}
