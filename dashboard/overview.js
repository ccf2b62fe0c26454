// Every session as a tile with a small picture, by workspace.

import { drawList, find, make, setCutText } from '../extension/shared/dom.js';
import { createCard, drawCard, drawWorkspaces, hasEnded, nameOf } from '../extension/shared/roster.js';
import { showAge } from '../extension/shared/time.js';
import * as link from './link.js';

/** @import { Card, Press } from '../extension/shared/roster.js' */

const PICTURE_MS = 1000;
// A picture of a tab that no agent is using wakes it, so those are taken less often.
const RESTING_PICTURE_MS = 4000;

/** @type {Map<string, number>} When each session's last picture came, or Infinity while one is on its way. */
const pictured = new Map();
/** @type {Map<string, string>} What each session was doing when its last picture was asked for. */
const picturedDoing = new Map();
const workspaces = find('#workspaces');

/**
 * @param {link.State} state
 * @param {Press} press
 */
export function drawOverview(state, press) {
  const inUse = state.workspaces.filter(({ sessions }) => sessions.length > 0);
  find('#empty').hidden = inUse.length > 0;
  drawWorkspaces(workspaces, inUse, createTile, (tile, card) => {
    drawCard(tile, card, press);
    drawLink(find('.thumbnail', tile), card);
    find('.thumbnail', tile).ariaLabel = `Watch ${nameOf(card)}`;
    tile.dataset.pictured = String(!hasEnded(card) && card.tabs.length > 0);
  });
  find('#stopped').hidden = state.stopped.length === 0;
  drawList(find('#stopped ul'), state.stopped, createStopped, (row, card) => {
    drawLink(find('a', row), card);
    setCutText(find('.agent', row), nameOf(card));
    setCutText(find('.doing', row), card.doing);
    showAge(find('.age', row), card.since);
  });
  askForPictures();
}

/**
 * @param {HTMLElement} anchor
 * @param {Card} card
 */
function drawLink(anchor, { id }) {
  anchor.setAttribute('href', `#session=${id}`);
}

function createTile() {
  const tile = createCard();
  tile.classList.add('card');
  tile.prepend(make('a', 'thumbnail', Object.assign(make('img', ''), { alt: '', hidden: true })));
  return tile;
}

function createStopped() {
  return make(
    'li',
    '',
    make('a', '', make('span', 'agent'), make('span', 'doing detail'), make('span', 'age detail ago')),
  );
}

/** Asks only for those that can be seen, and for none while its last is on its way. */
function askForPictures() {
  if (document.hidden) return;
  for (const tile of /** @type {NodeListOf<HTMLElement>} */ (workspaces.querySelectorAll('[data-pictured=true]'))) {
    const session = tile.dataset.id ?? '';
    const { top, bottom, height } = tile.getBoundingClientRect();
    const doing = find('.doing', tile).textContent ?? '';
    const resting = tile.dataset.state !== 'busy' && doing === picturedDoing.get(session);
    const due = (pictured.get(session) ?? 0) + (resting ? RESTING_PICTURE_MS : PICTURE_MS) <= Date.now();
    if (!due || height === 0 || bottom < 0 || top > innerHeight) continue;
    pictured.set(session, Number.POSITIVE_INFINITY);
    picturedDoing.set(session, doing);
    link.send({ action: 'thumbnail', session });
  }
}

link.on('thumbnail', ({ session, jpeg }) => {
  pictured.set(session, Date.now());
  const image = workspaces.querySelector(`[data-id="${CSS.escape(session)}"] .thumbnail img`);
  if (image && jpeg) Object.assign(image, { src: link.sourceOf(jpeg), hidden: false });
});
link.on('open', () => pictured.clear());
setInterval(askForPictures, PICTURE_MS / 4);
