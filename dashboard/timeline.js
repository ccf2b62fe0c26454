// A session's steps, newest first, and how it ended. The Go side is host/internal/dashboard/timeline.go.

import { drawList, find, make, setCutText, setText } from '../extension/shared/dom.js';
import { duration } from '../extension/shared/time.js';
import * as link from './link.js';
import { createPast, drawPast } from './past.js';

/**
 * @typedef {{id: string, request: string, result: string, failed: boolean}} Write
 * @typedef {object} Step
 * @property {string} id
 * @property {number} at When it ended, which is the order of the list.
 * @property {number} milliseconds
 * @property {string} words
 * @property {boolean} failed
 * @property {boolean} byPerson
 * @property {string} url The page on which it began.
 * @property {string} ledTo
 * @property {string} row
 * @property {string} value
 * @property {Write[]} writes
 * @typedef {{session: string, steps: Step[], earlier: number, past: import('./past.js').Past | null}} Timeline
 */

/** A step that took less is not worth a time. */
const SLOW_MS = 2000;

const list = find('#timeline ol');
const ending = find('#ending');
ending.append(...createPast());
let followed = '';

/** @param {string} session Empty for none. */
export function follow(session) {
  if (session === followed) return;
  followed = session;
  list.replaceChildren();
  ending.hidden = true;
  setText(find('#earlier'), '');
  link.send({ action: 'timeline', session });
}

function createStep() {
  const head = [make('time', 'detail'), make('span', 'words'), make('span', 'took detail')];
  const notes = ['step-row', 'step-value', 'step-page'].map((kind) => make('p', `${kind} step-note detail`));
  return make('li', 'step', ...head, ...notes, make('div', 'step-writes detail'));
}

function createWrite() {
  return make('p', 'step-write', make('code', ''), ' ', make('span', ''));
}

/**
 * @param {HTMLElement} line
 * @param {Write} write
 */
function drawWrite(line, { request, result, failed }) {
  line.classList.toggle('troubled', failed);
  setText(find('code', line), request);
  setText(find('span', line), result);
}

/**
 * @param {HTMLElement} row
 * @param {Step} step
 */
function drawStep(row, step) {
  const { at, words, url, ledTo, milliseconds } = step;
  row.classList.toggle('failed', step.failed);
  row.classList.toggle('by-person', step.byPerson);
  setCutText(find('time', row), new Date(at).toTimeString().slice(0, 8), new Date(at).toLocaleString());
  setCutText(find('.words', row), words, url && `On ${url}`);
  setText(find('.took', row), milliseconds < SLOW_MS ? '' : duration(milliseconds));
  setCutText(find('.step-row', row), step.row && `in ${step.row}`);
  setCutText(find('.step-value', row), step.value && `“${step.value}”`);
  setCutText(find('.step-page', row), ledTo && `led to ${ledTo.replace(/^https?:\/\//, '')}`, ledTo);
  drawList(find('.step-writes', row), step.writes, createWrite, drawWrite);
}

link.on('open', () => link.send({ action: 'timeline', session: followed }));
link.on('steps', ({ session, steps, earlier, past }) => {
  if (session !== followed) return;
  drawList(list, steps, createStep, drawStep);
  ending.hidden = !past;
  if (past) drawPast(ending, past);
  setText(find('#earlier'), earlier > 0 ? `webhelm session log ${session} has the ${earlier} earlier steps.` : '');
});
