// role=ROLE[name=NAME], with states such as [checked] and [level=2].

import { isDisabled, NATIVE_CONTROLS } from '../dom/controls.js';
import { queryDeep } from '../dom/query.js';
import { drawnTick } from '../name/classes.js';
import { nameOf, readableName } from '../name/names.js';
import { roleOf } from '../name/roles.js';
import { checkedState } from '../name/states.js';
import { RANK } from './rivals.js';
import { readRole, unquote } from './syntax.js';
import { byNames, inferredNames } from './text.js';
import { Words } from './words.js';

/** @type {Record<string, string | undefined>} the tags that have a role which is no control's */
const TAGS = {
  article: 'article',
  cell: 'td',
  columnheader: 'th',
  dialog: 'dialog',
  form: 'form',
  group: 'fieldset',
  heading: 'h1,h2,h3,h4,h5,h6',
  img: 'img',
  list: 'ul,ol',
  listitem: 'li',
  main: 'main',
  navigation: 'nav',
  option: 'option',
  row: 'tr',
  table: 'table',
};

/** @type {Record<string, ((element: Element) => unknown) | undefined>} */
const STATES = {
  checked: (element) => checkedState(element) ?? false,
  disabled: isDisabled,
  expanded: (element) => element.ariaExpanded === 'true',
  level: (element) => element.ariaLevel ?? element.localName[1],
  pressed: (element) => element.ariaPressed === 'true',
  selected: (element) => element.ariaSelected === 'true',
};

/** @param {string} source what follows `role=` */
export function compileRole(source) {
  const { role, attributes } = readRole(source);
  /** @type {Words | undefined} */
  let name;
  /** @type {((element: Element) => boolean)[]} */
  const tests = [];
  for (const { key, value, loose } of attributes) {
    const state = STATES[key];
    if (key === 'name' && unquote(value) === '') tests.push((element) => !nameOf(element));
    else if (key === 'name') name = new Words(value, loose ? false : undefined);
    else if (state) tests.push((element) => String(state(element)) === (unquote(value) ?? value));
    else throw new SyntaxError(key);
  }
  return { role, name, tests };
}

/** @param {string} source what follows `role=` @param {Element} [scope] @returns {import('./rivals.js').Match[]} */
export function byRole(source, scope) {
  const { role, name, tests } = compileRole(source);
  const tags = TAGS[role];
  const drawn = /^(switch|checkbox)$/.test(role) ? `,[class*=${role}],[class*=toggle]` : '';
  const hasRole = (/** @type {Element} */ element) =>
    (drawnTick(element)?.role ?? roleOf(element)) === role || (!!tags && !element.role && element.matches(tags));
  const candidates = queryDeep(`${tags ?? NATIVE_CONTROLS}${drawn},[role],[tabindex],[contenteditable]`, scope).filter(
    (element) => hasRole(element) && tests.every((test) => test(element)),
  );
  if (!name) return candidates.map((element) => ({ element, rank: RANK.whole }));
  const names = candidates.map((element) => nameOf(element));
  const same = candidates.filter((_, index) => name.exact && names[index] === name.text);
  if (same.length) return same.map((element) => ({ element, rank: RANK.whole }));
  return candidates.flatMap((element, index) =>
    byNames(
      name,
      element,
      /\p{L}/u.test(names[index])
        ? [readableName(element, names[index]), names[index]]
        : [names[index], ...inferredNames(element, names[index])],
    ),
  );
}
