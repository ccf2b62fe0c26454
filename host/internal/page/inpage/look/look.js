// A look at one document: its lines, and the messages since the last look.

import { isField } from '../dom/controls.js';
import { shape } from '../dom/query.js';
import { findVeil } from '../dom/veil.js';
import { connectedElementOf } from '../handles.js';
import { watchPage } from '../settle/watch.js';
import { Distant } from './distant.js';
import { Layout } from './layout.js';
import { harmless, nest } from './lines.js';
import { nameItems, statesOfLine } from './snapshot.js';

const TICKED_ROLES = /^(checkbox|radio|switch)$/;

/** @type {Distant | undefined} kept while the host looks names up */
let distant;

/** @param {import('../operations.js').Args<'look'>} args */
export function look({ options, ...walk }) {
  const request = { ...walk, ...options, withText: false };
  Object.assign(shape(), request.shape);
  const { room: budget, fresh } = request;
  const veil = request.within || !document.documentElement ? undefined : findVeil();
  if (!request.named)
    distant = budget ? new Distant({ budget, fresh, large: shape().large }, veil?.element) : undefined;
  const items = nameItems(request, distant?.closed);
  if (!items) return {};
  const { lines: named, next } = items;
  /** @type {import('./layout.js').Known} */
  const known = { controls: new Map(), groups: new Map() };
  for (const line of named) {
    const { item, role, name, ref, inferred } = line;
    if (item.kind === 'group') known.groups.set(item.element, { role, name });
    if (!ref) continue;
    const states = statesOfLine(line).replace(/ collapsed(?=[^"]*$)/, '');
    const field = isField(item.element) || TICKED_ROLES.test(role);
    known.controls.set(item.element, { ref, role: role === 'generic' ? '' : role, name, states, inferred, field });
  }
  const seen = layOut(known, veil, request);
  if (!seen.blocked) distant?.keep();
  const gone = seen.blocked ? [] : distant?.gone.map(harmless);
  return { found: { ...seen, gone, messages: watchPage().takeMessages(), title: document.title }, next };
}

/** @param {import('./layout.js').Known} known @param {import('../dom/veil.js').Veil | undefined} veil
 * @param {{within: number, whole: boolean}} request */
function layOut(known, veil, { within, whole }) {
  const root = document.documentElement;
  if (!root) return { lines: [] };
  if (within) return { lines: new Layout(known, { whole: true }).linesOf(connectedElementOf(within)) };
  if (!veil) return { lines: new Layout(known, { whole, distant }).linesOf(root) };
  const above = new Layout(known, { veil, whole, distant });
  const lines = above.linesOf(root);
  // What fills the window and covers nothing is the application itself, or its background.
  if (!above.covered || !lines.length)
    return { lines: new Layout(known, { whole, distant }).linesOf(root), covered: above.covered };
  if (!whole) return { lines, blocked: true };
  const behind = new Layout({ controls: new Map(), groups: known.groups }, { veil, behind: true, whole }).linesOf(root);
  return {
    lines: [...lines, ...nest({ depth: 0, text: '! behind that, and not usable now:', inWindow: false }, behind).lines],
  };
}
