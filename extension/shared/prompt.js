// Draws held writes for the person to decide on, and refused ones. The Go side is host/internal/roster/approvals.go.

import { guardPress } from './clicks.js';
import { createReasonForm, wireDecline } from './declining.js';
import { button, drawList, make } from './dom.js';
import { buildPicture } from './picture.js';
import { nameOf } from './roster.js';
import { showAge, showTimeLeft } from './time.js';
import { drawWrites } from './writes.js';

/** @import { Press } from './roster.js' */

/**
 * @typedef {object} Prompt Nothing in it changes while it is listed.
 * @property {string} id
 * @property {string} session
 * @property {string} target
 * @property {string} agent
 * @property {string} site
 * @property {string} [identity]
 * @property {string} step What the agent did. It is empty if the page sent the write by itself.
 * @property {string} row
 * @property {boolean} deletes
 * @property {number} since
 * @property {number} expires
 * @property {string[]} choices
 */

/**
 * The large part of a prompt, which the daemon sends when asked.
 * @typedef {{ask: string, confirmation: string, writes: import('./writes.js').Write[] | null, jpeg?: string}} Details
 */

/**
 * @typedef {object} Handlers
 * @property {Press} press
 * @property {string} openLabel What the button is called that takes the person to the page.
 * @property {(prompt: Prompt) => void} open
 */

const GRANTS = [
  {
    choice: 'grant_reads',
    label: 'This only reads: always',
    hint: 'For a search or a filter. Requests of exactly this kind then pass for every agent, until you withdraw that.',
  },
  {
    choice: 'grant_site',
    label: 'Allow this agent on this site until it stops',
    hint: 'This agent can then change or delete anything on this site without asking.',
  },
];

/** @type {Map<string, (details: Details) => void>} Who waits for each prompt's details. */
const awaited = new Map();

/** @param {Details} details */
export function receiveDetails(details) {
  awaited.get(details.ask)?.(details);
  awaited.delete(details.ask);
}

/** @param {Prompt} prompt */
export function headlineOf(prompt) {
  return `${agentOf(prompt)} wants to ${deedOf(prompt)}`;
}

/** @param {Prompt} prompt */
function agentOf({ session, agent }) {
  return nameOf({ id: session, name: agent });
}

/** @param {Prompt} prompt */
function deedOf({ deletes }) {
  return deletes ? 'delete something' : 'make a change';
}

/**
 * @param {HTMLElement} list
 * @param {Prompt[]} prompts
 * @param {Handlers} handlers
 */
export function drawPrompts(list, prompts, handlers) {
  drawWhole(list, prompts, handlers.press, (prompt, details) => buildPrompt(prompt, details, handlers));
}

/**
 * @param {HTMLElement} list
 * @param {Prompt[]} refusals
 * @param {Press} press
 */
export function drawRefusals(list, refusals, press) {
  drawWhole(list, refusals, press, (refusal, details) => buildRefusal(refusal, details, press));
}

/**
 * Keeps each item hidden until its details have come, so that nobody answers half a prompt.
 * @param {HTMLElement} list
 * @param {Prompt[]} prompts
 * @param {Press} press
 * @param {(prompt: Prompt, details: Details) => HTMLElement[]} build
 */
function drawWhole(list, prompts, press, build) {
  const create = () => Object.assign(make('li', ''), { hidden: true });
  drawList(list, prompts, create, (item, prompt) => {
    if (item.dataset.session) return;
    item.dataset.session = prompt.session;
    item.classList.toggle('deletes', prompt.deletes);
    awaited.set(prompt.id, (details) => {
      item.append(...build(prompt, details));
      for (const control of item.querySelectorAll('button')) control.ariaDescription = agentOf(prompt);
      item.hidden = false;
    });
    press({ action: 'details', ask: prompt.id });
  });
}

/**
 * @param {Prompt} prompt
 * @param {Details} details
 * @param {Handlers} handlers
 */
function buildPrompt(prompt, details, { press, open, openLabel }) {
  const left = make('span', 'age detail');
  showTimeLeft(left, prompt.expires);
  const approve = button('approve primary', 'Approve');
  guardPress(approve, () => press({ action: 'approve', ask: prompt.id }));
  const show = Object.assign(button('quiet', openLabel), { onclick: () => open(prompt) });
  const answers = make(
    'div',
    'answers',
    make('div', 'controls', approve, button('decline', 'Decline'), left, show),
    createReasonForm('Decline it'), // beside a write, "Send" would read as a yes
    buildGrants(prompt, press),
  );
  wireDecline(answers, (reason) => press({ action: 'decline', ask: prompt.id, reason }));
  const title = make('div', 'headline', make('h2', '', headlineOf(prompt)), buildSite(prompt));
  return [
    Object.assign(title, { role: 'alert' }),
    make('div', 'scene', buildStory(prompt, details), details.jpeg ? buildPicture(details.jpeg) : ''),
    make('div', 'writes', ...drawWrites(details.writes ?? [], false)),
    answers,
  ];
}

/**
 * @param {Prompt} refusal
 * @param {Details} details
 * @param {Press} press
 */
function buildRefusal(refusal, details, press) {
  const age = make('span', 'age detail ago');
  showAge(age, refusal.since);
  const dismiss = button('quiet', 'Dismiss');
  dismiss.onclick = () => press({ action: 'decline', ask: refusal.id });
  const title = make('h3', '', `${agentOf(refusal)} tried to ${deedOf(refusal)}`);
  return [
    make('div', 'headline', title, make('div', 'entry', buildSite(refusal), age, dismiss)),
    buildStory(refusal, details),
    make('div', 'writes', ...drawWrites(details.writes ?? [], true)),
    buildGrants(refusal, press),
  ];
}

/** @param {Prompt} prompt */
function buildSite({ site, identity }) {
  const parts = Object.entries({ on: site, as: identity });
  return make('p', 'where', ...parts.flatMap(([word, text]) => (text ? [` ${word} `, make('strong', '', text)] : [])));
}

/**
 * @param {Prompt} prompt
 * @param {Details} details
 */
function buildStory({ step, row }, { confirmation }) {
  const context = Object.entries({ 'Next to': row, 'Said yes to': confirmation }).flatMap(([label, text]) =>
    text ? [make('p', 'context', make('span', 'detail', label), make('bdi', '', text))] : [],
  );
  return make('div', 'story', make('p', 'deed', step || 'The page sent this by itself'), ...context);
}

/**
 * @param {Prompt} prompt
 * @param {Press} press
 */
function buildGrants({ id, choices }, press) {
  const offered = GRANTS.filter(({ choice }) => choices.includes(choice)).map(({ choice, label, hint }) => {
    const control = Object.assign(button('', label), { title: hint });
    guardPress(control, () => press({ action: choice, ask: id }));
    return control;
  });
  return make('p', 'offers', ...offered);
}
