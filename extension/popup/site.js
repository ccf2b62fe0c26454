// The card that sets the rule for the site that the person is on.

import { find, setCutText, setText } from '../shared/dom.js';
import { createOptions, drawOptions } from '../shared/options.js';
import { RULES } from '../shared/permissions.js';

/** @import { Rule } from '../shared/permissions.js' */
/** @import { Press } from '../shared/roster.js' */

const card = find('#site');
const options = card.appendChild(createOptions(RULES, 'Rule for this site'));

/**
 * @param {string} url The address of the tab in front.
 * @param {Rule[] | undefined} rules
 * @param {Press} press
 */
export function drawSite(url, rules, press) {
  card.hidden = !rules || !/^https?:/.test(url);
  if (!rules || card.hidden) return;
  const site = new URL(url).host.replace(/^www\./, '');
  const own = rules.find((rule) => rule.site === site);
  setCutText(find('.site-name', card), `Agents on ${site}`);
  setText(find('.detail', card), own ? '' : describeWider(site, rules));
  drawOptions(options, own?.rule, (rule) => press({ action: 'rule', site, rule }));
}

/**
 * Names the rule that a site has from a wider one, as consent.Book.RuleFor chooses it.
 * @param {string} site
 * @param {Rule[]} rules
 */
function describeWider(site, rules) {
  const portless = (/** @type {string} */ host) => host.replace(/:\d+$/, '');
  const [narrowest] = rules
    .filter((rule) => [site, portless(site)].some((host) => `.${host}`.endsWith(`.${rule.site}`)))
    .toSorted((a, b) => portless(b.site).length - portless(a.site).length || b.site.length - a.site.length);
  return narrowest ? `${RULES[narrowest.rule].label}, as on ${narrowest.site}` : 'No rule';
}
