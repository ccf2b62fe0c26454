// Counts the agents, in the page's header and title.

import { find, make } from './dom.js';
import { hasEnded } from './roster.js';

/** @import { Prompt } from './prompt.js' */
/** @import { Workspace } from './roster.js' */

/** @param {{workspaces: Workspace[], prompts: Prompt[]}} state */
export function drawSummary({ workspaces, prompts }) {
  const live = workspaces.flatMap(({ sessions }) => sessions).filter((card) => !hasEnded(card));
  const agents = live.filter(({ state }) => state !== 'recording');
  const asking = agents.filter(
    ({ id, requests }) => requests.length > 0 || prompts.some(({ session }) => session === id),
  ).length;
  const troubled = agents.filter(({ trouble }) => trouble).length;
  const parts = [
    { count: asking, what: 'waiting for you', tone: 'warn' },
    { count: troubled, what: 'in trouble', tone: 'bad' },
    { count: agents.length, what: agents.length === 1 ? 'agent' : 'agents', tone: '' },
    { count: agents.filter(({ state, trouble }) => state === 'busy' && !trouble).length, what: 'working', tone: '' },
    { count: agents.filter(({ paused }) => paused).length, what: 'paused', tone: '' },
  ].filter(({ count }) => count > 0);
  find('#summary').replaceChildren(
    ...parts.flatMap(({ count, what, tone }, index) => [
      index > 0 ? ' · ' : '',
      make('span', tone, `${count} ${what}`),
    ]),
  );
  if (parts.length === 0) find('#summary').append('No agent running');
  setTitle(asking + troubled > 0 ? `(${asking + troubled}) ${asking > 0 ? 'Needs you' : 'In trouble'}` : '');
}

/**
 * Takes the counts away, since they are not known.
 * @param {string} reason
 */
export function clearSummary(reason) {
  find('#summary').replaceChildren();
  setTitle(reason);
}

/** @param {string} news */
function setTitle(news) {
  document.title = news ? `${news} · webhelm` : 'webhelm';
}
