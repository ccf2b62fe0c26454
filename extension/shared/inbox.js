// Draws the agents' requests for help. Those that one sign-in may settle stand together.

import { createReasonForm, wireDecline } from './declining.js';
import { button, drawList, find, make, setCutText, setText } from './dom.js';
import { nameOf } from './roster.js';
import { showAge } from './time.js';

/** @import { Card, Press, Request } from './roster.js' */
/** @typedef {Request & {card: Card}} Asked */

/**
 * @typedef {object} Handlers
 * @property {Press} press
 * @property {string} openLabel What the button is called that takes the person to the page.
 * @property {(asked: Asked) => void} open
 */

/**
 * @param {HTMLElement} list
 * @param {Card[]} cards
 * @param {Handlers} handlers
 */
export function drawInbox(list, cards, handlers) {
  const all = cards.flatMap((card) => card.requests.map((request) => ({ ...request, card })));
  const oldestFirst = all.toSorted((a, b) => a.since - b.since);
  const groups = [...Map.groupBy(oldestFirst, ({ group }) => group)].map(([id, requests]) => ({ id, requests }));
  drawList(list, groups, createGroup, (element, { requests }) => drawGroup(element, requests, handlers));
}

function createGroup() {
  const heading = make('div', 'asking', make('h2', 'summary'), make('p', 'where'));
  heading.append(button('done primary'), button('decline'));
  return make('section', 'requests', heading, createReasonForm(), make('ul', ''));
}

/**
 * @param {HTMLElement} element
 * @param {Asked[]} requests
 * @param {Handlers} handlers
 */
function drawGroup(element, requests, handlers) {
  const several = requests.length > 1;
  const [{ site, card }] = /** @type {[Asked]} */ (requests);
  setText(find('.summary', element), several ? `${requests.length} agents need you` : 'An agent needs you');
  setText(find('.where', element), [site && `on ${site}`, loginOf(card)].filter(Boolean).join(', '));
  for (const [selector, label] of Object.entries({ '.done': 'All done', '.decline': 'Decline all' })) {
    setText(find(selector, element), label);
    find(selector, element).hidden = !several;
  }
  if (!several) find('form', element).hidden = true;
  wireAnswers(element, requests, handlers.press);
  drawList(find('ul', element), requests, createRequest, (row, asked) => drawRequest(row, asked, handlers));
}

/**
 * Says whose login a sign-in in the agent's tab becomes.
 * @param {Card} card
 */
function loginOf({ identity, isolated, browser }) {
  if (identity) return `as ${identity}`;
  if (isolated) return 'in an isolated session';
  return browser.startsWith('personal') ? 'in your own browser' : 'with the shared login';
}

function createRequest() {
  const message = Object.assign(make('p', 'message'), { role: 'alert', dir: 'auto' });
  const answers = [button('open'), button('done primary', 'Done'), button('decline', 'Decline')];
  const controls = make('div', 'controls', make('span', 'agent'), make('span', 'age detail'), ...answers);
  return make('li', 'request', message, controls, createReasonForm());
}

/**
 * @param {HTMLElement} row
 * @param {Asked} asked
 * @param {Handlers} handlers
 */
function drawRequest(row, asked, { press, open, openLabel }) {
  row.dataset.session = asked.card.id;
  setText(find('.message', row), asked.message);
  setCutText(find('.agent', row), nameOf(asked.card));
  showAge(find('.age', row), asked.since);
  setText(find('.open', row), openLabel);
  find('.open', row).onclick = () => open(asked);
  for (const control of row.querySelectorAll('button')) control.ariaDescription = nameOf(asked.card);
  wireAnswers(row, [asked], press);
}

/**
 * @param {HTMLElement} element Its first Done, Decline and form answer the requests.
 * @param {Asked[]} requests
 * @param {Press} press
 */
function wireAnswers(element, requests, press) {
  /**
   * @param {string} action
   * @param {string} [reason]
   */
  const answer = (action, reason) => {
    for (const { id, card } of requests) press({ action, session: card.id, ask: id, reason });
  };
  find('.done', element).onclick = () => answer('done');
  wireDecline(element, (reason) => answer('decline', reason));
}
