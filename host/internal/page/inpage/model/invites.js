// Signs that a plain element takes clicks or drags, where no listener of its own shows it.

import { queryEach } from '../dom/query.js';
import { selectorsOfRules, styledWith } from '../dom/sheets.js';
import { isWordy } from '../dom/strings.js';
import { isIconWord } from '../name/icons.js';

const ACTION_ATTRIBUTES = `[data-action]:not([data-action*="->"]),[data-action*="click->"],[data-click],[data-command],[data-cmd],
  [data-route],[data-href],[data-toggle]:not([data-toggle=tooltip]),[data-bs-toggle]:not([data-bs-toggle=tooltip]),[ng-click]`;
const ACTION_ICON =
  /(?:^|[\s_#-])(?:archive|bookmark|checkbox|close|copy|delete|download|edit|ellipsis|favou?rite|flag|kebab|more|pencil|pin|remove|star|trash)(?:$|[\s_-])/i;

const pointerSelectors = selectorsOfRules(
  (selector, style) => style.cursor === 'pointer' && !/\*\s*(,|$)|\|/.test(selector) && selector,
);

/** Computed styles do not tell a cursor that an element was given from one that it inherits, and style sheets do. */
export class PointerRules {
  /** @type {Map<Node, string>} */
  byRoot = new Map();

  /** Whether a rule gives the element itself a pointer cursor. @param {Element} element */
  match(element) {
    const root = /** @type {Document} */ (element.getRootNode());
    if (!this.byRoot.has(root)) {
      const selectors = pointerSelectors(root);
      this.byRoot.set(root, [...selectors, '[style*="cursor:pointer"],[style*="cursor: pointer"]'].join(','));
    }
    return element.matches(`:is(${this.byRoot.get(root)})`);
  }
}

/** Whether the markup names an action for a listener further out. @param {Element} element */
export function namesAction(element) {
  return element.hasAttributes() && element.matches(ACTION_ATTRIBUTES);
}

/** Whether a part of a clickable row does something of its own. @param {Element} part @param {Element} row @param {PointerRules} rules */
export function actsByItself(part, row, rules) {
  const text = part.textContent.trim();
  if (part.matches('td,label,path,use') || !isWordy(row.textContent) || text === row.textContent.trim()) return false;
  if (part.localName === 'a' || rules.match(part)) return true;
  if ((isWordy(text) && !isIconWord(part)) || part.childElementCount > 1) return false;
  const marks = `${text} ${part.getAttribute('class')} ${part.getAttribute('data-icon')} ${part.firstElementChild?.getAttribute('href')}`;
  // The icon before an entry's text only decorates it.
  const leads = !part.previousElementSibling && !part.previousSibling?.textContent?.trim() && row.childElementCount < 4;
  return !(leads && isWordy(part.parentElement?.textContent ?? '')) && ACTION_ICON.test(marks);
}

/** An item of a list that a script sorts. @param {Element} element @param {string} cursor @param {(list: Element) => boolean} takesDrops */
export function isSortable(element, cursor, takesDrops) {
  const list = element.parentElement;
  if (!list) return false;
  if (/^(grab|move)$/.test(cursor)) return getComputedStyle(list).cursor !== cursor;
  const marked = /(?:^|[\s-])sortable(?:-list)?(?:\s|$)/.test(list.getAttribute('class') ?? '');
  if (!marked && !(takesDrops(list) && list.firstElementChild?.className === list.lastElementChild?.className))
    return false;
  return list.firstElementChild !== list.lastElementChild && !element.matches('thead,tbody,td,th,a,span,svg,i');
}

/** Every element whose style or markup may invite a click or a drag, or undefined if the style sheets cannot tell. */
export function mayInvite() {
  const pointing = styledWith('cursor', /^(auto|default|help|not-allowed|text|wait)$/);
  const marks = [...ACTION_ATTRIBUTES.split(','), '[draggable]', '[cursor]', 'video', 'a', '[class*=sortable] > *'];
  return pointing?.concat(queryEach(marks));
}
