// Lays the sessions out: those in trouble first, then the others by workspace, and last those that have ended.

import { colorOf } from '../colors.js';
import { button, drawList, find, make, setCutText, setText } from './dom.js';
import { hasEnded, nameOf } from './roster.js';
import { showAge } from './time.js';

/** @import { Card, Press, Workspace } from './roster.js' */

/**
 * @typedef {object} Handlers
 * @property {Press} press
 * @property {() => HTMLElement} create Makes a session's element.
 * @property {(element: HTMLElement, card: Card) => void} draw
 * @property {(card: Card) => string} [linkTo] The address of a session's own page.
 */

/** The daemon's limit, in workspace/ledger.go. */
const MAX_CAPACITY = 64;
/** How many more tabs are proposed for a workspace that is full. */
const MORE_TABS = 4;

const WAY_BACK =
  'An agent goes on by starting a new session, which may have the same name. Saved logins are kept. ' +
  'If it worked in your own browser, open that first.';

/**
 * @param {HTMLElement} container
 * @param {Workspace[]} workspaces
 * @param {Handlers} handlers
 */
export function drawWorkspaces(container, workspaces, handlers) {
  if (container.childElementCount === 0) container.append(createTroubled(), make('div', 'by-workspace'), createEnded());
  const cards = workspaces.flatMap(({ sessions }) => sessions);
  const { press, create, draw } = handlers;

  const troubled = cards.filter(({ trouble }) => trouble);
  find('.troubled', container).hidden = troubled.length === 0;
  drawList(find('.troubled .sessions', container), troubled, create, draw);

  const busyFirst = workspaces.toSorted((a, b) => Math.sign(b.sessions.length) - Math.sign(a.sessions.length));
  drawList(find('.by-workspace', container), busyFirst, createWorkspace, (element, workspace) => {
    element.dataset.color = colorOf(workspace.id);
    element.ariaLabel = workspace.id;
    setCutText(find('.workspace-name', element), workspace.id);
    drawCapacity(element, workspace, press);
    const others = workspace.sessions.filter((card) => !card.trouble && !hasEnded(card));
    drawList(find('.sessions', element), others, create, draw);
  });

  drawEnded(find('.ended', container), cards.filter(hasEnded), handlers);
}

function createTroubled() {
  return make('section', 'troubled', make('h2', '', 'In trouble'), make('ul', 'sessions'));
}

function createWorkspace() {
  const meter = Object.assign(make('meter', ''), { ariaLabel: 'Tabs in use' });
  const name = make('h2', 'workspace-name');
  const heading = make('div', 'heading', name, make('span', 'capacity detail'), meter, button('resize quiet'));
  const field = Object.assign(make('input', ''), { type: 'number', min: '1', max: `${MAX_CAPACITY}`, required: true });
  const label = make('label', '', 'Tabs that its agents may have open', field);
  const form = Object.assign(make('form', 'resizing', label, make('button', 'primary', 'Save')), { hidden: true });
  return make('section', 'workspace', heading, form, make('ul', 'sessions'));
}

/**
 * @param {HTMLElement} element
 * @param {Workspace} workspace
 * @param {Press} press
 */
function drawCapacity(element, { id, capacity, used }, press) {
  const full = used >= capacity;
  element.classList.toggle('full', full);
  setText(
    find('.capacity', element),
    `${full ? 'Full: ' : ''}${used} of ${capacity} ${capacity === 1 ? 'tab' : 'tabs'}`,
  );
  Object.assign(find('meter', element), { max: capacity, value: used });

  const [opener, form] = [find('.resize', element), find('.resizing', element)];
  const field = /** @type {HTMLInputElement} */ (find('input', form));
  const setOpen = (/** @type {boolean} */ open) => {
    form.hidden = !open;
    opener.ariaExpanded = String(open);
    (open ? field : opener).focus();
  };
  setText(opener, full && capacity < MAX_CAPACITY ? 'Raise limit' : 'Set limit');
  Object.assign(opener, { ariaDescription: id, ariaExpanded: String(!form.hidden) });
  opener.onclick = () => {
    field.valueAsNumber = full ? Math.min(used + MORE_TABS, MAX_CAPACITY) : capacity;
    setOpen(Boolean(form.hidden));
  };
  form.onsubmit = (event) => {
    event.preventDefault();
    press({ action: 'resize', workspace: id, capacity: field.valueAsNumber });
    setOpen(false);
  };
}

function createEnded() {
  const heading = make('div', 'heading', make('h2', '', 'Ended'), button('remove-all', 'Remove all'));
  return make('section', 'ended card', heading, make('p', 'detail', WAY_BACK), make('ul', ''));
}

function createEndedRow() {
  const words = make('a', '', make('span', 'agent'), make('span', 'doing detail'), make('span', 'age detail ago'));
  return make('li', '', words, button('quiet', 'Remove'));
}

/**
 * @param {HTMLElement} section
 * @param {Card[]} cards
 * @param {Handlers} handlers
 */
function drawEnded(section, cards, { press, linkTo }) {
  const remove = (/** @type {Card} */ { id }) => press({ action: 'stop', session: id });
  section.hidden = cards.length === 0;
  Object.assign(find('.remove-all', section), { hidden: cards.length < 2, onclick: () => cards.forEach(remove) });
  drawList(find('ul', section), cards, createEndedRow, (row, card) => {
    if (linkTo) find('a', row).setAttribute('href', linkTo(card));
    setCutText(find('.agent', row), nameOf(card));
    setCutText(find('.doing', row), card.doing);
    showAge(find('.age', row), card.since);
    Object.assign(find('button', row), { ariaDescription: nameOf(card), onclick: () => remove(card) });
  });
}
