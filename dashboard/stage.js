// The live picture of one tab, and what stands before it.

import { find, setText } from '../extension/shared/dom.js';
import * as dropdown from './dropdown.js';
import * as link from './link.js';
import * as login from './login.js';
import { resetZoom } from './zoom.js';

/**
 * @typedef {{type: string, message: string, defaultPrompt?: string, url?: string}} Dialog
 * @typedef {{dialog: Dialog | null, challenge: login.Challenge, crashed: boolean}} Obstacles
 */

const picture = /** @type {HTMLImageElement} */ (find('#picture'));
const dialog = find('#dialog');
const answer = /** @type {HTMLInputElement} */ (find('#dialog-text'));

let watched = { session: '', target: '' };
/** The tab's window, in the units that input is given in. */
let size = { width: 0, height: 0 };
let beforeAnswer = () => {};

/**
 * @param {string} session
 * @param {string} target Empty for none.
 * @param {() => void} takeOver Only a paused session's dialog can be answered.
 */
export function show(session, target, takeOver) {
  beforeAnswer = takeOver;
  if (target === watched.target) return;
  watched = { session: target && session, target };
  picture.hidden = true;
  drawObstacles({ dialog: null, challenge: { origin: '', realm: '', load: 0 }, crashed: false });
  dropdown.close();
  resetZoom();
  link.send({ action: 'watch', ...watched });
}

/**
 * Returns where in the tab a point of the picture is.
 * @param {{clientX: number, clientY: number}} point In this window.
 */
export function pointOf({ clientX, clientY }) {
  const { left, top, width, height } = picture.getBoundingClientRect();
  return { x: ((clientX - left) / width) * size.width, y: ((clientY - top) / height) * size.height };
}

/** Returns how many of the tab's units one pixel of the picture is. */
export function scale() {
  return size.width / picture.getBoundingClientRect().width;
}

/** @param {boolean} accept */
function answerDialog(accept) {
  beforeAnswer();
  link.send({ action: 'dialog', accept, text: answer.value });
  answer.value = '';
}

link.on('open', () => link.send({ action: 'watch', ...watched }));

link.on('picture', async ({ target, jpeg, width, height }) => {
  if (target !== watched.target) return;
  picture.src = link.sourceOf(jpeg);
  await picture.decode().catch(() => {}); // fails if another tab's picture has replaced it
  if (target !== watched.target) return;
  size = { width, height };
  picture.style.setProperty('--width', String(width));
  picture.style.setProperty('--height', String(height));
  picture.hidden = false;
  link.send({ action: 'drawn' });
});

link.on('obstacles', ({ target, obstacles }) => target === watched.target && drawObstacles(obstacles));
link.on('dropdown', ({ target, options }) => target === watched.target && dropdown.open(options));

/** @param {Obstacles} obstacles */
function drawObstacles({ dialog: open, challenge, crashed }) {
  find('#crashed').hidden = !crashed;
  drawDialog(open);
  login.draw(challenge, () => beforeAnswer());
}

/** @param {Dialog | null} open */
function drawDialog(open) {
  const hadFocus = document.activeElement?.matches('#keys, #dialog *');
  dialog.hidden = !open;
  if (open) {
    const site = (open.url && URL.canParse(open.url) && new URL(open.url).host) || 'The page';
    setText(find('#dialog-title'), open.type === 'beforeunload' ? 'Leave this page?' : `${site} says`);
    setText(find('#dialog-message'), open.message);
    answer.hidden = open.type !== 'prompt';
    answer.value = open.defaultPrompt ?? '';
    find('#dialog-cancel').hidden = open.type === 'alert';
  }
  if (hadFocus) (open ? (answer.hidden ? find('.primary', dialog) : answer) : find('#keys')).focus();
}

dialog.addEventListener('submit', (event) => {
  event.preventDefault();
  answerDialog(true);
});
find('#dialog-cancel').addEventListener('click', () => answerDialog(false));
