// Names for controls that have none, from what stands beside them or in their markup.

import { iconIn, purposeIn } from '../dom/classnames.js';
import { isControl, isField, NATIVE_CONTROLS } from '../dom/controls.js';
import { areAlike, isRow } from '../dom/rows.js';
import { isWordy, tidy } from '../dom/strings.js';
import { leadingText } from '../dom/text.js';
import { hasBox } from '../dom/visibility.js';
import { renderedParent } from '../dom/walk.js';
import { drawnTick } from './classes.js';

const TICKABLE = '[type=checkbox],[type=radio],[role=checkbox],[role=radio],[role=switch]';
const HINTS = `placeholder aria-placeholder data-placeholder title data-tooltip data-tooltip-content data-tip data-title
  data-original-title data-bs-original-title data-label`.split(/\s+/);

/** @param {Element} element */
export function inferName(element) {
  if (!isField(element) && !isTickable(element))
    return markedName(element) || attributeName(element) || colourName(element);
  const name = hintedName(element) || columnName(element) || labelBeside(element);
  if (name) return name;
  // A number in an id tells one row from another, which the row's text does better.
  const marked = attributeName(element);
  return /\d/.test(marked) && isTickable(element) ? '' : marked;
}

/** Adds what the markup calls a control to a name that is only a glyph or a count: "×" becomes "Close ×".
 * @param {Element} element @param {string} name */
export function explainGlyph(element, name) {
  if (/\p{L}/u.test(name) || isField(element) || (isWordy(name) && !element.querySelector('svg,i,img'))) return name;
  return `${markedName(element)} ${name}`.trim();
}

/** @param {Element} element */
function isTickable(element) {
  return element.matches(TICKABLE) || !!drawnTick(element);
}

/** @param {Element} element */
function hintedName(element) {
  const own = HINTS.map((name) => element.getAttribute(name)).find(Boolean);
  return tidy(
    own ??
      element.querySelector('[title]:not(option,optgroup,[role=option])')?.getAttribute('title') ??
      element.querySelector('title')?.textContent,
  );
}

/** @param {Element} element */
function markedName(element) {
  return hintedName(element) || tidy(iconName(element) || actionName(element) || className(element), 40);
}

/** @param {Element} element */
function partsOf(element) {
  return [element, ...element.querySelectorAll('i,svg,use,img,span')].slice(0, 6);
}

/** @param {Element} element */
export function iconName(element) {
  for (const part of partsOf(element)) {
    const used =
      part.localName === 'use' && (part.getAttribute('href') ?? part.getAttribute('xlink:href'))?.split('#')[1];
    const found =
      part.getAttribute('data-icon') ??
      part.getAttribute('data-lucide') ??
      (part !== element
        ? (part.ariaLabel ?? part.getAttribute('data-testid')?.match(/^(\w+?)-?[Ii]con$/)?.[1])
        : null) ??
      iconIn(`${part.getAttribute('class')} ${used}`) ??
      part.getAttribute('src')?.match(/^(?!data:).*?([\w-]+)\.\w+(?:\?|$)/)?.[1] ??
      used;
    if (found) return found;
  }
  return '';
}

/** @param {Element} element */
function actionName(element) {
  const named = ['data-action', 'data-command', 'data-cmd', 'data-act', 'data-name', 'data-color'].map((name) =>
    element.getAttribute(name),
  );
  const called = element.getAttribute('onclick')?.match(/(?!stopProp|preventDef)\b([a-z]\w{5,})\(/)?.[1];
  return named.find(Boolean)?.replace(/^.*#/, '') ?? called ?? '';
}

/** @param {Element} element */
function className(element) {
  for (const part of partsOf(element)) {
    const last = [...part.classList].map(purposeIn).findLast((words) => words.length);
    // In a row of the class "email-row", "email-star" is a star.
    const repeats = last && last.length > 1 && part.parentElement?.closest(`[class^="${CSS.escape(last[0])}-"]`);
    if (last) return last.slice(repeats ? 1 : 0).join('-');
  }
  return '';
}

/** @param {Element} element */
function attributeName(element) {
  return tidy(
    ['name', 'data-testid', 'id', 'href', 'data-value', 'data-id']
      .map((name) => element.getAttribute(name))
      .find(Boolean),
    60,
  );
}

/** A swatch in a colour picker has only its colour. @param {Element} element */
function colourName(element) {
  return element instanceof HTMLElement ? element.style.backgroundColor : '';
}

/** A field that is alone in a table's cell is called after its column. @param {Element} field */
function columnName(field) {
  const cell = field.closest('td');
  const header = cell?.closest('table')?.rows[0];
  if (!cell || !header || isWordy(leadingText(cell, 20)) || header.querySelector('td,[colspan]')) return '';
  const title = header.cells[cell.cellIndex];
  return title && header.cells.length === cell.parentElement?.childElementCount ? leadingText(title, 60) : '';
}

/** The text that a person takes for a field's label. @param {Element} field */
export function labelBeside(field) {
  const tickable = isTickable(field);
  /** @type {('previousSibling' | 'nextSibling')[]} */
  let sides = tickable ? ['nextSibling', 'previousSibling'] : ['previousSibling'];
  /** @type {Element | null} */
  let from = field;
  for (let level = 0; from && level < 3 && sides.length; level++, from = renderedParent(from)) {
    // What lies beside a row belongs to another.
    if (level && (from.matches('tr,li,[role=row]') || (isRow(from) && (tickable || isWordy(from.textContent))))) break;
    for (const side of sides) {
      const text = textBeside(from, side, tickable);
      if (text) return text;
      if (text === undefined) sides = sides.filter((other) => other !== side);
    }
  }
  return '';
}

/** @param {Element} from @param {'previousSibling' | 'nextSibling'} side @param {boolean} tickable
 * @returns {string | undefined} nothing if another control is in the way */
function textBeside(from, side, tickable) {
  for (let node = from[side], steps = 0; node && steps < 6; node = node[side], steps++) {
    if (node instanceof Element && !hasBox(node)) continue;
    if (node instanceof Element && (hasOtherControl(node, from) || (!tickable && isDrawnControl(node))))
      return undefined;
    const text =
      node instanceof Element ? leadingText(firstBlockOf(node), 60) : node instanceof Text ? tidy(node.data, 60) : '';
    if (isWordy(text)) return text.replace(/\s*[:*]+$/, '');
  }
  return '';
}

/** A label may contain one link or help button and still be a label. @param {Element} element @param {Element} beside */
function hasOtherControl(element, beside) {
  if (isControl(element) || element.querySelector('input,select,textarea,[role=tab]')) return true;
  const controls = element.querySelectorAll(NATIVE_CONTROLS).length;
  return controls > 1 || (controls > 0 && !element.matches('td,th') && areAlike(element, beside));
}

/** The face of a dropdown that is made of <div>s is no label. @param {Element} element */
function isDrawnControl(element) {
  const points = (/** @type {Element | null} */ one) => !!one && getComputedStyle(one).cursor === 'pointer';
  const text = firstBlockOf(element);
  return points(text) && !points(renderedParent(element)) && !text.matches('label,label *,:has(label)');
}

/** A label's title, without the description under it. @param {Element} element */
function firstBlockOf(element) {
  for (;;) {
    const first = [...element.childNodes].find((child) => isWordy(child.textContent ?? ''));
    if (!(first instanceof Element && hasBox(first)) || getComputedStyle(first).display.startsWith('inline'))
      return element;
    element = first;
  }
}
