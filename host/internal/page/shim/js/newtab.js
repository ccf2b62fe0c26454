// Describes the tab that a link, a form or `window.open()` asks for. Each function returns nothing if there is to
// be no new tab, or if only Chrome can open it.

/** @typedef {{name: string, value: string, filename?: string, type?: string}} Field A file's value is base64. */

/**
 * @typedef {object} NewTab
 * @property {string} url
 * @property {string} from the address of the document that asks
 * @property {string} referrerPolicy
 * @property {boolean} [pressed] whether real input followed the link
 * @property {{method: string, enctype: string, charset: string, fields: Field[]}} [form]
 * @property {Promise<unknown>} [ready] settles once the form's files have been read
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
 * @returns {NewTab | undefined}
 */
export function fromForm(form, submitter, forced) {
  // Fields hide a form's members: <input name=action> hides form.action.
  const member = (/** @type {string} */ name) => Reflect.get(HTMLFormElement.prototype, name, form);
  /** @param {string} name @param {string} override */
  const setting = (name, override) =>
    submitter?.hasAttribute(override) ? Reflect.get(submitter, override) : member(name);
  const method = setting('method', 'formMethod');
  const target = forced ? '_blank' : setting('target', 'formTarget') || baseTarget();
  const request = describe(setting('action', 'formAction'), target, member('rel'), '');
  if (!request || method === 'dialog' || !member('isConnected')) return undefined;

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
  const charset = member('acceptCharset') || document.characterSet;
  return {
    ...request,
    form: { method, enctype: setting('enctype', 'formEnctype'), charset, fields },
    ready: reading.length > 0 ? Promise.all(reading) : undefined,
  };
}

/**
 * Only with `noopener` or `noreferrer` does a page do without the window that it opens.
 * @param {unknown} url
 * @param {unknown} target
 * @param {unknown} features
 */
export function fromOpen(url, target, features) {
  const words = `${features}`.toLowerCase().split(/[\s,]+/);
  const rel = ['noopener', 'noreferrer'].filter((word) => words.some((given) => isOn(word, given)));
  if (rel.length === 0 || !url || !URL.canParse(`${url}`, document.baseURI)) return undefined;
  return describe(new URL(`${url}`, document.baseURI).href, `${target || '_blank'}`, rel.join(' '), '');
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
function describe(url, target, rel, referrerPolicy) {
  const relations = rel.toLowerCase().split(/\s+/);
  // A tab with a name gets an opener and a copy of sessionStorage, which only Chrome can give it.
  if (!/^https?:/.test(url) || relations.includes('opener') || target.toLowerCase() !== '_blank') return undefined;
  const ofPage = [...document.querySelectorAll('meta[name=referrer i]')].at(-1)?.getAttribute('content') ?? '';
  return {
    url,
    from: location.href,
    referrerPolicy: relations.includes('noreferrer') ? 'no-referrer' : referrerPolicy || ofPage,
  };
}

export function baseTarget() {
  return document.querySelector('base[target]')?.getAttribute('target') ?? '';
}

/**
 * @param {File} file
 * @returns {Promise<string>}
 */
function base64(file) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(`${reader.result}`.replace(/^.*,/, ''));
    reader.onerror = reject;
    reader.readAsDataURL(file);
  });
}
