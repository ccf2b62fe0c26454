// The port to the native host: reconnection, and messages too large for one frame.

import { HOST_NAME } from './protocol.js';
import { Pulse } from './shared/pulse.js';

/** @import { Incoming } from './protocol.js' */

/**
 * @typedef {object} Status
 * @property {'connecting' | 'connected' | 'waiting' | 'missing' | 'refused'} phase
 * @property {string} [reason]
 * @property {boolean} [outdated] The daemon is from before writes could be held.
 */

/** @typedef {{onMessage: (message: Incoming) => void, onStatus: () => void}} Listener */

const FIRST_RETRY_MS = 50;
const LAST_RETRY_MS = 5000;
// After this many failures the worker may sleep, and the heartbeat alarm goes on trying.
const EAGER_RETRIES = 30;
const CHUNK_CHARS = 4 << 20;

/** @type {Status} */
export let status = { phase: 'connecting' };

/** @type {chrome.runtime.Port | undefined} */
let port;
let failures = 0;
/** @type {ReturnType<typeof setTimeout> | undefined} */
let retry;
/** @type {Listener | undefined} */
let listener;

/** A silent daemon is still connected, so this is no phase of `status`. */
export const pulse = new Pulse(
  () => send({ type: 'ping' }),
  () => listener?.onStatus(),
);

/** Asks whether the daemon still answers. */
export function ping() {
  if (status.phase === 'connected') pulse.ping();
}

/** @param {Listener} callbacks */
export function start(callbacks) {
  listener = callbacks;
  connect();
}

/** Opens the port now, unless it is open. */
export function connect() {
  if (port || !listener) return;
  clearTimeout(retry);
  port = chrome.runtime.connectNative(HOST_NAME);
  /** @type {string[]} */
  const pieces = [];
  port.onMessage.addListener((frame) => {
    if (typeof frame.chunk !== 'string') return receive(frame);
    pieces.push(frame.chunk);
    if (!frame.more) receive(JSON.parse(pieces.splice(0).join('')));
  });
  port.onDisconnect.addListener(() => lost(chrome.runtime.lastError?.message ?? ''));
}

/** @param {Incoming} message */
function receive(message) {
  if (message.type === 'waiting' || message.type === 'refused') {
    setStatus({ phase: message.type, reason: message.reason });
  } else if (message.type === 'welcome') {
    failures = 0;
    setStatus({ phase: 'connected', outdated: !message.holdsWrites });
    ping();
  } else if (message.type === 'pong') {
    pulse.hear(message);
  }
  listener?.onMessage(message);
}

/** @param {string} reason Chrome's words. */
function lost(reason) {
  port = undefined;
  if (/not found|forbidden/i.test(reason)) setStatus({ phase: 'missing' });
  else if (status.phase === 'connected') setStatus({ phase: 'connecting' });
  else if (status.phase !== 'refused' && failures >= 3) setStatus({ phase: 'missing', reason });
  if (failures < EAGER_RETRIES) retry = setTimeout(connect, Math.min(FIRST_RETRY_MS * 2 ** failures, LAST_RETRY_MS));
  failures++;
}

/** @param {Status} next */
function setStatus(next) {
  status = next;
  pulse.reset();
  listener?.onStatus();
}

/**
 * Returns a sender tied to the present connection, so that a late reply never reaches the next daemon.
 * @returns {(message: object) => void}
 */
export function sender() {
  const bound = port;
  return (message) => {
    if (bound === port) send(message);
  };
}

/**
 * Sends a message, or drops it while there is no port: what matters is said again after the next welcome.
 * @param {object} message
 */
export function send(message) {
  try {
    port?.postMessage(message);
  } catch (error) {
    // Measuring every message would serialise it twice, so Chrome's refusal is the test.
    if (!/disconnected/i.test(String(error))) sendInChunks(JSON.stringify(message));
  }
}

/**
 * Sends what the person pressed, with its time, so that a daemon that was silent does not carry it out late.
 * @param {object} message
 */
export function press(message) {
  send({ ...message, pressedAt: pulse.date() });
}

/** @param {string} text */
function sendInChunks(text) {
  for (let start = 0; start < text.length; ) {
    let end = Math.min(start + CHUNK_CHARS, text.length);
    if ((text.codePointAt(end - 1) ?? 0) > 0xffff) end++; // keeps a surrogate pair whole
    port?.postMessage({ chunk: text.slice(start, end), more: end < text.length });
    start = end;
  }
}
