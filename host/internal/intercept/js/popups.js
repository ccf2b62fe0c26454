// In the person's own browser a popup loads before an extension can attach to it. So each opens blank, and
// gets its address once the host intercepts it. The shim for links, which opens tabs in the background, comes first.

import { afterHandlers, isForced } from '../../page/shim/js/links.js';
import { baseTarget, staysHere } from '../../page/shim/js/newtab.js';

/** @param {import('./gate.js').Gate} state */
export function shimPopups(state) {
  const { open } = window;
  /** A script may name its popup again before this shim has run there. */
  const awaited = new WeakSet();

  /**
   * Returns a window that is safe to navigate, or null.
   * @param {string} name
   * @param {string} features
   */
  function openBlank(name, features) {
    const opened = open.call(window, '', name, features);
    if (!opened || !isNew(opened) || awaited.has(opened)) return opened;
    awaited.add(opened);
    if (awaitHost()) return opened;
    opened.close();
    return null;
  }

  /** A name may be that of a frame or of an earlier popup. @param {Window} opened */
  function isNew(opened) {
    try {
      return opened.location.href === 'about:blank' && opened.top === opened && !(Symbol.for('webhelm.gate') in opened);
    } catch {
      return false;
    }
  }

  // The script must stand still, since its next line may navigate the popup.
  function awaitHost() {
    const request = new XMLHttpRequest();
    try {
      request.open(
        'GET',
        `${origin.startsWith('http') ? origin : 'https://webhelm.invalid'}${state.settings.popupWait}`,
        false,
      );
      request.send();
    } catch {
      console.warn('webhelm closed a popup, since it could not check where that would go');
    }
    return request.status === 200;
  }

  /** @param {string} url @param {string} name @param {string} features @param {boolean} keepsOpener */
  function openAt(url, name, features, keepsOpener) {
    const opened = openBlank(name, features);
    if (opened && url) opened.location.href = url;
    if (opened && !keepsOpener && opened !== window && opened.top === opened) opened.opener = null;
    return keepsOpener ? opened : null;
  }

  state.wrap(window, 'open', (_native, _self, [url = '', name, features = '']) => {
    const kept = `${features}`.replace(/no(opener|referrer)(=(1|yes|true))?(?!=)/gi, '');
    return openAt(url ? new URL(url, document.baseURI).href : '', `${name || '_blank'}`, kept, kept === `${features}`);
  });
  // With three arguments this is window.open(), and it is what `open` means in an attribute such as onclick.
  state.wrap(Document.prototype, 'open', (native, self, args) =>
    args.length > 2 && self === document ? window.open(...args) : Reflect.apply(native, self, args),
  );

  /** @param {MouseEvent} event */
  function onClick(event) {
    const link = event
      .composedPath()
      .find((node) => node instanceof Element && Element.prototype.matches.call(node, 'a[href],area[href]'));
    if (
      !state.settings.on ||
      event.button > 1 ||
      !(link instanceof HTMLAnchorElement || link instanceof HTMLAreaElement)
    )
      return;
    afterHandlers(event, () => {
      const target = isForced(event) ? '_blank' : link.target || baseTarget();
      if (staysHere(target) || !/^https?:/.test(link.href) || (link.hasAttribute('download') && link.origin === origin))
        return false;
      openAt(link.href, target, '', target !== '_blank' || link.relList.contains('opener'));
      return true;
    });
  }

  /**
   * Points a form at a window that is ready for it, until the present task ends. Reports whether there is one.
   * @param {Element} owner the form, or the button that overrides its target
   * @param {string} attribute
   */
  function retarget(owner, attribute) {
    const { getAttribute, setAttribute, removeAttribute } = Element.prototype; // a form's fields hide its members
    const before = getAttribute.call(owner, attribute);
    const target = before || baseTarget();
    if (staysHere(target)) return true;
    const name = target.toLowerCase() === '_blank' ? `tab-${Math.random()}` : target;
    if (!openBlank(name, '')) return false;
    setAttribute.call(owner, attribute, name);
    setTimeout(() =>
      before === null ? removeAttribute.call(owner, attribute) : setAttribute.call(owner, attribute, before),
    );
    return true;
  }

  /** @param {SubmitEvent} event */
  function onSubmit(event) {
    const { target: form, submitter } = event;
    if (!state.settings.on || !event.isTrusted || !(form instanceof HTMLFormElement)) return;
    afterHandlers(
      event,
      () => !(submitter?.hasAttribute('formtarget') ? retarget(submitter, 'formtarget') : retarget(form, 'target')),
    );
  }

  state.wrap(HTMLFormElement.prototype, 'submit', (native, form, args) =>
    retarget(form, 'target') ? Reflect.apply(native, form, args) : undefined,
  );
  // The click of a link that is in no document reaches no other node.
  for (const name of ['click', 'dispatchEvent']) {
    state.wrap(HTMLAnchorElement.prototype, name, (native, link, args) => {
      if (!link.isConnected) link.addEventListener('click', onClick, true);
      return Reflect.apply(native, link, args);
    });
  }
  // On the document, these run after those of the shim for links.
  document.addEventListener('click', onClick, true);
  document.addEventListener('auxclick', onClick, true);
  document.addEventListener('submit', onSubmit, true);
}
