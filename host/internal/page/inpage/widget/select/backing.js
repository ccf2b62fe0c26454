// The hidden <select> behind a scripted dropdown.

import { queryDeep } from '../../dom/query.js';
import { linesOf } from '../../dom/text.js';
import { isSeen, isTuckedAway, isVisible } from '../../dom/visibility.js';
import { contains, lineage } from '../../dom/walk.js';
import { optionLabel } from '../../name/states.js';
import { DROPDOWNS } from './face.js';

/** Whether a select is hidden for a widget. A transparent one over a drawn box is not, since it takes the pointer itself.
 * @param {HTMLSelectElement} select */
export function isBehindWidget(select) {
  const { opacity, pointerEvents } = getComputedStyle(select);
  const outOfUse = pointerEvents === 'none' || select.matches('[tabindex="-1"],[aria-hidden=true]');
  return (opacity === '0' && outOfUse) || !isVisible(select) || isTuckedAway(select);
}

/** The widget around a hidden select, or next to it. @param {HTMLSelectElement} select @returns {Element | undefined} */
export function faceOf(select) {
  const line = lineage(select).slice(0, 3);
  const isOwn = (/** @type {Element} */ element) =>
    !element.matches('select,label,body,form') && queryDeep('select', element).every((other) => other === select);
  const around = line.slice(1).find((outer) => outer.matches(DROPDOWNS) && isOwn(outer) && isSeen(outer));
  if (around) return around;
  // A wrapper with nothing else in it is hidden along with the select.
  const hidden =
    line.findLast((outer) => outer === select || (!isSeen(outer) && outer.childElementCount === 1)) ?? select;
  const labels = [...select.options].map(optionLabel).filter(Boolean);
  const previous = hidden.previousElementSibling;
  const taken = previous?.previousElementSibling?.matches('select');
  for (const beside of [hidden.nextElementSibling, taken ? null : previous]) {
    if (!beside || !isOwn(beside) || !isVisible(beside)) continue;
    const marked = [beside, ...queryDeep(DROPDOWNS, beside)].find((one) => one.matches(DROPDOWNS) && isVisible(one));
    const named = (/** @type {string} */ text) => labels.includes(text);
    // A widget without roles shows the chosen option, or keeps a copy of the list.
    const copies = labels.length > 1 && labels.slice(-2).every((label) => beside.textContent?.includes(label));
    if (marked || copies || linesOf(beside).some(named)) return marked ?? beside;
  }
  return undefined;
}

/** The hidden select that belongs to a dropdown. @param {Element} face */
export function selectBehind(face) {
  const near = lineage(face).slice(0, 5).at(-1) ?? face;
  return [...near.querySelectorAll('select')].filter(isBehindWidget).find((select) => {
    const other = faceOf(select);
    return other && contains(other, face);
  });
}
