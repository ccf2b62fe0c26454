// Filling fields, and judging whether they took the text.

import { checkEnabled, checkUnveiled, checkVisible } from './aim.js';
import {
  cut,
  focusedElement,
  isRendered,
  isSecret,
  isVisible,
  lineage,
  nextFrame,
  nextTask,
  Obstacle,
  queryDeep,
  quote,
} from './dom.js';
import { describe, isEditingHost } from './names.js';

/** @typedef {HTMLInputElement | HTMLTextAreaElement} TextField */

/** @type {Record<string, string | undefined>} inputs that take a whole value, with an example of it */
const VALUE_FORMATS = {
  color: '#336699',
  date: '2031-08-19',
  'datetime-local': '2031-08-19T14:30',
  month: '2031-08',
  range: 'a number on its scale',
  time: '14:30',
  week: '2031-W34',
};

const TEXT_FIELDS =
  'textarea,input:not([type=button],[type=checkbox],[type=file],[type=hidden],[type=image],[type=radio],[type=reset],[type=submit])';

/** If the host never comes back, the person must get the keyboard back. */
const WATCH_MS = 10_000;

/** @type {{field: HTMLElement, before: string, strayed: boolean, heard: boolean, keyUp: Promise<unknown>,
 * skipKeyUp: () => void, stop: () => void} | undefined} */
let filling;

/** @param {Element | null} element @returns {element is HTMLElement} */
export function takesText(element) {
  return (
    element instanceof HTMLElement &&
    (element.matches(TEXT_FIELDS) || element.isContentEditable || isEditingHost(element))
  );
}

/** @param {Element} element @returns {element is TextField} */
function isTextField(element) {
  return element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement;
}

/** @param {Element | null} element @returns {number | undefined} how many characters its maxlength has left */
export function roomIn(element) {
  if (!element || !isTextField(element) || element.maxLength < 0 || element.type === 'number') return undefined;
  const selected = (element.selectionEnd ?? 0) - (element.selectionStart ?? 0);
  return Math.max(0, element.maxLength - element.value.length + selected);
}

/** The field itself, a label's field, or the only field in a wrapper. @param {Element} element @returns {HTMLElement} */
function fieldOf(element) {
  const direct = element instanceof HTMLLabelElement && element.control ? element.control : element;
  if (takesText(direct)) return direct;
  const inner = queryDeep('input,textarea,[contenteditable],[role=textbox]', element).filter(
    (candidate) => takesText(candidate) && isRendered(candidate) && !candidate.matches('[readonly][aria-hidden=true]'),
  );
  if (inner.length === 1) return /** @type {HTMLElement} */ (inner[0]);
  const helpers = {
    'select,[role=combobox],[role=listbox]': 'select_option()',
    '[type=file]': 'upload_file()',
    '[type=checkbox],[type=radio]': 'set_checked()',
    '[role=slider],[role=spinbutton]': 'click() and press_key()',
  };
  const helper = Object.entries(helpers).find(([css]) => element.matches(css))?.[1];
  const locked = element.matches('[contenteditable],[role=textbox]');
  throw new Obstacle(
    'not_editable',
    `${describe(element)} takes no text`,
    helper ? `use ${helper}` : 'pick a textbox from look()',
    !locked,
  );
}

/** Code editors draw their text themselves, and take input through a speck of a field. @param {HTMLElement} field */
function editorAround(field) {
  const box = field.getBoundingClientRect();
  const speck =
    field.localName === 'textarea' &&
    (box.width < 4 ||
      box.height < 4 ||
      (field.parentElement?.clientHeight === 0 && getComputedStyle(field.parentElement).overflow === 'hidden'));
  if (!speck && !('editContext' in field && field.editContext)) return undefined;
  return /** @type {HTMLElement | undefined} */ (
    lineage(field).find(
      (outer) => outer.clientHeight > 10 && outer.clientWidth > 40 && outer.querySelector('div,span,pre'),
    )
  );
}

/** @param {HTMLElement} field */
function contentOf(field) {
  return editorAround(field)?.innerText ?? (isTextField(field) ? field.value : field.innerText);
}

/** @param {string} cause @param {string} next */
function rejected(cause, next) {
  return new Obstacle('input_rejected', cause, next, true);
}

/** Readies the field. The answer tells the host which input to send.
 * @param {Element} element @param {{text: string, clear: boolean}} request */
