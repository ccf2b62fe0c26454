// A look at one document: its lines, and the messages since the last look.

import { allRoots } from '../dom.js';
import { isField } from '../names.js';
import { locate } from '../selectors.js';
import { nameItems, statesOfLine } from '../snapshot.js';
import { Layout } from './layout.js';
import { nest } from './lines.js';
import { findVeil, topmostModal } from './veil.js';
import { watchPage } from './watch.js';

const TICKED_ROLES = /^(checkbox|radio|switch)$/;

/** @param {import('../snapshot.js').Request & {whole: boolean}} request `whole` is for a search */
export function look(request) {
  const { lines: named, next } = nameItems(request);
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
  return { ...layOut(known, request), messages: watchPage().takeMessages(), title: document.title, next };
}

/** @param {import('./layout.js').Known} known @param {{within?: string, whole: boolean}} request */
function layOut(known, { within, whole }) {
  const root = document.documentElement;
  if (!root) return { lines: [] };
  if (within) return { lines: new Layout(known, { whole: true }).linesOf(locate(within)) };
  const veil = findVeil(topmostModal(allRoots()));
  if (!veil) return { lines: new Layout(known, { whole }).linesOf(root) };
  const above = new Layout(known, { veil, whole });
  const lines = above.linesOf(root);
  // What fills the window and covers nothing is the application itself, or its background.
  if (!above.covered || !lines.length)
    return { lines: new Layout(known, { whole }).linesOf(root), covered: above.covered };
  if (!whole) return { lines, blocked: true };
  const behind = new Layout({ controls: new Map(), groups: known.groups }, { veil, behind: true, whole }).linesOf(root);
  return {
    lines: [...lines, ...nest({ depth: 0, text: '! behind that, and not usable now:', inWindow: false }, behind).lines],
  };
}
