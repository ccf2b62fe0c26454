// Tells of the buttons that rows show only under the pointer. One line serves all rows.

import { memoized } from '../dom/cache.js';
import { rowAround } from '../dom/rows.js';
import { selectorsOfRules } from '../dom/sheets.js';
import { quote, tidy } from '../dom/strings.js';
import { lineage } from '../dom/walk.js';
import { isIconWord } from '../name/icons.js';
import { inferName } from '../name/infer.js';

const PRESSABLE = 'a,button,[role=button],[onclick],[data-action],[title]';
/** What opens here is a menu, and no row's button. */
const IN_MENU = 'nav,[role=navigation],[role^=menu],[role=tooltip],li > ul';
const REVEALING = 'display visibility opacity position left top right transform translate width max-width clip'.split(
  ' ',
);
/** As in `tr:hover .actions`, and not in `button:hover`. */
const HOVER_AROUND = /(?<!\\):hover(?=[^,\s>+~]*[\s>+~])/g;
const MAX_CONCEALED = 300;
const MAX_ROWS = 4;
const MAX_NAMES = 8;

/** These match what a rule may reveal, whether or not the pointer is there. */
const revealedSelectors = selectorsOfRules((selector, style) => {
  if (selector.search(HOVER_AROUND) < 0) return false;
  const reveals = REVEALING.some((property) => !/^(|none|hidden)$/.test(style.getPropertyValue(property)));
  return reveals && style.opacity !== '0' && selector.replace(HOVER_AROUND, ':where(*)');
});

/** A hidden control has no accessible name. @param {Element} control */
function nameOfConcealed(control) {
  const parts = [...control.childNodes].filter((part) => !(part instanceof Element && isIconWord(part)));
  const text = parts.map((part) => (part instanceof Comment ? '' : part.textContent)).join('');
  const given = /\p{L}/u.test(text) ? text : control.ariaLabel || control.getAttribute('title');
  return tidy(given || control.textContent.match(/\w+/)?.[0] || inferName(control), 30);
}

/** @param {Element[]} concealed what a look has left out @returns {import('./lines.js').Line[]} */
export function hoverNotice(concealed) {
  const revealedIn = memoized((/** @type {Node} */ root) =>
    revealedSelectors(/** @type {Document} */ (root)).join(','),
  );
  const rows = new Set();
  const names = new Set();
  for (const element of concealed.slice(0, MAX_CONCEALED)) {
    if (rows.size > MAX_ROWS) break;
    const first = element.matches(PRESSABLE) ? element : element.querySelector(PRESSABLE);
    const row = first && !first.closest(IN_MENU) && rowAround(first);
    if (!row) continue;
    const line = lineage(element);
    const revealed = revealedIn(element.getRootNode());
    if (!revealed || !line.slice(0, Math.max(line.indexOf(row), 0)).some((part) => part.matches(`:is(${revealed})`)))
      continue;
    rows.add(row);
    for (const control of first === element ? [element] : element.querySelectorAll(PRESSABLE))
      if (!control.parentElement?.closest('a,button')) names.add(nameOfConcealed(control));
  }
  names.delete('');
  if (!names.size) return [];
  const listed = [...names].slice(0, MAX_NAMES).map(quote).join(', ') + (names.size > MAX_NAMES ? ', …' : '');
  return [{ depth: 0, text: `! on hover, rows show ${listed}: click ROW >> text=NAME`, inWindow: true }];
}
