// The hidden <select> that a widget stands in for.

import { queryDeep } from '../../dom/query.js';
import { isVisible } from '../../dom/visibility.js';
import { lineage } from '../../dom/walk.js';
import { optionLabel } from '../../name/states.js';
import { DROPDOWNS } from './face.js';
import { holds, isSeen, linesOf } from './sight.js';

/** A transparent select over a drawn face is not: it takes the pointer itself. @param {HTMLSelectElement} select */
export function isBehindWidget(select) {
  const { opacity, pointerEvents } = getComputedStyle(select);
  const shunned = pointerEvents === 'none' || select.matches('[tabindex="-1"],[aria-hidden=true]');
  if (opacity === '0' && shunned) return true;
  const { width, height, right } = select.getBoundingClientRect();
  const clipped = (/** @type {Element} */ outer) => getComputedStyle(outer).clip !== 'auto';
  return (
    !isVisible(select) || width < 3 || height < 3 || right + scrollX < 0 || lineage(select).slice(0, 3).some(clipped)
  );
}

/** The widget around a hidden select, or next to it. @param {HTMLSelectElement} select @returns {Element | undefined} */
export function faceOf(select) {
  const line = lineage(select).slice(0, 3);
  const isOwn = (/** @type {Element} */ element) =>
    !element.matches('select,label,body,form') && queryDeep('select', element).every((other) => other === select);
  const around = line.slice(1).find((outer) => outer.matches(DROPDOWNS) && isOwn(outer) && isSeen(outer));
  if (around) return around;
  // A wrapper that holds nothing else is hidden along with the select.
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

/** @param {Element} face */
export function selectBehind(face) {
  const near = lineage(face).slice(0, 5).at(-1) ?? face;
  return [...near.querySelectorAll('select')].filter(isBehindWidget).find((select) => {
    const other = faceOf(select);
    return other && holds(other, face);
  });
}
