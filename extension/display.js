// What the person sees: the toolbar badge, and the view that open popups draw.

import * as ledger from './ledger.js';
import * as lending from './lending.js';
import * as link from './link.js';
import * as ownership from './ownership.js';
import { profile } from './profile.js';
import { serial } from './serial.js';
import * as strays from './strays.js';

/** @import { Reply, Session } from './protocol.js' */
/** @import { Permissions } from './shared/permissions.js' */
/** @import { Prompt } from './shared/prompt.js' */
/** @import { Card, Workspace } from './shared/roster.js' */

/**
 * @typedef {object} View
 * @property {'view'} type
 * @property {link.Status} status
 * @property {typeof profile} profile
 * @property {boolean} pinned The extension's icon is in the toolbar.
 * @property {string} address That of the tab in front.
 * @property {Workspace[]} workspaces
 * @property {Prompt[]} prompts
 * @property {Permissions | undefined} permissions
 * @property {lending.LendingView} lending
 * @property {strays.StraysView} strays
 */

/** @type {Set<chrome.runtime.Port>} */
const popups = new Set();
const inOrder = serial();
let badge = '';

export function isWatched() {
  return popups.size > 0;
}

/** @param {chrome.runtime.Port} popup */
export function watch(popup) {
  popups.add(popup);
  popup.onDisconnect.addListener(() => {
    popups.delete(popup);
    link.send({ type: 'watching', on: isWatched() });
  });
  link.send({ type: 'watching', on: true });
}

/** @param {View | Reply} message */
export function tell(message) {
  for (const popup of popups) popup.postMessage(message);
}

export function refresh() {
  return inOrder(async () => {
    await Promise.all([drawBadge(), lending.drawMenu()]);
    if (!isWatched()) return;
    const workspaces = await Promise.all((ownership.state?.workspaces ?? []).map(workspaceView));
    const { isOnToolbar: pinned } = await chrome.action.getUserSettings();
    const [inFront] = await chrome.tabs.query({ active: true, lastFocusedWindow: true });
    /** @type {View} */
    const view = {
      type: 'view',
      status: link.status,
      profile,
      pinned,
      address: inFront?.url ?? '',
      workspaces,
      prompts: ownership.state?.prompts ?? [],
      permissions: ownership.state?.permissions,
      lending: await lending.view(),
      strays: await strays.view(),
    };
    tell(view);
  });
}

async function drawBadge() {
  const { workspaces = [], asks = [], prompts = [] } = ownership.state ?? {};
  const running = workspaces.flatMap(({ sessions }) => sessions).filter(({ ended }) => !ended).length;
  const needed = asks.length + prompts.length > 0;
  const count = needed ? asks.length + prompts.length : running;
  const title = needed ? 'webhelm: an agent needs you' : `webhelm: ${count} ${count === 1 ? 'session' : 'sessions'}`;
  if (badge === `${count} ${title}`) return;
  badge = `${count} ${title}`;
  await Promise.all([
    chrome.action.setBadgeText({ text: count > 0 ? String(count) : '' }),
    chrome.action.setBadgeBackgroundColor({ color: needed ? '#f9ab00' : '#d8e4ff' }),
    chrome.action.setTitle({ title }),
  ]);
}

/**
 * @param {import('./protocol.js').Workspace} workspace
 * @returns {Promise<Workspace>}
 */
async function workspaceView({ name, capacity, used, sessions }) {
  return { id: name, capacity, used, sessions: (await Promise.all(sessions.map(cardsOf))).flat() };
}

/**
 * A session has no card until the daemon hears that a popup is open. Chrome tells the daemon of a new title late.
 * @param {Session} session
 * @returns {Promise<Card[]>}
 */
async function cardsOf({ card }) {
  if (!card) return [];
  const tabs = await Promise.all(
    card.tabs.map(async (tab) => {
      const entry = ledger.ofTarget(tab.id);
      const shown = entry && (await ledger.tabOf(entry));
      return { ...tab, title: shown?.title ?? tab.title, url: shown?.url ?? tab.url };
    }),
  );
  return [{ ...card, tabs }];
}
