// Filling: tells what kind of widget an element is, and hands it to the module in fill/ that works that kind.

import { focusedElement, isControl, isEditingHost } from '../dom/controls.js';
import { Obstacle } from '../dom/obstacle.js';
import { isSecret, keepFromAutofill } from '../dom/passwords.js';
import { queryDeep } from '../dom/query.js';
import { cut, isWordy, quote } from '../dom/strings.js';
import { hasBorderOrFill, isRendered } from '../dom/visibility.js';
import { nextTask } from '../dom/wait.js';
import { lineage } from '../dom/walk.js';
import { checkEnabled, checkUnveiled, checkVisible } from '../input/aim.js';
import { describe } from '../name/names.js';
import { confirmAmount, fillAmount, planAmount } from './fill/amountfield.js';
import { noteFocusState } from './fill/blur.js';
import { cellOf, fillCell } from './fill/cell.js';
import { commitOption, isCombobox, watchCombobox } from './fill/combobox.js';
import { confirmDate, fillFormatted, fillFromCalendar, fillRange, formatOf } from './fill/dates.js';
import { formatDay, parseDay, parseRange } from './fill/days.js';
import { fillEditor, fillThroughPrompt, placeSelection } from './fill/editor.js';
import { currentEntry, Entry } from './fill/entry.js';
import {
  announceChange,
  contentOf,
  editorAround,
  hasFocus,
  isLine,
  isTextField,
  quoteContent,
  READ_ONLY,
  rejected,
  takesText,
  valueFormatOf,
} from './fill/fields.js';
import { awaitVerdict, tookTyped } from './fill/judge.js';
import { isPrivate } from './fill/private.js';
import { expectSecret } from './fill/secret.js';
import { fillSections, fillSpinButton, sectionsOf } from './fill/sections.js';
import { checkRange, fillSlider, thumbsOf } from './fill/slider.js';
import { confirmText, fillRow, fitsRow } from './fill/text.js';
import { IS_MAC, start } from './steps.js';

export { roomIn } from './fill/fields.js';
export { takesText };

/** @typedef {import('./steps.js').Steps} Steps */
/** @typedef {import('./select/dropdown.js').Dropdown} Dropdown */
/** @typedef {{text: string, clear: boolean, secret?: boolean}} Request */

/**
 * @typedef {object} Filling what beginFill has learned of a field, for endFill
 * @property {string[]} values what it showed with the focus, and before it got the focus
 * @property {Dropdown} [combobox] as it was before it got the focus
 * @property {import('./fill/amountfield.js').AmountPlan} [amount]
 */

/** What may give way to an editor when it gets the focus. */
const EDITOR_PROMPT = ':is(p,div,span)[tabindex]:is([role=button],:not([role]))';
/** The box that is drawn around a one-line field is no higher. */
const MAX_BOX_HEIGHT = 80;
const MAX_ICON_SIZE = 48;

/** @type {Filling} */
let filling = { values: [] };

/** @param {Element} wrapper */
function fieldsIn(wrapper) {
  return queryDeep('input,textarea,[contenteditable],[role=textbox]', wrapper)
    .filter(takesText)
    .filter((candidate) => isRendered(candidate) && !candidate.matches('[readonly][aria-hidden=true]'));
}

/** @param {Element} element */
function isIcon(element) {
  const { width, height } = element.getBoundingClientRect();
  return Math.max(width, height) <= MAX_ICON_SIZE && !isWordy(element.textContent) && !element.localName.includes('-');
}

/** The fields in the box that is drawn around an icon. An icon in a button or a cell of its own has none.
 * @param {Element} icon */
function fieldsAround(icon) {
  for (const outer of lineage(icon).slice(0, 6)) {
    if (outer.clientHeight > MAX_BOX_HEIGHT || outer.matches('tr,li,form,body,[role=row]')) break;
    const fields = fieldsIn(outer);
    if (fields.length) return hasBorderOrFill(outer) ? fields : [];
    if (isControl(outer) || outer.matches('td,[role$=cell]')) break;
  }
  return [];
}

/** The element itself, a label's field, the fields in a wrapper, or those in the box that an icon decorates.
 * @param {Element} element */
function findFields(element) {
  const direct = element instanceof HTMLLabelElement && element.control ? element.control : element;
  if (takesText(direct)) return [direct];
  const inner = fieldsIn(element);
  return inner.length || !isIcon(element) ? inner : fieldsAround(element);
}

/** @param {Element} element */
function findField(element) {
  const fields = findFields(element);
  return fields.length === 1 ? fields[0] : undefined;
}

/** @param {Element} element */
function fieldOf(element) {
  const field = findField(element);
  if (field) return field;
  throw notEditable(element);
}

