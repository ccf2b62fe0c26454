// webhelm's RPC for products. No dependencies. Import it from the path that `webhelm status`
// prints as admin_helper: it serves that installation. admin.d.mts describes its functions.

import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { connect } from 'node:net';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';

/** @import * as Admin from './admin.d.mts' */
/** @typedef {{result?: any, error?: any, params?: {kind: string, data: any}}} Message A reply, or what is emitted before it. */

const home = dirname(dirname(fileURLToPath(import.meta.url)));

/** How long a call may hear nothing before the daemon is asked whether it still runs. */
const SILENCE_MS = 15_000;
/** How often a watch looks for a daemon that the user has stopped. */
const REDIAL_MS = 250;
/** Calls that are safe to repeat if the daemon ends under them. */
const REPEATABLE = ['ensureWorkspace', 'deleteWorkspace', 'session.stop', 'watch'];

// Filled in when this file is unpacked. An older daemon refuses it, and so cannot ignore an option.
const BUILD = '@BUILD@';

/** @type {string | undefined} */
let knownSocket;
/** Settles once every watch so far is listening, so that none misses what this process starts. @type {Promise<unknown>} */
let watchesListen = Promise.resolve();

/** @type {typeof Admin.ensureWorkspace} */
export async function ensureWorkspace(name, size, options) {
  const { allow, writes, identity } = options ?? {};
  return call('ensureWorkspace', { name, size, allow, writes, identity });
}

/** @type {typeof Admin.deleteWorkspace} */
export async function deleteWorkspace(name, options) {
  return call('deleteWorkspace', { name, force: options?.force });
}

/** @type {typeof Admin.startSession} */
export async function startSession(options = {}) {
  if ('bound' in options) throw failure('invalid_argument', 'no session can be bound to this module; call its stop()');
  const { session_id, workspace, url } = await call('session.start', options);
  return {
    id: session_id,
    workspace,
    url,
    call: (helper, args = {}) => call('session.call', { session_id, helper, args }),
    exec: (code, more) => call('session.exec', { ...more, session_id, code }).then(unlessFailed),
    stop: () => call('session.stop', { session_id }),
  };
}

/** @type {typeof Admin.runRoutine} */
export async function runRoutine(name, args = {}, options = {}) {
  const { session, allow, writes, record, identity, isolated, downloads, ...rest } = options;
  if (session !== undefined && (allow || writes || record || identity || isolated || rest.browser)) {
    throw failure('invalid_argument', 'a session keeps its own browser, hosts, writes and logins; leave those out');
  }
  const limits = { allow, writes, record, identity, isolated, downloads };
  return unlessFailed(await call('routine.run', { ...rest, name, args, session_id: session }, limits));
}

/** @type {typeof Admin.answer} */
export async function answer(id, choice, reason) {
  return call('inbox.answer', { id, choice, reason });
}

/** @type {typeof Admin.watch} */
export function watch({ signal, ...params } = {}) {
  const leaving = new AbortController();
  signal?.addEventListener('abort', () => leaving.abort(), { once: true });
  if (signal?.aborted) leaving.abort();
  const events = follow(params, leaving.signal);
  const listening = events.next();
  watchesListen = Promise.allSettled([watchesListen, listening]);
  return {
    next: () => listening.then(() => /** @type {Promise<IteratorResult<Admin.Event>>} */ (events.next())),
    return() {
      leaving.abort();
      return /** @type {Promise<IteratorReturnResult<void>>} */ (events.return());
    },
    [Symbol.asyncIterator]() {
      return this;
    },
  };
}

/** Yields nothing as soon as it is listening, and then each event.
 * @param {Admin.WatchOptions} params @param {AbortSignal} signal @returns {AsyncGenerator<Admin.Event | void, void>} */
async function* follow(params, signal) {
  let wasListening = false;
  while (!signal.aborted) {
    if (!wasListening || !existsSync(join(home, 'daemon.stopped'))) {
      let isListening = false;
      try {
        for await (const { params: emitted, error } of converse('watch', params, {}, signal)) {
          if (error && !isListening) throw failureOf(error);
          if (!emitted || signal.aborted) break;
          params.after = emitted.kind === 'ready' ? emitted.data : emitted.data.cursor;
          if (emitted.kind === 'event') yield emitted.data;
          else if (!wasListening) yield;
          isListening = wasListening = true;
        }
      } catch (error) {
        if (!signal.aborted) throw error;
      }
    }
    await sleep(REDIAL_MS, undefined, { signal }).catch(() => {}); // the loop's condition sees the abort
  }
}

/** @param {string} code @param {string} text */
function failure(code, text) {
  return Object.assign(new Error(`${code}: ${text}`), { code });
}

