// The sessions that have ended: a page of them, with a search. The Go side is host/internal/dashboard/past.go.

import { drawList, find, make, setCutText, setText } from '../extension/shared/dom.js';
import { nameOf } from '../extension/shared/roster.js';
import { showAge } from '../extension/shared/time.js';
import * as link from './link.js';

/**
 * @typedef {{text: string, page: number}} Query
 * @typedef {{id: string, name: string, identity: string, ended: number, state: keyof typeof STATES, words: string}} Past
 * @typedef {{query: Query, sessions: Past[], skipped: number, more: boolean, total: number}} Page
 */

const STATES = { done: 'Ended well', failed: 'Failed', stopped: 'Stopped' };
const TYPING_MS = 200;

const section = find('#past');
const search = /** @type {HTMLInputElement} */ (find('input', section));
const [newer, older] = ['#newer', '#older'].map((id) => /** @type {HTMLButtonElement} */ (find(id)));

/** @type {Query} */
let query = { text: '', page: 0 };
let typing = 0;

/** @param {Query} next */
function ask(next) {
  query = next;
  link.send({ action: 'past', past: query });
}

/** Returns the parts that drawPast fills. */
export function createPast() {
  return [make('span', 'agent'), make('span', 'state'), make('span', 'ending'), make('span', 'age detail ago')];
}

/**
 * @param {HTMLElement} element
 * @param {Past} past
 */
export function drawPast(element, past) {
  element.dataset.ended = past.state;
  setCutText(find('.agent', element), nameOf(past) + (past.identity && ` as ${past.identity}`));
  setText(find('.state', element), STATES[past.state]);
  setCutText(find('.ending', element), past.words);
  showAge(find('.age', element), past.ended);
}

/** @param {Page} page */
function draw({ query: { text, page }, sessions, skipped, more, total }) {
  if (text !== query.text || page !== query.page) return;
  section.hidden = total === 0;
  const createRow = () => make('li', '', make('a', '', ...createPast()));
  drawList(find('ul', section), sessions, createRow, (row, past) => {
    find('a', row).setAttribute('href', `#session=${past.id}`);
    drawPast(row, past);
  });
  const range = `${skipped + 1}–${skipped + sessions.length}${text ? '' : ` of ${total}`}`;
  setText(find('#range'), sessions.length > 0 ? range : 'No session matches.');
  newer.disabled = page === 0;
  older.disabled = !more;
  newer.hidden = page === 0 && !more;
  older.hidden = newer.hidden;
}

search.addEventListener('input', () => {
  clearTimeout(typing);
  typing = window.setTimeout(() => ask({ text: search.value, page: 0 }), TYPING_MS);
});
newer.addEventListener('click', () => ask({ ...query, page: Math.max(0, query.page - 1) }));
older.addEventListener('click', () => ask({ ...query, page: query.page + 1 }));
link.on('open', () => ask(query));
link.on('past', draw);
