// The socket to the daemon. The Go side is host/internal/dashboard. The token stays in the page's address.

import { PING_MS, Pulse } from '../extension/shared/pulse.js';

/** @import { Permissions } from '../extension/shared/permissions.js' */
/** @import { Details, Prompt } from '../extension/shared/prompt.js' */
/** @import { Workspace } from '../extension/shared/roster.js' */

/**
 * @typedef {{workspaces: Workspace[], prompts: Prompt[], permissions: Permissions}} State
 */

/**
 * What the daemon sends, by type. `open`, `close` and `silence` are the link's own.
 * @typedef {object} Messages
 * @property {State} state
 * @property {Details} details
 * @property {{session: string, jpeg?: string}} thumbnail
 * @property {{target: string, jpeg: string, width: number, height: number}} picture
 * @property {{target: string, obstacles: import('./stage.js').Obstacles}} obstacles
 * @property {{target: string, options: import('./dropdown.js').Option[]}} dropdown
 * @property {import('./timeline.js').Timeline} steps
 * @property {object} refused The site has asked for the login again.
 * @property {import('./past.js').Page} past
 * @property {{routines: import('./routines.js').Routine[]}} routines
 * @property {{name: string}} ran
 * @property {{text: string}} failure
 * @property {{view: import('../extension/shared/recording.js').Recording}} recording
 * @property {import('../extension/shared/pulse.js').Pong} pong
 * @property {boolean} silence Whether the daemon has fallen silent, or answers again.
 * @property {undefined} open
 * @property {undefined} close
 */

const RETRY_MS = 2000;

const messages = new EventTarget();
/** @type {WebSocket | undefined} */
let socket;
const pulse = new Pulse(
  () => socket?.send(JSON.stringify({ action: 'ping' })),
  () => messages.dispatchEvent(new CustomEvent('silence', { detail: pulse.silent })),
);
on('pong', (pong) => pulse.hear(pong));

/**
 * @template {keyof Messages} Type
 * @param {Type} type
 * @param {(message: Messages[Type]) => void} hear
 */
export function on(type, hear) {
  messages.addEventListener(type, (event) => hear(/** @type {CustomEvent} */ (event).detail));
}

export function connect() {
  socket = new WebSocket(new URL('socket', location.href).href.replace(/^http/, 'ws'));
  /** @type {ReturnType<typeof setInterval> | undefined} */
  let pings;
  socket.onopen = () => {
    pulse.ping();
    pings = setInterval(() => pulse.ping(), PING_MS);
    messages.dispatchEvent(new CustomEvent('open'));
  };
  socket.onmessage = ({ data }) => {
    const detail = JSON.parse(data);
    messages.dispatchEvent(new CustomEvent(detail.type, { detail }));
  };
  socket.onclose = () => {
    clearInterval(pings);
    pulse.reset();
    messages.dispatchEvent(new CustomEvent('close'));
    setTimeout(connect, RETRY_MS);
  };
}

/**
 * A press must not take effect long after. So it is dropped while there is no connection, and otherwise dated.
 * @param {{action: string} & Record<string, unknown>} message
 */
export function send(message) {
  if (socket?.readyState === WebSocket.OPEN) socket.send(JSON.stringify({ ...message, pressedAt: pulse.date() }));
}

/** @param {string} jpeg In base64. */
export function sourceOf(jpeg) {
  return `data:image/jpeg;base64,${jpeg}`;
}
