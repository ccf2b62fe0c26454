// Decides who opens a tab that the page asks for: the host, in the background, or Chrome, which raises its window.

import { withholdKeys } from './keyboard.js';
import { relationsIn } from './newtab.js';
import { OPENER_KEY, ownState, Peer } from './peer.js';

/** @import { NewTab } from './newtab.js' */

export class NewTabs {
  /** @type {Map<string, Peer>} the relayed popups, by name */
  #named = new Map();
  /** @type {Map<string, Window>} those that Chrome has opened, by name */
  #chromes = new Map();
  #nativeOpen = window.open;
  #shims;

  /** @param {import('./state.js').Shims} shims */
  constructor(shims) {
    this.#shims = shims;
  }

  /**
   * Serves `window.open()`.
   * @param {NewTab} request
   * @param {unknown[]} args
   */
  open(request, [url = '', target = '', features = '']) {
    const earlier = this.#earlier(request);
    if (earlier && request.url === 'about:blank') return earlier.handle;
    const reused = this.#loadInChromes(request);
    if (reused) return reused;
    if (this.#needsChrome(request)) return this.#openInChrome(request, `${url}`, `${target}`, features);
    return this.#handOver(request)?.handle ?? null;
  }

  /**
   * Serves a link or a form, and reports whether Chrome must now leave it alone.
   * @param {NewTab | undefined} request
   * @param {(request: NewTab) => NewTab | undefined} [addFields] for a form
   */
  follow(request, addFields) {
    if (!request) return false;
    if (!addFields && !request.referrerPolicy && this.#loadInChromes(request)) return true;
    const whole = !this.#needsChrome(request) && (addFields ? addFields(request) : request);
    if (whole) {
      this.#handOver(whole);
      return true;
    }
    if (!request.keepsOpener || !/^https?:/.test(request.url)) return false;
    // Chrome then finds the tab by its name, and the keys are withheld from the start.
    if (request.name) this.#openInChrome(request, '', request.name, '');
    else if (!addFields && !request.referrerPolicy) return !!this.#openInChrome(request, request.url, '_blank', '');
    return false;
  }

  /** @param {NewTab} request */
  #earlier({ name = '', keepsOpener }) {
    const peer = keepsOpener ? this.#named.get(name) : undefined;
    return peer?.closed ? undefined : peer;
  }

  /**
   * Loads an address in the tab that Chrome has opened under that name, and returns it. Chrome itself would show the tab again.
   * @param {NewTab} request
   */
  #loadInChromes({ url, name = '', keepsOpener }) {
    const earlier = keepsOpener ? this.#chromes.get(name) : undefined;
    if (!earlier || earlier.closed || !/^(https?:|about:blank$)/.test(url)) return undefined;
    if (url !== 'about:blank') earlier.location.href = url;
    return earlier;
  }

  /**
   * A script can reach into a window of its own origin at will, and only a true opener bears that. So a tab is left
   * to Chrome if it begins at the origin of this page or of a frame in it, or if a frame asks for it.
   * @param {NewTab} request
   */
  #needsChrome(request) {
    const { url, name = '', keepsOpener } = request;
    if (!/^https?:/.test(url) || this.#chromes.get(name)?.closed === false) return true;
    if (!keepsOpener || this.#earlier(request)) return false;
    const frames = [...document.querySelectorAll('iframe')];
    const here = [origin, ...frames.map(({ src }) => URL.parse(src)?.origin)];
    return window !== top || here.includes(new URL(url).origin);
  }

  /**
   * A size is left out. It would give the popup a window of its own, which cannot go behind the person's tab.
   * @param {NewTab} request @param {string} url @param {string} target @param {unknown} features
   */
  #openInChrome({ name }, url, target, features) {
    const opened = this.#nativeOpen.call(window, url, target, relationsIn(features).join());
    if (opened && opened !== this.#chromes.get(name ?? '')) withholdKeys(opened);
    if (opened && name) this.#chromes.set(name, opened);
    return opened;
  }

  /**
   * Has the host open the tab, and returns the way to it if it keeps its opener.
   * @param {NewTab} request
   */
  #handOver(request) {
    const shims = this.#shims;
    const earlier = this.#earlier(request);
    if (earlier) {
      earlier.load(request);
      return earlier;
    }
    const peer = request.keepsOpener ? new Peer(shims, `${Math.random()}`, 'popup') : undefined;
    if (peer) {
      // The script that asks may yet define what its popup calls, or set `opener` to null.
      request.ready = Promise.resolve(request.ready).then(() => {
        Object.assign(request, { popup: peer.id, keepsOpener: !peer.disowned, storage: storageForPopup() });
      });
      if (request.name) this.#named.set(request.name, peer);
    }
    const report = () => shims.report('links', JSON.stringify(request));
    if (!request.ready) report();
    else {
      shims.report('links', '');
      const reported = request.ready.then(report);
      peer?.sendAfter(reported);
    }
    return peer;
  }
}

/** Only pages of this origin can read it, so it also carries what they may know of their opener. */
function storageForPopup() {
  try {
    return { ...sessionStorage, [OPENER_KEY]: JSON.stringify(ownState()) };
  } catch {
    return {}; // the site may store nothing
  }
}
