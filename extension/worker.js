// The service worker: routes Chrome's events, the daemon's messages and the popup's commands.

import * as asks from './asks.js';
import * as calls from './calls.js';
import * as display from './display.js';
import * as downloads from './downloads.js';
import * as drags from './drags.js';
import * as focus from './focus.js';
import * as leaving from './leaving.js';
import * as ledger from './ledger.js';
import * as leftovers from './leftovers.js';
import * as lending from './lending.js';
import * as link from './link.js';
import * as offers from './offers.js';
import * as ownership from './ownership.js';
import * as popups from './popups.js';
import * as profiles from './profile.js';
import { PROTOCOL } from './protocol.js';
import * as recording from './recording.js';
import * as relay from './relay.js';
import * as shims from './shims.js';
import * as strays from './strays.js';

/** @import { Incoming, State } from './protocol.js' */

/**
 * @typedef {lending.LendingCommand | strays.StraysCommand | recording.RecordingCommand
 *   | {type: 'allow', on: boolean} | {type: 'raise', ask: string} | {type: 'retry'}
 *   | {type: 'label', label: string} | {type: 'pinAdvised'} | {type: 'writes', writes: typeof profile.writes}
 *   | ({type: 'control'} & import('./shared/roster.js').Command)} Command What the popup asks for.
 */

// Only an event restarts a stopped worker, so an alarm makes sure of one. Chrome slows a store build's to 30 s.
const BUSY_HEARTBEAT_S = 3;
const IDLE_HEARTBEAT_S = 30;

const { profile } = profiles;
let heartbeatSeconds = 0;

const ready = ledger.inTurn(() =>
  Promise.all([profiles.load(), ledger.load().then(leftovers.load), offers.load(), focus.load(leaving.onLook)]),
);
ready.then(async () => {
  await Promise.all([relay.detachAll(), ownership.releaseMoved(ledger.entries())]);
  findLeftovers();
  drags.watch(ownership.onDragged);
  link.start({ onMessage, onStatus });
  setHeartbeat();
});

/** @param {Incoming} message */
function onMessage(message) {
  switch (message.type) {
    case 'call':
      return calls.serve(message);
    case 'state':
      return onState(message);
    case 'details':
      return display.tell(message);
    case 'failure':
      display.tell(message);
      return recording.withdrawOffer();
    case 'ready':
      return hello();
    case 'rename':
      return profiles.rename().then(hello);
    case 'welcome':
      link.send({ type: 'watching', on: display.isWatched() });
      return profiles.update({ managed: message.managed });
  }
}

async function hello() {
  const reply = link.sender();
  const { version } = chrome.runtime.getManifest();
  // Without developer mode, which the managed Chrome lacks, a reload disables an unpacked extension.
  if (!profile.managed && version !== (await versionOnDisk().catch(() => version))) return chrome.runtime.reload();
  const { name, label, allowed, writes } = profile;
  reply({
    type: 'hello',
    protocol: PROTOCOL,
    version,
    name,
    label,
    allowed,
    writes,
    run: profiles.run,
    agent: navigator.userAgent,
  });
}

/** A newer webhelm rewrites the unpacked extension, which Chrome does not notice by itself. */
async function versionOnDisk() {
  const response = await fetch('/manifest.json', { cache: 'no-store' });
  return (await response.json()).version;
}

function onStatus() {
  if (link.status.phase === 'connected') return display.refresh();
  return Promise.all([relay.detachAll(), onState(undefined)]);
}

/** @param {State | undefined} state */
async function onState(state) {
  await ownership.setState(state);
  setHeartbeat();
  // Requests stay on show while the port is down: the daemon may still be waiting.
  const settled = ownership.state || link.status.phase === 'waiting';
  await Promise.all([display.refresh(), settled && asks.show(ownership.state)]);
}

function setHeartbeat() {
  const seconds = profile.allowed || ledger.entries().length > 0 ? BUSY_HEARTBEAT_S : IDLE_HEARTBEAT_S;
  if (seconds !== heartbeatSeconds) chrome.alarms.create('heartbeat', { periodInMinutes: seconds / 60 });
  heartbeatSeconds = seconds;
}

/** @param {boolean} on */
async function allow(on) {
  const stored = profiles.update({ allowed: on });
  link.send({ type: 'allowed', on });
  setHeartbeat();
  await Promise.all([stored, display.refresh(), on || ownership.dismissAll()]);
}

