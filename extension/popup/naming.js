// Lets the person name this browser, for `--browser personal:NAME`.

import { find, setText } from '../shared/dom.js';

/** @import { View } from '../display.js' */

const form = find('#naming');
const field = /** @type {HTMLInputElement} */ (find('input', form));
const opener = find('#profile-name');

/** @param {boolean} open */
function setOpen(open) {
  form.hidden = !open;
  opener.ariaExpanded = String(open);
  (open ? field : opener).focus();
}

/**
 * @param {View['profile']} profile
 * @param {(label: string) => void} rename
 */
export function drawNaming({ managed, name, label }, rename) {
  opener.hidden = managed;
  setText(opener, managed ? '' : `personal:${label || name}`);
  field.placeholder = name;
  opener.onclick = () => {
    field.value = label;
    setOpen(Boolean(form.hidden));
  };
  form.onsubmit = (event) => {
    event.preventDefault();
    rename(field.value.trim().toLowerCase().replaceAll(/ +/g, '-'));
    setOpen(false);
  };
}
