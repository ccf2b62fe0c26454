// Shows either all agents or one, as the address says, below the inbox.

import { guardControls, holdStill } from '../extension/shared/clicks.js';
import { find, setText } from '../extension/shared/dom.js';
import { showFailure } from '../extension/shared/failure.js';
import { drawInbox } from '../extension/shared/inbox.js';
import { drawPermissions } from '../extension/shared/permissions.js';
import { drawPrompts, receiveDetails } from '../extension/shared/prompt.js';
import { clearSummary, drawSummary } from '../extension/shared/summary.js';
import { keepAgesTrue } from '../extension/shared/time.js';
import * as link from './link.js';
import { drawOverview } from './overview.js';
import './routines.js';
import './recording.js';
import * as session from './session.js';

/** @import { Press } from '../extension/shared/roster.js' */

const STATUS_LABELS = { connected: 'Live', silent: 'Not answering', lost: 'Not connected' };

/** @type {link.State | undefined} What the header counts. */
let latest;
/** @type {link.State | undefined} What the rest shows, which waits while the person points at a control. */
let state;

/** @type {Press} */
const press = link.send;

function draw() {
  if (!state) return;
  const running = state.workspaces.flatMap(({ sessions }) => sessions);
  const id = new URLSearchParams(location.hash.slice(1)).get('session') ?? '';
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
    running.find((card) => card.id === id),
    press,
  );
}

/** @param {keyof typeof STATUS_LABELS} phase */
function drawConnection(phase) {
  document.body.dataset.phase = phase;
  setText(find('#status'), STATUS_LABELS[phase]);
  find('#offline').hidden = phase !== 'lost';
  find('#silent').hidden = phase !== 'silent';
  for (const part of ['#prompts', '#inbox', '#overview', '#session']) find(part).inert = phase !== 'connected';
  if (phase !== 'connected') clearSummary(STATUS_LABELS[phase]);
  else if (latest) drawSummary(latest);
}

const drawWhenStill = holdStill((/** @type {link.State} */ next) => {
  state = next;
  draw();
});

link.on('open', () => {
  // One that still waited for its details would wait for ever.
  for (const unfinished of document.querySelectorAll('li[data-session][hidden]')) unfinished.remove();
  drawConnection('connected');
});
link.on('close', () => drawConnection('lost'));
link.on('silence', (silent) => drawConnection(silent ? 'silent' : 'connected'));
link.on('state', (next) => {
  latest = next;
  if (document.body.dataset.phase === 'connected') drawSummary(next);
  drawWhenStill(next);
});
link.on('details', receiveDetails);
link.on('failure', showFailure);
session.onChange(draw);
addEventListener('hashchange', draw);
document.addEventListener('visibilitychange', draw);
guardControls();
keepAgesTrue();
link.connect();
