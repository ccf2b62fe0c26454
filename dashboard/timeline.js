// A session's steps, newest first.

import { drawList, find, make, setCutText, setText } from '../extension/shared/dom.js';
import { duration } from '../extension/shared/time.js';
import * as link from './link.js';

const list = find('#timeline ol');
let followed = '';

/** @param {string} session Empty for none. */
export function follow(session) {
  if (session === followed) return;
  followed = session;
  list.replaceChildren();
  setText(find('#earlier'), '');
  link.send({ action: 'timeline', session });
}

function createStep() {
  const head = [make('time', 'detail'), make('span', 'words'), make('span', 'outcome detail')];
  const about = [
    make('p', 'step-row step-note detail'),
    make('p', 'step-value step-note detail'),
    make('div', 'step-writes detail'),
  ];
  return make('li', 'step', ...head, ...about);
}

function createWrite() {
  return make('p', 'step-write', make('code', ''), ' ', make('span', ''));
}

/**
 * @param {HTMLElement} line
 * @param {link.StepWrite} write
 */
function drawWrite(line, { request, result, failed }) {
  line.classList.toggle('troubled', failed);
  setText(find('code', line), request);
  setText(find('span', line), result);
}

/**
 * @param {HTMLElement} row
 * @param {link.Step} step
 */
function drawStep(row, step) {
  const { at, words, helper, url, outcome, milliseconds } = step;
  const took = milliseconds < 1000 ? `${milliseconds} ms` : duration(milliseconds);
  row.classList.toggle('failed', outcome !== 'ok' && outcome !== '');
  setCutText(find('time', row), new Date(at).toTimeString().slice(0, 8), new Date(at).toLocaleString());
  setCutText(find('.words', row), words, `${helper}\n${url}`);
  setCutText(find('.outcome', row), outcome === 'ok' ? took : outcome, `${outcome} after ${took}`);
  setCutText(find('.step-row', row), step.row && `in ${step.row}`);
  setCutText(find('.step-value', row), step.value && `“${step.value}”`);
  drawList(find('.step-writes', row), step.writes, createWrite, drawWrite);
}

link.on('open', () => link.send({ action: 'timeline', session: followed }));
link.on('steps', ({ session, steps, earlier }) => {
  if (session !== followed) return;
  drawList(list, steps, createStep, drawStep);
  setText(find('#earlier'), earlier > 0 ? `webhelm session log ${session} has the ${earlier} earlier steps.` : '');
});
