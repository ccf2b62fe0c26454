// The keys that do something other than type, move the caret or move the focus.

import { focusedElement, isControl } from '../dom/controls.js';
import { referredBy } from '../dom/query.js';
import { nextTask } from '../dom/wait.js';
import { targetOf } from '../person.js';
import { contentOf, isTextField, takesText, valueFormatOf } from '../widget/fill/fields.js';
import { noteHandled, TICKS, tellPress } from './presses.js';
import { amendStep, confirmByChange, modifiersOf, named, tellGap, tellStep } from './steps.js';

/** An arrow key changes these, where in a menu or a list it only moves the focus. */
const SET_BY_ARROWS = '[role=radio],[role=slider],[role=spinbutton],[role=tab]';
const EDITING_SHORTCUT = /^([acvxyz]|Arrow\w+|Backspace|Delete|Home|End|Insert)$/i;

/** The field in which an arrow key has moved through a list since the last other key. @type {Element | undefined} */
let arrowedIn;

/** @param {KeyboardEvent} event */
export function onKey(event) {
  const element = targetOf(event);
  const { key } = event;
  // Chrome's autofill sends events that have no key.
  if (!element || !key || event.isComposing || /^(Alt|AltGraph|Control|Meta|Shift)$/.test(key)) return;
  const arrowed = arrowedIn === element;
  arrowedIn =
    /^Arrow(Up|Down)$/.test(key) && element.matches('input[type=text],input[type=search],input:not([type])')
      ? element
      : undefined;
  noteHandled(element);
  const isShortcut = (event.ctrlKey || event.metaKey) && !event.getModifierState('AltGraph');
  const [option] = key === 'Enter' || (key === 'Tab' && arrowed) ? referredBy(element, 'aria-activedescendant') : [];
  if (option) tellPress(option, event);
  else if (arrowed && (key === 'Enter' || key === 'Tab')) tellGap('chose from a list with the arrow keys', element);
  else if (key === 'Escape') confirmByChange(tellKey(event, element, true))();
  else if (isShortcut || /^F\d+$/.test(key)) onShortcut(event, element);
  else if (key === 'Enter') onEnter(event, element);
  else if (key === 'Tab' && takesText(element))
    tellKey(event, element, true); // the page may save the field
  else if (takesText(element) || element.matches(`select,${TICKS}`)) named(element);
  else if (key === ' ' && isControl(element) && !element.matches('a,input[type=file]')) tellPress(element, event);
  else if (key.startsWith('Arrow') && element.matches(SET_BY_ARROWS)) tellGap('used the arrow keys', element);
  // Which key it was is not told: the page may draw a password field of its own.
  else if (/^(\S|Backspace|Delete)$/u.test(key)) confirmByChange(tellGap('pressed keys outside a field', null, true))();
}

/** @param {KeyboardEvent} event @param {Element} element @param {boolean} doubtful */
function tellKey(event, element, doubtful) {
  const onField = takesText(element);
  const about = onField ? named(element) : {};
  return tellStep({ kind: 'key', ...about, values: [event.key], modifiers: modifiersOf(event), onField, doubtful });
}

/** Chrome's own shortcuts reach the page too, and only those that it takes are steps.
 * @param {KeyboardEvent} event @param {Element} element */
async function onShortcut(event, element) {
  if (takesText(element) && EDITING_SHORTCUT.test(event.key)) return;
  if (element instanceof HTMLElement && element.isContentEditable && /^[biu]$/.test(event.key)) {
    tellGap('formatted text', element);
    return;
  }
  const id = tellKey(event, element, true);
  await nextTask();
  if (event.defaultPrevented) amendStep(id, 'confirm');
}

/** @param {KeyboardEvent} event @param {Element} element */
async function onEnter(event, element) {
  if (!takesText(element)) {
    // In these, Enter sends the form, and no step could put the focus there first.
    if (element.matches(`select,${TICKS}`)) tellGap('pressed Enter', element, true);
    else if (element !== document.body && !element.matches('input[type=file]')) tellPress(element, event);
    else confirmByChange(tellKey(event, element, true))();
    return;
  }
  const takesLines = !(isTextField(element) && element.localName === 'input') && !valueFormatOf(element);
  const id = tellKey(event, element, takesLines);
  if (!takesLines) return;
  await nextTask();
  const isSent = event.defaultPrevented && (isTextField(element) || !contentOf(element).trim());
  if (isSent || focusedElement() !== element) amendStep(id, 'confirm');
}
