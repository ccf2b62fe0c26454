// Choosing options, in native selects and in scripted dropdowns.

import { checkEnabled, checkUnveiled, checkVisible } from './aim.js';
import { isVisible, lineage, nextTask, Obstacle, queryDeep, quote, tidy } from './dom.js';
import { announceChange, takesText } from './fill.js';
import { approximateName, describe } from './names.js';
import { acceptLabel } from './refs.js';
import { hold } from './selectors.js';
import { optionLabel } from './states.js';
import { leadingText } from './text.js';

const OPTIONS = '[role=option],[role=menuitem],[role=menuitemradio],[role=treeitem]';
const LISTS = '[role=listbox],[role=menu],[role=tree]';

/** @type {Set<Element>} what showed an option's text before the dropdown was opened */
let shownBefore = new Set();
let surroundingsBefore = '';

/** @template T @param {T[]} candidates @param {string} wanted @param {(candidate: T) => string} label @param {(candidate: T) => string | null} value */
function bestMatches(candidates, wanted, label, value) {
  const text = tidy(wanted);
  const tests = [
    (/** @type {T} */ candidate) => label(candidate) === text,
    (/** @type {T} */ candidate) => value(candidate) === wanted,
    (/** @type {T} */ candidate) => label(candidate).toLowerCase() === text.toLowerCase(),
  ];
  return tests.map((test) => candidates.filter(test)).find((found) => found.length) ?? [];
}

/** @param {Element} element @param {string} wanted @param {string[]} labels */
function noSuchOption(element, wanted, labels) {
  const listed = labels.slice(0, 40).map(quote).join(', ') + (labels.length > 40 ? ', …' : '');
  const next = labels.length ? `its options are ${listed}` : 'click it, then click the option that look() shows';
  return new Obstacle('not_found', `${describe(element)} has no option ${quote(wanted)}`, next);
}

/** Checks, and changes nothing. The answer tells the host how to choose.
 * @param {Element} element @param {{options: string[]}} request */
export function planChoice(element, { options }) {
  const select = element instanceof HTMLLabelElement ? element.control : element;
  if (select instanceof HTMLSelectElement) {
    nativeOptions(select, options);
    return { held: hold(select) };
  }
  checkVisible(element);
  checkEnabled(element);
  const plainControl = element.matches(
    'a[href],textarea,input:not([type=text],[type=search],:not([type])),input[list],form button:not([type=button])',
  );
  if (options.length !== 1 || (plainControl && !element.matches('[role=combobox],[aria-haspopup],[aria-expanded]'))) {
    throw new Obstacle(
      'not_editable',
      `${describe(element)} is not a <select>, or a dropdown that takes one option`,
      takesText(element) ? 'use fill_input()' : 'click the options that look() lists',
      true,
    );
  }
  const open = element.ariaExpanded === 'true' || element.matches(LISTS);
  shownBefore = new Set(open ? [] : [...queryDeep(OPTIONS), ...withText(options[0])].filter(isVisible));
  surroundingsBefore = shownAround(element);
  return { scripted: true, open, typeable: takesText(element) && !element.matches('[readonly]') };
}

/** @param {HTMLSelectElement} select @param {string[]} wanted */
function nativeOptions(select, wanted) {
  checkVisible(select);
  checkEnabled(select);
  checkUnveiled(select);
  if (wanted.length !== 1 && !select.multiple)
    throw new Obstacle('invalid_argument', `${describe(select)} takes one option`, 'pass one', true);
  const all = [...select.options];
  const chosen = wanted.map((text) => {
    const found = bestMatches(all, text, optionLabel, (option) => option.value);
    const usable = found.find((option) => !option.matches(':disabled'));
    if (usable) return usable;
    if (found.length) throw new Obstacle('disabled', `the option ${quote(text)} is disabled`, 'choose another');
    throw noSuchOption(select, text, all.map(optionLabel));
  });
  select.focus();
  if (select.closest('[inert]') || (document.querySelector(':modal') && !select.matches(':focus'))) {
    throw new Obstacle('covered', `${describe(select)} is behind a dialog`, 'dismiss that, then try again');
  }
  return chosen;
}

