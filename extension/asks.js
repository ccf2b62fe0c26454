// Shows an agent's request for the person's help as a notification, once, and takes it down when it ends.
// The tab stays where it is until the person asks to see it: they may be typing a password elsewhere.

import * as focus from './focus.js';
import * as ledger from './ledger.js';
import * as link from './link.js';
import * as ownership from './ownership.js';
import { serial } from './serial.js';

/** @import { Ask } from './protocol.js' */

/** @type {Record<string, string> | undefined} The target of each request on show, by the request's id. */
let shown;
const inOrder = serial();

const BUTTONS = [
  { title: 'Done', press: (/** @type {string} */ ask) => link.send({ type: 'done', ask }) },
  { title: 'Show', press: raise },
];

async function onShow() {
  /** @type {{asks?: Record<string, string>}} */
  const stored = shown ? { asks: shown } : await chrome.storage.session.get('asks');
  shown = stored.asks ?? {};
  return shown;
}

/** @param {Ask[]} asks */
export function show(asks) {
  return inOrder(async () => {
    const before = await onShow();
    const ended = Object.keys(before).filter((id) => !asks.some((ask) => ask.id === id));
    const fresh = asks.filter(({ id }) => !(id in before));
    if (ended.length + fresh.length === 0) return;
    shown = Object.fromEntries(asks.map(({ id, target }) => [id, target]));
    await chrome.storage.session.set({ asks: shown });
    await Promise.allSettled([...ended.map((id) => chrome.notifications.clear(id)), ...fresh.map(notify)]);
  });
}

/** @param {Ask} ask */
async function notify({ id, target, message, agent }) {
  const workspace = (await ledger.inTurn(() => ledger.ofTarget(target)))?.workspace;
  await chrome.notifications.create(id, {
    type: 'basic',
    iconUrl: '/extension/icons/128.png',
    title: `${agent || 'An agent'}${workspace ? ` in ${workspace}` : ''} needs you`,
    message,
    buttons: BUTTONS.map(({ title }) => ({ title })),
    requireInteraction: true,
    priority: 2,
  });
}

/** @param {string} id */
export async function raise(id) {
  const entry = ledger.ofTarget((await onShow())[id] ?? '');
  if (entry) return focus.raise(entry.tabId);
  // Only the daemon can see a tab in another cookie jar.
  const session = ownership.state?.asks.find((ask) => ask.id === id)?.session;
  if (session) link.send({ type: 'control', action: 'show', session });
}

/**
 * @param {string} id
 * @param {number} index
 */
export function onButton(id, index) {
  return BUTTONS[index]?.press(id);
}
