// One session's page: which tab is on the stage, and whether the person has taken it over.

import { button, drawList, find, make, setCutText, setText } from '../extension/shared/dom.js';
import { createCard, drawCard, hasEnded, titleOf } from '../extension/shared/roster.js';
import * as input from './input.js';
import * as link from './link.js';
import * as stage from './stage.js';
import * as timeline from './timeline.js';

/** @import { Card, Press, Tab } from '../extension/shared/roster.js' */

const page = find('#session');
const cardElement = find('#card').appendChild(createCard('div'));

/** @type {string[]} The tabs that the person chose, latest last. With none, the stage follows the agent. */
let chosen = [];
/** @type {Card | undefined} */
let shown;
let redraw = () => {};

/** @param {() => void} draw Draws the whole page again. */
export function onChange(draw) {
  redraw = draw;
}

/**
 * @param {string} id
 * @param {string} [target]
 */
export function takeOver(id, target) {
  link.send({ action: 'take', session: id });
  if (shown?.id !== id) shown = undefined;
  if (target) chosen = [target];
  location.hash = `session=${id}`;
  redraw();
}

/** @param {string} id */
function giveBack(id) {
  link.send({ action: 'resume', session: id });
}

/**
 * @param {string} id Empty while the page shows all agents.
 * @param {Card | undefined} card
 * @param {Press} press
 */
export function draw(id, card, press) {
  page.hidden = id === '';
  timeline.follow(id);
  find('#card').hidden = !card;
  page.classList.toggle('over', !card || hasEnded(card));
  if (card) drawCard(cardElement, card, press);

  const driving = card !== undefined && (card.takenOver || card.state === 'recording');
  if (shown?.takenOver && !driving) chosen = [];
  const tab = chooseTab(card, driving);
  shown = card;
  page.classList.toggle('driving', driving);
  page.classList.toggle('by-hand', card?.state === 'recording');
  drawToolbar(card, tab, driving);
  stage.show(id, document.hidden ? '' : (tab?.id ?? ''), () => card && !driving && takeOver(card.id));
  setText(find('#blank'), tab ? '' : card && !hasEnded(card) ? 'It has no open tab.' : 'This session has ended.');
  input.setEnabled(driving && tab !== undefined);
}

/**
 * A popup that the person opens comes to the front, and its opener is back when it closes.
 * @param {Card | undefined} card
 * @param {boolean} driving
 */
function chooseTab(card, driving) {
  const tabs = card?.tabs ?? [];
  const before = shown;
  if (driving && before && before.id === card?.id) {
    chosen.push(...tabs.map(({ id }) => id).filter((id) => !before.tabs.some((tab) => tab.id === id)));
  }
  chosen = chosen.filter((id) => tabs.some((tab) => tab.id === id));
  return tabs.find(({ id }) => id === chosen.at(-1)) ?? tabs.find(({ current }) => current) ?? tabs.at(-1);
}

/**
 * @param {Card | undefined} card
 * @param {Tab | undefined} onStage
 * @param {boolean} driving
 */
function drawToolbar(card, onStage, driving) {
  const createTab = () => make('li', '', button(''));
  drawList(find('#strip'), card?.tabs ?? [], createTab, (item, tab) => {
    const control = find('button', item);
    setCutText(control, titleOf(tab));
    control.ariaPressed = String(tab === onStage);
    control.onclick = () => {
      chosen = [...chosen.filter((id) => id !== tab.id), tab.id];
      redraw();
    };
  });
  drawAddress(onStage?.url ?? '');
  const control = card?.state === 'recording' ? 'Recording.' : 'You are in control, and the agent is paused.';
  const keysHint = matchMedia('(pointer: coarse)').matches ? '' : ' Escape twice leaves the page.';
  setText(find('#hint'), driving ? control + keysHint : '');
  const take = find('#take');
  take.hidden = !card || hasEnded(card);
  setText(take, driving ? 'Give back' : 'Take over');
  take.onclick = () => card && (driving ? giveBack(card.id) : takeOver(card.id));
}

/**
 * The host stands out, since that is who gets a password.
 * @param {string} url
 */
function drawAddress(url) {
  const [, ...parts] = /^(\w+:\/\/(?:[^/?#]*@)?)([^/?#]*)(.*)$/s.exec(url) ?? ['', '', '', url];
  find('#address')
    .querySelectorAll('*')
    .forEach((part, index) => {
      setText(/** @type {HTMLElement} */ (part), parts[index] ?? '');
    });
}
