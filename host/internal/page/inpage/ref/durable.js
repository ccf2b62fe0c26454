// A selector that finds an element again after a reload, for replaying a session.

import { allRoots, queryRoots } from '../dom/query.js';
import { tidy } from '../dom/strings.js';
import { isVisible } from '../dom/visibility.js';
import { nameOf } from '../name/names.js';
import { roleOf } from '../name/roles.js';

const TEST_IDS = ['data-testid', 'data-test-id', 'data-test', 'data-cy', 'data-qa'];

/** Ids that a framework or a counter made differ between loads. @param {string} id */
function looksGenerated(id) {
  return /\d{3}|[:«»]|^_r_|[0-9a-f]{8}|^(?:ember|react|radix|mui|headlessui|rc_|el-id|mat-|ng-|ext-|yui|_aria).*\d|(?=.*\d)(?=.*[A-Z])\w{8}$/.test(
    id,
  );
}

/** @param {string} name @param {string} value */
function attribute(name, value) {
  return `[${name}="${value.replace(/["\\]/g, '\\$&').replace(/\p{Cc}/gu, (char) => CSS.escape(char))}"]`;
}

/** @param {Element} element */
function identifiers(element) {
  const found = TEST_IDS.filter((name) => element.hasAttribute(name)).map((name) =>
    attribute(name, element.getAttribute(name) ?? ''),
  );
  const id = element.getAttribute('id');
  return id && !looksGenerated(id) ? [...found, `#${CSS.escape(id)}`] : found;
}

/** @param {Element} element @returns {string} "" if no selector singles it out */
export function durableSelector(element) {
  const roots = allRoots();
  const query = (/** @type {string} */ css) => queryRoots(roots, css);
  const alone = (/** @type {Element[]} */ found) =>
    found.includes(element) && found.every((other) => other === element || !isVisible(other));
  const byIdentifier = identifiers(element).find((css) => alone(query(css)));
  if (byIdentifier) return byIdentifier;

  const [role, name] = [roleOf(element), nameOf(element)];
  if (name && element.matches('a[href],button,input,select,textarea,summary,[role],[contenteditable]')) {
    // Asking Chrome for every name is slow, and another link or button of this name must contain its longest word.
    const word = name.split(' ').reduce((a, b) => (b.length > a.length ? b : a));
    const mayHaveName = (/** @type {Element} */ other) =>
      !other.matches('a,button') ||
      other.matches('[aria-label],[aria-labelledby],[title],:has([alt],[aria-label],slot)') ||
      tidy(other.textContent, 1e4).toLowerCase().includes(word.toLowerCase());
    const candidates =
      role === 'link' ? 'a[href],[role]' : 'button,input,select,textarea,summary,[role],[contenteditable]';
    const rivals = query(candidates).filter(
      (other) => other === element || (mayHaveName(other) && roleOf(other) === role && nameOf(other) === name),
    );
    if (alone(rivals)) return `role=${role}[name=${JSON.stringify(name)}]`;
  }
  const described = ['name', 'href', 'value']
    .filter(
      (key) => element.hasAttribute(key) && (key !== 'value' || element.matches('[type=radio],[type=checkbox],button')),
    )
    .map((key) => attribute(key, element.getAttribute(key) ?? ''))
    .join('');
  const candidates = [...(described ? [CSS.escape(element.localName) + described] : []), positionOf(element, query)];
  return candidates.find((css) => alone(query(css))) ?? '';
}

/** The path from the nearest ancestor that has an identifier.
 * @param {Element} element @param {(css: string) => Element[]} query */
function positionOf(element, query) {
  const steps = [];
  for (let step = /** @type {Element | null} */ (element); step; step = step.parentElement) {
    const anchor = identifiers(step).find((css) => query(css).length === 1);
    if (anchor) return [anchor, ...steps].join(' > ');
    const tag = step.localName;
    const alike = [...(step.parentNode?.children ?? [])].filter((sibling) => sibling.localName === tag);
    steps.unshift(CSS.escape(tag) + (alike.length > 1 ? `:nth-of-type(${alike.indexOf(step) + 1})` : ''));
  }
  return steps.join(' > ');
}
