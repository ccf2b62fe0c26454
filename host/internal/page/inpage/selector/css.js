// CSS through shadow roots, with the pseudo-classes that other tools have added to it.

import { allRoots, queryDeep } from '../dom/query.js';
import { isVisible } from '../dom/visibility.js';
import { innermost } from '../dom/walk.js';
import { mask } from './syntax.js';
import { byShownText, textIn } from './text.js';
import { Words } from './words.js';

const ADDED = /:(?:(?:has-text|text-is|text|contains)\(|visible(?![\w-]))/;
const STARTS_WITH_COMBINATOR = /^\s*[>+~]/;

/** Whether the selector matches by text, and so also matches all that holds the text. @param {string} css */
export function readsText(css) {
  return /:(?:has-text|contains)\(/.test(css);
}

/** @param {string} css @param {Element} [scope] @returns {Element[]} */
export function byCss(css, scope) {
  const unquoted = css.replace(/"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|\\./g, '');
  if (!ADDED.test(unquoted) && !(scope && STARTS_WITH_COMBINATOR.test(css))) {
    const roots = allRoots(scope);
    const direct = roots.flatMap((root) => [...root.querySelectorAll(css)]);
    // A descendant combinator may cross into a shadow root.
    if (direct.length || roots.length === 1 || !/\s/.test(mask(css.trim()))) return direct;
  }
  const alternatives = [...mask(css).matchAll(/[^,]+/g)].map((part) => css.substr(part.index, part[0].length));
  return [...new Set(alternatives.flatMap((complex) => byCompounds(complex, scope)))];
}

/** @param {string} complex @param {Element} [scope] */
function byCompounds(complex, scope) {
  /** @type {(Element | undefined)[]} */
  let found = [scope];
  let byText = false;
  for (const part of mask(complex).matchAll(/([>+~]?)\s*([^\s>+~]+)/g)) {
    const compound = complex.substr(part.index + part[0].length - part[2].length, part[2].length);
    const { native, tests } = readCompound(compound);
    found = searchEach(found, byText, (from) =>
      related(from, part[1], native).filter((element) => tests.every((test) => test(element))),
    );
    byText = readsText(compound);
  }
  return found.filter((element) => element !== undefined);
}

/**
 * Searches in each scope. Of scopes that were found by a text that they hold, only the innermost with a result count,
 * so `div:has-text("Radio") button` means the button of that row and not every button of the page.
 * @template T
 * @param {(Element | undefined)[]} scopes @param {boolean} byText @param {(scope: Element | undefined) => T[]} search
 */
export function searchEach(scopes, byText, search) {
  const results = new Map(scopes.map((scope) => [scope, search(scope)]));
  const fruitful = scopes.filter((scope) => results.get(scope)?.length);
  const kept = byText ? innermost(fruitful.filter((scope) => scope !== undefined)) : fruitful;
  return [...new Set(kept.flatMap((scope) => results.get(scope) ?? []))];
}

/** @param {Element | undefined} from @param {string} combinator @param {string} css */
function related(from, combinator, css) {
  if (!from || !combinator) return queryDeep(css, from);
  const siblings = [...(from.parentNode?.children ?? [])];
  const later = siblings.slice(siblings.indexOf(from) + 1);
  const near = combinator === '>' ? [...from.children] : later.slice(0, combinator === '+' ? 1 : undefined);
  return near.filter((element) => element.matches(css));
}

/** Splits a compound selector into what Chrome can match, and tests for the rest. @param {string} compound */
export function readCompound(compound) {
  /** @type {((element: Element) => boolean)[]} */
  const tests = [];
  let native = compound;
  for (const pseudo of [...mask(compound).matchAll(/:([\w-]+)(\(_*\))?/g)].reverse()) {
    const end = pseudo.index + pseudo[0].length;
    if (!ADDED.test(compound.slice(pseudo.index, end))) continue;
    tests.push(testFor(pseudo[1], compound.slice(pseudo.index + pseudo[1].length + 2, end - 1)));
    native = native.slice(0, pseudo.index) + native.slice(end);
  }
  return { native: native || '*', tests };
}

/** @param {string} name @param {string} argument @returns {(element: Element) => boolean} */
function testFor(name, argument) {
  if (name === 'visible') return isVisible;
  if (name === 'has') return (element) => byCss(argument, element).length > 0;
  if (name === 'is' || name === 'not') {
    const matching = new Set(byCss(argument));
    return (element) => matching.has(element) === (name === 'is');
  }
  if (!ADDED.test(`:${name}(`)) throw new SyntaxError(name);
  const words = new Words(argument, name === 'text-is');
  if (name === 'text-is') return (element) => words.isAllOf(textIn(element));
  if (name === 'text') return (element) => byShownText(words, element).some((match) => match.element === element);
  return (element) => words.isPartOf(textIn(element));
}

/** The texts that a selector's elements must hold. @param {string} css */
export function wordsIn(css) {
  const calls = css.matchAll(/:(?:has-text|text-is|text|contains)\(\s*("(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|[^)]+)/g);
  return [...calls].map((call) => new Words(call[1], false));
}
