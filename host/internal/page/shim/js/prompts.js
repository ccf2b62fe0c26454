// Keeps a page from opening Chrome's own prompts while an agent acts in it, since only a person can answer those.

import { downloadWhatIsSaved, showOpenFilePicker, showSaveFilePicker } from './pickers.js';

const BROWSER_SCHEMES = /^(https?|file|blob|data|about|javascript|filesystem|view-source|chrome[\w-]*|edge|brave):/;

/** @param {import('./state.js').Shims} shims */
export function shimPrompts(shims) {
  /** @param {string} kind @param {string} [url] */
  const report = (kind, url = '') => shims.report('prompts', `${kind} ${url}`);
  downloadWhatIsSaved();
  shims.divert(window, 'showOpenFilePicker', showOpenFilePicker);
  shims.divert(window, 'showSaveFilePicker', showSaveFilePicker);
  shims.divert(window, 'print', () => report('print'));
  const decline = async () => {
    report('passkey');
    throw new DOMException('The operation either timed out or was not allowed.', 'NotAllowedError');
  };
  // A conditional request only adds to a field's suggestions.
  const asksForPasskey = (/** @type {any} */ options) =>
    shims.passkeys && !!options?.publicKey && options.mediation !== 'conditional';
  for (const name of ['get', 'create'])
    shims.divert(window.CredentialsContainer?.prototype, name, decline, { applies: asksForPasskey });

  const isApplication = (/** @type {unknown} */ url) =>
    /^[a-z][\w+.-]*:/i.test(`${url}`) && !BROWSER_SCHEMES.test(`${url}`.toLowerCase());
  shims.divert(window, 'open', (url) => report('application', `${url}`) ?? null, { applies: isApplication });
  /** @type {any} */ (window).navigation?.addEventListener('navigate', (/** @type {any} */ event) => {
    if (!shims.isArmed() || !event.cancelable || !isApplication(event.destination.url)) return;
    event.preventDefault();
    report('application', event.destination.url);
  });
}
