// Draws the refused writes, the grants and the rules for sites, each as a list that folds.

import { button, drawList, find, make, setCutText, setText } from './dom.js';
import { createOptions, drawOptions } from './options.js';
import { drawRefusals } from './prompt.js';
import { nameOf } from './roster.js';

/** @import { Press } from './roster.js' */

/**
 * @typedef {{id: string, kind: 'reads' | 'site', site: string, what?: string, session?: string, agent?: string}} Grant
 * @typedef {{site: string, rule: keyof typeof RULES}} Rule
 * @typedef {{refusals: import('./prompt.js').Prompt[], grants: Grant[], rules: Rule[]}} Permissions
 */

export const RULES = {
  none: { label: 'No agents', hint: 'Agents cannot open it' },
  read: { label: 'Read only', hint: 'Agents can read, and every change is refused' },
  ask: { label: 'Ask first', hint: 'Agents can read, and each change waits for your approval' },
  free: { label: 'Freely', hint: 'Agents can make changes without asking' },
};

/**
 * @param {HTMLElement} container
 * @param {Permissions} permissions
 * @param {Press} press
 */
export function drawPermissions(container, { refusals, grants, rules }, press) {
  if (container.childElementCount === 0) container.append(...createSections());
  const [refused, granted, ruled] = Object.entries({ refusals, grants, rules }).map(([name, { length }]) => {
    const section = /** @type {HTMLDetailsElement} */ (find(`.${name}`, container));
    setText(find('.count', section), length > 0 ? String(length) : '');
    section.hidden = length === 0 && name !== 'rules';
    return section;
  });
  if (!refused || !granted || !ruled) return;

  // Their details are fetched only once somebody looks.
  const drawRefused = () => drawRefusals(find('ul', refused), refused.open ? refusals : [], press);
  refused.ontoggle = drawRefused;
  drawRefused();
  drawList(find('ul', granted), grants, createGrant, (row, grant) => drawGrant(row, grant, press));
  const sites = rules.map((rule) => ({ ...rule, id: rule.site }));
  drawList(find('ul', ruled), sites, createRule, (row, rule) => drawRule(row, rule, press));
  drawNewRule(find('.new-rule', ruled), rules, press);
}

function createSections() {
  const site = Object.assign(make('input', ''), { placeholder: 'Add a site, such as example.com', spellcheck: false });
  Object.assign(site, { ariaLabel: 'Site to add a rule for', autocapitalize: 'off', inputMode: 'url' });
  const adding = make('div', 'new-rule rule', site, createOptions(RULES, 'Rule for the new site'));
  adding.dataset.id = 'new rule';
  return [
    createSection('refusals', 'Refused changes', 'Nothing here was sent. A grant lets the next try through.'),
    createSection('grants', 'Grants', 'These pass without asking you.'),
    createSection('rules', 'Site rules', 'For every agent and browser, subdomains included.', adding),
  ];
}

/**
 * @param {string} name
 * @param {string} title
 * @param {string} explanation
 * @param {HTMLElement[]} controls
 */
function createSection(name, title, explanation, ...controls) {
  const summary = make('summary', '', make('h2', '', title), make('span', 'count'));
  return make('details', `card ${name}`, summary, make('p', 'detail', explanation), ...controls, make('ul', ''));
}

function createGrant() {
  return make('li', 'entry', make('div', 'headline', make('h3', ''), make('p', 'detail')), button('', 'Withdraw'));
}

/**
 * @param {HTMLElement} row
 * @param {Grant} grant
 * @param {Press} press
 */
function drawGrant(row, { id, kind, site, what = '', session = '', agent = '' }, press) {
  const who = nameOf({ id: session, name: agent });
  setText(find('h3', row), kind === 'reads' ? `Only reads, on ${site}` : `${who} may change anything on ${site}`);
  setText(find('.detail', row), kind === 'reads' ? what : 'Until it stops');
  find('button', row).ariaDescription = find('h3', row).textContent;
  find('button', row).onclick = () => press({ action: 'withdraw', grant: id });
}

function createRule() {
  return make('li', 'rule', make('h3', 'site-name'), createOptions(RULES, 'Rule'), button('remove quiet', 'Remove'));
}

/**
 * @param {HTMLElement} row
 * @param {Rule} rule
 * @param {Press} press
 */
function drawRule(row, { site, rule }, press) {
  setCutText(find('.site-name', row), site);
  find('.options', row).ariaLabel = `Rule for ${site}`;
  drawOptions(find('.options', row), rule, (next) => press({ action: 'rule', site, rule: next }));
  find('.remove', row).ariaDescription = site;
  find('.remove', row).onclick = () => press({ action: 'rule', site, rule: '' });
}

/**
 * The text stays until the rules change, so that a site which the daemon refuses can be corrected.
 * @param {HTMLElement} row
 * @param {Rule[]} rules
 * @param {Press} press
 */
function drawNewRule(row, rules, press) {
  const field = /** @type {HTMLInputElement} */ (find('input', row));
  const listed = JSON.stringify(rules);
  if (row.dataset.sent === field.value && row.dataset.listed !== listed) field.value = '';
  row.dataset.listed = listed;
  drawOptions(find('.options', row), undefined, (rule) => {
    if (field.value.trim() === '') return field.focus();
    row.dataset.sent = field.value;
    press({ action: 'rule', site: field.value, rule });
  });
}
