// Answers a site's HTTP authentication. Chrome asks for that outside the page.

import { find, setText } from '../extension/shared/dom.js';
import * as link from './link.js';

/** @typedef {{origin: string, realm: string, load: number}} Challenge With no origin there is none. */

const form = find('#login');
const [user, password] = ['#login-user', '#login-password'].map((id) => /** @type {HTMLInputElement} */ (find(id)));

/** @type {Challenge} */
let shown = { origin: '', realm: '', load: 0 };
let beforeAnswer = () => {};

/**
 * @param {Challenge} challenge
 * @param {() => void} takeOver Only a paused session's login can be answered.
 */
export function draw(challenge, takeOver) {
  beforeAnswer = takeOver;
  const { origin, realm, load } = challenge;
  if (origin === shown.origin && load === shown.load) return;
  const hadFocus = document.activeElement?.matches('#keys, #login *');
  if (origin !== shown.origin) {
    user.value = '';
    password.value = '';
    setText(find('#login-refused'), '');
  }
  shown = challenge;
  form.hidden = origin === '';
  setText(find('#login-title'), `Sign in to ${origin}`);
  setText(find('#login-realm'), realm && `The site says: “${realm}”`);
  find('#login-plain').hidden = /^https:|^http:\/\/(localhost|127\.0\.0\.1|\[::1\])(:\d+)?$/.test(origin);
  if (hadFocus) (form.hidden ? find('#keys') : user.value ? password : user).focus();
}

form.addEventListener('submit', (event) => {
  event.preventDefault();
  beforeAnswer();
  link.send({ action: 'login', login: { challenge: shown, user: user.value, password: password.value } });
  password.value = '';
  setText(find('#login-refused'), '');
});
find('#login-cancel').addEventListener('click', () => {
  form.hidden = true;
  password.value = '';
});
link.on('refused', () => setText(find('#login-refused'), 'The site did not accept that name and password.'));
