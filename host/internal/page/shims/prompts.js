// Keeps a page from opening Chrome's own prompts while an agent acts in it, since only a person can answer those.
// It runs in the page's own world. Once its time is up, every call reaches Chrome as before.

import { showOpenFilePicker, showSaveFilePicker } from './pickers.js';

/** @typedef {{until: number, passkeys: boolean, report?: (prompt: string) => void}} State */

const BROWSER_SCHEMES = /^(https?|file|blob|data|about|javascript|filesystem|view-source|chrome[\w-]*|edge|brave):/;
const STATE = Symbol.for('webhelm');

/** @param {{milliseconds: number, passkeys: boolean, binding: string}} settings */
export function holdPrompts({ milliseconds, passkeys, binding }) {
  const page = /** @type {any} */ (window);
  if (!page[STATE]) Object.defineProperty(page, STATE, { value: install() });
  /** @type {State} */
  const state = page[STATE];
  state.until = performance.now() + milliseconds;
  state.passkeys = passkeys;
  state.report = page[binding] ?? state.report;
  delete page[binding];
}

function install() {
  /** @type {State} */
  const state = { until: 0, passkeys: true };
  const holding = () => performance.now() < state.until;
  /** @param {string} kind @param {string} [url] */
  const report = (kind, url = '') => state.report?.(`${kind} ${url}`);
  /** @param {any} owner @param {string} name @param {(...args: any[]) => unknown} standIn @param {(options: any) => boolean} [prompts] */
  const divert = (owner, name, standIn, prompts = () => true) => {
    if (typeof owner?.[name] !== 'function') return;
    owner[name] = new Proxy(owner[name], {
      apply: (native, self, args) =>
        holding() && prompts(args[0]) ? standIn(...args) : Reflect.apply(native, self, args),
    });
  };

  divert(window, 'showOpenFilePicker', showOpenFilePicker);
  divert(window, 'showSaveFilePicker', showSaveFilePicker);
  divert(window, 'print', () => report('print'));
  const decline = async () => {
    report('passkey');
    throw new DOMException('The operation either timed out or was not allowed.', 'NotAllowedError');
  };
  // A conditional request only adds to a field's suggestions.
  const asksForPasskey = (/** @type {any} */ options) =>
    state.passkeys && !!options?.publicKey && options.mediation !== 'conditional';
  for (const name of ['get', 'create']) divert(window.CredentialsContainer?.prototype, name, decline, asksForPasskey);

  const isApplication = (/** @type {unknown} */ url) =>
    /^[a-z][\w+.-]*:/i.test(`${url}`) && !BROWSER_SCHEMES.test(`${url}`.toLowerCase());
  divert(window, 'open', (url) => report('application', `${url}`) ?? null, isApplication);
  /** @type {any} */ (window).navigation?.addEventListener('navigate', (/** @type {any} */ event) => {
    if (!holding() || !event.cancelable || !isApplication(event.destination.url)) return;
    event.preventDefault();
    report('application', event.destination.url);
  });
  return state;
}
