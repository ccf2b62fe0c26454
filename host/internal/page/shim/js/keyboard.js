// Keeps the person's keys from a tab that Chrome has just opened in front of them. The host does that too, but a page
// of its opener's origin can be there before the host is. Such a page takes over the blank window, with its listeners.

const KEY_EVENTS = ['keydown', 'keypress', 'keyup', 'beforeinput', 'textInput', 'paste'];
/** In case the host never says that the keyboard is back. */
const LONGEST_MS = 5000;

/** @param {Window} opened */
export function withholdKeys(opened) {
  const over = new AbortController();
  const options = { capture: true, signal: over.signal };
  /** @param {Event} event */
  const withhold = (event) => {
    if (!event.isTrusted) return;
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  const listen = () => {
    for (const type of KEY_EVENTS) opened.addEventListener(type, withhold, options);
    opened.addEventListener('webhelm-keys-back', () => over.abort(), options);
  };
  if (!isNew(opened)) return;
  listen();
  queueMicrotask(listen); // document.write() drops a window's listeners
  setTimeout(() => over.abort(), LONGEST_MS);
}

/** A name may be that of an earlier tab. @param {Window} opened */
function isNew(opened) {
  try {
    return opened.location.href === 'about:blank' && !opened.document.body?.hasChildNodes();
  } catch {
    return false;
  }
}
