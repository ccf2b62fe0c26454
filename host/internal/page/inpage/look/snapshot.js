// Renders the model as a snapshot: one line for each item.

import { headingLevel } from '../dom/controls.js';
import { frameIds } from '../dom/frames.js';
import { shape } from '../dom/query.js';
import { quote, withName } from '../dom/strings.js';
import { buildModel } from '../model/model.js';
import { Unseen } from './unseen.js';

/** @typedef {import('../model/items.js').Item} Item */

/** @type {Map<boolean, Unseen>} by withText, for the last snapshot of the whole document */
const unseen = new Map();

/** @param {import('../operations.js').Args<'snapshot'>} args */
export function snapshot({ options, ...request }) {
  Object.assign(shape(), request.shape);
  const { withText, budget, changes, baseline } = options;
  const model = buildModel(request, { withText, budget });
  if (!model) return {};
  const { items, leftOut, next } = model;
  const before = changes && baseline ? unseen.get(withText) : undefined;
  if (baseline) unseen.set(withText, new Unseen(leftOut));
  const { pieces, unchanged } = render(items, before);
  const earlier = [...unchanged, ...(before?.linesOfGone(items) ?? [])].join('');
  return { found: { pieces, earlier, leftOut: leftOut.filter((item) => item.kind !== 'group').length }, next };
}

/** @param {Element} frame */
function isUnloaded(frame) {
  if (!frameIds.has(frame)) return true;
  const blank = frame instanceof HTMLIFrameElement && frame.contentDocument?.URL === 'about:blank';
  return blank && /^https?:/.test(frame.src);
}

/** A frame's line is a piece by itself, for the host to put the frame's lines under.
 * `unchanged` has the lines that the last snapshot's budget left out and that have not changed since.
 * @param {Item[]} items @param {Unseen} [before] */
function render(items, before) {
  /** @type {Set<Item>} */
  const occupied = new Set();
  for (const item of items) {
    for (let group = item.kind === 'group' ? null : item.group; group && !occupied.has(group); group = group.group)
      occupied.add(group);
  }
  /** @type {Map<Item | null, string>} */
  const indents = new Map();
  /** @type {import('../dom/text.js').Piece[]} */
  const pieces = [];
  const unchanged = [];
  let text = '';
  for (const item of items) {
    const { role, name } = item;
    const indent = indents.get(item.group) ?? '';
    const silent =
      item.kind === 'group' && (!occupied.has(item) || (!name && /^(group|navigation|toolbar)$/.test(role)));
    if (occupied.has(item)) indents.set(item, silent ? indent : `${indent}  `);
    if (silent || (item.kind === 'heading' && !name)) continue;
    const head = `${indent}- ${withName(role, name)}`;
    if (item.kind === 'frame' && isUnloaded(item.element)) {
      text += `${head}: (not loaded; scroll_into_view() it)\n`;
      continue;
    }
    if (item.kind === 'frame') {
      pieces.push({ text }, { text: `${head}:`, frame: frameIds.get(item.element) });
      text = '';
      continue;
    }
    const whole = `${head}${tailOf(item)}\n`;
    text += whole;
    if (before?.isUnchanged(item)) unchanged.push(whole);
  }
  return { pieces: [...pieces, { text }], unchanged };
}

/** What follows an item's name. @param {Item} item */
function tailOf({ kind, element, ref, states, inferred, context }) {
  if (kind === 'heading') return ` level=${headingLevel(element) || 2}`;
  if (!ref) return kind === 'group' ? ':' : '';
  let tail = ` [ref=e${ref}]`;
  for (const state of states) tail += ` ${state}`;
  return `${tail}${inferred ? ' inferred' : ''}${context && ` in=${quote(context)}`}`;
}
