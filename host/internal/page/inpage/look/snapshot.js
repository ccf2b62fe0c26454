// The second half of a snapshot: names, context, refs and lines.

import { isField } from '../dom/controls.js';
import { frameIds } from '../dom/frames.js';
import { allRoots, shape } from '../dom/query.js';
import { areAlike, countHeld, partOfItsOwn, rowAround, rowText } from '../dom/rows.js';
import { isWordy, quote, tidy } from '../dom/strings.js';
import { leadingText } from '../dom/text.js';
import { drawnTick } from '../name/classes.js';
import { explainGlyph, inferName } from '../name/infer.js';
import { approximateName, computedNameOf, contentName, nameIfSkipped, nameOf, settleRole } from '../name/names.js';
import { statesOf } from '../name/states.js';
import { askChrome } from '../name/tree.js';
import { issueRefs, writeRefs } from '../ref/refs.js';
import { listItems } from './listing.js';
import { Unseen } from './unseen.js';
import { isTarget } from './walk.js';

/** @typedef {import('./walk.js').Item} Item */
/** @typedef {{item: Item, role: string, name: string, label: string, inferred?: boolean, row?: Element, context?: string, ref?: number}} Line */
/** @typedef {import('../name/plain.js').Naming} Naming */
/** @typedef {import('./listing.js').Extent & {next: number, skip: number[], changes?: boolean, baseline?: boolean}} Request
 * `baseline` marks a snapshot of the whole document that the next may be compared with */

/** @type {Map<boolean, Unseen>} by withText, for the last snapshot of the whole document */
const unseen = new Map();

/** @param {import('../operations.js').Args<'snapshot'>} args */
export function snapshot({ options, ...walk }) {
  const request = { ...walk, ...options };
  Object.assign(shape(), request.shape);
  const named = nameItems(request);
  if (!named) return {};
  const { lines, leftOut, next } = named;
  const before = request.changes && request.baseline ? unseen.get(request.withText) : undefined;
  if (request.baseline) unseen.set(request.withText, new Unseen(leftOut));
  const { pieces, unchanged } = render(lines, before);
  const earlier = [...unchanged, ...(before?.linesOfGone(lines.map((line) => line.item)) ?? [])].join('');
  return { found: { pieces, earlier, leftOut: leftOut.filter((item) => item.kind !== 'group').length }, next };
}

/** What a snapshot and a look share: each item with its role and name, and each control with its ref.
 * It returns nothing if the host must first look up elementsToName(). @param {Request} request @param {import('./listing.js').Skipped} [skipped] */
export function nameItems(request, skipped) {
  const roots = allRoots();
  const listing = listItems(request, roots, skipped);
  if (!listing) return undefined;
  const { items, namings, leftOut } = listing;
  let asked = 0;
  const lines = items.map((item, at) => nameItem(item, namings[at], namings[at] ?? request.named?.[asked++]));
  const controls = lines.filter((line) => isTarget(line.item));
  tellTwinsApart(controls);

  let next = request.next;
  const skip = new Set(request.skip);
  const fresh = () => {
    while (skip.has(next)) next++;
    return next++;
  };
  const targets = controls.map(({ item, label, row }) => ({ element: item.element, name: label, row }));
  for (const [index, ref] of issueRefs(targets, fresh, leftOut.length > 0 || !!skipped?.size).entries())
    controls[index].ref = ref;
  writeRefs(
    controls.map((line) => line.item.element),
    roots,
  );
  return { lines, leftOut, next };
}

/** @param {Item} item @param {Naming | undefined} plain @param {Naming | undefined} known plain, or from the host @returns {Line} */
function nameItem(item, plain, known) {
  if (item.kind === 'text') return { item, role: 'text', name: item.text ?? '', label: '' };
  const { element } = item;
  const computed = plain?.[1] ?? (known ? tidy(known[1]) || nameIfSkipped(element) : computedNameOf(element));
  const role = settleRole(element, known ? known[0] : askChrome(element).computedRole);
  const line = { item, role, name: computed, label: '' };
  if (item.kind === 'frame') return { ...line, role: 'iframe', name: approximateName(element) };
  if (item.kind === 'group') return { ...line, role: groupRole(element), name: computed || groupHeading(element) };
  if (!isTarget(item)) return line;

  line.label = nameOf(element, plain || !known ? computed : undefined);
  if (item.kind === 'stand-in') line.role = settleRole(subjectOf(item), null);
  if (item.kind === 'clickable' && !/^(cell|gridcell|columnheader|heading|img|listitem|menu|row)$/.test(line.role))
    line.role = 'generic';
  if (line.role === 'generic' || line.role === 'button') line.role = drawnTick(element)?.role ?? line.role;
  if (!line.name && !isField(element)) line.name = contentName(element);
  const name = line.name ? explainGlyph(element, line.name) : inferName(subjectOf(item));
  if (name === line.name) return line;
  return { ...line, name, inferred: true };
}

/** @param {Line} line */
export function statesOfLine({ item, role, name }) {
  return statesOf(subjectOf(item), role, name);
}

/** A label stands in for its hidden input, whose state it shows. @param {Item} item */
function subjectOf({ kind, element }) {
  return (kind === 'stand-in' && /** @type {HTMLLabelElement} */ (element).control) || element;
}

