// A look at one document: its lines, and the messages since the last look.

import { shape } from '../dom/query.js';
import { findVeil } from '../dom/veil.js';
import { connectedElementOf } from '../handles.js';
import { buildModel } from '../model/model.js';
import { takeAlerts } from '../settle/alerts.js';
import { watchPage } from '../settle/watch.js';
import { Distant } from './distant.js';
import { Layout } from './layout.js';
import { escapeText, nest } from './lines.js';

/** @type {Distant | undefined} kept while the host looks names up */
let distant;

/** @param {import('../operations.js').Args<'look'>} args */
export function look({ options, ...request }) {
  Object.assign(shape(), request.shape);
  const { room: budget, fresh, whole } = options;
  const part = request.within ? connectedElementOf(request.within) : undefined;
  const veil = part || !document.documentElement ? undefined : findVeil();
  if (!request.named)
    distant = budget ? new Distant({ budget, fresh, large: shape().large }, veil?.element) : undefined;
  const model = buildModel(request, { skipped: distant?.omitted });
  if (!model) return {};
  const { items, next } = model;
  const seen = layOut(items, part, veil, whole);
  if (!seen.blocked) distant?.keep();
  const gone = seen.blocked ? [] : distant?.gone.map(escapeText);
  return {
    found: { ...seen, gone, messages: watchPage().takeMessages(), alerts: takeAlerts(), title: document.title },
    next,
  };
}

/** @param {import('../model/items.js').Item[]} items @param {Element | undefined} part
 * @param {import('../dom/veil.js').Veil | undefined} veil @param {boolean} whole */
function layOut(items, part, veil, whole) {
  const root = document.documentElement;
  if (!root) return { lines: [] };
  if (part) return { lines: new Layout(items, { whole: true }).linesOf(part) };
  if (!veil) return { lines: new Layout(items, { whole, distant }).linesOf(root) };
  const above = new Layout(items, { veil, whole, distant });
  const lines = above.linesOf(root);
  // What fills the window and covers nothing is the application itself, or its background.
  if (!above.covered || !lines.length)
    return { lines: new Layout(items, { whole, distant }).linesOf(root), covered: above.covered };
  if (!whole) return { lines, blocked: true };
  const groups = items.filter((item) => item.kind === 'group');
  const behind = new Layout(groups, { veil, behind: true, whole }).linesOf(root);
  return {
    lines: [...lines, ...nest({ depth: 0, text: '! behind that, and not usable now:', inWindow: false }, behind).lines],
  };
}
