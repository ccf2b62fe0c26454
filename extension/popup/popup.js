// Draws the worker's view, and sends it the person's commands.

import { drawList, find, setText } from './dom.js';

/** @import { SessionView, TabView, View, WorkspaceView } from '../display.js' */
/** @import { Command } from '../worker.js' */

const RETRY_MS = 1000;
const COPIED_MS = 1500;

const STATUS_LABELS = {
  connecting: 'Connecting…',
  connected: 'Connected',
  waiting: 'Stopped',
  missing: 'Not set up',
  refused: 'Cannot connect',
};

const allowSwitch = /** @type {HTMLInputElement} */ (find('#allow'));
/** @type {chrome.runtime.Port | undefined} */
let worker;
let askRevealed = false;

function connect() {
  worker = chrome.runtime.connect();
  worker.onMessage.addListener(draw);
  worker.onDisconnect.addListener(() => {
    worker = undefined;
    setTimeout(() => worker ?? connect(), chrome.runtime.lastError ? RETRY_MS : 0);
  });
}

/** @param {Command} command */
function send(command) {
  if (!worker) connect();
  worker?.postMessage(command);
}

/** @param {View} view */
function draw({ status, profile, workspaces }) {
  document.body.dataset.phase = status.phase;
  setText(find('#status'), STATUS_LABELS[status.phase]);
  drawNotice(status);
  drawConsent(profile);

  const busyFirst = workspaces.toSorted((a, b) => Math.sign(b.sessions.length) - Math.sign(a.sessions.length));
  drawList(find('#workspaces'), 'workspace', busyFirst, drawWorkspace);
  if (!askRevealed) {
    // Only once: later the list must not move under the person's pointer.
    const ask = document.querySelector('[data-state="asking"]');
    ask?.scrollIntoView({ block: 'nearest' });
    askRevealed = ask !== null;
  }

  const idle = workspaces.every(({ sessions }) => sessions.length === 0);
  find('#empty').hidden = !(status.phase === 'connected' && idle && (profile.managed || profile.allowed));
  setText(find('#start-command'), `webhelm session start${profile.managed ? '' : ' --browser personal'}`);
}

/** @param {View['status']} status */
function drawNotice({ phase, reason = '' }) {
  const notice = noticeFor(phase);
  find('#notice').hidden = !notice;
  if (!notice) return;
  setText(find('#notice-title'), notice.title);
  setText(find('#notice-text'), notice.text);
  setText(find('#command'), notice.command);
  setText(find('#notice-reason'), reason);
}

/** @param {View['status']['phase']} phase */
function noticeFor(phase) {
  // Only the unpacked build has the id that the host admits by default.
  const { key, update_url: store } = chrome.runtime.getManifest();
  const install = key && !store ? 'webhelm install' : `webhelm install --extension-id ${chrome.runtime.id}`;
  switch (phase) {
    case 'missing':
      return {
        title: 'One step left',
        text: 'This extension works with the webhelm program on your computer. To connect them, run this in a terminal:',
        command: install,
      };
    case 'refused':
      return { title: 'webhelm refused this extension', text: 'Set it up again with:', command: install };
    case 'waiting':
      return { title: 'webhelm is not running', text: 'Any command starts it again:', command: 'webhelm status' };
    default:
      return undefined;
  }
}

/** @param {View['profile']} profile */
function drawConsent({ managed, allowed, name }) {
  setText(find('#profile-name'), managed ? '' : `personal:${name}`);
  find('#consent').hidden = managed;
  allowSwitch.checked = allowed;
  setText(
    find('#consent-text'),
    allowed
      ? 'Agents act as you, in tabs of their own. Turning this off stops them and closes those tabs.'
      : 'Agents will act as you on sites where you are signed in, in tabs of their own. They cannot see your tabs.',
  );
}

/**
 * @param {HTMLElement} element
 * @param {WorkspaceView} workspace
 */
function drawWorkspace(element, { id, color, capacity, used, sessions }) {
  element.dataset.color = color;
  element.ariaLabel = id;
  setText(find('.name', element), id);
  setText(find('.capacity', element), `${used} of ${capacity} ${capacity === 1 ? 'tab' : 'tabs'}`);
  Object.assign(find('meter', element), { max: capacity, value: used });
  drawList(find('.sessions', element), 'session', sessions, drawSession);
}

/**
 * @param {HTMLElement} element
 * @param {SessionView} session
 */
function drawSession(element, { id, paused, lastAction, tabs, ask }) {
  const [state, label] = ask ? ['asking', 'Needs you'] : paused ? ['paused', 'Paused'] : ['active', 'Active'];
  element.dataset.state = state;
  setText(find('.state', element), label);
  setText(Object.assign(find('.id', element), { id: `session-${id}`, title: `Session ${id}` }), id);
  setText(Object.assign(find('.action', element), { title: lastAction }), tabs.length > 0 ? lastAction : 'No open tab');
  drawList(find('.tabs', element), 'tab', tabs, drawTab);

  find('.ask', element).hidden = !ask;
  setText(find('.message', element), ask?.message ?? '');
  find('.done', element).onclick = () => ask && send({ type: 'done', ask: ask.id });

  setText(find('.pause', element), paused ? 'Resume' : 'Pause');
  const actions = { '.show': 'show', '.pause': paused ? 'resume' : 'pause', '.stop': 'stop' };
  for (const [selector, action] of Object.entries(actions)) {
    const button = find(selector, element);
    button.setAttribute('aria-describedby', `session-${id}`);
    button.onclick = () => send({ type: 'control', action, session: id });
  }
}

/**
 * @param {HTMLElement} element
 * @param {TabView} tab
 */
function drawTab(element, { title, url, current }) {
  element.ariaCurrent = String(current);
  element.title = url;
  setText(
    find('.title', element),
    url.startsWith('about:blank') && title.startsWith('about:') ? 'New tab' : title || url,
  );
  setText(find('.site', element), URL.canParse(url) ? new URL(url).hostname.replace(/^www\./, '') : '');
}

allowSwitch.addEventListener('change', () => send({ type: 'allow', on: allowSwitch.checked }));
find('#copy').addEventListener('click', async () => {
  await navigator.clipboard.writeText(find('#command').textContent ?? '');
  setText(find('#copy'), 'Copied');
  setTimeout(() => setText(find('#copy'), 'Copy'), COPIED_MS);
});
// The person may be running `webhelm install` while they look at this.
setInterval(() => document.body.dataset.phase === 'connected' || send({ type: 'retry' }), RETRY_MS);
connect();
