// Gives a page the session's clipboard in place of the person's while an agent acts in it.
// It runs in the page's own world. Once its time is up, every call reaches Chrome as before.

import { copySelection, fileOf, isImage } from './copying.js';

/** @typedef {import('./copying.js').Contents} Contents */
/** @typedef {{until: number, report?: (message: string) => void, answer: (id: number, contents: Contents | null) => void}} State */

const STATE = Symbol.for('webhelm.clipboard');
const MIDDLE_BUTTON = 1;

/** @param {{milliseconds: number, binding: string}} settings */
export function holdClipboard({ milliseconds, binding }) {
  const page = /** @type {any} */ (window);
  if (!page[STATE]) Object.defineProperty(page, STATE, { value: install() });
  /** @type {State} */
  const state = page[STATE];
  state.until = performance.now() + milliseconds;
  state.report = page[binding] ?? state.report;
  delete page[binding];
}

const refusal = () => new DOMException('The clipboard may not be used now.', 'NotAllowedError');

function install() {
  /** @type {Map<number, (contents: Contents | null) => void>} */
  const readers = new Map();
  let lastReader = 0;
  /** @type {State} */
  const state = { until: 0, answer: (id, contents) => readers.get(id)?.(contents) };
  const holding = () => performance.now() < state.until;
  /** @param {{kind: string, id?: number, contents?: Contents | null}} message */
  const report = (message) => state.report?.(JSON.stringify(message));
  /** @param {any} owner @param {string} name @param {(...args: any[]) => unknown} standIn @param {(first: any) => boolean} [applies] */
  const divert = (owner, name, standIn, applies = () => true) => {
    if (typeof owner?.[name] !== 'function') return;
    owner[name] = new Proxy(owner[name], {
      apply: (native, self, args) =>
        holding() && applies(args[0]) ? standIn(...args) : Reflect.apply(native, self, args),
    });
  };

  /** @param {() => Contents | Promise<Contents>} produce */
  const write = async (produce) => {
    const forbidden = /** @type {any} */ (document).featurePolicy?.allowsFeature('clipboard-write') === false;
    if (forbidden || !navigator.userActivation.isActive) throw refusal();
    report({ kind: 'writing' });
    let contents = null;
    try {
      contents = await produce();
    } finally {
      report({ kind: 'write', contents });
    }
  };
  /** @returns {Promise<Contents>} */
  const read = () =>
    new Promise((resolve, reject) => {
      const id = ++lastReader;
      readers.set(id, (contents) => {
        readers.delete(id);
        if (contents) resolve(contents);
        else reject(refusal());
      });
      report({ kind: 'read', id });
    });

  const clipboard = window.Clipboard?.prototype;
  divert(clipboard, 'writeText', (text) => write(() => ({ 'text/plain': `${text}` })));
  divert(clipboard, 'write', (items) => write(() => contentsOf(items[0])));
  divert(clipboard, 'readText', async () => (await read())['text/plain'] ?? '');
  divert(clipboard, 'read', async () => itemsOf(await read()));
  /** @param {string} command */
  const copy = (command) => {
    if (!navigator.userActivation.isActive) return false;
    report({ kind: 'write', contents: copySelection(focusedElement(), /cut/i.test(command)) });
    return true;
  };
  divert(Document.prototype, 'execCommand', copy, (command) => /^(copy|cut)$/i.test(command));
  withholdPrimarySelection(holding);
  return state;
}

function focusedElement() {
  let element = document.activeElement;
  while (element?.shadowRoot?.activeElement) element = element.shadowRoot.activeElement;
  return element;
}

/** On Linux, letting go of the middle button pastes whatever the person last selected. @param {() => boolean} holding */
function withholdPrimarySelection(holding) {
  let released = false;
  addEventListener('mouseup', (event) => (released = event.button === MIDDLE_BUTTON && holding()), true);
  addEventListener('keydown', () => (released = false), true);
  addEventListener('mousedown', () => (released = false), true);
  /** @param {Event} event */
  const withhold = (event) => {
    if (!released || !event.isTrusted || !holding()) return;
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  addEventListener('paste', withhold, true);
}

/** @param {ClipboardItem | undefined} item */
async function contentsOf(item) {
  /** @type {Contents} */
  const contents = {};
  for (const type of item?.types ?? []) {
    const blob = await /** @type {ClipboardItem} */ (item).getType(type);
    contents[type] = isImage(type) ? await base64Of(blob) : await blob.text();
  }
  return contents;
}

/** @param {Blob} blob */
async function base64Of(blob) {
  return btoa(Array.from(new Uint8Array(await blob.arrayBuffer()), (byte) => String.fromCharCode(byte)).join(''));
}

/** @param {Contents} contents */
function itemsOf(contents) {
  const files = Object.entries(contents).map(([type, value]) => [type, fileOf(type, value)]);
  return files.length ? [new ClipboardItem(Object.fromEntries(files))] : [];
}