/** @param {Element} element */
function groupRole(element) {
  const explicit = element.role?.toLowerCase().match(/^[a-z]+/)?.[0];
  return explicit ?? { nav: 'navigation', fieldset: 'group' }[element.localName] ?? element.localName;
}

/** @param {Element} element */
function groupHeading(element) {
  const heading = element.matches('dialog,form,[role*=dialog]') && element.querySelector('h1,h2,h3,h4,[role=heading]');
  return heading ? leadingText(heading, 60) : '';
}

/** Gives each of several like controls the text of the largest part of the page that holds no other.
 * @param {Line[]} controls */
function tellTwinsApart(controls) {
  /** @type {Map<string, Line[]>} */
  const families = new Map();
  for (const line of controls) {
    const key = `${line.role} ${line.name}`;
    const family = families.get(key);
    if (family) family.push(line);
    else families.set(key, [line]);
  }
  for (const twins of families.values()) {
    if (twins.length === 1) addRowOfIcon(twins[0]);
    if (twins.length < 2 || leadToOnePlace(twins)) continue;
    const held = countHeld(twins.map((twin) => twin.item.element));
    for (const twin of twins) addContext(twin, held);
  }
}

/** An icon says nothing of its row, even when no other is like it. @param {Line} line */
function addRowOfIcon(line) {
  const { element } = line.item;
  if (isWordy(line.label) || (line.name && (isField(element) || line.role === 'switch' || line.role === 'checkbox')))
    return;
  const row = rowAround(element);
  if (row) line.context = rowText(row, element);
}

/** @param {Line[]} twins */
function leadToOnePlace(twins) {
  const href = twins[0].item.element.getAttribute('href');
  const real = !!href && href !== '#' && !href.startsWith('javascript:');
  return real && twins.every((twin) => twin.item.element.getAttribute('href') === href);
}

/** @param {Line} twin @param {Map<Element, number>} held how many of the twins each element holds */
function addContext(twin, held) {
  const { element, heading } = twin.item;
  const row = partOfItsOwn(element, held);
  const text = rowText(row, element);
  if (text) twin.row = row;
  const own = text || isField(element) ? '' : leadingText(element, 48);
  twin.context = text || (own !== twin.name && own) || textBefore(row) || (heading ? leadingText(heading, 48) : '');
}

/** In a flat list, a row's text stands before its control. @param {Element} element */
function textBefore(element) {
  for (let node = element.previousSibling, steps = 0; node && steps < 4; node = node.previousSibling, steps++) {
    if (node instanceof Element && (node.matches('button,input,a') || !node.checkVisibility())) continue;
    if (
      node instanceof Element &&
      (node.querySelector('button,input,select') || (element.children.length && areAlike(element, node)))
    )
      break;
    const text = node instanceof Element ? leadingText(node, 48) : node instanceof Text ? tidy(node.data, 48) : '';
    if (isWordy(text)) return text;
  }
  return '';
}

/** @param {Element} frame */
function isUnloaded(frame) {
  if (!frameIds.has(frame)) return true;
  const blank = frame instanceof HTMLIFrameElement && frame.contentDocument?.URL === 'about:blank';
  return blank && /^https?:/.test(frame.src);
}

/** A frame's line is a piece by itself, for the host to put the frame's lines under.
 * Unchanged are the lines that an earlier budget left out, and that are as they were then.
 * @param {Line[]} lines @param {Unseen} [before] */
function render(lines, before) {
  /** @type {Set<Item>} */
  const occupied = new Set();
  for (const { item } of lines) {
    for (let group = item.kind === 'group' ? null : item.group; group && !occupied.has(group); group = group.group)
      occupied.add(group);
  }
  /** @type {Map<Item | null, string>} */
  const indents = new Map();
  /** @type {import('../dom/text.js').Piece[]} */
  const pieces = [];
  const unchanged = [];
  let text = '';
  for (const line of lines) {
    const { item, role, name } = line;
    const indent = indents.get(item.group) ?? '';
    const silent =
      item.kind === 'group' && (!occupied.has(item) || (!name && /^(group|navigation|toolbar)$/.test(role)));
    if (occupied.has(item)) indents.set(item, silent ? indent : `${indent}  `);
    if (silent || (item.kind === 'heading' && !name)) continue;
    const head = `${indent}- ${role}${name && ` ${quote(name)}`}`;
    if (item.kind === 'frame' && isUnloaded(item.element)) {
      text += `${head}: (not loaded; scroll_into_view() it)\n`;
      continue;
    }
    if (item.kind === 'frame') {
      pieces.push({ text }, { text: `${head}:`, frame: frameIds.get(item.element) });
      text = '';
      continue;
    }
    const whole = `${head}${tailOf(line)}\n`;
    text += whole;
    if (before?.isUnchanged(item)) unchanged.push(whole);
  }
  return { pieces: [...pieces, { text }], unchanged };
}

/** What follows a line's name. @param {Line} line */
function tailOf(line) {
  const { item, ref, inferred, context } = line;
  if (isTarget(item))
    return ` [ref=e${ref}]${statesOfLine(line)}${inferred ? ' inferred' : ''}${context ? ` in=${quote(context)}` : ''}`;
  if (item.kind === 'heading')
    return ` level=${Number(item.element.ariaLevel) || Number(item.element.localName[1]) || 2}`;
  return item.kind === 'group' ? ':' : '';
}
