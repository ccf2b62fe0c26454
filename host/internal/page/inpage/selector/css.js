// CSS through shadow roots, with the pseudo-classes that other tools have added to it.

import { allRoots, queryDeep, queryRoots } from '../dom/query.js';
import { isVisible } from '../dom/visibility.js';
import { innermost } from '../dom/walk.js';
import { hasAddedPseudo, mask, readCompound, readCss, readsText } from './syntax.js';
import { byShownText, textIn } from './text.js';
import { Words } from './words.js';

const STARTS_WITH_COMBINATOR = /^\s*[>+~]/;

/** @param {string} css @param {Element} [scope] @returns {Element[]} */
export function byCss(css, scope) {
  if (!hasAddedPseudo(css) && !(scope && STARTS_WITH_COMBINATOR.test(css))) {
    const roots = allRoots(scope);
    const direct = queryRoots(roots, css);
    // A descendant combinator may cross into a shadow root.
    if (direct.length || roots.length === 1 || !/\s/.test(mask(css.trim()))) return direct;
  }
  return [...new Set(readCss(css).flatMap((complex) => byCompounds(complex, scope)))];
}

/** @param {{combinator: string, compound: string}[]} complex @param {Element} [scope] */
function byCompounds(complex, scope) {
  /** @type {(Element | undefined)[]} */
  let found = [scope];
  let byText = false;
  for (const { combinator, compound } of complex) {
    const { native, passes } = compile(compound);
    found = searchEach(found, byText, (from) => related(from, combinator, native).filter(passes));
    byText = readsText(compound);
  }
  return found.filter((element) => element !== undefined);
}

/** @param {string} compound @returns {{native: string, passes: (element: Element) => boolean}} what Chrome can match, and a test for the rest */
export function compile(compound) {
  const { native, pseudos } = readCompound(compound);
  const tests = pseudos.map(({ name, argument }) => testFor(name, argument));
  return { native, passes: (element) => tests.every((test) => test(element)) };
}

/**
 * Searches in each scope. Of scopes that were found by a text that they contain, only the innermost with a result count,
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

/** @param {string} name @param {string} argument @returns {(element: Element) => boolean} */
function testFor(name, argument) {
  if (name === 'visible') return isVisible;
  if (name === 'has') return (element) => byCss(argument, element).length > 0;
  if (name === 'is' || name === 'not') {
    const matching = new Set(byCss(argument));
    return (element) => matching.has(element) === (name === 'is');
  }
  if (!hasAddedPseudo(`:${name}(`)) throw new SyntaxError(name);
  const words = new Words(argument, name === 'text-is');
  if (name === 'text-is') return (element) => words.isAllOf(textIn(element));
  if (name === 'text') return (element) => byShownText(words, element).some((match) => match.element === element);
  return (element) => words.isPartOf(textIn(element));
}
