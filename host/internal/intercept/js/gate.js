// Covers what the Fetch domain cannot see. It runs in the page's own world, in every document and worker of an intercepted tab.

import { shimPopups } from './popups.js';
import { shimSockets } from './sockets.js';

/**
 * @typedef {object} Settings
 * @property {boolean} on false once the tab is the person's again
 * @property {string} binding
 * @property {string} tab
 * @property {boolean} writes whether writes are gated, and not only documents
 * @property {boolean} relayed whether this is the person's own browser
 * @property {boolean} parks whether the host holds a request by a redirect
 * @property {string} popupWait
 * @property {string} direct
 */

const STATE = Symbol.for('webhelm.gate');

/** What a document's shims share. It outlives this script, which each daemon sends anew. */
export class Gate {
  /** @type {((payload: string) => void) | undefined} */
  binding;
  /** @type {Record<string, (() => void) | void>} by name, what each shim that is installed does when the settings change */
  installed = {};
  /** @type {(id: number, verdict: string) => boolean} the host calls this */
  answer = () => false;

  /** @param {Settings} settings */
  constructor(settings) {
    this.settings = settings;
  }

  /** @param {object} report */
  report(report) {
    this.binding?.(JSON.stringify(report));
  }

  /** Replaces a method while the gate is on. @param {any} owner @param {string} name @param {(native: any, self: any, args: any[]) => unknown} apply */
  wrap(owner, name, apply) {
    owner[name] = new Proxy(owner[name], { apply: (...call) => (this.settings.on ? apply : Reflect.apply)(...call) });
  }
}

/** @param {Settings} settings */
export function gate(settings) {
  const scope = /** @type {any} */ (globalThis);
  if (!scope[STATE]) Object.defineProperty(scope, STATE, { value: new Gate(settings) });
  /** @type {Gate} */
  const state = scope[STATE];
  Object.assign(state, { settings, binding: scope[settings.binding] ?? state.binding });
  delete scope[settings.binding];
  const inPage = 'document' in scope;
  const wanted = {
    ...(settings.writes && { shimSockets }),
    ...(settings.writes && inPage && { shimSharedWorkers, reportInput }),
    ...(settings.relayed && { followReturn }),
    ...(settings.parks && { shimRedirected }),
    ...(settings.relayed && inPage && { shimPopups }),
    ...(settings.relayed && settings.writes && inPage && { dropLastWords }),
  };
  for (const [name, install] of Object.entries(wanted)) {
    try {
      if (!(name in state.installed)) state.installed[name] = install(state);
      state.installed[name]?.();
    } catch {
      // A page that has frozen one function still gets the other shims.
    }
  }
}

/** Lets the host tell the person's writes from the page's own, while they have the tab. @param {Gate} state */
function reportInput(state) {
  const report = () => state.settings.on && state.report({ input: true });
  for (const type of ['pointerdown', 'keydown', 'click', 'submit', 'change', 'drop'])
    addEventListener(type, report, true);
}

/**
 * A shared worker's requests can be paused only at the browser, and only those of one that began after the gate did.
 * So the tab gets workers of its own, by their names. In the person's browser they are empty.
 * @param {Gate} state
 */
function shimSharedWorkers(state) {
  globalThis.SharedWorker = new Proxy(SharedWorker, {
    construct(native, [url, options], target) {
      const { on, relayed, tab } = state.settings;
      if (!on) return Reflect.construct(native, [url, options], target);
      const given = typeof options === 'string' ? { name: options } : options;
      if (relayed) console.warn('webhelm does not run shared workers in this tab, since it cannot hold their writes');
      return Reflect.construct(
        native,
        [relayed ? 'data:,' : url, { ...given, name: `${given?.name ?? ''} ${tab}` }],
        target,
      );
    },
  });
}

/**
 * Chrome lets go of a tab that the person closes before its page has had its last events.
 * Unless the page is known to be leaving for another, what it sends then is dropped.
 * @param {Gate} state
 */
function dropLastWords(state) {
  let navigating = false;
  /** @type {any} */ (window).navigation.addEventListener('navigate', (/** @type {any} */ event) => {
    navigating = !event.destination.sameDocument;
  });
  const mayBeClosing = () =>
    !navigating &&
    ['pagehide', 'unload', ...(document.hidden ? ['visibilitychange'] : [])].includes(window.event?.type ?? '');
  state.wrap(Navigator.prototype, 'sendBeacon', (...call) => mayBeClosing() || Reflect.apply(...call));
  state.wrap(window, 'fetch', (...call) => (mayBeClosing() ? new Promise(() => {}) : Reflect.apply(...call)));
}

/** The extension gives a tab back without asking the host. Workers hear of it from their page. @param {Gate} state */
function followReturn(state) {
  const name = `webhelm-returned ${state.settings.tab}`;
  const end = () => gate({ ...state.settings, on: false });
  if (!('document' in globalThis)) {
    // Opening a channel crashes a worker that has yet to start.
    setTimeout(() => (new BroadcastChannel(name).onmessage = end));
    return;
  }
  addEventListener('webhelm-ungated', () => {
    end();
    new BroadcastChannel(name).postMessage('');
  });
}

/**
 * Hides the redirect by which the host sends a request that it has held, and tells it of those that would not follow one.
 * @param {Gate} state
 */
function shimRedirected(state) {
  state.wrap(globalThis, 'fetch', (native, self, args) => {
    const [input, options] = args;
    const url = URL.parse(input?.url ?? input, globalThis.document?.baseURI ?? location.href);
    if (url && (options?.redirect ?? input?.redirect ?? 'follow') !== 'follow')
      state.report({ noRedirect: url.href.split('#')[0] });
    return Reflect.apply(native, self, args);
  });
  const native = Object.getOwnPropertyDescriptor(Response.prototype, 'redirected');
  Object.defineProperty(Response.prototype, 'redirected', {
    ...native,
    get() {
      return native?.get?.call(this) && !this.headers.has(state.settings.direct);
    },
  });
}
