// One end of the relay between a popup that the host opened and the page that asked for it. The host checks origins.

import { decode, encode } from './clone.js';
import { handleOf } from './handle.js';
import { outlineOf } from './mirror.js';
import { describe } from './newtab.js';

/** @import { Encoded } from './clone.js' */
/** @import { Outline, Path } from './mirror.js' */
/** @import { NewTab } from './newtab.js' */

/**
 * @typedef {object} Message It is `message` in popup.go.
 * @property {'post' | 'reach' | 'shown' | 'load' | 'close' | 'closed'} kind
 * @property {string} [targetOrigin] for a post
 * @property {string} [origin] the sender's, which the host adds
 * @property {any} [body]
 */

/** The key in a popup's sessionStorage under which it finds its opener's address and outline. */
export const OPENER_KEY = 'webhelm-opener';
const MAX_RESULTS = 200;

export class Peer {
  closed = false;
  disowned = false;
  /** The other window's address, or '' if that is of another origin. */
  url = '';
  /** @type {Outline} */
  outline = {};
  /** @type {Map<string, unknown>} the other window's variables that this one has set since the outline */
  assigned = new Map();
  handle = handleOf(this);
  #shims;
  /** @type {Promise<unknown>} */
  #sent = Promise.resolve();
  /** @type {Map<string, MessagePort>} */
  #ports = new Map();
  /** @type {Map<unknown, unknown>} what the other window's latest calls returned here */
  #results = new Map();
  #calls = 0;

  /**
   * @param {import('./state.js').Shims} shims
   * @param {string} id
   * @param {'popup' | 'opener'} role what the other window is to this one
   */
  constructor(shims, id, role) {
    this.#shims = shims;
    this.id = id;
    this.role = role;
    if (role === 'popup') this.url = 'about:blank';
    shims.peers.set(id, this);
  }

  /** @param {Promise<unknown>} earlier */
  sendAfter(earlier) {
    this.#sent = Promise.allSettled([this.#sent, earlier]);
  }

  /** @param {Message} message @param {Promise<unknown>} [ready] */
  send(message, ready) {
    if (ready) this.sendAfter(ready);
    this.#sent = this.#sent.then(() => this.#shims.report('popup', JSON.stringify({ id: this.id, ...message })));
  }

  /** This is `postMessage`. @param {unknown} data @param {any} [options] @param {Transferable[]} [transfer] */
  post(data, options, transfer) {
    const given = typeof options === 'string' ? { targetOrigin: options, transfer } : options;
    const wanted = given?.targetOrigin ?? '/';
    const targetOrigin = wanted === '*' ? wanted : wanted === '/' ? origin : URL.parse(wanted)?.origin;
    if (!targetOrigin)
      throw new DOMException(`Invalid target origin '${wanted}' in a call to 'postMessage'.`, 'SyntaxError');
    const moved = [...(given?.transfer ?? [])];
    const copy = structuredClone(
      { data, ports: moved.filter((each) => each instanceof MessagePort) },
      { transfer: moved },
    );
    this.#forward(copy, targetOrigin);
  }

  /** @param {{data: unknown, ports: readonly MessagePort[]}} posted @param {string} targetOrigin @param {string} [port] */
  #forward({ data, ports }, targetOrigin, port) {
    const encoded = encode(data, [...ports]);
    const body = {
      data: encoded.data,
      port,
      ports: ports.map((each) => this.#join(each, `${Math.random()}`, targetOrigin)),
    };
    this.send({ kind: 'post', targetOrigin, body }, encoded.ready);
  }

