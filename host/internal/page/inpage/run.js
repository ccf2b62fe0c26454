// The world's entry point: runs one operation of api.js, and tells the host of any obstacle.

import { onDocument, onElement } from './api.js';
import { Obstacle } from './dom/obstacle.js';
import { watchPasswords } from './dom/passwords.js';
import { acceptForeignNodes } from './dom/realms.js';
import { recordText } from './dom/record.js';
import { connectedElementOf, handleOf } from './handles.js';
import { awaitFirstPaint } from './input/aim.js';
import { controlName } from './name/names.js';
import { hasComputedNames, NeedsTree, tree } from './name/tree.js';
import { watchTyping } from './ref/fingerprint.js';
import { recordFingerprints, takeOverRefs } from './ref/refs.js';
import { locate, refName } from './selector/selectors.js';
import { takeAlerts } from './settle/alerts.js';
import { expectChange } from './settle/change.js';
import { watchConfirmed } from './settle/confirmed.js';
import { forgetMissedTimers } from './settle/timers.js';
import { watchPage } from './settle/watch.js';
import { describeTarget } from './target/describe.js';
import { matching } from './widget/select/match.js';

export { onNodes } from './api.js';

/**
 * See request in world/operation.go.
 * @typedef {object} Request
 * @property {string} name
 * @property {('repeatable' | 'beforeInput' | 'onField')[]} [traits]
 * @property {unknown} args
 * @property {boolean} treeIsLive
 * @property {string} [selector]
 * @property {number} [handle]
 * @property {boolean} [exact]
 * @property {boolean} [wantsTarget]
 * @property {boolean} [wantsAlerts]
 * @property {boolean} [wantsName]
 * @property {boolean} [wantsRow]
 */
/** @typedef {{value?: unknown, obstacle?: Obstacle, handle?: number, repeat?: boolean, found?: unknown, alerts?: string[], name?: string, row?: string, inexact?: string}} Reply */
/**
 * How an operation's element was named.
 * @typedef {object} Target
 * @property {string} [selector] missing for a handle
 * @property {() => Element} findAgain after scrolling, which may redraw it. The host gets a handle to the last one found.
 */

/** @param {Request} request @returns {Promise<Reply & {wantsTree: boolean}>} */
export async function run(request) {
  const { traits = [], selector, handle } = request;
  const hasElement = selector !== undefined || handle !== undefined;
  tree.live = request.treeIsLive;
  if (traits.includes('beforeInput') && !hasComputedNames) await awaitFirstPaint();
  if (hasElement || traits.includes('beforeInput')) {
    recordFingerprints();
    forgetMissedTimers();
    watchPage(); // the next look tells what the action led to
  }
  const began = performance.now();
  /** @type {Reply} */
  const reply = {};
  try {
    if (hasElement) await runOnElement(request, reply);
    else {
      const work = () => /** @type {any} */ (onDocument)[request.name](request.args);
      reply.value = await (traits.includes('repeatable') ? repeatably(work) : work());
    }
  } catch (error) {
    if (error instanceof NeedsTree) reply.repeat = true;
    else if (error instanceof Obstacle) reply.obstacle = error;
    else throw error;
    if (reply.obstacle?.final === false) expectChange(performance.now() - began);
  }
  return { ...reply, wantsTree: tree.wanted && !tree.live };
}

/** @param {Request} request @param {Reply} reply gets the element's name even if the operation then fails */
async function runOnElement(request, reply) {
  const { name, args, traits, selector, handle = 0, exact = false, wantsName, wantsRow } = request;
  const forField = !!traits?.includes('onField');
  if (selector !== undefined) matching.exact = exact; // it holds for the rest of the action
  if (request.wantsAlerts) reply.alerts = takeAlerts();
  const find = () => {
    if (selector === undefined) return connectedElementOf(handle);
    const found = locate(selector, forField);
    if (exact && found.inexact) {
      const next = 'a replay takes no longer text in its place';
      throw new Obstacle('not_found', `${selector} matches only a part of ${found.inexact}`, next);
    }
    reply.inexact = found.inexact;
    return found.element;
  };
  if (wantsName && selector) reply.name = refName(selector);
  let element = repeatably(find);
  if (request.wantsTarget && selector) reply.found = describeTarget(element, selector, forField);
  if (wantsName) reply.name ||= controlName(element);
  if (wantsRow) reply.row = recordText(element);
  /** @type {Target} */
  const target = { selector, findAgain: () => (element = find()) };
  reply.value = await /** @type {any} */ (onElement)[name](element, args, target);
  reply.handle = handleOf(element);
}

/** @template T @param {() => T} work which may be broken off to have Chrome's tree started */
function repeatably(work) {
  tree.repeatable = true;
  try {
    return work();
  } finally {
    tree.repeatable = false;
  }
}

if (window !== top) acceptForeignNodes();
takeOverRefs();
watchTyping();
watchPasswords();
watchConfirmed();
