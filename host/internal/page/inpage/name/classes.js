// What class names say of a control that has no ARIA: its states, and that it is a switch or a checkbox.

import { iconIn, stateIn } from '../dom/classnames.js';
import { isWordy } from '../dom/strings.js';

const DRAWN_TICK = /(?:^|[\s_-])(switch|checkbox|toggle)(?:\s|$)/i;

/** @param {Element | null | undefined} element */
function ownStates(element) {
  if (!element || !(element.hasAttribute('class') || element.hasAttribute('data-state'))) return [];
  const marks = [...element.classList, element.getAttribute('data-state') ?? ''];
  // Beside words, "icon-checked" says which picture to draw.
  const isPicture = (/** @type {string} */ mark) => !!iconIn(mark) && isWordy(element.textContent);
  return marks.flatMap((mark) => {
    const state = stateIn(mark);
    return state && !isPicture(mark) ? state : [];
  });
}

/** An element's states, with those of an <li> that has no other child, and of an icon that is its only content.
 * @param {Element} element */
export function classStates(element) {
  const parent = element.parentElement;
  const wrapper = parent?.localName === 'li' && parent.childElementCount === 1 ? parent : null;
  const icon = element.childElementCount === 1 && !element.textContent.trim() ? element.firstElementChild : null;
  const states = ownStates(element).concat(ownStates(wrapper), ownStates(icon));
  return states.length > 1 ? [...new Set(states)] : states;
}

/** A switch or a checkbox that is drawn with plain elements: the element itself, or the one that it labels.
 * @param {Element} element @returns {{role: string, on: boolean} | undefined} */
export function drawnTick(element) {
  if (!element.hasAttribute('class') && element.localName !== 'label') return undefined;
  if (element.role || element.childElementCount > 3 || element.matches('a,input,select,textarea')) return undefined;
  const labelled = element.matches('label') ? element.children : [];
  for (const box of [element, ...labelled]) {
    const word = DRAWN_TICK.exec(box.getAttribute('class') ?? '')?.[1].toLowerCase();
    if (!word || isWordy(box.textContent) || element.querySelector('input,button,[role]')) continue;
    const hasKnob = !!box.querySelector('[class*=knob],[class*=thumb],[class*=slider],[class*=track]');
    if (word !== 'checkbox' && !hasKnob && !/toggle[-_]switch|(^|\s)switch/.test(box.getAttribute('class') ?? ''))
      continue;
    const on = [element, box, ...box.children]
      .flatMap(ownStates)
      .some((state) => /^(active|checked|on|selected)$/.test(state));
    return { role: word === 'checkbox' ? word : 'switch', on };
  }
  return undefined;
}
