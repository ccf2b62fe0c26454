// Draws the worker's view, and sends it the person's commands.

import { guardControls, holdStill } from '../shared/clicks.js';
import { find, setText } from '../shared/dom.js';
import { showFailure } from '../shared/failure.js';
import { drawInbox } from '../shared/inbox.js';
import { createOptions, drawOptions } from '../shared/options.js';
import { drawPermissions, RULES } from '../shared/permissions.js';
import { drawPrompts, receiveDetails } from '../shared/prompt.js';
import { createCard, drawCard, hasEnded } from '../shared/roster.js';
import { clearSummary, drawSummary } from '../shared/summary.js';
import { keepAgesTrue } from '../shared/time.js';
import { drawWorkspaces } from '../shared/workspaces.js';
import { drawLeftovers } from './leftovers.js';
import { drawLending } from './lending.js';
import { drawNaming } from './naming.js';
import { drawRecord } from './record.js';
import { drawSite } from './site.js';

/** @import { View } from '../display.js' */
/** @import { Reply } from '../protocol.js' */
/** @import { Press } from '../shared/roster.js' */
/** @import { Command } from '../worker.js' */

const RETRY_MS = 1000;
const COPIED_MS = 1500;

const STATUS_LABELS = {
  connecting: 'Connecting…',
  connected: 'Connected',
  silent: 'Not answering',
  waiting: 'Stopped',
  missing: 'Not set up',
  refused: 'Cannot connect',
};

/** What only the daemon can carry out. */
const DAEMONS_PARTS = ['#recording', '#prompts', '#inbox', '#site', '#record', '#workspaces', '#permissions'];

const allowSwitch = /** @type {HTMLInputElement} */ (find('#allow'));
const writesOptions = find('#writes').appendChild(
  createOptions({ deny: RULES.read, ask: RULES.ask, allow: RULES.free }, 'On sites with no rule'),
);
/** @type {chrome.runtime.Port | undefined} */
let worker;

function connect() {
  worker = chrome.runtime.connect();
  worker.onMessage.addListener(receive);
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

/** @type {Press} */
const press = (command) => send({ type: 'control', ...command });

/** @param {View | Reply} message */
function receive(message) {
  if (message.type === 'details') receiveDetails(message);
  else if (message.type === 'failure') showFailure(message);
  else {
    drawHeader(message);
    drawWhenStill(message);
  }
}

/** @param {View} view */
function drawHeader({ status, silent, workspaces, prompts = [] }) {
  const phase = silent ? 'silent' : status.phase;
  document.body.dataset.phase = phase;
  setText(find('#status'), STATUS_LABELS[phase]);
  if (phase === 'connected') drawSummary({ workspaces, prompts });
  else clearSummary(STATUS_LABELS[phase]);
  drawNotice(phase, status.reason);
  for (const part of DAEMONS_PARTS) find(part).inert = phase !== 'connected';
}

const drawWhenStill = holdStill(draw);

/** @param {View} view */
function draw(view) {
  const { status, profile, workspaces, prompts = [], permissions } = view; // after an upgrade, the worker may still be the old one
  drawConsent(profile);
  find('#outdated').hidden = !status.outdated || profile.writes === 'allow';
  drawSite(view.address, permissions?.rules, press);
  drawNaming(profile, (label) => send({ type: 'label', label }));
  find('#pin').hidden = view.pinned || profile.pinAdvised;
  drawLeftovers(view.strays, send);
  drawLending(view.lending, send);
  drawRecord(view, send);

  const cards = workspaces.flatMap(({ sessions }) => sessions);
  const open = (/** @type {{id: string}} */ { id }) => send({ type: 'raise', ask: id });
  drawPrompts(find('#prompts'), prompts, { press, openLabel: 'Show', open });
  drawInbox(find('#inbox'), cards, { press, openLabel: 'Show', open });
  drawWorkspaces(find('#workspaces'), workspaces, {
    press,
    create: createCard,
    draw: (element, card) => drawCard(element, card, press),
  });
  find('#permissions').hidden = !permissions;
  if (permissions) drawPermissions(find('#permissions'), permissions, press);

  const idle = cards.every(hasEnded) && !view.recording?.phase;
  find('#empty').hidden = !(status.phase === 'connected' && idle && (profile.managed || profile.allowed));
  setText(find('#start-command'), `webhelm session start${profile.managed ? '' : ' --browser personal'}`);
}

/**
 * @param {keyof typeof STATUS_LABELS} phase
 * @param {string} [reason]
 */
function drawNotice(phase, reason = '') {
  const notice = noticeFor(phase);
  find('#notice').hidden = !notice;
  if (!notice) return;
  setText(find('#notice-title'), notice.title);
  setText(find('#notice-text'), notice.text);
  setText(find('#command'), notice.command);
  setText(find('#notice-reason'), reason);
}

/** @param {keyof typeof STATUS_LABELS} phase */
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
      return {
        title: 'webhelm is not running',
        text: 'Any script that was running has been cut off. This starts webhelm again:',
        command: 'webhelm status',
      };
    case 'silent':
      return {
        title: 'webhelm is not answering',
        text: 'It may be suspended. Until it answers, agents are held up and nothing that you press is done. This tells you more:',
        command: 'webhelm status',
      };
    default:
      return undefined;
  }
}

/** @param {View['profile']} profile */
function drawConsent({ managed, allowed, writes }) {
  find('#consent').hidden = managed;
  allowSwitch.checked = allowed;
  drawOptions(writesOptions, writes, (next) => send({ type: 'writes', writes: /** @type {typeof writes} */ (next) }));
  const disclosure =
    "They run scripts there, and get those pages, their traffic and their cookies, which they may send to their model's provider.";
  setText(
    find('#consent-text'),
    allowed
      ? `Agents act as you, in tabs of their own. ${disclosure} Turning this off stops them and closes those tabs.`
      : `Agents will act as you on sites where you are signed in, in tabs of their own. ${disclosure} They cannot see your tabs.`,
  );
}

guardControls();
keepAgesTrue();
find('#pin button').addEventListener('click', () => send({ type: 'pinAdvised' }));
allowSwitch.addEventListener('change', () => send({ type: 'allow', on: allowSwitch.checked }));
find('#copy').addEventListener('click', async () => {
  await navigator.clipboard.writeText(find('#command').textContent ?? '');
  setText(find('#copy'), 'Copied');
  setTimeout(() => setText(find('#copy'), 'Copy'), COPIED_MS);
});
// The person may be running `webhelm install` while they look at this.
setInterval(() => document.body.dataset.phase === 'connected' || send({ type: 'retry' }), RETRY_MS);
connect();
