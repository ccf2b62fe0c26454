// What the person sees: the toolbar badge, and the view that open popups draw.

import * as ledger from './ledger.js';
import * as lending from './lending.js';
import * as link from './link.js';
import * as ownership from './ownership.js';
import { profile } from './profile.js';
import { serial } from './serial.js';
import { PING_MS } from './shared/pulse.js';
import * as strays from './strays.js';

/** @import { Reply, Session } from './protocol.js' */
/** @import { Permissions } from './shared/permissions.js' */
/** @import { Prompt } from './shared/prompt.js' */
/** @import { Card, Workspace } from './shared/roster.js' */

/**
 * @typedef {object} View
 * @property {'view'} type
 * @property {link.Status} status
 * @property {boolean} silent The daemon is connected, and does not answer.
 * @property {typeof profile} profile
 * @property {boolean} pinned The extension's icon is in the toolbar.
 * @property {string} address That of the tab in front.
 * @property {Workspace[]} workspaces
 * @property {Prompt[]} prompts
 * @property {Permissions | undefined} permissions
 * @property {lending.LendingView} lending
 * @property {strays.StraysView} strays
 * @property {import('./shared/recording.js').Recording | undefined} recording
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
  link.ping();
  const pings = setInterval(link.ping, PING_MS);
  popup.onDisconnect.addListener(() => {
    clearInterval(pings);
    popups.delete(popup);
    link.send({ type: 'watching', on: isWatched() });
  });
  link.send({ type: 'watching', on: true });
}

/** @param {View | Reply} message */
export function tell(message) {
  // An agent could load the popup's page in its own tab, and must not read there what the person has typed.
  for (const popup of popups) popup.postMessage(popup.sender?.tab ? { ...message, recording: undefined } : message);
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
      silent: link.pulse.silent,
      profile,
      pinned,
      address: inFront?.url ?? '',
      workspaces,
      prompts: ownership.state?.prompts ?? [],
      permissions: ownership.state?.permissions,
      lending: await lending.view(),
      strays: await strays.view(),
      recording: ownership.state?.recording,
    };
    tell(view);
  });
}

function badgeOf() {
  const { workspaces = [], asks = [], prompts = [], recording } = ownership.state ?? {};
  const sessions = workspaces.flatMap((workspace) => workspace.sessions).filter(({ ended }) => !ended);
  const needed = asks.length + prompts.length;
  const troubled = sessions.filter((session) => session.troubled).length;
  if (link.pulse.silent) return { text: '?', color: '#d93025', title: 'not answering' };
  if (sessions.some(({ byHand }) => byHand)) return { text: 'REC', color: '#d93025', title: 'recording a routine' };
  if (needed > 0) return { text: String(needed + troubled), color: '#f9ab00', title: 'an agent needs you' };
  if (troubled > 0) return { text: String(troubled), color: '#d93025', title: 'an agent is in trouble' };
  if (recording?.phase === 'review') return { text: 'Save', color: '#f9ab00', title: 'a recording waits for its name' };
  const count = sessions.length;
  return { text: String(count || ''), color: '#d8e4ff', title: `${count} ${count === 1 ? 'session' : 'sessions'}` };
}

async function drawBadge() {
  const { text, color, title } = badgeOf();
  if (badge === `${text} ${title}`) return;
  badge = `${text} ${title}`;
  await Promise.all([
    chrome.action.setBadgeText({ text }),
    chrome.action.setBadgeBackgroundColor({ color }),
    chrome.action.setTitle({ title: `webhelm: ${title}` }),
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
