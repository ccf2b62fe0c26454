// Gives a page the session's clipboard in place of the person's while an agent acts in it.

import { copySelection, fileOf, isImage } from './copying.js';

/** @typedef {import('./copying.js').Contents} Contents */

const MIDDLE_BUTTON = 1;

const refusal = () => new DOMException('The clipboard may not be used now.', 'NotAllowedError');

/** @param {import('./state.js').Shims} shims */
export function shimClipboard(shims) {
  /** @type {Map<number, (contents: Contents | null) => void>} */
  const readers = new Map();
  let lastReader = 0;
  shims.answerRead = (id, contents) => readers.get(id)?.(contents);
  /** @param {{kind: string, id?: number, contents?: Contents | null}} message */
  const report = (message) => shims.report('clipboard', JSON.stringify(message));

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
  const need = 'clipboard';
  shims.divert(clipboard, 'writeText', (text) => write(() => ({ 'text/plain': `${text}` })), { need });
  shims.divert(clipboard, 'write', (items) => write(() => contentsOf(items[0])), { need });
  shims.divert(clipboard, 'readText', async () => (await read())['text/plain'] ?? '', { need });
  shims.divert(clipboard, 'read', async () => itemsOf(await read()), { need });
  /** @param {string} command */
  const copy = (command) => {
    if (!navigator.userActivation.isActive) return false;
    report({ kind: 'write', contents: copySelection(focusedElement(), /cut/i.test(command)) });
    return true;
  };
  shims.divert(Document.prototype, 'execCommand', copy, { need, applies: (command) => /^(copy|cut)$/i.test(command) });
  withholdPrimarySelection(() => shims.isArmed(need));
}

function focusedElement() {
  let element = document.activeElement;
  while (element?.shadowRoot?.activeElement) element = element.shadowRoot.activeElement;
  return element;
}

/** On Linux, letting go of the middle button pastes whatever the person last selected. @param {() => boolean} isArmed */
function withholdPrimarySelection(isArmed) {
  let released = false;
  addEventListener('mouseup', (event) => (released = event.button === MIDDLE_BUTTON && isArmed()), true);
  addEventListener('keydown', () => (released = false), true);
  addEventListener('mousedown', () => (released = false), true);
  /** @param {Event} event */
  const withhold = (event) => {
    if (!released || !event.isTrusted || !isArmed()) return;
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
