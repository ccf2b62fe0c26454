// What a page holds in place of the window at the other end of a relay. As with a real one, a page of another origin
// may post to it, load it and close it, and gets a SecurityError for all else.

import { mirror } from './mirror.js';

/** @import { Peer } from './peer.js' */

const refusal = () =>
  new DOMException(`Blocked a frame with origin "${origin}" from accessing a cross-origin frame.`, 'SecurityError');

/** @param {Peer} peer @returns {any} */
export function handleOf(peer) {
  const location = locationOf(peer);
  const anyone = {
    postMessage: peer.post.bind(peer),
    close: () => peer.role === 'popup' && peer.close(),
    focus() {},
    blur() {},
    location,
    length: 0,
  };
  /** @type {any} */
  const handle = new Proxy(
    {},
    {
      get(_target, key) {
        if (typeof key === 'symbol' || key === 'then') return undefined;
        if (Object.hasOwn(anyone, key)) return Reflect.get(anyone, key);
        if (['window', 'self', 'frames', 'top', 'parent'].includes(key)) return handle;
        if (key === 'closed') return peer.closed;
        if (key === 'opener') return peer.role === 'popup' && !peer.disowned ? window : null;
        if (peer.closed) return undefined;
        if (!peer.url) throw refusal();
        return memberOf(peer, key, location);
      },
      set(_target, key, value) {
        if (key === 'location') location.href = value;
        else if (!peer.url) throw refusal();
        else if (key === 'opener') peer.disowned = value === null;
        else if (typeof key === 'string') {
          peer.assigned.set(key, value);
          peer.assign([key], value);
        }
        return true;
      },
      has(_target, key) {
        if (key in anyone || key === 'closed') return true;
        if (!peer.url) throw refusal();
        return key in window || key in (peer.outline.members ?? {});
      },
    },
  );
  return handle;
}

/** Serves a page of the other window's own origin. @param {Peer} peer @param {string} key @param {object} location */
function memberOf(peer, key, location) {
  if (peer.assigned.has(key)) return peer.assigned.get(key);
  if (key === 'localStorage') return localStorage;
  const { members = {} } = peer.outline;
  const outline = Object.hasOwn(members, key) ? members[key] : { partial: key in window };
  /** @type {Record<string, object>} */
  const own = {
    document: { location, URL: peer.url },
    sessionStorage: { getItem: (/** @type {string} */ name) => sessionStorage.getItem(name) }, // a popup has a copy
  };
  return mirror(outline, [key], peer, Object.hasOwn(own, key) ? own[key] : undefined);
}

/** @param {Peer} peer @returns {any} */
function locationOf(peer) {
  const current = () => {
    if (!peer.url) throw refusal();
    return new URL(peer.url);
  };
  return new Proxy(
    {},
    {
      get(_target, key) {
        if (key === 'replace' || key === 'assign') return (/** @type {unknown} */ url) => peer.navigate(url, key);
        if (typeof key === 'symbol' || key === 'then') return undefined;
        const url = current();
        if (key === 'reload') return () => void peer.call(['location', 'reload'], []);
        return key === 'toString' ? () => url.href : Reflect.get(url, key);
      },
      set(_target, key, value) {
        peer.navigate(key === 'href' ? value : Object.assign(current(), { [key]: value }), 'assign');
        return true;
      },
    },
  );
}
