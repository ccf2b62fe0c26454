// What the host runs in the two ends of a relay, whether or not the other shims are armed.

import { OPENER_KEY, ownState, Peer } from './peer.js';
import { stateOf } from './state.js';

/** How long the host has to close the popup, before Chrome is asked. */
const CLOSE_MS = 3000;

/**
 * Runs as each of a popup's documents begins.
 * @param {{binding: string, id: string, keepsOpener: boolean}} settings
 */
export function giveOpener({ binding, id, keepsOpener }) {
  const shims = stateOf(binding);
  if (window !== top) return;
  if (!shims.peers.has(id)) follow(new Peer(shims, id, 'opener'));
  window.opener = keepsOpener ? shims.peers.get(id)?.handle : null;
}

/** @param {Peer} opener */
function follow(opener) {
  try {
    const stored = sessionStorage.getItem(OPENER_KEY);
    if (stored) {
      opener.receive({ kind: 'shown', body: JSON.parse(stored) });
      sessionStorage.removeItem(OPENER_KEY); // the page has no use for it, but its next document may
      addEventListener('pagehide', () => sessionStorage.setItem(OPENER_KEY, stored));
    }
  } catch {
    // The site may store nothing.
  }
  const show = () => opener.send({ kind: 'shown', body: opener.url ? ownState() : undefined });
  show();
  for (const type of ['DOMContentLoaded', 'pageshow']) addEventListener(type, show);
  Reflect.get(window, 'navigation')?.addEventListener('currententrychange', show);
  let wait = CLOSE_MS;
  addEventListener('webhelm-released', () => (wait = 0));
  // Chrome lets a script close a tab with a history only if it opened that tab itself.
  window.close = new Proxy(window.close, {
    apply(native) {
      opener.close();
      setTimeout(() => native.call(window), wait);
    },
  });
}

/** @param {{binding: string, id: string, role: 'popup' | 'opener', message: import('./peer.js').Message}} delivery */
export function deliver({ binding, id, role, message }) {
  const shims = stateOf(binding);
  try {
    // An opener that has gone to another page still gets its popup's messages.
    (shims.peers.get(id) ?? Object.assign(new Peer(shims, id, role), { url: '' })).receive(message);
  } catch (error) {
    reportError(error);
  }
}