/** @param {Element} element */
function notEditable(element) {
  const helpers = {
    'select,[role=combobox],[role=listbox]': 'select_option()',
    '[type=file]': 'upload_file()',
    '[type=checkbox],[type=radio]': 'set_checked()',
  };
  const helper = Object.entries(helpers).find(([css]) => element.matches(css))?.[1];
  const { length } = findFields(element);
  if (length > 1) {
    const range = length === 2 ? ', or pass a range of dates as 2031-08-19,2031-08-25' : '';
    return new Obstacle('not_editable', `${describe(element)} has ${length} fields`, `name one of them${range}`, true);
  }
  const locked = element.matches('[contenteditable],[role=textbox]');
  const next = helper ? `use ${helper}` : 'pick a textbox from look()';
  return new Obstacle('not_editable', `${describe(element)} takes no text`, next, !locked);
}

/** @param {Element} element */
function checkUsable(element) {
  checkVisible(element);
  checkEnabled(element);
  checkUnveiled(element);
}

/** @param {Element} element */
function checkWritable(element) {
  if (!element.matches(READ_ONLY)) return;
  const next = element.matches('[role=combobox]')
    ? 'use select_option()'
    : 'do what the page needs before it unlocks it; if it has a calendar, pass a date as 2031-08-19';
  throw new Obstacle('not_editable', `${describe(element)} is read-only`, next);
}

/** The steps for what holds a value and is no text field. @param {Element} element @param {Request} request
 * @returns {Steps | undefined} */
function widgetSteps(element, { text, clear }) {
  const fields = findFields(element);
  const field = fields.length === 1 ? fields[0] : undefined;
  const date = clear ? parseDay(text) : undefined;
  const ready = (/** @type {Element[]} */ ...parts) => {
    for (const part of parts) checkUsable(part);
    for (const part of parts) checkWritable(part);
  };
  const sections = date && sectionsOf(element);
  if (sections) {
    ready(...sections.values());
    return fillSections(sections, date);
  }
  if (element instanceof HTMLElement && element.matches('[role=spinbutton]:not(input,:has(input))')) {
    ready(element);
    return fillSpinButton(element, text);
  }
  const opener = field ? field.matches(READ_ONLY) : element.matches('[aria-haspopup],[role=combobox]:not(select)');
  if (date && date.hour === undefined && opener && element instanceof HTMLElement) {
    checkUsable(field ?? element);
    return fillFromCalendar(field ?? element, date);
  }
  const range = clear && fields.length === 2 && parseRange(text);
  if (range) {
    checkUsable(fields[0]);
    return fillRange(fields, range);
  }
  const thumbs = field && element.role !== 'slider' ? [] : thumbsOf(element);
  if (thumbs.length && field?.getAttribute('type') !== 'range') {
    ready(...thumbs);
    return fillSlider(thumbs, text);
  }
  const cell = !field && cellOf(element);
  if (!cell) {
    if (fields.length || !(element instanceof HTMLElement) || !element.matches(EDITOR_PROMPT)) return undefined;
    checkUsable(element);
    return fillThroughPrompt(element, text, notEditable(element));
  }
  checkUsable(cell);
  return fillCell(cell, text, clear);
}

/** Checks that an element can take a secret, and gives its document's origin. @param {Element} element */
export function secretField(element) {
  const field = fieldOf(element);
  if (isLine(field) || (field instanceof HTMLTextAreaElement && !editorAround(field))) return { origin };
  throw new Obstacle('not_editable', `${describe(field)} is no plain text field`, 'name one that is', true);
}

/** Readies the element. The answer's `method` tells the host which input to send.
 * @param {Element} element @param {Request} request */
export async function beginFill(element, request) {
  const widget = !request.secret && widgetSteps(element, request);
  if (widget) return { method: 'steps', secret: isPrivate(element), ...(await start(widget)) };
  const { text, clear } = request;
  const field = fieldOf(element);
  focusField(field, request);
  if (request.secret) expectSecret(field);
  const plan = { secret: isPrivate(field), mac: IS_MAC };
  const steps = fieldSteps(field, request);
  if (steps) return { ...plan, method: 'steps', ...(await start(steps)) };
  watch(field, !request.secret && isLine(field) && /^[a-z\d]/i.test(text));
  if (valueFormatOf(field)) return { ...plan, method: 'value' };
  if (isTextField(field)) {
    field.select();
    if (!clear) getSelection()?.modify('move', 'forward', 'documentboundary');
  } else {
    await placeSelection(field, clear ? 'all' : 'end');
  }
  return { ...plan, method: isLine(field) ? 'line' : 'text', empty: !contentOf(field) };
}

