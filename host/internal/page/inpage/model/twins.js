// Tells apart controls that have the same role and name.

import { isField } from '../dom/controls.js';
import { areAlike, countTwins, partOfItsOwn, rowAround, rowText } from '../dom/rows.js';
import { isWordy, tidy } from '../dom/strings.js';
import { leadingText } from '../dom/text.js';
import { hasBox } from '../dom/visibility.js';

/** @typedef {import('./items.js').Item} Item */

/** Gives each twin the text of the largest part of the page that contains no other. @param {Item[]} controls */
export function tellTwinsApart(controls) {
  for (const twins of Map.groupBy(controls, ({ role, name }) => `${role} ${name}`).values()) {
    if (twins.length === 1) addRowOfIcon(twins[0]);
    if (twins.length < 2 || leadToOnePlace(twins)) continue;
    const counts = countTwins(twins.map((twin) => twin.element));
    for (const twin of twins) addContext(twin, counts);
  }
}

/** An icon gets its row's text even if it has no twin, since its name does not say what it acts on. @param {Item} item */
function addRowOfIcon(item) {
  const { element } = item;
  if (isWordy(item.ownName) || (item.name && (isField(element) || item.role === 'switch' || item.role === 'checkbox')))
    return;
  const row = rowAround(element);
  if (row) item.context = rowText(row, element);
}

/** @param {Item[]} twins */
function leadToOnePlace(twins) {
  const href = twins[0].element.getAttribute('href');
  const real = !!href && href !== '#' && !href.startsWith('javascript:');
  return real && twins.every((twin) => twin.element.getAttribute('href') === href);
}

/** @param {Item} twin @param {Map<Element, number>} counts how many of the twins each element contains */
function addContext(twin, counts) {
  const { element, heading } = twin;
  const row = partOfItsOwn(element, counts);
  const text = rowText(row, element);
  if (text) twin.row = row;
  const own = text || isField(element) ? '' : leadingText(element, 48);
  twin.context = text || (own !== twin.name && own) || textBefore(row) || (heading ? leadingText(heading, 48) : '');
}

/** In a flat list, a row's text stands before its control. @param {Element} element */
function textBefore(element) {
  for (let node = element.previousSibling, steps = 0; node && steps < 4; node = node.previousSibling, steps++) {
    if (node instanceof Element && (node.matches('button,input,a') || !hasBox(node))) continue;
    if (
      node instanceof Element &&
      (node.querySelector('button,input,select') || (element.children.length && areAlike(element, node)))
    )
      break;
    const text = node instanceof Element ? leadingText(node, 48) : node instanceof Text ? tidy(node.data, 48) : '';
    if (isWordy(text)) return text;
  }
  return '';
}
