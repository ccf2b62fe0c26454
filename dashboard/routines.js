// The saved routines, each with a form that runs it, its schedules and its latest runs.

import { button, drawList, find, make, setCutText, setText } from '../extension/shared/dom.js';
import { showAge } from '../extension/shared/time.js';
import * as link from './link.js';

/**
 * @typedef {Record<string, string>} Args
 * @typedef {{id: string, example: string, default: string | null, secret: boolean}} Param
 * @typedef {{id: string, cron: string, identity: string, args: Args, next: number, failure: string}} Schedule
 * @typedef {{id: string, session: string, began: number, args: Args, state: keyof typeof STATES, failure: string}} Run
 * @typedef {{id: string, about: string, site: string, broken: string, params?: Param[], schedules?: Schedule[], runs?: Run[]}} Routine
 */

const STATES = { running: 'Running', done: 'Done', failed: 'Failed', unknown: 'Unknown' };

const section = find('#routines');
/** @type {Routine[]} */
let routines = [];
/** @type {Set<string>} Those that this page has started, until they end. A second press would do the task twice. */
const started = new Set();

function draw() {
  section.hidden = routines.length === 0;
  drawList(find('ul', section), routines, createRoutine, drawRoutine);
}

function createRoutine() {
  const heading = make('div', 'heading', make('h3', ''), make('span', 'site detail'));
  const form = make('form', '', make('div', 'fields'), make('button', 'primary'));
  const lists = [make('ul', 'schedules'), make('ul', 'runs')];
  return make('li', 'routine card', heading, make('p', 'about'), make('p', 'broken trouble'), form, ...lists);
}

/**
 * @param {HTMLElement} card
 * @param {Routine} routine
 */
function drawRoutine(card, { id, about, site, broken, params = [], schedules = [], runs = [] }) {
  setCutText(find('h3', card), id);
  setCutText(find('.site', card), site.replace(/^https?:\/\//, ''));
  setText(find('.about', card), about);
  setText(find('.broken', card), broken);
  drawList(
    find('.fields', card),
    params,
    () => make('label', '', make('span', 'detail'), make('input', '')),
    drawField,
  );
  drawList(find('.schedules', card), schedules, createSchedule, drawSchedule);
  drawList(find('.runs', card), runs, createRun, drawRun);

  const form = find('form', card);
  const run = find('button', form);
  form.hidden = broken !== '';
  Object.assign(run, { disabled: started.has(id), ariaLabel: `Run ${id}` });
  setText(run, started.has(id) ? 'Running…' : 'Run');
  form.onsubmit = (event) => {
    event.preventDefault();
    start(id, [...form.querySelectorAll('input')]);
  };
}

/**
 * @param {string} name
 * @param {HTMLInputElement[]} inputs
 */
function start(name, inputs) {
  const given = inputs.filter(({ value }) => value !== '');
  const args = Object.fromEntries(given.map((input) => [input.name, input.value]));
  link.send({ action: 'routine', routine: { name, args } });
  for (const input of inputs) {
    if (input.type === 'password') input.value = '';
  }
  started.add(name);
  draw();
}

/**
 * @param {HTMLElement} label
 * @param {Param} param
 */
function drawField(label, param) {
  setCutText(find('span', label), param.id);
  Object.assign(find('input', label), {
    name: param.id,
    type: param.secret ? 'password' : 'text',
    required: param.default === null && !param.secret,
    placeholder: param.default ?? (param.example && `such as ${param.example}`),
    autocomplete: 'off',
  });
}

/** @param {Args} args */
function wordsOf(args) {
  return Object.entries(args).map(([name, value]) => `${name}: ${value}`);
}

function createSchedule() {
  return make('li', '', make('code', ''), make('span', 'what detail'), button('quiet', 'Remove'), make('p', 'trouble'));
}

/**
 * @param {HTMLElement} row
 * @param {Schedule} schedule
 */
function drawSchedule(row, { id, cron, identity, args, next, failure }) {
  const when = new Date(next).toLocaleString([], { dateStyle: 'medium', timeStyle: 'short' });
  const words = [`Next ${when}`, identity && `as ${identity}`, ...wordsOf(args)];
  setText(find('code', row), cron);
  setCutText(find('.what', row), words.filter(Boolean).join(' · '));
  setCutText(find('.trouble', row), failure && `Its last run failed: ${failure}`);
  find('button', row).ariaLabel = `Remove the schedule ${cron}`;
  find('button', row).onclick = () => link.send({ action: 'routine', routine: { schedule: id } });
}

function createRun() {
  return make(
    'li',
    '',
    make('a', 'state'),
    make('span', 'what detail'),
    make('span', 'age detail ago'),
    make('p', 'trouble'),
  );
}

/**
 * @param {HTMLElement} row
 * @param {Run} run
 */
function drawRun(row, { session, began, args, state, failure }) {
  row.dataset.outcome = state;
  find('a', row).setAttribute('href', `#session=${session}`);
  setText(find('a', row), STATES[state]);
  setCutText(find('.what', row), wordsOf(args).join(' · '));
  showAge(find('.age', row), began);
  setCutText(find('.trouble', row), failure);
}

link.on('routines', (message) => {
  routines = message.routines;
  draw();
});
link.on('ran', ({ name }) => {
  started.delete(name);
  draw();
});
link.on('open', () => started.clear());
