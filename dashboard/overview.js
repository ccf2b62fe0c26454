// Every session as a tile with a small picture, by workspace.

import { find, make } from '../extension/shared/dom.js';
import { createCard, drawCard, hasEnded, nameOf } from '../extension/shared/roster.js';
import { drawWorkspaces } from '../extension/shared/workspaces.js';
import * as link from './link.js';

/** @import { Card, Press } from '../extension/shared/roster.js' */

/** So few agents get larger pictures. */
const FEW_TILES = 3;
const PICTURE_MS = 1000;
// A picture of a tab that no agent is using wakes it, so those are taken less often.
const RESTING_PICTURE_MS = 4000;

/** @type {Map<string, number>} When each session's last picture came, or Infinity while one is on its way. */
const pictured = new Map();
/** @type {Map<string, string>} What each session was doing when its last picture was asked for. */
const picturedDoing = new Map();
/** @type {Map<string, string>} Each session's last picture, which follows its tile to another list. */
const pictures = new Map();
const workspaces = find('#workspaces');

/**
 * @param {link.State} state
 * @param {Press} press
 */
export function drawOverview(state, press) {
  const cards = state.workspaces.flatMap(({ sessions }) => sessions);
  const inUse = state.workspaces.filter(({ sessions }) => sessions.length > 0);
  find('#empty').hidden = cards.length > 0;
  workspaces.hidden = cards.length === 0;
  workspaces.classList.toggle('few', cards.filter((card) => !hasEnded(card)).length <= FEW_TILES && inUse.length === 1);
  for (const id of pictures.keys()) {
    if (!cards.some((card) => card.id === id)) pictures.delete(id);
  }
  drawWorkspaces(workspaces, inUse, {
    press,
    linkTo,
    create: createTile,
    draw: (tile, card) => drawTile(tile, card, press),
  });
  askForPictures();
}

/** @param {Card} card */
function linkTo({ id }) {
  return `#session=${id}`;
}

/**
 * @param {HTMLElement} tile
 * @param {Card} card
 * @param {Press} press
 */
function drawTile(tile, card, press) {
  drawCard(tile, card, press);
  find('.thumbnail', tile).setAttribute('href', linkTo(card));
  find('.thumbnail', tile).ariaLabel = `Watch ${nameOf(card)}`;
  tile.dataset.pictured = String(card.tabs.length > 0);
  if (find('img', tile).hidden) showPicture(card.id);
}

/** @param {string} session */
function showPicture(session) {
  const image = workspaces.querySelector(`[data-id="${CSS.escape(session)}"] .thumbnail img`);
  if (image && pictures.has(session)) Object.assign(image, { src: pictures.get(session), hidden: false });
}

function createTile() {
  const tile = createCard();
  tile.classList.add('card');
  tile.prepend(make('a', 'thumbnail', Object.assign(make('img', ''), { alt: '', hidden: true })));
  return tile;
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
  if (!jpeg) return;
  pictures.set(session, link.sourceOf(jpeg));
  showPicture(session);
});
link.on('open', () => pictured.clear());
setInterval(askForPictures, PICTURE_MS / 4);
