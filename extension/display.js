// What the person sees: the toolbar badge, and the view that open popups draw.

import { colorOf } from './colors.js';
import * as ledger from './ledger.js';
import * as link from './link.js';
import * as ownership from './ownership.js';
import { profile } from './profile.js';
import { serial } from './serial.js';

/** @import { Ask, Session, Workspace } from './protocol.js' */

/**
 * @typedef {{id: string, title: string, url: string, current: boolean}} TabView
 * @typedef {{id: string, paused: boolean, lastAction: string, tabs: TabView[], ask?: Ask}} SessionView
 * @typedef {{id: string, color: string, capacity: number, used: number, sessions: SessionView[]}} WorkspaceView
 * @typedef {{status: link.Status, profile: typeof profile, workspaces: WorkspaceView[]}} View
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

export function refresh() {
  return inOrder(async () => {
    await drawBadge();
    if (!isWatched()) return;
    const workspaces = await Promise.all((ownership.state?.workspaces ?? []).map(workspaceView));
    /** @type {View} */
    const view = { status: link.status, profile, workspaces };
    for (const popup of popups) popup.postMessage(view);
  });
}

async function drawBadge() {
  const { workspaces = [], asks = [] } = ownership.state ?? {};
  const count = workspaces.reduce((sum, { sessions }) => sum + sessions.length, 0);
  const needed = asks.length > 0;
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
 * @param {Workspace} workspace
 * @returns {Promise<WorkspaceView>}
 */
async function workspaceView({ name, capacity, used, sessions }) {
  return { id: name, color: colorOf(name), capacity, used, sessions: await Promise.all(sessions.map(sessionView)) };
}

/**
 * @param {Session} session
 * @returns {Promise<SessionView>}
 */
async function sessionView({ id, paused, targets, current, lastAction = '' }) {
  const tabs = await Promise.all(
    targets.map(async (target) => {
      const entry = ledger.ofTarget(target);
      const tab = entry && (await ledger.tabOf(entry));
      return tab ? [{ id: target, title: tab.title ?? '', url: tab.url ?? '', current: target === current }] : [];
    }),
  );
  return { id, paused, lastAction, tabs: tabs.flat(), ask: ownership.state?.asks.find((ask) => ask.session === id) };
}
