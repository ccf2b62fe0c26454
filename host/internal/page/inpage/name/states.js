// The state and value that follow a control's name in a snapshot.

import { isDisabled, isEditingHost } from '../dom/controls.js';
import { isSecret } from '../dom/passwords.js';
import { cut, quote, tidy } from '../dom/strings.js';
import { leadingText } from '../dom/text.js';
import { lineage } from '../dom/walk.js';
import { classStates, drawnTick } from './classes.js';
import { internalRole, internalState } from './internals.js';

const MAX_VALUE = 200;
const MAX_OPTIONS = 12;
const CHOSEN = '[class*=value i],[class*=select i],[class*=chosen],[class*=item],[class*=chip i],[class*=tag]';
const TYPES_WORTH_NAMING = new Set('color date datetime-local file month password time week'.split(' '));

/** @type {WeakMap<Element, string>} what aria-checked said when the input was first read, or '' once it has changed */
const firstAria = new WeakMap();

/** A script that cancels the click keeps the state in aria-checked, and `checked` falls behind.
 * An attribute that was written once and never changes says nothing. @param {HTMLInputElement} input */
function followsAria(input) {
  const aria = input.ariaChecked;
  if (aria !== 'true' && aria !== 'false') return false;
  if ((firstAria.get(input) ?? aria) !== aria) firstAria.set(input, '');
  else firstAria.set(input, aria);
  return !firstAria.get(input) || (aria === 'true' && !input.defaultChecked);
}

/** @param {Element} element @returns {boolean | 'mixed' | undefined} undefined if it cannot be ticked */
export function checkedState(element) {
  if (element instanceof HTMLInputElement && (element.type === 'checkbox' || element.type === 'radio')) {
    if (element.indeterminate && element.type === 'checkbox') return 'mixed';
    return followsAria(element) ? element.ariaChecked === 'true' : element.checked;
  }
  const aria =
    element.ariaChecked ??
    element.ariaPressed ??
    internalState(element, 'checked') ??
    internalState(element, 'pressed') ??
    null;
  if (aria !== null) return aria === 'mixed' ? aria : aria === 'true';
  return /^(checkbox|radio|switch|menuitem(checkbox|radio))$/.test(element.role ?? internalRole(element) ?? '')
    ? false
    : drawnTick(element)?.on;
}

/** @param {Element} element @param {string} role @param {string} name */
export function statesOf(element, role, name) {
  let words = '';
  if (role !== 'link') {
    if (element instanceof HTMLInputElement && TYPES_WORTH_NAMING.has(element.type)) words += ` type=${element.type}`;
    const value = currentValue(element, role, name);
    const secret = (value || element.matches('input[type=password]')) && isSecret(element); // an empty one is noted too
    if (value) words += secret ? ' filled' : ` value=${quote(cut(value, MAX_VALUE))}`;
    if (element instanceof HTMLSelectElement) words += optionsOf(element);
    const checked = checkedState(element);
    if (checked)
      words +=
        checked === 'mixed'
          ? ' mixed'
          : (element.ariaPressed ?? internalState(element, 'pressed'))
            ? ' pressed'
            : ' checked';
    if (element.matches('[readonly],[aria-readonly],:required,[aria-required],:user-invalid,[aria-invalid]'))
      words += constraintsOf(element);
    if ((element.ariaSelected ?? internalState(element, 'selected')) === 'true') words += ' selected';
  }
  const expanded =
    element.localName === 'summary'
      ? String(element.matches('[open] > *'))
      : (element.ariaExpanded ?? internalState(element, 'expanded'));
  if (expanded) words += expanded === 'true' ? ' expanded' : ' collapsed';
  if (element.ariaCurrent && element.ariaCurrent !== 'false') words += ' current';
  if (isDisabled(element) || internalState(element, 'disabled') === 'true') words += ' disabled';
  return words + statesByClass(element, words);
}

/** @param {Element} element */
function constraintsOf(element) {
  let words = '';
  if (element.matches('[readonly],[aria-readonly=true]')) words += ' readonly';
  if (element.matches(':required,[aria-required=true]')) words += ' required';
  if (element.matches(':user-invalid,[aria-invalid=true]')) words += ' invalid';
  return words;
}

/** The states that only classes give. @param {Element} element @param {string} said */
function statesByClass(element, said) {
  const states = /^(input|select|textarea)$/.test(element.localName) ? [] : classStates(element);
  if (!states.length || isEditingHost(element)) return '';
  const told = checkedState(element) !== undefined || element.ariaSelected !== null || said.endsWith(' current');
  const repeats = (/** @type {string} */ state) =>
    said.replace(/".*"/, '').includes(` ${state}`) ||
    (told && /^(active|checked|current|on|pressed|selected)$/.test(state)) ||
    (/ (expanded|collapsed)/.test(said) && /^(open|opened|expanded|collapsed)$/.test(state));
  return states
    .filter((state) => !repeats(state))
    .map((state) => ` ${state}`)
    .join('');
}

/** A scripted select shows its choice beside the input that searches it. @param {HTMLInputElement} input @param {string} name */
function choiceBeside(input, name) {
  const aside =
    'label,button,[role=button],[role=listbox],[aria-live],[role=log],[class*=placeholder i],[id*=placeholder],legend';
  for (const box of lineage(input).slice(1, 4)) {
    const isOwn =
      box.clientHeight < 3 * Math.max(input.offsetHeight, 20) &&
      box.querySelectorAll('input:not([type=hidden])').length === 1;
    if (!isOwn) break;
    const chosen = [...box.querySelectorAll(CHOSEN)].find((part) => !part.contains(input) && !part.matches(aside));
    const shown = chosen?.parentElement
      ? leadingText(chosen.parentElement, MAX_VALUE, (inner) => inner.matches(aside))
      : '';
    if (shown && shown !== name) return shown;
  }
  return '';
}

/** @param {Element} element @param {string} role @param {string} name */
function currentValue(element, role, name) {
  if (element instanceof HTMLSelectElement) return [...element.selectedOptions].map(optionLabel).join(', ');
  if (element instanceof HTMLTextAreaElement) return element.value;
  if (element instanceof HTMLInputElement) {
    if (element.files) return [...element.files].map((file) => file.name).join(', ');
    if (role === 'combobox' && !element.value) return choiceBeside(element, name);
    return /^(button|checkbox|image|radio|reset|submit)$/.test(element.type) ? '' : element.value;
  }
  if (role === 'slider' || role === 'spinbutton')
    return (
      element.ariaValueText ??
      element.ariaValueNow ??
      (internalState(element, 'valuetext') || internalState(element, 'value')) ??
      ''
    );
  if (isEditingHost(element)) return /** @type {HTMLElement} */ (element).innerText.trim();
  const choosing = element.ariaHasPopup === 'listbox';
  if (role !== 'combobox' && role !== 'textbox' && !choosing) return '';
  const shown = leadingText(element, MAX_VALUE, (inner) => inner.matches('[role=listbox],[role=menu]'));
  return shown === name || (role === 'button' && name.includes(shown)) ? '' : shown;
}

/** @param {HTMLOptionElement} option */
export function optionLabel(option) {
  return tidy(option.label);
}

/** @param {HTMLSelectElement} select */
function optionsOf(select) {
  const open = [...select.options].filter((option) => !option.matches(':disabled') && !option.hidden);
  const listed = open.slice(0, MAX_OPTIONS).map((option) => quote(optionLabel(option)));
  if (open.length > MAX_OPTIONS) listed.push(`+${open.length - MAX_OPTIONS} more`);
  return `${select.multiple ? ' multiple' : ''} options=[${listed.join(',')}]`;
}
