// The form that makes a routine of a recording: its name, its steps, and which values are parameters.

import { button, drawList, find, make, plain, setCutText, setText } from './dom.js';
import { createStep, drawStep } from './shownstep.js';

/** @import { Recording, Send, Value } from './recording.js' */

/** @param {string} className @param {Partial<HTMLInputElement>} properties */
function input(className, properties) {
  return Object.assign(make('input', className), { autocomplete: 'off', spellcheck: false, ...properties });
}

/** @param {string} selector @param {ParentNode} root */
function field(selector, root) {
  return /** @type {HTMLInputElement} */ (find(selector, root));
}

export function createReview() {
  const name = input('name', { required: true, maxLength: 48, placeholder: 'new-ticket' });
  const about = input('about', { maxLength: 200, placeholder: 'Optional. Agents read this.' });
  return make(
    'form',
    'card recording review',
    make('div', 'heading', make('h2', '', 'Save as a routine'), make('span', 'site detail')),
    make('p', 'note'),
    make('div', 'naming', make('label', '', 'Name', name), make('label', '', 'What it does', about)),
    make('h3', 'values-title', 'Parameters', make('span', 'detail', 'Tick what changes from run to run')),
    make('ul', 'values'),
    make('h3', '', 'Steps', make('span', 'detail', 'Untick any to leave it out')),
    make('ol', 'shown-steps'),
    make('div', 'controls', button('discard danger', 'Discard'), make('button', 'save primary')),
  );
}

function createValue() {
  const pick = make('label', '', input('pick', { type: 'checkbox' }), make('span', 'label'), make('span', 'value'));
  return make('li', '', pick, make('select', ''), input('param', { required: true, maxLength: 64 }));
}

/** @param {HTMLElement} row @param {Value} value */
function drawValue(row, { label, name, text, kind, secrets }) {
  const [pick, param, source] = ['.pick', '.param', 'select'].map((selector) => field(selector, row));
  if (!row.dataset.kind) {
    row.dataset.kind = kind;
    pick.checked = pick.disabled = kind !== 'text';
    Object.assign(param, { value: name, ariaLabel: `Parameter for ${plain(label)}` });
    source.append(
      new Option('Given at each run', ''),
      ...secrets.map((secret) => new Option(`Secret ${secret}`, secret)),
    );
    Object.assign(source, { hidden: secrets.length === 0, ariaLabel: `Where ${plain(label)} comes from` });
  }
  setCutText(find('.label', row), label);
  setCutText(find('.value', row), { text, private: 'never stored', file: 'a file’s path' }[kind]);
  param.disabled = !pick.checked || source.value !== '';
}

/** @param {HTMLElement} form @param {Recording} recording @param {Send} send */
export function drawReview(form, recording, send) {
  const { site, note, steps = [], values = [], taken = [] } = recording;
  const name = field('.name', form).value.trim().toLowerCase().replaceAll(/\s+/g, '-');
  setCutText(find('.site', form), site);
  setText(find('.note', form), note);
  setText(find('.save', form), taken.includes(name) ? `Replace ${name}` : 'Save routine');
  find('.values-title', form).hidden = values.length === 0;
  drawList(find('.values', form), values, createValue, drawValue);
  const createRow = () =>
    make('li', '', make('label', '', input('', { type: 'checkbox', checked: true }), createStep()));
  drawList(find('ol', form), steps, createRow, drawStep);

  /** @param {string} list @param {(row: HTMLElement) => boolean} which */
  const rows = (list, which) => /** @type {HTMLElement[]} */ ([...find(list, form).children]).filter(which);
  form.oninput = () => drawReview(form, recording, send);
  find('.discard', form).onclick = () => send({ action: 'discard' });
  form.onsubmit = (event) => {
    event.preventDefault();
    send({
      action: 'save',
      name,
      replace: taken.includes(name),
      about: field('.about', form).value.trim(),
      leaveOut: rows('ol', (row) => !field('input', row).checked).map((row) => row.dataset.id),
      params: rows('.values', (row) => field('.pick', row).checked).map((row) => ({
        value: row.dataset.id,
        name: field('.param', row).value.trim().replaceAll(/\s+/g, '_'),
        secret: field('select', row).value,
      })),
    });
  };
}
