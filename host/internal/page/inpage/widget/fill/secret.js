// Secrets go in from inside the document, so that no other frame can get them by taking the focus.

import { focusedElement } from '../../dom/controls.js';
import { Obstacle } from '../../dom/obstacle.js';
import { markSecret } from '../../dom/passwords.js';
import { describe } from '../../name/names.js';
import { rowFrom } from './fields.js';

/** @type {Element[]} the field that is being filled, and the boxes that follow it */
let receivers = [];

/** @param {HTMLElement} field */
export function expectSecret(field) {
  receivers = [field, ...rowFrom(field)];
  for (const receiver of receivers) markSecret(receiver);
}

/** The editing command gives the page a trusted input event, as a key would. @param {{text: string}} request */
export function insertSecret({ text }) {
  const focused = focusedElement();
  if (focused && receivers.includes(focused)) {
    document.execCommand('insertText', false, text);
    return {};
  }
  const cause = `the page moved the focus from ${describe(receivers[0])}`;
  throw new Obstacle('covered', cause, 'dismiss what takes it, then try again');
}