/** @param {Element} element @param {{options: string[]}} request */
export async function chooseNative(element, { options }) {
  const select = /** @type {HTMLSelectElement} */ (element);
  const [all, chosen] = [[...select.options], nativeOptions(select, options)];
  if (all.some((option) => option.selected !== chosen.includes(option))) {
    for (const option of all) option.selected = chosen.includes(option);
    announceChange(select);
    await nextTask();
  }
  const [asked, now] = [chosen, [...select.selectedOptions]].map((list) => list.map(optionLabel));
  if (select.isConnected && !asked.every((label) => now.includes(label))) {
    throw new Obstacle(
      'input_rejected',
      `the page set ${describe(select)} back to ${quote(now.join(', '))}`,
      'see what it asks for in look()',
      true,
    );
  }
  acceptLabel(select);
  return {};
}

/** The innermost elements that read as text. @param {string} text */
function withText(text) {
  const reads = (/** @type {Element} */ element) =>
    tidy(element.textContent).toLowerCase() === tidy(text).toLowerCase();
  return queryDeep('li,div,span,a,button,td,p,label').filter(
    (element) => element.childElementCount < 4 && reads(element) && ![...element.children].some(reads),
  );
}

/** Finds the option in an opened dropdown. @param {Element} element @param {string} option */
export function findOption(element, option) {
  const root = /** @type {Document} */ (element.getRootNode());
  const named = `${element.getAttribute('aria-controls')} ${element.getAttribute('aria-owns')}`.split(/\s+/);
  const own = [element, ...named.flatMap((id) => root.getElementById(id) ?? [])].flatMap((list) =>
    queryDeep(OPTIONS, list),
  );
  const offered = (
    own.length ? [...new Set(own)] : queryDeep(OPTIONS).filter((other) => !shownBefore.has(other))
  ).filter(isVisible);
  const found = offered.length
    ? bestMatches(offered, option, approximateName, (candidate) => candidate.getAttribute('data-value'))
    : withText(option).filter((other) => isVisible(other) && !shownBefore.has(other));
  if (!found.length) throw noSuchOption(element, option, offered.map(approximateName));
  return { option: hold(found[0]), label: approximateName(found[0]) };
}

/** What the dropdown and its wrapper show, apart from any list. @param {Element} element */
function shownAround(element) {
  const inList = (/** @type {Element} */ inner) => inner.matches(`${LISTS},${OPTIONS},ul`);
  const wrappers = lineage(element).slice(0, takesText(element) ? 4 : 1);
  const values = [element, ...element.querySelectorAll('input')].map((field) =>
    field instanceof HTMLInputElement ? field.value : '',
  );
  return [...values, ...wrappers.map((wrapper) => leadingText(wrapper, 300, inList))].join('\n').toLowerCase();
}

/** Throws unless the dropdown now shows the choice. @param {Element | undefined} element @param {Element | undefined} option @param {string} label */
export function confirmChoice(element, option, label) {
  if (option?.isConnected && (option.ariaSelected === 'true' || option.ariaChecked === 'true')) return;
  const stillOffered = !!option?.isConnected && isVisible(option);
  const shown = element?.isConnected
    ? [shownAround(element)]
    : withText(label)
        .filter((other) => isVisible(other) && !shownBefore.has(other))
        .map(shownAround);
  const shows = (/** @type {string} */ text) =>
    text.includes(label.toLowerCase()) && (!stillOffered || text !== surroundingsBefore);
  if (shown.some(shows)) return;
  throw new Obstacle(
    'outcome_unknown',
    `${quote(label)} was clicked, and the dropdown does not show it`,
    'look() before you repeat it',
  );
}