/** @param {HTMLElement} field @param {Request} request */
function focusField(field, { text, clear, secret }) {
  const face = editorAround(field) ?? field;
  checkVisible(face);
  checkEnabled(field);
  checkWritable(field);
  if (field instanceof HTMLInputElement) checkFits(field, text, clear);
  if (field.role === 'spinbutton' && clear && text.trim()) checkRange(field, Number(text));
  checkUnveiled(face);
  const unfocused = isLine(field) ? field.value : '';
  filling = { values: [], combobox: clear && text && !secret ? watchCombobox(field) : undefined };
  noteFocusState(field);
  field.focus();
  if (isLine(field)) filling.values = [field.value, unfocused];
  if (hasFocus(field)) return;
  const modal = document.querySelector(':modal') ?? focusedElement();
  const keeper = modal && modal !== document.body ? `, which ${describe(modal)} keeps` : '';
  throw new Obstacle(
    'covered',
    `${describe(field)} does not take the focus${keeper}`,
    'dismiss what blocks it, then try again',
  );
}

/** The steps for a field in which one insertion would not do. @param {HTMLElement} field @param {Request} request
 * @returns {Steps | undefined} */
function fieldSteps(field, request) {
  const { text, clear } = request;
  if (editorAround(field) || isEditingHost(field)) return fillEditor(field, text, clear);
  if (!isLine(field) || !clear) return undefined;
  if (fitsRow(field, text)) return fillRow(field, text);
  const date = dayFor(field, request);
  const format = date && formatOf(field, filling.values);
  if (format && formatDay(date, format) !== text.trim()) return fillFormatted(field, date, format, field.value);
  const amount = request.secret ? undefined : planAmount(field, text, filling.values);
  filling.amount = amount;
  return amount && amount.spellings[0] !== text ? fillAmount(field, amount) : undefined;
}

/** The day that the request puts into a one-line field. @param {HTMLInputElement} field @param {Request} request */
function dayFor(field, { text, clear, secret }) {
  const date = clear && !secret ? parseDay(text) : undefined;
  if (!date || date.hour !== undefined || field.type === 'password') return undefined;
  // Pages also mark a date as a password, to keep Chrome's suggestions away.
  return isSecret(field) && !formatOf(field, filling.values) ? undefined : date;
}

/** Refuses, before anything changes, a text that the input cannot hold.
 * @param {HTMLInputElement} field @param {string} text @param {boolean} clear */
function checkFits(field, text, clear) {
  if (/[\r\n]/.test(text))
    throw rejected(
      `${describe(field)} holds one line, and the text has a line break`,
      "leave it out; press_key('Enter') submits",
    );
  const format = valueFormatOf(field) ?? (field.type === 'number' && clear ? '12.5' : undefined);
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

/** No key types a whole date or colour. In this world the setter is Chrome's own, so frameworks notice the change.
 * @param {Element} element @param {{text: string}} request */
export function setValue(element, { text }) {
  const field = /** @type {HTMLInputElement} */ (fieldOf(element));
  field.value = text.trim();
  announceChange(field);
}

/** Begins to watch text go into a field. @param {HTMLElement} field @param {boolean} [probing] see Entry */
export function watch(field, probing) {
  // A value that the page has set stays, since selectors name it. Chrome saves no card's number or code.
  if (!field.hasAttribute('autocomplete') && isPrivate(field)) keepFromAutofill(field);
  new Entry(field, probing);
}

export function skipKeyUp() {
  currentEntry()?.skipKeyUps();
}

/** @param {number} [keyUps] how many keys go with the text, which may still be on its way */
async function arrivedEntry(keyUps = 0) {
  const entry = currentEntry();
  if (!entry) throw rejected('the page was replaced while the text went in', 'look() again');
  await entry.awaitKeyUps(keyUps);
  entry.unguard();
  if (entry.strayed) {
    const cause = `the page moved the focus from ${describe(entry.field)}`;
    throw new Obstacle('covered', cause, 'dismiss what takes it, then try again');
  }
  await nextTask(); // a controlled field puts its old value back by now
  return entry;
}

/** Judges the text that the host has sent. The answer may be a further step.
 * @param {Request & {handle: number, keyUps: number}} request */
export async function endFill(request) {
  return start(confirm(await arrivedEntry(request.keyUps), request));
}

/** @param {Entry} entry @param {Request} request @returns {Steps} */
async function* confirm(entry, request) {
  const { text, clear } = request;
  const { field } = entry;
  try {
    const date = isLine(field) && dayFor(field, request);
    if (date) return yield* confirmDate(entry, field, date, filling.values);
    if (filling.amount) return yield* confirmAmount(entry, filling.amount);
    const outcome = yield* confirmText(entry, text, clear ? text : entry.before + text);
    const pending = !outcome.note && text && isLine(field) && isCombobox(field) && field.value;
    return pending ? { ...outcome, ...(yield* commitOption(field, filling.combobox)) } : outcome;
  } finally {
    entry.end();
  }
}

/** Judges the keys that the host has typed at the caret. @param {{text: string}} request */
export async function endTyping({ text }) {
  const entry = await arrivedEntry();
  const took = await awaitVerdict(entry, () => tookTyped(entry, text));
  entry.end();
  if (took) return {};
  const cause = `${describe(entry.field)} did not take the text, and holds ${quoteContent(entry.field)}`;
  throw rejected(cause, 'check the format that the page asks for');
}
