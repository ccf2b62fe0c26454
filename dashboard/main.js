// Shows either all agents or one, as the address says, below the inbox.

import { ignoreDoubleClicks } from '../extension/shared/clicks.js';
import { find, setText } from '../extension/shared/dom.js';
import { drawInbox } from '../extension/shared/inbox.js';
import { hasEnded } from '../extension/shared/roster.js';
import { keepAgesTrue } from '../extension/shared/time.js';
import * as link from './link.js';
import { drawOverview } from './overview.js';
import * as session from './session.js';

/** @import { Card, Press } from '../extension/shared/roster.js' */

const FAILURE_MS = 8000;

/** @type {link.State | undefined} */
let state;
/** @type {ReturnType<typeof setTimeout> | undefined} */
let failureTimer;

/** @type {Press} */
function press(command) {
  link.send(command);
  if (command.ask) session.giveBack(command.session);
}

function draw() {
  if (!state) return;
  const running = state.workspaces.flatMap(({ sessions }) => sessions);
  const id = new URLSearchParams(location.hash.slice(1)).get('session') ?? '';
  drawSummary(running);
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

/** @param {Card[]} cards */
function drawSummary(cards) {
  const live = cards.filter((card) => !hasEnded(card));
  const asking = live.filter(({ requests }) => requests.length > 0).length;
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
  for (const part of ['#inbox', '#overview', '#session']) find(part).inert = !connected;
}

link.on('open', () => drawConnection(true));
link.on('close', () => drawConnection(false));
link.on('state', (next) => {
  state = next;
  draw();
});
link.on('failure', ({ text }) => {
  setText(find('#failure'), text);
  clearTimeout(failureTimer);
  failureTimer = setTimeout(() => setText(find('#failure'), ''), FAILURE_MS);
});
session.onChange(draw);
addEventListener('hashchange', draw);
document.addEventListener('visibilitychange', draw);
ignoreDoubleClicks();
keepAgesTrue();
link.connect();
