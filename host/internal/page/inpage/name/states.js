// The state and value that follow a control's name in a snapshot or a look.

import { isDisabled, isEditingHost } from '../dom/controls.js';
import { isSecret } from '../dom/passwords.js';
import { cut, quote, tidy, wordSet } from '../dom/strings.js';
import { leadingText } from '../dom/text.js';
import { lineage } from '../dom/walk.js';
import { classStates, drawnTick } from './classes.js';
import { internalRole, internalState } from './internals.js';

const MAX_VALUE = 200;
const MAX_OPTIONS = 12;
const CHOSEN = '[class*=value i],[class*=select i],[class*=chosen],[class*=item],[class*=chip i],[class*=tag]';
const TYPES_WORTH_NAMING = wordSet('color date datetime-local file month password time week');
const CONSTRAINTS = {
  readonly: '[readonly],[aria-readonly=true]',
  required: ':required,[aria-required=true]',
  invalid: ':user-invalid,[aria-invalid=true]',
};
const ANY_CONSTRAINT = Object.values(CONSTRAINTS).join();

/** @type {WeakMap<Element, string>} what aria-checked said when the input was first read, or '' once it has changed */
const firstAria = new WeakMap();

/** A script that cancels the click keeps the state in aria-checked, and `checked` falls behind.
 * But an aria-checked that has never changed may be stale markup. @param {HTMLInputElement} input */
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

/** Such as `value="Ada"`, `checked` and `disabled`. @param {Element} element @param {string} role @param {string} name */
export function statesOf(element, role, name) {
  const states = role === 'link' ? [] : valueStates(element, role, name);
  const expanded =
    element.localName === 'summary'
      ? String(element.matches('[open] > *'))
      : (element.ariaExpanded ?? internalState(element, 'expanded'));
  if (expanded) states.push(expanded === 'true' ? 'expanded' : 'collapsed');
  if (element.ariaCurrent && element.ariaCurrent !== 'false') states.push('current');
  if (isDisabled(element) || internalState(element, 'disabled') === 'true') states.push('disabled');
  states.push(...statesByClass(element, states));
  return states;
}

/** @param {Element} element @param {string} role @param {string} name */
function valueStates(element, role, name) {
  const states = [];
  if (element instanceof HTMLInputElement && TYPES_WORTH_NAMING.has(element.type)) states.push(`type=${element.type}`);
  const value = currentValue(element, role, name);
  // isSecret also remembers a password field, so it is called for an empty one too.
  const secret = (value || element.matches('input[type=password]')) && isSecret(element);
  if (value) states.push(secret ? 'filled' : `value=${quote(cut(value, MAX_VALUE))}`);
  if (element instanceof HTMLSelectElement) states.push(...(element.multiple ? ['multiple'] : []), optionsOf(element));
  const checked = checkedState(element);
  if (checked === 'mixed') states.push('mixed');
  else if (checked) states.push((element.ariaPressed ?? internalState(element, 'pressed')) ? 'pressed' : 'checked');
  if (element.matches(ANY_CONSTRAINT)) {
    for (const [state, css] of Object.entries(CONSTRAINTS)) if (element.matches(css)) states.push(state);
  }
  if ((element.ariaSelected ?? internalState(element, 'selected')) === 'true') states.push('selected');
  return states;
}

/** The states that only classes give. @param {Element} element @param {string[]} known */
function statesByClass(element, known) {
  const states = /^(input|select|textarea)$/.test(element.localName) ? [] : classStates(element);
  if (!states.length || isEditingHost(element)) return [];
  const knowsChosen = checkedState(element) !== undefined || element.ariaSelected !== null || known.includes('current');
  const knowsOpen = known.includes('expanded') || known.includes('collapsed');
  const repeats = (/** @type {string} */ state) =>
    known.includes(state) ||
    (knowsChosen && /^(active|checked|current|on|pressed|selected)$/.test(state)) ||
    (knowsOpen && /^(open|opened|expanded|collapsed)$/.test(state));
  return states.filter((state) => !repeats(state));
}

/** @param {HTMLSelectElement} select */
function optionsOf(select) {
  const open = [...select.options].filter((option) => !option.matches(':disabled') && !option.hidden);
  const listed = open.slice(0, MAX_OPTIONS).map((option) => quote(optionLabel(option)));
  if (open.length > MAX_OPTIONS) listed.push(`+${open.length - MAX_OPTIONS} more`);
  return `options=[${listed.join(',')}]`;
}

/** A scripted select shows its choice beside the input that searches it. @param {HTMLInputElement} input @param {string} name */
function choiceBeside(input, name) {
  const notChosen =
    'label,button,[role=button],[role=listbox],[aria-live],[role=log],[class*=placeholder i],[id*=placeholder],legend';
  for (const box of lineage(input).slice(1, 4)) {
    const isOwn =
      box.clientHeight < 3 * Math.max(input.offsetHeight, 20) &&
      box.querySelectorAll('input:not([type=hidden])').length === 1;
    if (!isOwn) break;
    const chosen = [...box.querySelectorAll(CHOSEN)].find((part) => !part.contains(input) && !part.matches(notChosen));
    const shown = chosen?.parentElement
      ? leadingText(chosen.parentElement, MAX_VALUE, (inner) => inner.matches(notChosen))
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

/** A field's value as text for tables and Markdown. Unlike currentValue, it has a word for a checkbox and none for a password.
 * @param {Element} element @returns {string | undefined} undefined for other elements */
export function fieldValue(element) {
  if (element instanceof HTMLSelectElement) return [...element.selectedOptions].map(optionLabel).join(', ');
  if (element instanceof HTMLTextAreaElement) return element.value;
  const checked = checkedState(element);
  const ticks = checked !== undefined && (element instanceof HTMLInputElement || !element.textContent?.trim());
  if (ticks && !element.ariaPressed) return checked === 'mixed' ? checked : checked ? 'checked' : 'unchecked';
  if (element instanceof HTMLInputElement) return isSecret(element) ? '' : element.value;
  if (element instanceof HTMLProgressElement || element instanceof HTMLMeterElement) return String(element.value);
  return undefined;
}
