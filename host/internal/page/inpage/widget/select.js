// Choosing options: tells native selects from scripted ones, and hands the host the steps for a scripted one.

import { Obstacle } from '../dom/obstacle.js';
import { queryDeep } from '../dom/query.js';
import { hasBox, isVisible } from '../dom/visibility.js';
import { handleOf } from '../handles.js';
import { checkEnabled, checkUnveiled, checkVisible } from '../input/aim.js';
import { describe } from '../name/names.js';
import { noteFocusState } from './fill/blur.js';
import { takesText } from './fill/fields.js';
import { faceOf, isBehindWidget } from './select/backing.js';
import { Choice } from './select/choice.js';
import { chooseSuggestion } from './select/datalist.js';
import { Dropdown } from './select/dropdown.js';
import { DROPDOWNS, isTextInput } from './select/face.js';
import { nativeOptions, takesOne } from './select/native.js';
import { LISTS } from './select/options.js';
import { prepare, stayingFinal } from './steps.js';

/** A click on one of these leaves the page, sends a form or changes a value. */
const NO_DROPDOWNS = `a[href]:not([href^="#"],[href=""],[href^="javascript:"]),textarea,input[list],form button:not([type=button]),
  input:not([type=text],[type=search],[type=email],[type=tel],[type=url],[type=button],:not([type]))`;

/** The element itself, or the control of a label or a wrapper. @param {Element} element */
function controlOf(element) {
  if (element instanceof HTMLLabelElement && element.control) return element.control;
  if (element.matches(`select,input,button,${DROPDOWNS},${LISTS}`)) return element;
  const shown = queryDeep('select,[role=combobox],input[list]', element).filter(isVisible);
  return shown.length === 1 ? shown[0] : element;
}

/** Checks, and changes nothing. The answer tells the host how to choose.
 * @param {Element} element @param {{options: string[], timeout: number, budget: number}} request */
export function planChoice(element, { options, timeout, budget }) {
  const control = controlOf(element);
  const select = control instanceof HTMLSelectElement ? control : undefined;
  const face = select ? isBehindWidget(select) && faceOf(select) : control;
  if (!face) {
    nativeOptions(/** @type {HTMLSelectElement} */ (select), options);
    return { native: handleOf(control) };
  }
  if (!isTextInput(face) || !hasBox(face)) checkVisible(face);
  checkEnabled(control);
  checkEnabled(face);
  if (face instanceof HTMLInputElement && face.list && !face.readOnly) {
    if (options.length !== 1) throw takesOne(describe(face));
    checkUnveiled(face);
    noteFocusState(face);
    prepare(chooseSuggestion(face, options[0], timeout));
    return { scripted: true };
  }
  if (face.matches(NO_DROPDOWNS) && !face.matches(DROPDOWNS)) {
    const ticks = face.matches('[type=checkbox],[type=radio]');
    const next = ticks ? 'use set_checked()' : takesText(face) ? 'use fill_input()' : 'use click()';
    throw new Obstacle('not_editable', `${describe(face)} is not a <select> or a dropdown`, next, true);
  }
  prepare(stayingFinal(new Choice(new Dropdown(face, select, { timeout, budget }), options).make()));
  return {};
}