/** @param {{message: string, data?: {code: string, cause: string}}} error */
function failureOf({ message, data }) {
  if (data?.code !== 'version_mismatch') return Object.assign(new Error(message), { code: data?.code ?? 'internal' });
  return failure(data.code, `${data.cause}; run \`webhelm status\` with the newer webhelm`);
}

/** A result whose `ok` nobody reads must not pass for a success. @param {any} result */
function unlessFailed(result) {
  if (result.ok) return result;
  const { code, cause, next } = result.error;
  throw Object.assign(failure(code, next ? `${cause}; ${next}` : cause), { result });
}

/** @param {string} method @param {object} params @param {object} [limits] */
async function call(method, params, limits = {}) {
  await watchesListen;
  for await (const { params: emitted, result, error } of converse(method, params, limits)) {
    if (error) throw failureOf(error);
    if (!emitted) return result;
  }
  throw failure('daemon_unavailable', 'the daemon ended during the call, which may or may not have taken effect');
}

/** Sends one request, and yields what comes back. It is sent again only if that cannot do anything twice.
 * @param {string} method @param {object} params @param {object} limits @param {AbortSignal} [signal] */
async function* converse(method, params, limits, signal) {
  const env = Object.entries(process.env).map(([name, value]) => `${name}=${value}`);
  const line = encode(method, { ...params, caller: { ...limits, cwd: process.cwd(), env }, client_version: BUILD });
  // Node cannot see who owns a Windows pipe. `webhelm status` checks that, so there it runs before each call.
  const socket = knownSocket && process.platform !== 'win32' ? await dial(knownSocket) : undefined;
  if (socket) {
    let isDone = !REPEATABLE.includes(method);
    for await (const message of exchange(socket, line, signal)) {
      isDone = message.error?.data?.code !== 'version_mismatch';
      if (!isDone) break;
      yield message;
    }
    if (isDone || signal?.aborted) return;
  }
  knownSocket = await startDaemon();
  const fresh = await dial(knownSocket);
  if (!fresh) throw failure('daemon_unavailable', 'the daemon does not answer; run `webhelm doctor`');
  yield* exchange(fresh, line, signal);
}

/** @param {string} method @param {object} params */
function encode(method, params) {
  const request = JSON.stringify({ jsonrpc: '2.0', id: 1, method, params }, (name, value) => {
    // JSON would turn NaN into null, which means "left out".
    if (typeof value !== 'number' || Number.isFinite(value)) return value;
    throw failure('invalid_argument', `${name} is ${value}; give a number`);
  });
  return `${request}\n`;
}

/** @param {string} path @returns {Promise<import('node:net').Socket | undefined>} */
function dial(path) {
  return new Promise((resolve) => {
    const socket = connect(path, () => resolve(socket)).on('error', () => resolve(undefined));
  });
}

/** Yields each line of the answer until the socket ends, and closes it.
 * @param {import('node:net').Socket} socket @param {string} line @param {AbortSignal} [signal] @returns {AsyncGenerator<Message>} */
async function* exchange(socket, line, signal) {
  const close = () => socket.destroy();
  signal?.addEventListener('abort', close);
  if (signal?.aborted) close();
  socket.setEncoding('utf8').setTimeout(SILENCE_MS).write(line);
  socket.on('timeout', async () => ((await daemonAnswers()) ? socket.setTimeout(SILENCE_MS) : close()));
  let rest = '';
  try {
    for await (const chunk of socket) {
      const lines = chunk.split('\n');
      lines[0] = rest + lines[0];
      rest = lines.pop();
      for (const whole of lines) yield JSON.parse(whole);
    }
  } catch {
    // A connection that broke is one that ended.
  } finally {
    signal?.removeEventListener('abort', close);
    close();
  }
}

/** Tells a long call from a daemon that is suspended. */
async function daemonAnswers() {
  const probe = knownSocket ? await dial(knownSocket) : undefined;
  if (!probe) return false;
  return new Promise((resolve) => {
    probe.on('data', () => resolve(true)).on('close', () => resolve(false));
    probe.setTimeout(SILENCE_MS, () => resolve(false)).write(encode('status', {}));
  }).finally(() => probe.destroy());
}

/** Starts the daemon, or replaces one that is older than its own program.
 * @returns {Promise<string>} the daemon's socket */
async function startDaemon() {
  const binary = await readFile(join(home, 'daemon.binary'), 'utf8').catch(() => 'webhelm');
  const options = { env: { ...process.env, WEBHELM_HOME: home }, windowsHide: true };
  return new Promise((resolve, reject) => {
    execFile(binary, ['status'], options, (error, stdout, stderr) => {
      const explained = /^webhelm: (\w+): (.*)/m.exec(stderr);
      if (!error) resolve(JSON.parse(stdout).daemon.socket);
      else if (explained) reject(failure(explained[1], explained[2]));
      else reject(failure('daemon_unavailable', `cannot run ${binary}: ${error.code}; run \`webhelm status\` once`));
    });
  });
}
