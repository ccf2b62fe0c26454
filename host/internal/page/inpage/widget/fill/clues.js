// What a field and its surroundings tell about how it wants dates and amounts written.

import { labelsOf } from '../../dom/labels.js';
import { DIALOGS } from '../../dom/layers.js';
import { isSecret } from '../../dom/passwords.js';
import { referredBy } from '../../dom/query.js';
import { tidy } from '../../dom/strings.js';
import { leadingText } from '../../dom/text.js';
import { lineage } from '../../dom/walk.js';

/**
 * @typedef {object} Clues
 * @property {string[]} own its placeholder, values, label and description
 * @property {string} beside other text in its wrapper
 * @property {string[]} neighbours the values and placeholders of the other fields in its form
 * @property {() => string} prose the text around it, which is costly to read
 * @property {(text: string) => boolean} [accepts] its `pattern` attribute, if it has one
 * @property {string} language "" if the page declares none
 */

const MAX_NEIGHBOURS = 40;

/** The language that the page declares for an element, or "". @param {Element} element */
export function languageOf(element) {
  const tag =
    lineage(element)
      .find((outer) => outer.hasAttribute('lang'))
      ?.getAttribute('lang') ?? '';
  try {
    return Intl.DateTimeFormat.supportedLocalesOf(tag.trim().replace('_', '-'))[0] ?? '';
  } catch {
    return ''; // it is no language tag
  }
}

/** @param {string} pattern @returns {(text: string) => boolean} */
function testOf(pattern) {
  const trial = Object.assign(document.createElement('input'), { pattern });
  return (text) => {
    trial.value = text;
    return !trial.validity.patternMismatch;
  };
}

/** @param {HTMLInputElement} field @param {string[]} values what it showed before any text went in @returns {Clues} */
export function cluesOf(field, values) {
  const around = [
    ...labelsOf(field),
    ...referredBy(field, 'aria-describedby'),
    ...referredBy(field, 'aria-labelledby'),
  ];
  const own = [field.placeholder, field.ariaPlaceholder, ...values, field.ariaLabel, field.title];
  const wrapper = field.parentElement?.querySelectorAll('input').length === 1 ? field.parentElement : null;
  const scope = field.closest(`form,${DIALOGS}`) ?? document.documentElement;
  const others = [...scope.querySelectorAll('input')].slice(0, MAX_NEIGHBOURS);
  return {
    own: [...own, ...around.map((element) => element?.textContent)].map((text) => tidy(text, 300)).filter(Boolean),
    beside: wrapper && wrapper.clientHeight < 150 ? tidy(wrapper.innerText, 300) : '',
    neighbours: others
      .filter((other) => other !== field && other.type === 'text' && !isSecret(other))
      .flatMap((other) => [other.value, other.placeholder])
      .filter(Boolean),
    prose: () => leadingText(scope, 3000),
    accepts: field.pattern ? testOf(field.pattern) : undefined,
    language: languageOf(field),
  };
}
