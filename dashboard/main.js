// Shows either all agents or one, as the address says, below the inbox.

import { guardControls, holdStill } from '../extension/shared/clicks.js';
import { find, setText } from '../extension/shared/dom.js';
import { showFailure } from '../extension/shared/failure.js';
import { drawInbox } from '../extension/shared/inbox.js';
import { drawPermissions } from '../extension/shared/permissions.js';
import { drawPrompts, receiveDetails } from '../extension/shared/prompt.js';
import { hasEnded } from '../extension/shared/roster.js';
import { keepAgesTrue } from '../extension/shared/time.js';
import * as link from './link.js';
import { drawOverview } from './overview.js';
import './routines.js';
import './recording.js';
import * as session from './session.js';

/** @import { Card, Press } from '../extension/shared/roster.js' */

/** @type {link.State | undefined} */
let state;

/** @type {Press} */
const press = link.send;

function draw() {
  if (!state) return;
  const running = state.workspaces.flatMap(({ sessions }) => sessions);
  const id = new URLSearchParams(location.hash.slice(1)).get('session') ?? '';
  drawSummary(running, state.prompts);
  drawPrompts(find('#prompts'), state.prompts, {
    press,
    openLabel: 'Watch',
    open: (prompt) => {
      location.hash = `session=${prompt.session}`;
    },
  });
  drawPermissions(find('#permissions'), state.permissions, press);
  drawInbox(find('#inbox'), running, {
    press,
    openLabel: 'Take over',
    open: ({ card, target }) => session.takeOver(card.id, target),
  });
  find('#overview').hidden = id !== '';
  if (!id) drawOverview(state, press);
  session.draw(
    id,
    [...running, ...state.stopped].find((card) => card.id === id),
    press,
  );
}

/**
 * @param {Card[]} cards
 * @param {link.State['prompts']} prompts
 */
function drawSummary(cards, prompts) {
  const live = cards.filter((card) => !hasEnded(card) && card.state !== 'recording');
  const asking = live.filter(
    ({ id, requests }) => requests.length > 0 || prompts.some(({ session }) => session === id),
  ).length;
  const counts = {
    [live.length === 1 ? 'agent' : 'agents']: live.length,
    working: live.filter((card) => card.state === 'busy').length,
    paused: live.filter((card) => card.paused).length,
    'waiting for you': asking,
  };
  const parts = Object.entries(counts).flatMap(([what, count]) => (count > 0 ? [`${count} ${what}`] : []));
  setText(find('#summary'), parts.join(' · '));
  document.title = asking > 0 ? `(${asking}) Needs you · webhelm` : 'webhelm';
}

/** @param {boolean} connected */
function drawConnection(connected) {
  document.body.dataset.phase = connected ? 'connected' : 'lost';
  setText(find('#status'), connected ? 'Live' : 'Not connected');
  find('#offline').hidden = connected;
  for (const part of ['#prompts', '#inbox', '#overview', '#session']) find(part).inert = !connected;
}

link.on('open', () => {
  // One that still waited for its details would wait for ever.
  for (const unfinished of document.querySelectorAll('li[data-session][hidden]')) unfinished.remove();
  drawConnection(true);
});
link.on('close', () => drawConnection(false));
link.on(
  'state',
  holdStill((/** @type {link.State} */ next) => {
    state = next;
    draw();
  }),
);
link.on('details', receiveDetails);
link.on('failure', showFailure);
session.onChange(draw);
addEventListener('hashchange', draw);
document.addEventListener('visibilitychange', draw);
guardControls();
keepAgesTrue();
link.connect();
