// Reading an option, and finding the rows of a list that has no roles.

import { isDisabled } from '../../dom/controls.js';
import { floats } from '../../dom/layers.js';
import { isWordy, tidy } from '../../dom/strings.js';
import { leadingText, linesOf } from '../../dom/text.js';
import { hasBox, isSeen } from '../../dom/visibility.js';
import { descendants, lineage, renderedParent } from '../../dom/walk.js';
import { approximateName } from '../../name/names.js';
import { checkedState } from '../../name/states.js';

export const OPTIONS = '[role=option],[role^=menuitem],[role=treeitem]';
export const LISTS = '[role=listbox],[role=menu],[role=tree]';
const ROWS = 'li,a,button,label,tr,[data-value]';
const BOXES = 'input[type=checkbox],[role=checkbox]';
const TICK = /^[✓✔☑]/;

/** @typedef {import('./match.js').Labelled & {element: Element}} Option */

/** @param {Element} element @returns {Option} */
export function readOption(element) {
  const nested = (/** @type {Element} */ inner) => inner.matches(`${OPTIONS},${LISTS},[role=group],ul`);
  const spoken = linesOf(element, (inner) => nested(inner) || inner.ariaHidden === 'true');
  const lines = spoken.length ? spoken : linesOf(element, nested);
  const worded = lines.filter((line) => isWordy(line));
  const text = (worded.length ? worded : lines).join(' ').replace(/^[✓✔☑☐]\s*|\s*[✓✔›▸▶]$/g, '');
  const group = element.closest('[role=group]');
  return {
    element,
    label: tidy(text, 400) || approximateName(element),
    parts: [...worded, tidy(element.ariaLabel), tidy(element.getAttribute('title'))].filter(Boolean),
    value: element.getAttribute('data-value') ?? element.getAttribute('value'),
    get group() {
      return group?.matches('[aria-label],[aria-labelledby]') ? approximateName(group) : headingOf(element);
    },
    disabled:
      isDisabled(element) || element.hasAttribute('disabled') || getComputedStyle(element).cursor === 'not-allowed',
  };
}

/** The text above an option, or above its part of the list, that is no option itself. @param {Element} element */
function headingOf(element) {
  if (!element.matches(OPTIONS)) return undefined;
  for (const outer of lineage(element).slice(0, 3)) {
    if (outer.matches(LISTS) || floats(outer)) break;
    for (let above = outer.previousElementSibling; above; above = above.previousElementSibling) {
      const text = above.matches(`${OPTIONS},:has(${OPTIONS})`) ? '' : leadingText(above, 120);
      if (text) return text;
    }
  }
  return undefined;
}

/** @param {Option} option */
export function checkboxOf({ element }) {
  return element.role === 'menuitemcheckbox' ? element : descendants(element).find((inner) => inner.matches(BOXES));
}

/** Whether it is ticked. aria-selected is left out: many lists use it for the row under the pointer. @param {Option} option */
export function isTicked(option) {
  const { element } = option;
  const box = checkboxOf(option) ?? element.querySelector('input[type=radio]') ?? element;
  const isTickIcon = (/** @type {Element} */ inner) =>
    /^(check(ed|mark)?|tick|selected)$/i.test(inner.ariaLabel ?? '') && isSeen(inner);
  return (
    checkedState(box) === true ||
    (box === element && descendants(element).some(isTickIcon)) ||
    linesOf(element).some((line) => TICK.test(line))
  );
}

/** Whether `lower` is a row like `upper`, and stands below it. @param {Element} upper @param {Element} lower */
function follows(upper, lower) {
  const unstyled = !upper.classList.length || !lower.classList.length;
  const alike = unstyled || [...upper.classList].some((name) => lower.classList.contains(name));
  if (upper.localName !== lower.localName || !alike || !upper.textContent?.trim() || !lower.textContent?.trim())
    return false;
  const [a, b] = [upper.getBoundingClientRect(), lower.getBoundingClientRect()];
  return a.height > 0 && b.top >= a.bottom - 2 && Math.abs(a.left - b.left) < 2;
}

/** How many of an element's children stand in a column of like rows. @param {Element} element */
export function countRows(element) {
  const children = [...element.children].filter((child) => hasBox(child));
  const pairs = children.filter((child, index) => index > 0 && follows(children[index - 1], child)).length;
  return pairs && pairs + 1;
}

/** The rows of a popup, from the texts in it. @param {Element} popup @param {Element[]} texts */
export function rowsOf(popup, texts) {
  /** @type {Map<Element, boolean>} */
  const columns = new Map();
  const isColumn = (/** @type {Element} */ element) => {
    if (!columns.has(element)) columns.set(element, countRows(element) > 0);
    return columns.get(element);
  };
  const rows = texts.map((text) => {
    const line = lineage(text);
    const inside = line.slice(0, line.indexOf(popup));
    const marked = inside.find((outer) => outer.matches(ROWS));
    if (marked) return marked;
    const isRow = (/** @type {Element} */ element) => {
      const parent = renderedParent(element) ?? popup;
      return parent === popup || isColumn(parent) || !!parent.querySelector('[data-value],li,input[type=text]');
    };
    return inside.find(isRow) ?? text;
  });
  return [...new Set(rows)];
}

/** Whether it looks as if it opened a further list. @param {Option} option */
export function isBranch({ element }) {
  if (element.matches('[aria-haspopup]:not([aria-haspopup=false]),[aria-expanded]')) return true;
  const { right, width } = element.getBoundingClientRect();
  const atEnd = (/** @type {Element} */ inner) =>
    isSeen(inner) && inner.getBoundingClientRect().left > right - width / 3;
  const arrow =
    /[›»>▸▶→]\s*$/.test(element.textContent ?? '') || getComputedStyle(element, '::after').content !== 'none';
  return arrow || descendants(element).some((inner) => !inner.textContent?.trim() && atEnd(inner));
}

/** The arrow before the label of a tree's branch. A click on the label may choose the branch itself. @param {Option} option */
export function expanderOf(option) {
  const { element } = option;
  if (element.role !== 'treeitem') return undefined;
  const inner = descendants(element).filter(isSeen);
  const isWorded = (/** @type {Element} */ part) => isWordy(part.textContent);
  const leading = inner.slice(0, Math.max(0, inner.findLastIndex(isWorded)));
  const takesClicks = (/** @type {Element} */ part) =>
    part.matches('button,svg') || getComputedStyle(part).cursor === 'pointer';
  return leading.find((part) => !isWorded(part) && part !== checkboxOf(option) && takesClicks(part));
}

/** What to click to choose it: in a row of several lines, the line that was asked for.
 * @param {Option} option @param {(text: string) => boolean} isWanted */
export function targetOf(option, isWanted) {
  const { element } = option;
  const box = checkboxOf(option);
  if (element.matches(`${OPTIONS},label`) && !element.querySelector(OPTIONS)) return element;
  if (box && isSeen(box)) return box;
  const lines = descendants(element).filter(
    (inner) => isSeen(inner) && getComputedStyle(inner).pointerEvents !== 'none',
  );
  return lines.find((inner) => isWanted(linesOf(inner).join(' '))) ?? element;
}
