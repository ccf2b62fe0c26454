// What a document's shims share. It outlives the scripts, which the host sends anew each time.

/** @typedef {'acting' | 'clipboard'} Need The clipboard's shim also serves raw input, and the others only actions. */

export class Shims {
  /** @type {Record<Need, number>} */
  until = { acting: 0, clipboard: 0 };
  passkeys = true;
  /** @type {((payload: string) => void) | undefined} */
  binding;
  /** @type {Record<string, (() => void) | void>} by name, what each shim that is installed does at a renewal */
  installed = {};
  /** @type {(id: number, contents: import('./copying.js').Contents | null) => void} the host calls this */
  answerRead = () => {};
  /** @type {Map<string, import('./peer.js').Peer>} the document's relayed popups and its opener, by the popup's id */
  peers = new Map();
  /** @type {Map<unknown, object> | undefined} their messages that the page has yet to read, by ticket */
  posted;

  /** @param {Need} [need] */
  isArmed(need = 'acting') {
    return performance.now() < this.until[need];
  }

  /** @param {string} shim @param {string} message */
  report(shim, message) {
    this.binding?.(`${shim} ${message}`);
  }

  /** Replaces a method while the shims are armed, for the calls to which it applies.
   * @param {any} owner @param {string} name @param {(...args: any[]) => unknown} replacement
   * @param {{applies?: (first: any) => boolean, need?: Need}} [when] */
  divert(owner, name, replacement, { applies = () => true, need } = {}) {
    if (typeof owner?.[name] !== 'function') return;
    owner[name] = new Proxy(owner[name], {
      apply: (native, self, args) =>
        this.isArmed(need) && applies(args[0]) ? replacement(...args) : Reflect.apply(native, self, args),
    });
  }
}

// An earlier release's state, which has another shape, may still be in a document that outlasted its daemon.
const STATE = Symbol.for('webhelm.shims.2');

/**
 * Returns the document's state, and takes the host's binding out of the page's sight.
 * @param {string} binding
 * @returns {Shims}
 */
export function stateOf(binding) {
  const page = /** @type {any} */ (window);
  if (!page[STATE]) Object.defineProperty(page, STATE, { value: new Shims() });
  page[STATE].binding = page[binding] ?? page[STATE].binding;
  delete page[binding];
  return page[STATE];
}
