// Shows each request for help, held write and notice as a notification, once, and takes it down when it ends.
// The tab stays where it is until the person asks to see it: they may be typing a password elsewhere.

import * as focus from './focus.js';
import * as ledger from './ledger.js';
import * as link from './link.js';
import * as ownership from './ownership.js';
import { serial } from './serial.js';
import { plain } from './shared/dom.js';
import { headlineOf } from './shared/prompt.js';

/** @import { Ask, State } from './protocol.js' */
/** @import { Prompt } from './shared/prompt.js' */

// A notification's id says which buttons it has, also to a worker that has only just started.
const PROMPT = 'prompt ';
const NOTICE = 'notice ';

/** @type {Record<string, string> | undefined} The target of each request on show, by its notification's id. */
let shown;
const inOrder = serial();

/** @type {{title: string, press: (id: string) => unknown}[]} */
const ASK_BUTTONS = [
  { title: 'Done', press: (ask) => link.press({ type: 'done', ask }) },
  { title: 'Show', press: raise },
];

/** @type {typeof ASK_BUTTONS} A notification shows too little to approve on. */
const PROMPT_BUTTONS = [
  { title: 'Review', press: review },
  { title: 'Decline', press: (id) => link.press({ type: 'control', action: 'decline', ask: id.slice(PROMPT.length) }) },
];

/** @type {typeof ASK_BUTTONS} */
const NOTICE_BUTTONS = [
  { title: 'Dismiss', press: (id) => link.press({ type: 'done', ask: id.slice(NOTICE.length) }) },
];

/** @param {string} id */
function buttonsOf(id) {
  if (id.startsWith(NOTICE)) return NOTICE_BUTTONS;
  return id.startsWith(PROMPT) ? PROMPT_BUTTONS : ASK_BUTTONS;
}

async function onShow() {
  /** @type {{asks?: Record<string, string>}} */
  const stored = shown ? { asks: shown } : await chrome.storage.session.get('asks');
  shown = stored.asks ?? {};
  return shown;
}

/** @param {State | undefined} state */
export function show(state) {
  const prompts = (state?.prompts ?? []).map((prompt) => ({ ...prompt, id: PROMPT + prompt.id }));
  const notices = (state?.notices ?? []).map((notice) => ({ ...notice, id: NOTICE + notice.id }));
  const all = [...(state?.asks ?? []), ...prompts, ...notices];
  return inOrder(async () => {
    const before = await onShow();
    const ended = Object.keys(before).filter((id) => !all.some((request) => request.id === id));
    const fresh = all.filter(({ id }) => !(id in before));
    if (ended.length + fresh.length === 0) return;
    shown = Object.fromEntries(all.map(({ id, target }) => [id, target]));
    await chrome.storage.session.set({ asks: shown });
    await Promise.allSettled([...ended.map((id) => chrome.notifications.clear(id)), ...fresh.map(notify)]);
  });
}

/** @param {Ask | Prompt} request */
async function notify(request) {
  const { title, message } = 'message' in request ? await describeAsk(request) : describePrompt(request);
  await chrome.notifications.create(request.id, {
    type: 'basic',
    iconUrl: '/extension/icons/128.png',
    title: plain(title),
    message: plain(message),
    buttons: buttonsOf(request.id).map(({ title }) => ({ title })),
    requireInteraction: true,
    priority: 2,
  });
}

/** @param {Ask} ask */
async function describeAsk({ id, target, message, agent = '' }) {
  if (id.startsWith(NOTICE)) return { title: agent, message };
  const workspace = (await ledger.inTurn(() => ledger.ofTarget(target)))?.workspace;
  return { title: `${agent || 'An agent'}${workspace ? ` in ${workspace}` : ''} needs you`, message };
}

/** @param {Prompt} prompt */
function describePrompt(prompt) {
  return { title: headlineOf(prompt), message: [prompt.site, prompt.step, prompt.row].filter(Boolean).join('\n') };
}

/** @param {string} id */
export async function raise(id) {
  const entry = ledger.ofTarget((await onShow())[id] ?? (await onShow())[PROMPT + id] ?? '');
  if (entry) return focus.raise(entry.tabId);
  // Only the daemon can see a tab in another cookie jar.
  const { asks = [], prompts = [] } = ownership.state ?? {};
  const session = [...asks, ...prompts].find((request) => request.id === id)?.session;
  if (session) link.press({ type: 'control', action: 'show', session });
}

/** Chrome opens the popup only in a window that has the focus. Its page also works in a tab. */
async function review() {
  try {
    const { id = chrome.windows.WINDOW_ID_NONE } = await chrome.windows.getLastFocused({ windowTypes: ['normal'] });
    await chrome.windows.update(id, { focused: true });
    await chrome.action.openPopup({ windowId: id });
  } catch {
    await chrome.windows.create({ url: '/extension/popup/popup.html', type: 'popup', width: 440, height: 640 });
  }
}

/** @param {string} id */
export function onClick(id) {
  return id.startsWith(PROMPT) ? review() : raise(id);
}

/**
 * @param {string} id
 * @param {number} index
 */
export function onButton(id, index) {
  return buttonsOf(id)[index]?.press(id);
}
