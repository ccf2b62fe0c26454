// Which record a control belongs to, as a person would read it off the page.

import { BUTTONS } from './controls.js';
import { isRow, ROWS } from './rows.js';
import { isWordy, tidy } from './strings.js';
import { leadingTexts } from './text.js';
import { lineage } from './walk.js';

/** More than is shown, since the host blots secrets out before it cuts. */
const MAX_CHARS = 300;
/** Something taller that only looks like a row is a column or a section. */
const MAX_CARD_HEIGHT = 500;
/** How far up anything but a row by its markup is looked for. */
const MAX_LEVELS = 6;

/** The nearest row, list item or card that has a text of its own. @param {Element} control */
export function recordOf(control) {
  return lineage(control)
    .slice(1)
    .find((outer, level) => {
      const isCard = () =>
        level < MAX_LEVELS && isRow(outer) && outer.getBoundingClientRect().height <= MAX_CARD_HEIGHT;
      return (outer.matches(ROWS) || isCard()) && !isFormGroup(outer, control) && textOf(outer, control);
    });
}

/** The text of that record, or ''. @param {Element} control */
export function recordText(control) {
  const record = recordOf(control);
  return record ? textOf(record, control) : '';
}

/** A field under its label and above its hint. @param {Element} outer @param {Element} control */
function isFormGroup(outer, control) {
  const label = outer.querySelector('label');
  if (label?.control !== control || control.matches('[type=checkbox],[type=radio]')) return false;
  return leadingTexts(outer, 1)[0] === leadingTexts(label, 1)[0] && !isUnseen(label);
}

/** Text for screen readers is one pixel large, or far to the left. @param {Element} element */
export function isUnseen(element) {
  const { width, right } = element.getBoundingClientRect();
  return width === 1 || right + scrollX < -1000;
}

/** @param {Element} row @param {Element} control */
function textOf(row, control) {
  const skip = (/** @type {Element} */ inner) =>
    inner === control || inner.matches(BUTTONS) || isUnseen(inner) || isFieldLabel(inner);
  let text = '';
  for (const cell of row.matches('tr,[role=row]') ? row.children : [row]) {
    const words = skip(cell)
      ? ''
      : leadingTexts(cell, MAX_CHARS + 1, skip)
          .filter(isWordy)
          .join(' ');
    text += text && words ? ` · ${words}` : words;
    if (text.length > MAX_CHARS) break;
  }
  return tidy(text, MAX_CHARS);
}

/** The names of a form's fields say nothing of its record. A checkbox's label often is the record. @param {Element} element */
function isFieldLabel(element) {
  const field = element instanceof HTMLLabelElement && element.control;
  return !!field && !field.matches('[type=checkbox],[type=radio]');
}