export async function beginFill(element, { text, clear }) {
  const field = fieldOf(element);
  const editor = editorAround(field);
  checkVisible(editor ?? field);
  checkEnabled(field);
  if (field.matches('[readonly],[aria-readonly=true]')) {
    throw new Obstacle(
      'not_editable',
      `${describe(field)} is read-only`,
      'do what the page needs before it unlocks it, or click it to use its picker',
    );
  }
  if (field instanceof HTMLInputElement) checkFits(field, text, clear);
  checkUnveiled(editor ?? field);
  field.focus();
  if (!lineage(field).includes(/** @type {Element} */ (focusedElement()))) {
    const modal = document.querySelector(':modal') ?? focusedElement();
    const holder = modal && modal !== document.body ? `, which ${describe(modal)} keeps` : '';
    throw new Obstacle(
      'covered',
      `${describe(field)} does not take the focus${holder}`,
      'dismiss what blocks it, then try again',
    );
  }
  watch(field);
  const plan = { secret: isSecret(field), mac: navigator.platform.startsWith('Mac'), empty: !contentOf(field) };
  if (field instanceof HTMLInputElement && VALUE_FORMATS[field.type]) return { ...plan, method: 'value' };
  if (editor) return { ...plan, method: 'editor' };
  if (isTextField(field)) {
    field.select();
    if (!clear) getSelection()?.modify('move', 'forward', 'documentboundary');
    return { ...plan, method: 'field' };
  }
  getSelection()?.selectAllChildren(field);
  if (!clear) getSelection()?.collapseToEnd();
  await nextTask(); // an editor learns of the selection from an event
  return { ...plan, method: isEditingHost(field) ? 'rich' : 'field' };
}

/** Refuses, before anything changes, a text that the input cannot hold.
 * @param {HTMLInputElement} field @param {string} text @param {boolean} clear */
