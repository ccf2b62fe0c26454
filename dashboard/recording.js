// Records a routine in the live picture: the form that begins it, its card, and an address bar.

import { find } from '../extension/shared/dom.js';
import { drawRecording } from '../extension/shared/recording.js';
import * as link from './link.js';

/** @import { Command, Recording } from '../extension/shared/recording.js' */

const card = find('#recording');
const start = find('#record');
const goto = find('#goto');
const [firstAddress, nextAddress] = [start, goto].map((form) => /** @type {HTMLInputElement} */ (find('input', form)));

/** @type {Recording | undefined} */
let recording;
/** This page has pressed Record, and goes to the live picture when there is one. */
let awaited = false;

/** @param {Command} command */
function send(command) {
  link.send({ action: 'recording', recording: command });
}

function draw() {
  const { phase = '', session = '' } = recording ?? {};
  const isOnStage = session !== '' && location.hash === `#session=${session}`;
  if (awaited && phase === 'recording') {
    awaited = false;
    location.hash = `session=${session}`;
  } else if (isOnStage && phase !== 'recording' && phase !== 'stopping') {
    location.hash = 'all';
  }
  const place = find(isOnStage ? '#session aside' : '#overview');
  if (card.parentElement !== place) place.prepend(card);
  start.hidden = phase !== '' && phase !== 'saved';
  goto.hidden = !isOnStage;
  drawRecording(card, recording, send);
}

function showAddress() {
  if (document.activeElement !== nextAddress) nextAddress.value = find('#address').textContent ?? '';
}

start.addEventListener('submit', (event) => {
  event.preventDefault();
  awaited = true;
  send({ action: 'start', url: firstAddress.value.trim() });
});
goto.addEventListener('submit', (event) => {
  event.preventDefault();
  link.send({ action: 'address', text: nextAddress.value.trim() });
  find('#keys').focus({ preventScroll: true });
});
nextAddress.addEventListener('focus', () => nextAddress.select());
new MutationObserver(showAddress).observe(find('#address'), { childList: true, subtree: true });
link.on('recording', ({ view }) => {
  recording = view;
  draw();
});
addEventListener('hashchange', draw);
