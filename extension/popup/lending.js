// The card that lends the tab that the person is on, and lists their standing offers.

import { guardPress } from '../shared/clicks.js';
import { button, drawList, find, make, setCutText, setText } from '../shared/dom.js';

/** @import { Borrower, LendingCommand, LendingView } from '../lending.js' */

const ANYONE = { id: '', label: 'the next agent that asks' };

const card = find('#lending');
const list = /** @type {HTMLSelectElement} */ (find('select', card));
const lend = /** @type {HTMLButtonElement} */ (find('.lend', card));
/** @type {Borrower} It stays chosen after it has ended, so that the tab never goes to another in its place. */
let chosen = ANYONE;

/**
 * @param {LendingView} lending
 * @param {(command: LendingCommand) => void} send
 */
export function drawLending(lending, send) {
  const { tab, offers } = lending;
  card.hidden = !tab && offers.length === 0;
  find('.card-row', card).hidden = !tab;
  drawChoice(lending, send);
  drawList(find('ul', card), offers, createOffer, (row, offer) => {
    setCutText(find('.card-tab', row), offer.title || offer.url, `${offer.title}\n${offer.url}`);
    setCutText(find('.detail', row), `Offered to ${offer.borrower ?? ANYONE.label}`);
    find('button', row).onclick = () => send({ type: 'withdraw', target: offer.id });
  });
}

/**
 * @param {LendingView} lending
 * @param {(command: LendingCommand) => void} send
 */
function drawChoice(lending, send) {
  const { tab, borrowers } = lending;
  const running = [ANYONE, ...borrowers];
  const ended = !running.some(({ id }) => id === chosen.id);
  const choices = ended ? [...running, { ...chosen, label: `${chosen.label} (has ended)` }] : running;
  drawList(list, choices, createOption, (option, { id, label }) => {
    option.setAttribute('value', id);
    setText(option, label);
  });
  if (list.value !== chosen.id) list.value = chosen.id;
  list.onchange = () => {
    chosen = running.find(({ id }) => id === list.value) ?? chosen;
    drawChoice(lending, send);
  };
  lend.title = `An agent can then read and work in “${tab?.title}”, and cannot close it`;
  lend.ariaDescription = `to ${chosen.label}`;
  guardPress(lend, () => tab && send({ type: 'lend', tabId: tab.id, session: chosen.id || undefined }));
}

function createOption() {
  return make('option', '');
}

function createOffer() {
  const words = make('div', 'card-text', make('span', 'card-tab'), make('span', 'detail card-tab'));
  return make('li', 'card-row', words, button('', 'Withdraw'));
}
