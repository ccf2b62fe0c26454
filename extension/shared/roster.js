// Draws a session, for the popup and the dashboard. The Go side is host/internal/roster.

import { button, drawList, find, make, setCutText, setText } from './dom.js';
import { showAge } from './time.js';

/**
 * @typedef {{id: string, title: string, url: string, current: boolean, lent: boolean}} Tab
 * @typedef {{id: string, target: string, message: string, site: string, since: number, group: string}} Request
 * @typedef {{id: string, capacity: number, used: number, sessions: Card[]}} Workspace
 * @typedef {'session' | 'target' | 'ask' | 'reason' | 'grant' | 'site' | 'rule' | 'workspace'} Field
 * @typedef {{action: string, capacity?: number} & Partial<Record<Field, string>>} Command
 * @typedef {(command: Command) => void} Press
 */

/**
 * @typedef {object} Card
 * @property {string} id
 * @property {string} name
 * @property {string} browser
 * @property {keyof typeof STATES} state
 * @property {number} since
 * @property {boolean} paused
 * @property {boolean} takenOver It is paused for the person to work its tabs.
 * @property {string} doing
 * @property {boolean} failed
 * @property {string} [trouble] Why it is getting nowhere.
 * @property {Tab[]} tabs
 * @property {Request[]} requests
 * @property {boolean} [windowless] There is no window to show its tabs in, or to keep them in.
 * @property {string} [identity]
 * @property {boolean} [isolated] Its cookies and its tabs end with it.
 */

const STATES = {
  starting: 'Starting',
  idle: 'Idle',
  busy: 'Working',
  asking: 'Needs you',
  trouble: 'In trouble',
  paused: 'Paused',
  recording: 'Recording',
  lost: 'Ended',
};

/** @param {Card} card */
export function hasEnded({ state }) {
  return state === 'lost';
}

/** @param {Pick<Card, 'id' | 'name'>} card */
export function nameOf({ id, name }) {
  return name || `Agent ${id.slice(0, 4)}`;
}

/** @param {Tab} tab */
export function titleOf({ title, url }) {
  return url.startsWith('about:blank') && (!title || title.startsWith('about:')) ? 'New tab' : title || url;
}

/** @param {'li' | 'div'} [tag] */
export function createCard(tag = 'li') {
  return make(
    tag,
    'session',
    make('div', 'who', make('h3', 'agent'), make('span', 'state'), make('span', 'age detail')),
    make('p', 'identity detail'),
    make('p', 'doing'),
    make('p', 'problem'),
    make('ul', 'tabs'),
    make('div', 'controls', make('span', 'id detail'), button('show', 'Show'), button('pause'), button('stop danger')),
  );
}

/**
 * @param {HTMLElement} element
 * @param {Card} card
 * @param {Press} press
 */
export function drawCard(element, card, press) {
  const { id, paused, windowless } = card;
  const state = card.trouble ? 'trouble' : card.state;
  const ended = hasEnded(card);
  element.dataset.state = state;
  setCutText(find('.agent', element), nameOf(card));
  setText(find('.state', element), card.takenOver ? 'Taken over' : STATES[state]);
  showAge(find('.age', element), card.since);
  find('.age', element).hidden = state === 'trouble'; // it would say for how long it has worked, or been idle
  const jar = card.identity ? `As ${card.identity}` : card.isolated ? 'Isolated' : '';
  setCutText(find('.identity', element), jar);
  find('.identity', element).hidden = !jar;
  setCutText(find('.doing', element), card.doing);
  find('.doing', element).classList.toggle('failed', card.failed);
  find('.doing', element).hidden = state === 'trouble';
  setText(find('.problem', element), card.trouble ?? '');
  setCutText(find('.id', element), id, `Session ${id}`);
  drawList(find('.tabs', element), card.tabs, createTab, (row, tab) => drawTab(row, card, tab, press));

  const buttons = [
    { selector: '.show', label: 'Show', action: 'show', hidden: ended || windowless || card.tabs.length === 0 },
    { selector: '.pause', label: paused ? 'Resume' : 'Pause', action: paused ? 'resume' : 'pause', hidden: ended },
    { selector: '.stop', label: ended ? 'Remove' : 'Stop', action: 'stop', hidden: false },
  ];
  for (const { selector, label, action, hidden } of buttons) {
    const control = find(selector, element);
    setText(control, label);
    control.ariaDescription = nameOf(card);
    control.hidden = Boolean(hidden);
    control.onclick = () => press({ action, session: id });
  }
}

function createTab() {
  return make('li', 'tab', make('span', 'title'), make('span', 'site detail'), button('keep quiet'));
}

/**
 * @param {HTMLElement} row
 * @param {Card} card
 * @param {Tab} tab
 * @param {Press} press
 */
function drawTab(row, card, tab, press) {
  const { id, url, current, lent } = tab;
  row.ariaCurrent = String(current);
  setCutText(find('.title', row), titleOf(tab));
  setCutText(find('.site', row), URL.canParse(url) ? new URL(url).hostname.replace(/^www\./, '') : '', url);
  const keep = find('.keep', row);
  setText(keep, lent ? 'Take back' : 'Keep');
  keep.title = lent ? 'End the loan of this tab' : 'Make this tab yours: it stays open when the agent stops';
  keep.ariaDescription = titleOf(tab);
  keep.hidden = Boolean(card.windowless || card.isolated);
  keep.onclick = () => press({ action: 'keep', session: card.id, target: id });
}
