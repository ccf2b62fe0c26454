// The numbers that Chrome draws and does not tell: those of a list's items, and of CSS counters.

import { memoized, untilChange } from './cache.js';
import { hasBox } from './visibility.js';

/** Counters are worked out from every element's style, which costs too much on a larger page. */
const MAX_COUNTED_ELEMENTS = 5000;
const ROMAN = { m: 1000, cm: 900, d: 500, cd: 400, c: 100, xc: 90, l: 50, xl: 40, x: 10, ix: 9, v: 5, iv: 4, i: 1 };

/** @param {number} number @returns {string} */
function roman(number) {
  const [letters, value] = Object.entries(ROMAN).find(([, value]) => value <= number) ?? ['', 0];
  return letters && letters + roman(number - value);
}

/** @param {number} number @returns {string} */
function alphabetic(number) {
  return number ? alphabetic(Math.floor((number - 1) / 26)) + String.fromCharCode(97 + ((number - 1) % 26)) : '';
}

/** A number in a list-style-type. A bullet gives '', and another script's numerals give digits.
 * @param {number} number @param {string} type */
export function numeral(number, type) {
  if (/^(none|disc|circle|square|disclosure-|")/.test(type)) return '';
  if (type === 'decimal-leading-zero') return String(number).padStart(2, '0');
  let text = String(number);
  if (number > 0 && number < 4000 && type.endsWith('-roman')) text = roman(number);
  if (number > 0 && /^(lower|upper)-(alpha|latin)$/.test(type)) text = alphabetic(number);
  return type.startsWith('upper-') ? text.toUpperCase() : text;
}

/** @param {Element} list @returns {Map<Element, number>} */
function numberItems(list) {
  const items = [...list.querySelectorAll('li')].filter(
    (item) => listOf(item) === list && hasBox(item) && getComputedStyle(item).display.includes('list-item'),
  );
  const step = list.matches('ol[reversed]') ? -1 : 1;
  const given = (/** @type {Element} */ element, /** @type {string} */ name, /** @type {number} */ otherwise) => {
    const number = Number.parseInt(element.getAttribute(name) ?? '', 10);
    return Number.isNaN(number) ? otherwise : number;
  };
  let last = given(list, 'start', step < 0 ? items.length : 1) - step;
  const numbers = new Map();
  for (const item of items) {
    last = given(item, 'value', last + step);
    numbers.set(item, last);
  }
  return numbers;
}

/** @param {Element} item */
function listOf(item) {
  return item.closest('ol,ul,menu') ?? item.parentElement;
}

const itemNumbers = untilChange(() => memoized(numberItems));

/** @param {Element} item */
export function itemNumber(item) {
  const list = listOf(item);
  return list ? itemNumbers()(list).get(item) : undefined;
}

/** @typedef {{name: string, value: number, scope: Element | null}} Counter */

/** @param {Counter[]} counters @param {CSSStyleDeclaration} style @param {Element | null} scope where a new counter lives */
function count(counters, style, scope) {
  for (const property of /** @type {const} */ (['counterReset', 'counterIncrement', 'counterSet'])) {
    for (const [, name, amount] of style[property].matchAll(/(\S+) (-?\d+)/g)) {
      let counter = counters.findLast((other) => other.name === name);
      if (!counter || (property === 'counterReset' && counter.scope !== scope)) {
        counter = { name, value: 0, scope };
        counters.push(counter);
      }
      counter.value = Number(amount) + (property === 'counterIncrement' ? counter.value : 0);
    }
  }
}

/** The counters at the start of each element, outermost first. */
export const countersAt = untilChange(() => {
  /** @type {Map<Element, Counter[]>} */
  const found = new Map();
  const all = document.querySelectorAll('*');
  /** @type {Counter[]} */
  let counters = [];
  for (const element of all.length > MAX_COUNTED_ELEMENTS ? [] : [...all].filter(hasBox)) {
    counters = counters.filter(({ scope }) => scope?.contains(element) ?? true);
    count(counters, getComputedStyle(element), element.parentElement);
    const before = getComputedStyle(element, '::before');
    if (before.content !== 'none' && before.display !== 'none') count(counters, before, element);
    found.set(
      element,
      counters.map((counter) => ({ ...counter })),
    );
  }
  return found;
});