  /** Joins a port to the one with that id in the other window. @param {MessagePort} port @param {string} id @param {string} targetOrigin */
  #join(port, id, targetOrigin) {
    this.#ports.set(id, port);
    port.onmessage = (event) => this.#forward(event, targetOrigin, id);
    return id;
  }

  /** @param {Path} path @param {unknown} value */
  assign(path, value) {
    this.#reach({ path }, value);
  }

  /** @param {Path} path @param {unknown[]} args */
  call(path, args) {
    this.#reach({ path, result: ++this.#calls }, args);
    return this.#calls;
  }

  /** @param {{path: Path, result?: number}} step @param {unknown} given */
  #reach(step, given) {
    const { data, ready } = encode(given, [window, this.handle]);
    this.send({ kind: 'reach', body: { ...step, data } }, ready);
  }

  /** @param {unknown} address @param {'assign' | 'replace'} how */
  navigate(address, how) {
    const url = URL.parse(`${address}`, document.baseURI)?.href;
    if (!url) throw new DOMException(`'${address}' is not a valid URL.`, 'SyntaxError');
    if (this.url.startsWith('http')) this.call(['location', how], [url]);
    else this.load(/** @type {NewTab} */ (describe(url, '_blank', '', '')));
  }

  /** Has the host load the other window, by a request that comes from this one. @param {NewTab} request */
  load(request) {
    const storage = this.role === 'popup' ? { [OPENER_KEY]: JSON.stringify(ownState()) } : undefined;
    this.send({ kind: 'load', body: Object.assign(request, { storage }) }, request.ready);
  }

  /** Closes the popup, whichever end this is. */
  close() {
    this.closed ||= this.role === 'popup';
    this.send({ kind: 'close' });
  }

  /** @param {Message} message */
  receive({ kind, origin = '', body }) {
    if (kind === 'post') this.#onPost(body, origin);
    else if (kind === 'reach') this.#onReach(body);
    else if (kind === 'closed')
      setTimeout(() => (this.closed = true)); // after the page has had its last message
    else if (kind === 'shown') {
      Object.assign(this, { url: body?.url ?? '', outline: body?.outline ?? {} });
      this.assigned.clear();
    }
  }

  /** @param {{data: Encoded, port?: string, ports: string[]}} posted @param {string} from */
  #onPost({ data, port, ports: ids }, from) {
    const ports = ids.map((id) => {
      const { port1, port2 } = new MessageChannel();
      this.#join(port1, id, from === 'null' ? '*' : from);
      return port2;
    });
    if (port) this.#ports.get(port)?.postMessage(decode(data, ports), ports);
    else
      postAs(this.#shims, {
        data: decode(data, ports),
        ports: Object.freeze(ports),
        origin: from,
        source: this.handle,
      });
  }

  /** @param {{path: Path, result?: number, data: Encoded}} step */
  #onReach({ path, result, data }) {
    const given = decode(data, [this.handle, window]);
    const fromCall = typeof path[0] === 'number';
    /** @type {any} */
    let [owner, member] = [undefined, fromCall ? this.#results.get(path[0]) : window];
    for (const key of path.slice(Number(fromCall), result ? undefined : -1)) [owner, member] = [member, member[key]];
    if (!result) member[path[path.length - 1]] = given;
    else this.#results.set(result, Reflect.apply(member, owner, given)).delete(result - MAX_RESULTS);
  }
}

/** What a window tells a peer of its own origin. */
export function ownState() {
  return { url: location.href, outline: outlineOf(window) };
}

/**
 * Delivers a message as a trusted event, which a made one is not. The window posts itself a ticket, and the
 * event's getters answer for the message that the ticket stands for.
 * @param {import('./state.js').Shims} shims
 * @param {{data: unknown, origin: string, source: unknown, ports: readonly MessagePort[]}} message
 */
function postAs(shims, message) {
  shims.posted ??= watchTickets();
  const ticket = `webhelm-message ${Math.random()}`;
  shims.posted.set(ticket, message);
  postMessage(ticket, '*');
}

function watchTickets() {
  /** @type {Map<unknown, object>} */
  const posted = new Map();
  /** @type {WeakMap<object, object | undefined>} */
  const ofEvent = new WeakMap();
  const natives = Object.getOwnPropertyDescriptors(MessageEvent.prototype);
  /** @param {MessageEvent} event */
  function messageOf(event) {
    if (posted.size > 0 && !ofEvent.has(event)) {
      const ticket = natives.data.get?.call(event);
      ofEvent.set(event, posted.get(ticket));
      posted.delete(ticket);
    }
    return ofEvent.get(event);
  }
  for (const name of /** @type {const} */ (['data', 'origin', 'source', 'ports'])) {
    const get = new Proxy(/** @type {() => any} */ (natives[name].get), {
      apply(native, event) {
        const message = messageOf(event);
        return message ? Reflect.get(message, name) : Reflect.apply(native, event, []);
      },
    });
    Object.defineProperty(MessageEvent.prototype, name, { get });
  }
  return posted;
}
