// The cards for agents' tabs that have no session on show, each with one press to close or keep them all.

import { button, drawList, find, make, setCutText, setText } from '../shared/dom.js';

/** @import { StraysCommand, StraysView } from '../strays.js' */

const KINDS = /** @type {const} */ ([
  { id: 'leftover', title: 'Left over from agents', text: 'Chrome restored these tabs. No agent has them now.' },
  { id: 'unattended', title: 'Agents’ open tabs', text: 'Their agents can go on once webhelm runs again.' },
]);

/**
 * @param {StraysView} strays
 * @param {(command: StraysCommand) => void} send
 */
export function drawLeftovers(strays, send) {
  const kinds = KINDS.filter(({ id }) => strays[id].length > 0);
  find('#leftovers').hidden = kinds.length === 0;
  drawList(find('#leftovers'), kinds, createCard, (card, { id: which, title, text }) => {
    setText(find('h2', card), title);
    setText(find('p', card), text);
    for (const [selector, close] of Object.entries({ '.keep-all': false, '.close-all': true })) {
      find(selector, card).onclick = (event) => event.isTrusted && send({ type: 'settle', which, close });
    }
    drawList(find('ul', card), strays[which], createRow, (row, tab) => {
      setCutText(find('.card-tab', row), tab.title || tab.url, `${tab.title}\n${tab.url}`);
      setText(find('.detail', row), tab.lent ? 'yours, stays open' : '');
    });
  });
}

function createCard() {
  const buttons = [button('keep-all', 'Keep tabs'), button('close-all danger', 'Close tabs')];
  const heading = make('div', 'card-row', make('h2', 'card-text'), ...buttons);
  return make('section', 'card tab-card', heading, make('p', 'detail'), make('ul', ''));
}

function createRow() {
  return make('li', 'card-row', make('span', 'card-tab'), make('span', 'detail'));
}
