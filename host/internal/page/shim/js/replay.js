// Follows a link, or sends a form, from the empty document that a new tab has at the asking page's address.

/** @import { Field, NewTab } from './newtab.js' */

/** @param {NewTab} request */
export function replay({ url, referrerPolicy, form, name, storage }) {
  if (name) window.name = name;
  try {
    for (const [key, value] of Object.entries(storage ?? {})) sessionStorage.setItem(key, value);
  } catch {
    // The site may store nothing.
  }
  // A document that is still being written gives its place in the history to the next.
  document.open();
  document.append(document.createElement('html'));
  const root = document.documentElement;
  root.append(create('meta', { name: 'referrer', content: referrerPolicy }));
  if (!form && url.startsWith(`${location.href}#`)) {
    // Going there would only scroll this empty document.
    history.replaceState(null, '', url);
    return location.reload();
  }
  if (!form) return location.replace(url);
  const copy = create('form', { action: url, method: form.method, enctype: form.enctype, acceptCharset: form.charset });
  root.append(copy);
  Element.prototype.append.apply(copy, form.fields.map(inputFor));
  HTMLFormElement.prototype.submit.call(copy);
}

/** @param {Field} field */
function inputFor({ name, value, filename, type }) {
  if (filename === undefined) return create('input', { type: 'hidden', name, value });
  const chosen = new DataTransfer();
  const bytes = Uint8Array.from(atob(value), (character) => character.charCodeAt(0));
  if (filename) chosen.items.add(new File([bytes], filename, { type }));
  return create('input', { type: 'file', name, files: chosen.files });
}

/** @param {string} tag @param {object} properties */
function create(tag, properties) {
  return Object.assign(Document.prototype.createElement.call(document, tag), properties);
}
