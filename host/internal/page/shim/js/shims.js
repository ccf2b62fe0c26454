// Arms the shims, which run in the page's own world. Once their time is up, every call reaches Chrome as before.

import { shimClipboard } from './clipboard.js';
import { shimLinks } from './links.js';
import { shimPrompts } from './prompts.js';
import { shimTimers } from './timers.js';

/** @typedef {{milliseconds: number, binding: string, passkeys: boolean, links: boolean}} Settings */

/** What a document's shims share. It outlives this script, which is sent anew at each renewal. */
export class Shims {
  until = 0;
  passkeys = true;
  /** @type {((payload: string) => void) | undefined} */
  binding;
  /** @type {Record<string, (() => void) | void>} by name, what each shim that is installed does at a renewal */
  installed = {};
  /** @type {(id: number, contents: import('./copying.js').Contents | null) => void} the host calls this */
  answerRead = () => {};

  isArmed() {
    return performance.now() < this.until;
  }

  /** @param {string} shim @param {string} message */
  report(shim, message) {
    this.binding?.(`${shim} ${message}`);
  }

  /** Replaces a method while the shims are armed, for the calls to which it applies.
   * @param {any} owner @param {string} name @param {(...args: any[]) => unknown} replacement @param {(first: any) => boolean} [applies] */
  divert(owner, name, replacement, applies = () => true) {
    if (typeof owner?.[name] !== 'function') return;
    owner[name] = new Proxy(owner[name], {
      apply: (native, self, args) =>
        this.isArmed() && applies(args[0]) ? replacement(...args) : Reflect.apply(native, self, args),
    });
  }
}

const STATE = Symbol.for('webhelm.shims');

/** @param {Settings} settings */
export function arm({ milliseconds, binding, passkeys, links }) {
  const page = /** @type {any} */ (window);
  if (!page[STATE]) Object.defineProperty(page, STATE, { value: new Shims() });
  /** @type {Shims} */
  const shims = page[STATE];
  Object.assign(shims, { until: performance.now() + milliseconds, passkeys, binding: page[binding] ?? shims.binding });
  delete page[binding];
  // A document that is only just being made has had no press, so it can open no tab.
  const withLinks = links && !!document.documentElement;
  const wanted = { shimPrompts, shimClipboard, shimTimers, ...(withLinks && { shimLinks }) };
  for (const [name, install] of milliseconds ? Object.entries(wanted) : []) {
    try {
      if (!(name in shims.installed)) shims.installed[name] = install(shims);
      shims.installed[name]?.();
    } catch {
      // A page that has frozen one function still gets the other shims.
    }
  }
}