/** @param {typeof profile.writes} writes */
async function setWrites(writes) {
  const stored = profiles.update({ writes });
  link.send({ type: 'writes', writes });
  await Promise.all([stored, display.refresh()]);
}

/** @param {string} label */
async function relabel(label) {
  await profiles.update({ label });
  link.send({ type: 'label', label });
  await display.refresh();
}

/** @param {Command} command */
async function onCommand(command) {
  await ready;
  if (command.type === 'allow') await allow(command.on);
  else if (command.type === 'writes') await setWrites(command.writes);
  else if (command.type === 'raise') await asks.raise(command.ask);
  else if (command.type === 'label') await relabel(command.label);
  else if (command.type === 'pinAdvised') await profiles.update({ pinAdvised: true }).then(display.refresh);
  else if (command.type === 'control') link.press(command);
  else link.connect();
}

/**
 * @param {Command} command
 * @param {chrome.runtime.Port} popup
 */
async function route(command, popup) {
  await ready;
  if (command.type === 'lend' || command.type === 'withdraw') await lending.onCommand(command, popup);
  else if (command.type === 'recording') await recording.onCommand(command, popup);
  else if (command.type === 'settle') await strays.onCommand(command);
  else return onCommand(command);
  await display.refresh();
}

async function findLeftovers() {
  await ready;
  if (leftovers.areExpected()) await ledger.inTurn(leftovers.recognise).then(display.refresh);
}

// Chrome restarts the worker only for listeners that its first turn added.
chrome.runtime.onStartup.addListener(link.connect);
chrome.runtime.onInstalled.addListener(link.connect);
chrome.runtime.onConnect.addListener((popup) => {
  popup.onMessage.addListener(route);
  display.watch(popup);
  link.connect();
  ready.then(display.refresh);
});
chrome.alarms.onAlarm.addListener(() => {
  link.connect();
  link.ping();
  downloads.check();
  if (ownership.isUnsettled()) ownership.reconcile();
});

chrome.tabs.onActivated.addListener(focus.onTabActivated);
chrome.tabs.onCreated.addListener(focus.onTabCreated);
chrome.webNavigation.onCreatedNavigationTarget.addListener(popups.onPopup);
chrome.webNavigation.onBeforeNavigate.addListener(popups.onLoadBegun);
chrome.webNavigation.onCommitted.addListener(shims.onDocument);
chrome.contextMenus.onClicked.addListener(lending.onMenu);
chrome.tabGroups.onUpdated.addListener(findLeftovers);
chrome.tabGroups.onUpdated.addListener(drags.onGroupUpdated);
chrome.tabs.onMoved.addListener((tabId) => ready.then(() => ownership.onTabMoved(tabId)));
chrome.tabs.onAttached.addListener((tabId) => ready.then(() => ownership.onTabMoved(tabId)));
chrome.tabs.onRemoved.addListener((tabId, { isWindowClosing }) => {
  focus.onTabRemoved(tabId);
  ownership.onTabRemoved(tabId, isWindowClosing).then(display.refresh);
});
chrome.tabs.onUpdated.addListener((tabId, change, tab) => {
  if (change.url) downloads.onPageShown(tabId);
  if (change.url) ownership.onTabNavigated(tabId, change.url);
  const entry = ledger.ofTab(tabId);
  if (!entry && tab.groupId !== chrome.tabGroups.TAB_GROUP_ID_NONE) findLeftovers();
  if (!entry) return;
  if (change.groupId !== undefined) ownership.releaseMoved([entry]);
  if (change.url === undefined && change.title === undefined) return;
  relay.onTabChanged(entry, tab);
  display.refresh();
});

chrome.debugger.onEvent.addListener(relay.onEvent);
chrome.debugger.onDetach.addListener((source, reason) => {
  // Cancel on Chrome's debugging bar means "stop", and an agent must not simply attach again.
  if (reason === 'canceled_by_user') ready.then(() => allow(false));
  else relay.onDetached(source);
});
chrome.downloads.onChanged.addListener(downloads.check);

chrome.notifications.onClicked.addListener((id) => ready.then(() => asks.onClick(id)));
chrome.notifications.onButtonClicked.addListener((id, index) => ready.then(() => asks.onButton(id, index)));
