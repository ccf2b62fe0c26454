// The conditions of the wait_for_* helpers. Each gives an obstacle until it is met.

import { Obstacle } from '../dom/obstacle.js';
import { quote, tidy } from '../dom/strings.js';
import { visibleText } from '../dom/text.js';
import { isVisible } from '../dom/visibility.js';
import { matches } from '../selector/selectors.js';

/** @import { Args } from '../operations.js' */

function pageText() {
  const root = document.body ?? document.documentElement;
  return root ? visibleText(root) : [];
}

/** @param {Args<'expectText'>} args */
export function expectText({ text }) {
  const shown = pageText().map((piece) => piece.text);
  if (tidy(shown.join(' '), Number.POSITIVE_INFINITY).includes(tidy(text, Number.POSITIVE_INFINITY))) return {};
  throw new Obstacle('timeout', `the page does not show ${quote(text)}`, 'see what it shows with get_text()');
}

/** @param {Args<'expectElement'>} args */
export function expectElement({ selector, visible }) {
  if (matches(selector).some((element) => !visible || isVisible(element))) return {};
  throw new Obstacle('timeout', `nothing matches ${selector}`, 'see what is there with look()');
}

export function expectLoaded() {
  if (document.readyState !== 'complete') throw new Obstacle('timeout', 'the page is still loading', 'wait longer');
}
