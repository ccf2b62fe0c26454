// Finds, from the style sheets, the elements that may have a style. On a large page that is far
// cheaper than asking each element. Where the sheets do not tell for certain, there is no answer.

import { untilChange } from './cache.js';
import { queryEach, shape } from './query.js';

/** Past these, asking each element is cheaper. */
const MAX_RULES = 4000;
const MAX_SELECTORS = 60;

/** @param {CSSStyleSheet | CSSGroupingRule | null} sheet @param {CSSRule[]} into @returns {boolean} whether all could be read */
function gather(sheet, into) {
  if (!sheet || into.length + sheet.cssRules.length > MAX_RULES) return false;
  for (const rule of sheet.cssRules) {
    if (rule instanceof CSSKeyframesRule) continue;
    into.push(rule);
    if (rule instanceof CSSImportRule && !gather(rule.styleSheet, into)) return false;
    if ('cssRules' in rule && !gather(/** @type {CSSGroupingRule} */ (rule), into)) return false;
  }
  return true;
}

const readRules = untilChange(() => {
  /** @type {CSSRule[]} */
  const rules = [];
  try {
    return [...document.styleSheets, ...document.adoptedStyleSheets].every((sheet) => gather(sheet, rules))
      ? rules
      : null;
  } catch {
    return null; // another site's sheet cannot be read
  }
});

/**
 * The elements to which, or to whose ::before or ::after, a rule or an attribute may give a property.
 * @param {string} property @param {RegExp} harmless matches the values that do not count
 * @returns {Element[] | undefined}
 */
export function styledWith(property, harmless) {
  const rules = shape().flat && shape().large ? readRules() : null;
  if (!rules) return undefined;
  const selectors = [`[style*="${property}" i]`];
  for (const rule of rules) {
    const { style, selectorText = '&' } = /** @type {CSSStyleRule} */ (rule);
    const value = style?.getPropertyValue(property);
    if (!value || harmless.test(value)) continue;
    if (/&|:scope|\||^[>+~]/.test(selectorText)) return undefined; // it depends on the rule around it
    selectors.push(selectorText.replace(/::?(before|after|marker)\b/g, ':where(*)'));
  }
  try {
    return selectors.length > MAX_SELECTORS ? undefined : queryEach(selectors);
  } catch {
    return undefined; // a selector was valid only with its ::before
  }
}

/** @typedef {(selector: string, style: CSSStyleDeclaration) => string | false} Choose gives the selector to keep for a rule */

/** @param {CSSRuleList} rules @param {Choose} choose @param {string} around the selector in which they are nested @returns {string[]} */
function chosenSelectors(rules, choose, around) {
  return [...rules].flatMap((rule) => {
    if (rule instanceof CSSKeyframesRule) return [];
    const { selectorText, style, cssRules } = /** @type {Partial<CSSStyleRule>} */ (rule);
    const selector = (around ? selectorText?.replaceAll('&', `:is(${around})`) : selectorText) ?? around;
    const own = (selector && style && choose(selector, style)) || [];
    return cssRules?.length ? chosenSelectors(cssRules, choose, selector).concat(own) : own;
  });
}

/** Returns a function that lists the selectors of some of a root's rules. It reads a sheet again only when that has grown or shrunk.
 * @param {Choose} choose @returns {(root: Document | ShadowRoot) => string[]} */
export function selectorsOfRules(choose) {
  /** @type {WeakMap<CSSStyleSheet, {rules: number, selectors: string}>} */
  const known = new WeakMap();
  const selectorsOf = (/** @type {CSSStyleSheet} */ sheet) => {
    let rules;
    try {
      rules = sheet.cssRules;
    } catch {
      return ''; // another site's sheet cannot be read
    }
    if (known.get(sheet)?.rules !== rules.length)
      known.set(sheet, { rules: rules.length, selectors: chosenSelectors(rules, choose, '').join(',') });
    return known.get(sheet)?.selectors ?? '';
  };
  return (root) => [...root.styleSheets, ...root.adoptedStyleSheets].map(selectorsOf).filter(Boolean);
}
