// Covers the fields that show a secret while a picture is taken. It does not change the page's markup.

import { isSecret } from '../dom/passwords.js';
import { queryDeep } from '../dom/query.js';
import { forEachText } from '../dom/text.js';
import { nextFrame } from '../dom/wait.js';
import { isTextField, TEXT_FIELDS } from '../widget/fill/fields.js';

/** @import { Args } from '../operations.js' */

/** Without contrast, text and an opaque background are the same grey. */
const GREY = { filter: 'contrast(0)', backgroundColor: 'gray', boxShadow: 'inset 0 0 0 100vmax gray' };

/** @type {Map<number, Animation[]>} by picture, since two may be taken at once */
const covers = new Map();
let lastId = 0;

function readableFields() {
  return queryDeep(TEXT_FIELDS)
    .filter(isTextField)
    .filter((field) => field.value && field.type !== 'password');
}

/** The host picks among these, since no secret may be sent to a document that does not have it. */
export function fieldValues() {
  return readableFields().map((field) => field.value);
}

/** The texts that lie in the window, in which the host looks for secrets. */
export function textsInWindow() {
  /** @type {string[]} */
  const texts = [];
  const range = document.createRange();
  const enters = (/** @type {Element} */ inner) => !inner.matches('script,style,textarea');
  const root = document.documentElement;
  if (!root) return texts;
  forEachText(root, enters, (text, node) => {
    range.selectNodeContents(node);
    const box = range.getBoundingClientRect();
    if (box.bottom > 0 && box.right > 0 && box.top < innerHeight && box.left < innerWidth) texts.push(text);
  });
  return texts;
}

/** @param {Args<'coverFields'>} args @returns {Promise<number>} an id for uncoverFields, or 0 if nothing was covered */
export async function coverFields({ values }) {
  const fields = readableFields().filter((field) => isSecret(field) || values.includes(field.value));
  if (!fields.length) return 0;
  const id = ++lastId;
  covers.set(
    id,
    fields.map((field) => field.animate([GREY, GREY], { fill: 'both' })),
  );
  await nextFrame().then(nextFrame);
  return id;
}

/** @param {Args<'uncoverFields'>} args */
export function uncoverFields({ id }) {
  for (const cover of covers.get(id) ?? []) cover.cancel();
  covers.delete(id);
}
