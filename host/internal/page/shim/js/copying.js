// Copy and cut as Chrome does them, but into a value and not into the system's clipboard.
// Both worlds use it: the page's for execCommand, and the isolated one for keys.

/** What a clipboard holds, by media type. An image is in base64. @typedef {Record<string, string>} Contents */

const BLOCKS_KEPT = /^(UL|OL|TR|TBODY|THEAD|TABLE|PRE|H[1-6])$/;

/** @param {string} type @param {DataTransfer} clipboardData */
export const clipboardEvent = (type, clipboardData) =>
  new ClipboardEvent(type, { clipboardData, bubbles: true, cancelable: true, composed: true });

/** @param {string} inputType @param {InputEventInit} [more] */
export const beforeInput = (inputType, more) =>
  new InputEvent('beforeinput', { inputType, bubbles: true, cancelable: true, composed: true, ...more });

/** @param {unknown} element */
export const holdsPlainText = (element) =>
  element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement;

/** The element that hears of a copy or a paste. @param {Element | null} focused */
export function eventTarget(focused) {
  if (holdsPlainText(focused)) return focused;
  const node = selectionAround(focused)?.anchorNode;
  const selected = node instanceof Element ? node : node?.parentElement;
  return (!focused || focused.contains(selected ?? null) ? selected : null) ?? focused ?? document.documentElement;
}

/** Only a shadow root's own selection names the nodes inside it. @param {Element | null} focused @returns {Selection | null} */
const selectionAround = (focused) => /** @type {any} */ (focused?.getRootNode() ?? document).getSelection();

/** @param {Element | null} focused @param {boolean} cuts @returns {Contents | null} null if nothing was copied */
export function copySelection(focused, cuts) {
  if (focused instanceof HTMLInputElement && focused.type === 'password') return null;
  const [data, target] = [new DataTransfer(), eventTarget(focused)];
  if (!target.dispatchEvent(clipboardEvent(cuts ? 'cut' : 'copy', data))) {
    const types = data.types.filter((type) => type !== 'Files');
    return types.length ? Object.fromEntries(types.map((type) => [type, data.getData(type)])) : null;
  }
  const contents = selectedContents(focused);
  if (!cuts || !contents) return contents;
  if (!target.matches(':read-write')) return null;
  if (target.dispatchEvent(beforeInput('deleteByCut'))) document.execCommand('delete');
  return contents;
}

/** @param {Element | null} focused @returns {Contents | null} */
function selectedContents(focused) {
  const selection = selectionAround(focused);
  const inField =
    holdsPlainText(focused) && focused.value.slice(focused.selectionStart ?? 0, focused.selectionEnd ?? 0);
  // An email or number field does not tell where its selection is.
  const text = inField || `${selection ?? ''}`.replaceAll('\u00a0', ' ');
  if (inField || !selection?.rangeCount || selection.getRangeAt(0).collapsed)
    return text ? { 'text/plain': text } : null;
  return { 'text/plain': text, 'text/html': markupOf(selection.getRangeAt(0)) };
}

/** @param {Range} range */
function markupOf(range) {
  // In a document with no window, the copies load nothing.
  const inert = document.implementation.createHTMLDocument();
  const holder = inert.createElement('div');
  holder.append(range.cloneContents());
  const common = range.commonAncestorContainer;
  let around = common instanceof Element ? common : common.parentElement;
  // What lies around the selection makes it bold, a link or a list.
  for (; around && formats(around); around = around.parentElement) {
    const wrapper = inert.importNode(around, false);
    wrapper.append(...holder.childNodes);
    holder.append(wrapper);
  }
  for (const unseen of holder.querySelectorAll(
    'script, style, template, [hidden], input[type=hidden], input[type=password]',
  )) {
    unseen.remove();
  }
  for (const name of ['href', 'src']) {
    for (const element of holder.querySelectorAll(`[${name}]`)) {
      const address = element.getAttribute(name) ?? '';
      if (URL.canParse(address, document.baseURI)) element.setAttribute(name, new URL(address, document.baseURI).href);
    }
  }
  return holder.innerHTML;
}

/** @param {Element} element */
const formats = (element) =>
  !element.hasAttribute('contenteditable') &&
  (BLOCKS_KEPT.test(element.tagName) || getComputedStyle(element).display === 'inline');

/** @param {string} type */
export const isImage = (type) => type.startsWith('image/');

/** @param {string} type @param {string} value */
export const fileOf = (type, value) =>
  new File(
    [isImage(type) ? Uint8Array.from(atob(value), (char) => char.charCodeAt(0)) : value],
    type.replace('/', '.'),
    {
      type,
    },
  );
