// Checkboxes, radio buttons and switches.

import { Obstacle } from '../dom/obstacle.js';
import { queryDeep } from '../dom/query.js';
import { elementOf, handleOf } from '../handles.js';
import { askAbout, internalRole } from '../name/internals.js';
import { describe } from '../name/names.js';
import { checkedState } from '../name/states.js';
import { beforeTick } from '../settle/confirmed.js';

/** @import { Args } from '../operations.js' */

/** @param {Element} element */
function tickable(element) {
  const direct = element instanceof HTMLLabelElement && element.control ? element.control : element;
  if (checkedState(direct) !== undefined) return direct;
  const inner = queryDeep('*', element).filter((candidate) => checkedState(candidate) !== undefined);
  if (inner.length === 1) return inner[0];
  throw new Obstacle(
    'not_editable',
    `${describe(element)} is no checkbox, radio button or switch`,
    'use click()',
    true,
  );
}

/** @param {Element} element @param {Args<'readChecked'>} args */
export function readChecked(element, { wanted, told }) {
  // A custom element's text is found in its slot.
  if (element instanceof HTMLSlotElement) element = /** @type {ShadowRoot} */ (element.getRootNode()).host ?? element;
  const direct = (element instanceof HTMLLabelElement && element.control) || element;
  if (!told && askAbout([direct, ...queryDeep('*', direct)])) return { custom: true };
  const box = tickable(element);
  const reached = checkedState(box) === wanted;
  if (!reached && !wanted && (box.matches('[type=radio],[role=radio]') || internalRole(box) === 'radio')) {
    throw new Obstacle(
      'not_editable',
      `${describe(element)} is a radio button, which cannot be unticked`,
      'tick another in its group',
      true,
    );
  }
  if (!reached) beforeTick();
  return { reached, mixed: checkedState(box) === 'mixed', box: handleOf(box) };
}

/** @param {Args<'expectChecked'>} args */
export function expectChecked({ box, wanted }) {
  const element = elementOf(box);
  if (!element?.isConnected || checkedState(element) === wanted) return {};
  throw new Obstacle(
    'input_rejected',
    `${describe(element)} was clicked, and the page did not change it or changed it back`,
    'see what the page asks for in look()',
  );
}
