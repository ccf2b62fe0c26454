// A row of buttons of which at most one is chosen, so that any choice takes one press.

import { guardPress } from './clicks.js';
import { button, make } from './dom.js';

/**
 * @param {Record<string, {label: string, hint: string}>} options By value, from the strictest to the loosest.
 * @param {string} name What they decide, for a screen reader.
 */
export function createOptions(options, name) {
  const buttons = Object.entries(options).map(([value, { label, hint }]) =>
    Object.assign(button('', label), { value, title: hint }),
  );
  return Object.assign(make('div', 'options', ...buttons), { role: 'group', ariaLabel: name });
}

/**
 * @param {HTMLElement} group
 * @param {string | undefined} chosen
 * @param {(value: string) => void} choose
 */
export function drawOptions(group, chosen, choose) {
  for (const control of group.querySelectorAll('button')) {
    control.ariaPressed = String(control.value === chosen);
    if (control === group.lastChild) guardPress(control, () => choose(control.value));
    else control.onclick = (event) => event.isTrusted && choose(control.value);
  }
}
