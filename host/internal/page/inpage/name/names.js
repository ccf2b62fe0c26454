// Roles and names: Chrome's own where they are plain or a script can ask for them, and close ones elsewhere.

import { CONTROL_ROLES, isControl, isEditingHost, isField } from '../dom/controls.js';
import { labelsOf } from '../dom/labels.js';
import { isSecret } from '../dom/passwords.js';
import { isWordy, quote, tidy } from '../dom/strings.js';
import { leadingText } from '../dom/text.js';
import { internalRole } from './internals.js';
import { plainNaming, plainRole } from './plain.js';
import { askChrome, hasComputedNames } from './tree.js';

/** @type {Record<string, string | undefined>} input types that ARIA has no role for */
const UNMAPPED_INPUTS = {
  color: 'textbox',
  date: 'textbox',
  'datetime-local': 'textbox',
  file: 'button',
  month: 'textbox',
  password: 'textbox',
  time: 'textbox',
  week: 'textbox',
};

/** @type {Record<string, string | undefined>} by input type or tag */
const IMPLICIT_ROLES = {
  a: 'link',
  area: 'link',
  button: 'button',
  checkbox: 'checkbox',
  image: 'button',
  number: 'spinbutton',
  option: 'option',
  radio: 'radio',
  range: 'slider',
  reset: 'button',
  search: 'searchbox',
  select: 'combobox',
  submit: 'button',
  textarea: 'textbox',
};

/** An element's text, less the glyphs of the buttons in it, which change with their states. @param {Element} element */
export function contentName(element) {
  return leadingText(element, 120, (inner) => inner.matches('button,[role=button]') && !isWordy(inner.textContent));
}

/** Chrome's role, with one word for the controls that only its own tree can name.
 * @param {Element} element @param {string | null | undefined} computed */
export function settleRole(element, computed) {
  if (computed && CONTROL_ROLES.has(computed)) return computed;
  if (CONTROL_ROLES.has(element.role ?? '') && element.closest('[aria-hidden=true]')) return element.role ?? '';
  if (computed?.startsWith('doc-') && element.matches('a[href]')) return 'link';
  if (element instanceof HTMLInputElement) return UNMAPPED_INPUTS[element.type] ?? approximateRole(element);
  if (isEditingHost(element)) return 'textbox';
  if (element.matches('details > summary')) return 'button';
  if (element.matches('a[href],area[href],button,select,textarea')) return IMPLICIT_ROLES[element.localName] ?? '';
  const known = computed && /^[a-z]+$/.test(computed) && computed !== 'none';
  return known ? computed.replace(/^image$/, 'img') : 'generic';
}

/** @param {Element} element */
function approximateRole(element) {
  const explicit = element.role?.trim().split(/\s+/)[0] ?? internalRole(element);
  if (explicit && CONTROL_ROLES.has(explicit)) return explicit;
  if (element instanceof HTMLInputElement)
    return IMPLICIT_ROLES[element.type] ?? UNMAPPED_INPUTS[element.type] ?? 'textbox';
  return explicit ?? 'generic';
}

/** @param {Element} element */
export function roleOf(element) {
  const role = plainRole(element) ?? (hasComputedNames ? askChrome(element).computedRole : approximateRole(element));
  return settleRole(element, role);
}

/** The name from the usual sources, in the order of the standard. @param {Element} element */
export function approximateName(element) {
  const root = /** @type {Document} */ (element.getRootNode());
  const texts = (/** @type {(Element | null)[]} */ sources) =>
    tidy(sources.map((source) => (source ? leadingText(source, 120) : '')).join(' '));
  const labelledBy = element.getAttribute('aria-labelledby')?.split(/\s+/) ?? [];
  return (
    texts(labelledBy.map((id) => root.getElementById(id))) ||
    tidy(element.ariaLabel) ||
    (element.localName === 'button' ? '' : texts(labelsOf(element))) ||
    (element.matches('input:is([type=button],[type=submit],[type=reset])')
      ? tidy(element.getAttribute('value'))
      : '') ||
    (isField(element) ? '' : contentName(element)) ||
    tidy((element.querySelector('img[alt]') ?? element).getAttribute('alt')) ||
    tidy(element.getAttribute('title') ?? element.getAttribute('placeholder'))
  );
}

/** Chrome names nothing in a `content-visibility: auto` part that is off the screen, or under aria-hidden.
 * @param {Element} element */
export function nameIfSkipped(element) {
  const skipped = !element.checkVisibility({ contentVisibilityAuto: true }) && element.checkVisibility();
  return skipped || element.closest('[aria-hidden=true]') ? approximateName(element) : '';
}

/** Chrome's name, less the chosen file that it appends for a file input. @param {Element} element */
export function computedNameOf(element) {
  const name = askChrome(element).computedName;
  const isFileInput = element instanceof HTMLInputElement && element.type === 'file';
  return tidy(isFileInput ? name?.replace(/^(.*): .*$/s, '$1') : name) || nameIfSkipped(element);
}

/** What the element is called now. A ref goes stale when this changes.
 * @param {Element} element @param {string} [known] its tidy plain or computed name */
export function nameOf(element, known) {
  const plain = known === undefined && plainNaming(element);
  if (known === undefined && !plain && !hasComputedNames) return approximateName(element);
  const name = known ?? (plain ? tidy(plain[1]) : computedNameOf(element));
  return name || (isField(element) ? '' : contentName(element));
}

/** What a person is told that a control is called. It is never the text in a field or an editor.
 * @param {Element} element */
export function controlName(element) {
  const inEditor = element instanceof HTMLElement && element.isContentEditable && !isEditingHost(element);
  return !inEditor && (isControl(element) || isField(element)) ? approximateName(element) : '';
}

/** How an element is spoken of in an error. @param {Element} element */
export function describe(element) {
  const mark = element.id ? `#${element.id}` : element.classList.length ? `.${element.classList[0]}` : '';
  const name = tidy(isSecret(element) ? element.ariaLabel : approximateName(element), 50);
  return `<${element.localName}${mark.replace(/[^\w#.:-]/g, '').slice(0, 40)}>${name && ` ${quote(name)}`}`;
}
