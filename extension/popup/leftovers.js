// The cards for agents' tabs that have no session on show, each with one press to close or keep them all.

import { button, make, redraw, tabTitle } from './cards.js';

/** @import { StraysCommand, StraysView } from '../strays.js' */

const KINDS = /** @type {const} */ ([
  { which: 'leftover', title: 'Left over from agents', text: 'Chrome restored these tabs. No agent has them now.' },
  { which: 'unattended', title: 'Agents’ open tabs', text: 'Their agents can go on once webhelm runs again.' },
]);

/**
 * @param {HTMLElement} container
 * @param {{strays: StraysView}} view
 * @param {(command: StraysCommand) => void} send
 */
export function draw(container, { strays }, send) {
  redraw(container, strays, () =>
    KINDS.filter(({ which }) => strays[which].length > 0).map(({ which, title, text }) => {
      const tabs = strays[which].map((tab) =>
        make('li', 'card-row', tabTitle(tab), tab.lent ? make('span', 'detail', 'yours, stays open') : ''),
      );
      const keep = button('Keep tabs', '', () => send({ type: 'settle', which, close: false }));
      const close = button('Close tabs', 'danger', () => send({ type: 'settle', which, close: true }));
      const heading = make('div', 'card-row', make('h2', 'card-text', title), keep, close);
      return make('section', 'card tab-card', heading, make('p', 'detail', text), make('ul', '', ...tabs));
    }),
  );
}