function checkFits(field, text, clear) {
  if (/[\r\n]/.test(text))
    throw rejected(
      `${describe(field)} holds one line, and the text has a line break`,
      "leave it out; press_key('Enter') submits",
    );
  const format = VALUE_FORMATS[field.type] ?? (field.type === 'number' && clear ? '12.5' : undefined);
  if (!format || !text) return;
  const trial = document.createElement('input');
  for (const name of ['type', 'min', 'max', 'step']) {
    const value = field.getAttribute(name);
    if (value !== null) trial.setAttribute(name, value);
  }
  trial.value = text.trim();
  if (field.type === 'range' && Number(trial.value) !== Number(text)) {
    throw rejected(`${describe(field)} has no position ${quote(text)}`, `the nearest is ${trial.value}`);
  }
  if (!trial.value || (field.type === 'color' && trial.value === '#000000' && !/^(#000|#000000|black)$/i.test(text))) {
    throw rejected(`${describe(field)} does not take ${quote(cut(text, 60))}`, `write it like ${format}`);
  }
}

/** No key types a whole date or colour. This world's setter is the native one, which frameworks cannot hide a change from.
 * @param {Element} element @param {{text: string}} request */
export function setValue(element, { text }) {
  const field = /** @type {HTMLInputElement} */ (fieldOf(element));
  field.value = text.trim();
  announceChange(field);
}

/** @param {Element} field */
export function announceChange(field) {
  field.dispatchEvent(new Event('input', { bubbles: true, composed: true }));
  field.dispatchEvent(new Event('change', { bubbles: true }));
}

/** Notes whether input arrives, and keeps it out of any field to which the page has moved the focus.
 * @param {HTMLElement} field */
export function watch(field) {
  filling?.stop();
  let skipKeyUp = () => {};
  const keyUp = new Promise((resolve) => (skipKeyUp = () => resolve(undefined)));
  const see = (/** @type {Event} */ event) => {
    if (state.heard || !field.isConnected || lineage(field).includes(/** @type {Element} */ (focusedElement()))) {
      state.heard = true;
      return;
    }
    state.strayed = true;
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  const seeKeyUp = (/** @type {Event} */ event) => event.isTrusted && skipKeyUp();
  const stop = () => {
    clearTimeout(timer);
    removeEventListener('beforeinput', see, true);
    removeEventListener('keyup', seeKeyUp, true);
  };
  const timer = setTimeout(stop, WATCH_MS);
  const state = { field, before: contentOf(field), strayed: false, heard: false, keyUp, skipKeyUp, stop };
  filling = state;
  addEventListener('beforeinput', see, true);
  addEventListener('keyup', seeKeyUp, true);
}

export function skipKeyUp() {
  filling?.skipKeyUp();
}

/** Code editors indent and close brackets as one types, and take pasted text as it is.
 * @param {{text: string}} request @returns {boolean} whether the editor took it */
export function paste({ text }) {
  const clipboardData = new DataTransfer();
  clipboardData.setData('text/plain', text);
  // An editor that finds no list of files here asks the real clipboard for one, and waits for the person's permission.
  clipboardData.setData('text/uri-list', '# none');
  const event = new ClipboardEvent('paste', { clipboardData, bubbles: true, cancelable: true, composed: true });
  return !filling?.field.dispatchEvent(event);
}

/** @param {{text: string, clear: boolean, typed?: boolean, awaitKeyUp?: boolean}} request
 * `typed` text went in at the caret; with `awaitKeyUp` it may still be on its way
 * @returns {Promise<{value?: string}>} the value, if the page reformatted it */
export async function endFill({ text, clear, typed, awaitKeyUp }) {
  if (!filling) throw rejected('the page was replaced while the text went in', 'look() again');
  if (awaitKeyUp) await filling.keyUp;
  const { before, strayed } = filling;
  filling.stop();
  if (strayed)
    throw new Obstacle(
      'covered',
      `the page moved the focus from ${describe(filling.field)}`,
      'dismiss what takes it, then try again',
    );
  await nextTask(); // a controlled field puts its old value back by now
  const focused = focusedElement();
  const field = !filling.field.isConnected && takesText(focused) ? focused : filling.field;
  const wanted = clear ? text : before + text;
  const judge = () => (typed ? tookTyped(field, text, before) : took(field, wanted, before));
  // A field may be put right a frame later, and an editor may first consult its plug-ins.
  const frames = isTextField(field) && !editorAround(field) ? 3 : 45;
  for (let frame = 0; frame < frames && !judge(); frame++) await nextFrame();
  const value = contentOf(field);
  if (judge())
    return !typed && isTextField(field) && !editorAround(field) && value !== wanted && !isSecret(field)
      ? { value }
      : {};
  const holds = isSecret(field) ? `${value.length} characters` : quote(cut(value, 80));
  const limit = isTextField(field) && field.maxLength >= 0 && wanted.length > field.maxLength;
  throw rejected(
    `${describe(field)} did not take the text, and holds ${holds}`,
    limit ? `it takes at most ${field.maxLength} characters` : 'check the format that the page asks for',
  );
}

/** @param {HTMLElement} field @param {string} wanted @param {string} before */
function took(field, wanted, before) {
  const value = contentOf(field);
  const dense = (/** @type {string} */ text) => text.replace(/[\s\u200b\ufeff]/g, '');
  if (
    value === wanted ||
    (field instanceof HTMLInputElement &&
      VALUE_FORMATS[field.type] &&
      !!value &&
      value.startsWith(wanted.replace(' ', 'T')))
  )
    return true;
  if (editorAround(field)) return showsEnd(dense(value), wanted, dense(before));
  // A placeholder that an empty editor draws as an element is not content.
  const hint = isTextField(field) ? null : field.querySelector('[contenteditable=false]');
  if (!dense(wanted))
    return !letters(value) || (!!hint && isVisible(hint) && dense(hint.textContent ?? '') === dense(value));
  return dense(value) === dense(wanted) || isReformatted(value, wanted, before);
}

/** @param {HTMLElement} field @param {string} text @param {string} before */
function tookTyped(field, text, before) {
  const value = contentOf(field);
  if (value === before) return !!filling?.heard && before.includes(text);
  // An editor may turn text into formatting, and a page that moves the focus on may have spread it over fields.
  if (!isTextField(field) || editorAround(field) || focusedElement() !== field) return true;
  return letters(value).includes(letters(text));
}

/** An editor draws only the lines near the caret, between its line numbers.
 * @param {string} shown @param {string} wanted @param {string} before */
function showsEnd(shown, wanted, before) {
  const last = wanted.trimEnd().split('\n').at(-1)?.replace(/\s/g, '') ?? '';
  return last ? shown.includes(last.slice(-40)) : shown !== before || !/\p{L}/u.test(shown);
}

/** @param {string} text */
function letters(text) {
  return text
    .normalize('NFKD')
    .replace(/[^\p{L}\p{N}]/gu, '')
    .toLowerCase();
}

/** What a text is worth with a decimal point and with a decimal comma; nothing if it is no amount. @param {string} text */
function amountsIn(text) {
  const digits = /^\D{0,5}?(\d[\d.,'\s]*)\D{0,4}$/.exec(text)?.[1];
  const sign = /^\D*[-−]/.test(text) ? -1 : 1;
  const spellings = digits ? [digits.replace(/[^\d.]/g, ''), digits.replace(/[^\d,]/g, '').replace(',', '.')] : [];
  return spellings.map((spelling) => sign * Number(spelling));
}

/** Case, punctuation, a short prefix or unit, and rounding are formatting. Lost or leftover text is not,
 * nor is an amount's lost sign or decimal mark.
 * @param {string} value @param {string} wanted @param {string} before */
function isReformatted(value, wanted, before) {
  const amounts = /^\s*-?\d+(\.\d+|,\d\d?)?\s*$/.test(wanted) ? amountsIn(value) : [];
  if (amounts.some((amount) => Math.abs(amount - Number(wanted.replace(',', '.'))) < 0.01)) return true;
  if (amounts.length && /[-.,]/.test(wanted)) return false;
  const [got, asked, old] = [value, wanted, before].map(letters);
  if (!asked || got === asked) return !!asked;
  const leftover = got === old || got === old + asked || got === asked + old;
  return got.includes(asked) && got.length - asked.length <= 3 && !leftover;
}
