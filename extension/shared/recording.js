// Draws a recording, for the popup and the dashboard. The Go side is host/internal/showing/view.go.

import { button, drawList, find, make, setCutText, setText } from './dom.js';
import { createReview, drawReview } from './review.js';
import { createStep, drawStep } from './shownstep.js';
import { showAge } from './time.js';

/**
 * @typedef {{id: string, words: string, value: string, follows: string, gap: boolean}} Step
 * @typedef {{id: string, label: string, name: string, text: string, kind: 'text' | 'private' | 'file', secrets: string[]}} Value
 * @typedef {object} Recording
 * @property {'' | 'starting' | 'recording' | 'stopping' | 'review' | 'saved'} phase
 * @property {string} session
 * @property {string} site
 * @property {number} since
 * @property {string} note Its limits, or why it ended by itself.
 * @property {Step[]} [steps]
 * @property {Value[]} [values] Those that can be parameters.
 * @property {string[]} [taken] The names that routines have.
 * @property {string} name
 * @property {string} command How to run what was saved.
 * @typedef {{action: 'start' | 'stop' | 'save' | 'discard'} & Record<string, unknown>} Command
 * @typedef {(command: Command) => void} Send
 */

const TITLES = { '': '', starting: 'Starting to record…', recording: 'Recording', stopping: 'Finishing…' };

/**
 * @param {HTMLElement} container
 * @param {Recording | undefined} recording
 * @param {Send} send
 */
export function drawRecording(container, recording, send) {
  container.hidden = !recording?.phase;
  const { phase = '', session = '' } = recording ?? {};
  const [create, draw] =
    phase === 'review'
      ? [createReview, drawReview]
      : phase === 'saved'
        ? [createSaved, drawSaved]
        : [createLive, drawLive];
  const shown = recording?.phase && recording.steps ? [{ id: `${create.name} ${session}`, recording }] : [];
  if (shown[0] && container.firstElementChild?.getAttribute('data-id') !== shown[0].id) scrollTo(0, 0);
  drawList(container, shown, create, (card, item) =>
    draw(card, item.recording, (command) => send({ ...command, session })),
  );
}

function createLive() {
  const title = Object.assign(make('h2', 'state'), { role: 'status' });
  const heading = make('div', 'heading', title, make('span', 'site detail'), make('span', 'age detail'));
  heading.append(button('finish primary', 'Stop recording'));
  return make('section', 'card recording live', heading, make('ol', 'shown-steps'), make('p', 'note detail'));
}

/** @param {HTMLElement} card @param {Recording} recording @param {Send} send */
function drawLive(card, { phase, site, since, note, steps = [] }, send) {
  setText(find('.state', card), TITLES[/** @type {keyof TITLES} */ (phase)]);
  setCutText(find('.site', card), site);
  showAge(find('.age', card), since);
  setText(find('.note', card), note);
  const list = find('ol', card);
  const grows = steps.length > list.childElementCount;
  drawList(list, steps, () => make('li', '', createStep()), drawStep);
  if (grows) list.scrollTop = list.scrollHeight;
  const stop = /** @type {HTMLButtonElement} */ (find('.finish', card));
  stop.disabled = phase !== 'recording';
  stop.onclick = () => send({ action: 'stop' });
}

function createSaved() {
  const heading = make('div', 'heading', Object.assign(make('h2', ''), { role: 'status' }), button('', 'Done'));
  const hint = make('p', 'detail', 'Agents on this site are told of it. To run it yourself:');
  return make('section', 'card recording saved', heading, hint, make('code', ''));
}

/** @param {HTMLElement} card @param {Recording} recording @param {Send} send */
function drawSaved(card, { name, command }, send) {
  setCutText(find('h2', card), `Saved ${name}`);
  setText(find('code', card), command);
  find('button', card).onclick = () => send({ action: 'discard' });
}
