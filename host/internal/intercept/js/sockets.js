// Has each WebSocket message wait for the host's word. Without one it is never sent.

/** @typedef {{id: number, socket: WebSocket, deliver: () => void, verdict?: string}} Waiting */

/** @param {import('./gate.js').Gate} state */
export function shimSockets(state) {
  /** @type {Waiting[]} in the order of their sending. The host answers at once, if only to say that it holds one. */
  let queue = [];
  /** @type {Map<number, Waiting>} */
  const held = new Map();
  /** @type {Map<WebSocket, () => void>} the calls of close() that would have cut a message off */
  const closing = new Map();
  let lastId = Math.floor(Math.random() * 2 ** 30); // a context's id may be used again after a navigation
  const waitsOn = (/** @type {WebSocket} */ socket) =>
    [...queue, ...held.values()].some((other) => other.socket === socket);

  function advance() {
    for (let next = queue[0]; next?.verdict; next = queue[0]) {
      queue.shift();
      if (next.verdict === 'hold') held.set(next.id, next);
      else if (next.verdict === 'send') next.deliver();
    }
    for (const [socket, close] of closing) {
      if (!waitsOn(socket) && closing.delete(socket)) close();
    }
  }

  state.answer = (id, verdict) => {
    const message = held.get(id) ?? queue.find((other) => other.id === id);
    if (!message) return false;
    const open = message.socket.readyState === WebSocket.OPEN;
    if (held.delete(id)) queue.unshift(message);
    message.verdict = verdict;
    advance();
    return open;
  };

  state.wrap(WebSocket.prototype, 'send', (native, socket, args) => {
    if (socket.readyState !== WebSocket.OPEN || args.length === 0) return Reflect.apply(native, socket, args);
    const data = copyOf(args[0]);
    const id = ++lastId;
    queue.push({ id, socket, deliver: () => Reflect.apply(native, socket, [data]) });
    const text = data instanceof Blob ? '' : typeof data === 'string' ? data : new TextDecoder().decode(data);
    state.report({ id, url: socket.url, text: text.slice(0, 2 ** 21), partial: typeof data !== 'string' });
  });
  state.wrap(WebSocket.prototype, 'close', (native, socket, args) => {
    if (!waitsOn(socket)) return Reflect.apply(native, socket, args);
    closing.set(socket, () => Reflect.apply(native, socket, args));
  });
  // Its messages would pass by the shim. Pages that use it fall back on WebSocket.
  Reflect.deleteProperty(globalThis, 'WebSocketStream');

  // Nobody is left to answer for what an earlier daemon was asked.
  return () => {
    queue = [];
    held.clear();
    advance();
  };
}

/** The page may change its buffer as soon as send() returns. @param {unknown} data */
function copyOf(data) {
  if (data instanceof ArrayBuffer) return new Uint8Array(data.slice(0));
  if (ArrayBuffer.isView(data)) return new Uint8Array(data.buffer, data.byteOffset, data.byteLength).slice();
  return data instanceof Blob ? data : `${data}`;
}
