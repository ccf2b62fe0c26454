// Hands the host each link and form that is about to open a tab, because Chrome raises its window for any tab that
// a page opens. Only the page's own world sees `form.submit()` and `window.open()`.
// It steps in after the page's own handlers.

import { fromForm, fromLink, fromOpen, withFields } from './newtab.js';
import { NewTabs } from './opening.js';

// A click inside one of these is its own, and not that of a link around it.
const TAKES_CLICK = 'a[href],area[href],summary,input:is([type=checkbox],[type=radio]),form :is(button,input)';

/** @param {import('./state.js').Shims} shims */
export function shimLinks(shims) {
  // Without a recent press Chrome blocks the tab, and so takes no focus.
  const takesOver = () =>
    shims.isArmed() && !!shims.binding && navigator.userActivation.isActive && origin.startsWith('http');
  let pressedWithModifier = false;
  const tabs = new NewTabs(shims);

  /** @param {HTMLFormElement} form @param {HTMLElement | null} submitter @param {boolean} forced */
  const sendForm = (form, submitter, forced) =>
    tabs.follow(fromForm(form, submitter, forced), (request) => withFields(request, form, submitter));

  /** @param {Event} event */
  function onClick(event) {
    const { ctrlKey, metaKey, altKey, button } = /** @type {MouseEvent} */ (event);
    if (!takesOver() || !(event instanceof MouseEvent) || button > 1 || (altKey && !ctrlKey && !metaKey)) return;
    const forced = isForced(event);
    pressedWithModifier = forced;
    setTimeout(() => (pressedWithModifier = false));
    const path = event.composedPath();
    // A submit event does not leave its shadow root.
    for (const root of path) if (root instanceof ShadowRoot) root.addEventListener('submit', onSubmit, true);
    const link = path.find((node) => node instanceof Element && Element.prototype.matches.call(node, TAKES_CLICK));
    if (!(link instanceof HTMLAnchorElement || link instanceof HTMLAreaElement)) return;
    afterHandlers(event, () => tabs.follow(fromLink(link, forced, event.isTrusted)));
  }

  /** @param {Event} event */
  function onSubmit(event) {
    const { target, submitter } = /** @type {SubmitEvent} */ (event);
    if (!takesOver() || !event.isTrusted || !(target instanceof HTMLFormElement)) return;
    afterHandlers(event, () => sendForm(target, submitter, pressedWithModifier));
  }

  function listen() {
    addEventListener('click', onClick, true);
    addEventListener('auxclick', onClick, true);
    addEventListener('submit', onSubmit, true);
  }

  /** @param {any} owner @param {string} name @param {ProxyHandler<any>['apply']} apply */
  const wrap = (owner, name, apply) => {
    owner[name] = new Proxy(owner[name], { apply });
  };
  wrap(HTMLFormElement.prototype, 'submit', (native, form, args) =>
    takesOver() && sendForm(form, null, false) ? undefined : Reflect.apply(native, form, args),
  );
  wrap(window, 'open', (native, self, args) => {
    const request = takesOver() && (self ?? window) === window && fromOpen(args[0], args[1], args[2]);
    return request ? tabs.open(request, args) : Reflect.apply(native, self, args);
  });
  // With three arguments this is window.open(), and it is what `open` means in an attribute such as onclick.
  wrap(Document.prototype, 'open', (native, self, args) =>
    args.length > 2 && self === document && takesOver() ? window.open(...args) : Reflect.apply(native, self, args),
  );
  // The click of a link that is in no document never reaches the window.
  for (const name of ['click', 'dispatchEvent']) {
    wrap(HTMLAnchorElement.prototype, name, (native, link, args) => {
      if (!link.isConnected) link.addEventListener('click', onClick, true);
      return Reflect.apply(native, link, args);
    });
  }
  return listen; // at each renewal, since document.open() drops a window's listeners
}

/** Reports whether a press asks for a new tab, whatever the link's target. @param {MouseEvent} event */
export function isForced({ button, shiftKey, metaKey, ctrlKey }) {
  return button === 1 || shiftKey || (navigator.platform.startsWith('Mac') ? metaKey : ctrlKey);
}

/**
 * Calls `replace` once the last of the page's handlers has let an event pass, and cancels the event if it says so.
 * A listener that is added while an event is under way runs after those that its node had.
 * @param {Event} event
 * @param {() => boolean} replace
 */
export function afterHandlers(event, replace) {
  const path = event.composedPath();
  const last = event.bubbles ? path.at(-1) : path[0];
  const listening = new AbortController();
  for (const node of path) {
    for (const capture of [true, false]) {
      const listener = (/** @type {Event} */ seen) => {
        if (seen !== event || !(event.cancelBubble || (node === last && !capture))) return;
        listening.abort();
        if (event.defaultPrevented) return;
        if (event.cancelable && replace()) event.preventDefault();
      };
      EventTarget.prototype.addEventListener.call(node, event.type, listener, { capture, signal: listening.signal });
    }
  }
  setTimeout(() => listening.abort());
}
