// A select that acts as a command, such as "Add filter": it acts on the choice, and goes back to its prompt.
// A select that refuses a choice goes back too, so the two are told apart by what else the page does.

import { Obstacle } from '../../dom/obstacle.js';
import { queryDeep } from '../../dom/query.js';
import { quote } from '../../dom/strings.js';
import { leadingText } from '../../dom/text.js';
import { isVisible } from '../../dom/visibility.js';
import { describe } from '../../name/names.js';
import { optionLabel } from '../../name/states.js';
import { EFFECT_MS, until } from '../steps.js';

/** @typedef {{records: MutationRecord[], values: string, stop: () => void}} Effects */

const PROMPT = /^$|^[-–—(<[]|(…|\.{3}|:)$|^(choose|select|pick|add|insert|jump|go to|more|bulk|actions?)\b/i;
const REFUSAL = /\b(not|cannot|can't|unavailable|invalid|error|sorry|must|first|denied|sold out)\b/i;
const MAX_RECORDS = 500;

/** What the page's fields hold, which a command such as "Insert a variable" changes with no mutation. */
function fieldValues() {
  const fields = /** @type {HTMLInputElement[]} */ ([...document.querySelectorAll('input,textarea')]);
  return fields.map((field) => `${field.checked}${field.value}`).join('\n');
}

/** Begins to note what the page does, if the select shows its first option or none. Only such a one can be a command.
 * @param {HTMLSelectElement} select @returns {Effects | undefined} */
export function watchCommand(select) {
  if (select.selectedIndex > 0) return undefined;
  /** @type {MutationRecord[]} */
  const records = [];
  const observer = new MutationObserver((more) => {
    if (records.length < MAX_RECORDS)
      records.push(...more.slice(0, MAX_RECORDS).filter(({ target }) => !select.contains(target)));
  });
  const changes = {
    subtree: true,
    childList: true,
    characterData: true,
    attributeFilter: ['hidden', 'open', 'class', 'style'],
  };
  for (const root of new Set([document, select.getRootNode()])) observer.observe(root, changes);
  return { records, values: fieldValues(), stop: () => observer.disconnect() };
}

/** The visible elements that have appeared or changed, apart from the select's own wrappers.
 * @param {HTMLSelectElement} select @param {Effects} effects */
function changedElements(select, { records }) {
  const nodes = records.flatMap((record) => (record.addedNodes.length ? [...record.addedNodes] : [record.target]));
  const elements = nodes.flatMap((node) => (node instanceof Element ? node : (node.parentElement ?? [])));
  return [...new Set(elements)].filter((element) => !element.contains(select) && isVisible(element));
}

/** Judges a select that the page has set back after a choice.
 * @param {HTMLSelectElement} select @param {Effects | undefined} effects @returns {Promise<string>} a note, if it was a command */
export async function judgeReset(select, effects) {
  const [first] = select.options;
  const shown = quote([...select.selectedOptions].map(optionLabel).join(', '));
  const cause = `the page set ${describe(select)} back to ${shown}`;
  const next = 'see what the page asks for in look()';
  if (!effects || select.selectedIndex > 0) throw new Obstacle('input_rejected', cause, next, true);
  const isPrompt =
    select.selectedIndex < 0 ||
    /^(|-1|none)$/.test(first.value) ||
    first.disabled ||
    first.hidden ||
    PROMPT.test(optionLabel(first));
  const acted = () =>
    changedElements(select, effects).length > 0 ||
    effects.records.some(({ removedNodes }) => removedNodes.length) ||
    fieldValues() !== effects.values;
  const changed = await until(acted, isPrompt ? EFFECT_MS : 0);
  const elements = changedElements(select, effects);
  const isMessage = (/** @type {Element} */ element) => {
    const text = leadingText(element, 200);
    return (
      !!text &&
      !queryDeep('input,select,textarea', element).length &&
      (!!element.closest('[role=alert]') || REFUSAL.test(text))
    );
  };
  const addedFields = effects.records.some(({ addedNodes }) =>
    [...addedNodes].some((node) => node instanceof Element && node.matches('input,select,:has(input,select)')),
  );
  if (elements.length && elements.every(isMessage)) {
    throw new Obstacle('input_rejected', `${cause}, and says ${quote(leadingText(elements[0], 200))}`, next, true);
  }
  if (select.ariaInvalid === 'true' || !(isPrompt || addedFields))
    throw new Obstacle('input_rejected', cause, next, true);
  if (changed) return `the select went back to ${shown} and the page changed, as after a command`;
  throw new Obstacle('outcome_unknown', `${cause}, and shows no other change`, 'look() before you repeat it', true);
}
