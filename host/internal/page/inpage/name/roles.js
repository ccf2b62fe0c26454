// Roles: Chrome's own where they are plain or a script can ask for them, and close ones elsewhere.

import { CONTROL_ROLES, isEditingHost } from '../dom/controls.js';
import { internalRole } from './internals.js';
import { INPUT_ROLES, plainRole } from './plain.js';
import { askChrome, hasComputedNames } from './tree.js';

/** @param {Element} element */
export function roleOf(element) {
  const role = plainRole(element) ?? (hasComputedNames ? askChrome(element).computedRole : approximateRole(element));
  return normalizeRole(element, role);
}

/** roleOf from the markup alone, which never starts Chrome's accessibility tree. @param {Element} element */
export function markupRole(element) {
  return normalizeRole(element, plainRole(element) ?? approximateRole(element));
}

/** Chrome's role, except that a control always gets one of ARIA's: a date field is a textbox, for example.
 * @param {Element} element @param {string | null | undefined} computed */
export function normalizeRole(element, computed) {
  if (computed && CONTROL_ROLES.has(computed)) return computed;
  if (CONTROL_ROLES.has(element.role ?? '') && element.closest('[aria-hidden=true]')) return element.role ?? '';
  if (element instanceof HTMLInputElement) return approximateRole(element);
  if (computed?.startsWith('doc-') && element.matches('a[href]')) return 'link';
  if (isEditingHost(element) || element.localName === 'textarea') return 'textbox';
  if (element.matches('button,details > summary')) return 'button';
  if (element.matches('a[href],area[href]')) return 'link';
  if (element.localName === 'select') return 'combobox';
  const known = computed && /^[a-z]+$/.test(computed) && computed !== 'none';
  return known ? computed.replace(/^image$/, 'img') : 'generic';
}

/** @param {Element} element */
function approximateRole(element) {
  const explicit = element.role?.trim().split(/\s+/)[0] ?? internalRole(element);
  if (explicit && CONTROL_ROLES.has(explicit)) return explicit;
  if (!(element instanceof HTMLInputElement)) return explicit ?? 'generic';
  return INPUT_ROLES[element.type] ?? (/^(file|image)$/.test(element.type) ? 'button' : 'textbox');
}
