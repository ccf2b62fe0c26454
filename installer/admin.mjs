// webhelm's admin RPC for products. No dependencies. Import it from the path
// that `webhelm status` prints as admin_helper: it serves that installation.

import { execFile } from 'node:child_process';
import { readFile } from 'node:fs/promises';
import { connect } from 'node:net';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

/** @typedef {'allow' | 'ask' | 'deny'} Writes */
/** @typedef {{name: string, poolSize: number, maxCapacity: number, initialized: boolean, workspace_supported: boolean, allow?: string[], writes?: Writes, identity?: string}} Workspace */
/** @typedef {{result?: any, error?: any}} Reply */

const home = dirname(dirname(fileURLToPath(import.meta.url)));

const SILENCE_MS = 30_000;

// Filled in when this file is unpacked. An older daemon refuses it, and so cannot ignore an option.
const BUILD = '@BUILD@';

/** @type {string | undefined} */
let knownSocket;

/**
 * Creates, keeps or resizes a workspace. What is omitted is kept.
 * @param {string} name
 * @param {number} [size] capacity in tabs, 1 to 64; 5 for a new workspace
 * @param {{allow?: string[], writes?: Writes, identity?: string}} [options] hosts that its sessions may load, what
 *   becomes of their writes, and the identity that they use; [], 'allow' and '' lift them
 * @returns {Promise<Workspace>}
 */
export async function ensureWorkspace(name, size, options) {
  // JSON would turn NaN into null, which means "keep".
  if (typeof size === 'number' && !Number.isFinite(size)) {
    throw failure('invalid_argument', `size is ${size}; give a whole number from 1 to 64`);
  }
  const { allow, writes, identity } = options ?? {};
  return call('ensureWorkspace', { name, size, allow, writes, identity });
}

/**
 * Deletes a workspace. With `force` its sessions are stopped first.
 * @param {string} name
 * @param {{force?: boolean}} [options]
 * @returns {Promise<{name: string, deleted: true}>}
 */
export async function deleteWorkspace(name, options) {
  return call('deleteWorkspace', { name, force: options?.force });
}

/** @param {string} code @param {string} text */
function failure(code, text) {
  return Object.assign(new Error(`${code}: ${text}`), { code });
}

/** Both methods are idempotent, so a call that lost its daemon is safe to repeat.
 * @param {string} method @param {object} params */
async function call(method, params) {
  const request = { jsonrpc: '2.0', id: 1, method, params: { ...params, client_version: BUILD } };
  const line = `${JSON.stringify(request)}\n`;
  // Node cannot see who owns a Windows pipe. `webhelm status` checks that, so there it runs before each call.
  let reply = knownSocket && process.platform !== 'win32' ? await exchange(knownSocket, line) : undefined;
  if (!reply || isFromOlderDaemon(reply)) {
    knownSocket = await startDaemon();
    reply = await exchange(knownSocket, line);
  }
  if (!reply) throw failure('daemon_unavailable', 'the daemon does not answer; run `webhelm doctor`');
  const { result, error } = reply;
  if (isFromOlderDaemon(reply)) {
    throw failure('version_mismatch', `${error.data.cause}; run \`webhelm status\` with the newer webhelm`);
  }
  if (error) throw Object.assign(new Error(error.message), { code: error.data?.code ?? 'internal' });
  return result;
}

/** @param {Reply} reply */
function isFromOlderDaemon(reply) {
  return reply.error?.data?.code === 'version_mismatch';
}

/** @param {string} path @param {string} line @returns {Promise<Reply | undefined>} */
function exchange(path, line) {
  return new Promise((resolve) => {
    let received = '';
    const socket = connect(path, () => socket.write(line)).setEncoding('utf8');
    socket.on('data', (chunk) => {
      received += chunk;
      if (!received.endsWith('\n')) return;
      resolve(JSON.parse(received));
      socket.destroy();
    });
    // Connecting afresh through `webhelm status` names a daemon that is suspended.
    socket.setTimeout(SILENCE_MS, () => socket.destroy());
    socket.on('error', () => resolve(undefined)).on('close', () => resolve(undefined));
  });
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
