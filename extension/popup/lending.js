// The card that lends the tab that the person is on, and lists their standing offers.

import { button, make, redraw, tabTitle } from './cards.js';

/** @import { LendingCommand, LendingView } from '../lending.js' */

/** @type {string} Kept through a redraw, so that a session that starts meanwhile does not undo the choice. */
let chosen = '';

/**
 * @param {HTMLElement} container
 * @param {{lending: LendingView}} view
 * @param {(command: LendingCommand) => void} send
 */
export function draw(container, { lending }, send) {
  redraw(container, lending, () => {
    const rows = [...lendRow(lending, send), ...lending.offers.map((offer) => offerRow(offer, send))];
    return rows.length > 0 ? [make('section', 'card tab-card', ...rows)] : [];
  });
}

/**
 * @param {LendingView} lending
 * @param {(command: LendingCommand) => void} send
 */
function lendRow({ tab, borrowers }, send) {
  if (!tab) return [];
  const choices = [{ id: '', label: 'the next agent that asks' }, ...borrowers];
  const borrower = make('select', '', ...choices.map(({ id, label }) => new Option(label, id, false, id === chosen)));
  borrower.ariaLabel = 'Who may use this tab';
  borrower.onchange = () => {
    chosen = borrower.value;
  };
  const lend = button('Lend this tab', '', () =>
    send({ type: 'lend', tabId: tab.id, session: borrower.value || undefined }),
  );
  lend.title = `An agent can then read and work in “${tab.title}”, and cannot close it`;
  return [make('div', 'card-row', lend, make('span', 'detail', 'to'), borrower)];
}

/**
 * @param {LendingView['offers'][number]} offer
 * @param {(command: LendingCommand) => void} send
 */
function offerRow(offer, send) {
  const to = make('span', 'detail card-tab', `Offered to ${offer.borrower ?? 'the next agent that asks'}`);
  const withdraw = button('Withdraw', '', () => send({ type: 'withdraw', target: offer.id }));
  return make('div', 'card-row', make('div', 'card-text', tabTitle(offer), to), withdraw);
}
