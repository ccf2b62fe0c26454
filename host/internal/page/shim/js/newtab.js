// Describes the tab that a link, a form or `window.open()` asks for. Each function returns nothing if the load
// stays in this tab.

/** @typedef {{name: string, value: string, filename?: string, type?: string}} Field A file's value is base64. */

/**
 * @typedef {object} NewTab
 * @property {string} url
 * @property {string} from the address of the document that asks
 * @property {string} referrerPolicy
 * @property {string} [name] the tab's, if it has one
 * @property {boolean} [keepsOpener]
 * @property {string} [popup] the id by which the host relays between the tab and its opener
 * @property {Record<string, string>} [storage] what the tab's sessionStorage begins with
 * @property {boolean} [pressed] whether real input followed the link
 * @property {{method: string, enctype: string, charset: string, fields: Field[]}} [form]
 * @property {Promise<unknown>} [ready] settles once the form's files or the storage have been read
 */

const MAX_FILE_BYTES = 16 << 20;

/**
 * @param {HTMLAnchorElement | HTMLAreaElement} link
 * @param {boolean} forced by a modifier key or the middle button
 * @param {boolean} pressed
 */
export function fromLink(link, forced, pressed) {
  if (link.isContentEditable || (link.hasAttribute('download') && link.origin === origin)) return undefined;
  const request = describe(link.href, forced ? '_blank' : link.target || baseTarget(), link.rel, link.referrerPolicy);
  return request && { ...request, pressed };
}

/**
 * @param {HTMLFormElement} form
 * @param {HTMLElement | null} submitter
 * @param {boolean} forced
 */
export function fromForm(form, submitter, forced) {
  const setting = settingsOf(form, submitter);
  if (setting('method', 'formMethod') === 'dialog' || !setting('isConnected')) return undefined;
  const target = forced ? '_blank' : setting('target', 'formTarget') || baseTarget();
  return describe(setting('action', 'formAction'), target, setting('rel'), '');
}

/**
 * Fields hide a form's members: <input name=action> hides form.action.
 * @param {HTMLFormElement} form
 * @param {HTMLElement | null} submitter
 * @returns {(name: string, override?: string) => any}
 */
function settingsOf(form, submitter) {
  return (name, override) =>
    override && submitter?.hasAttribute(override)
      ? Reflect.get(submitter, override)
      : Reflect.get(HTMLFormElement.prototype, name, form);
}

/**
 * Adds a form's fields, unless its files are too large. The page hears of this, by a `formdata` event.
 * @param {NewTab} request
 * @param {HTMLFormElement} form
 * @param {HTMLElement | null} submitter
 * @returns {NewTab | undefined}
 */
export function withFields(request, form, submitter) {
  const setting = settingsOf(form, submitter);
  const entries = [...new FormData(form, submitter)];
  const bytes = entries.reduce((sum, [, value]) => sum + (typeof value === 'string' ? 0 : value.size), 0);
  if (bytes > MAX_FILE_BYTES) return undefined;
  /** @type {Promise<unknown>[]} */
  const reading = [];
  const fields = entries.map(([name, value]) => {
    if (typeof value === 'string') return { name, value };
    const field = { name, value: '', filename: value.name, type: value.type };
    if (value.size > 0) reading.push(base64(value).then((content) => (field.value = content)));
    return field;
  });
  const charset = setting('acceptCharset') || document.characterSet;
  return {
    ...request,
    form: { method: setting('method', 'formMethod'), enctype: setting('enctype', 'formEnctype'), charset, fields },
    ready: reading.length > 0 ? Promise.all(reading) : undefined,
  };
}

/**
 * @param {unknown} url
 * @param {unknown} target
 * @param {unknown} features
 */
export function fromOpen(url, target, features) {
  const address = url ? URL.parse(`${url}`, document.baseURI)?.href : 'about:blank';
  if (!address) return undefined;
  return describe(address, `${target || '_blank'}`, relationsIn(features).join(' ') || 'opener', '');
}

/** Returns the features of a `window.open()` that are not about a window's size or look. @param {unknown} features */
export function relationsIn(features) {
  const words = `${features}`.toLowerCase().split(/[\s,]+/);
  return ['noopener', 'noreferrer'].filter((word) => words.some((given) => isOn(word, given)));
}

/** @param {string} feature @param {string} given */
function isOn(feature, given) {
  return ['', '=1', '=yes', '=true'].some((value) => given === feature + value);
}

/**
 * @param {string} url
 * @param {string} target
 * @param {string} rel
 * @param {string} referrerPolicy
 * @returns {NewTab | undefined}
 */
export function describe(url, target, rel, referrerPolicy) {
  const relations = rel.toLowerCase().split(/\s+/);
  const name = target.toLowerCase() === '_blank' ? undefined : target;
  if (name !== undefined && (staysHere(name) || (top && hasFrame(top, name)))) return undefined;
  const disowns = relations.includes('noopener') || relations.includes('noreferrer');
  const ofPage = [...document.querySelectorAll('meta[name=referrer i]')].at(-1)?.getAttribute('content') ?? '';
  return {
    url,
    from: location.href,
    referrerPolicy: relations.includes('noreferrer') ? 'no-referrer' : referrerPolicy || ofPage,
    name,
    keepsOpener: !disowns && (name !== undefined || relations.includes('opener')),
  };
}

/** @param {string} target */
export function staysHere(target) {
  return ['', '_self', '_parent', '_top'].includes(target.toLowerCase());
}

/**
 * Reports whether a window, or a frame inside it, has a name.
 * @param {Window} outer
 * @param {string} name
 * @returns {boolean}
 */
function hasFrame(outer, name) {
  const frames = Array.from({ length: outer.length }, (_, index) => outer[index]);
  try {
    // Of another origin's window, only the frames can be read.
    if (frames.includes(Reflect.get(outer, name)) || outer.name === name) return true;
    if (outer.document.querySelector(`iframe[name="${CSS.escape(name)}"]`)) return true;
  } catch {}
  return frames.some((frame) => hasFrame(frame, name));
}

export function baseTarget() {
  return document.querySelector('base[target]')?.getAttribute('target') ?? '';
}

/**
 * @param {Blob} file
 * @returns {Promise<string>}
 */
export function base64(file) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(`${reader.result}`.replace(/^.*,/, ''));
    reader.onerror = reject;
    reader.readAsDataURL(file);
  });
}
