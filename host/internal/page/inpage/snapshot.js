// The second half of a snapshot: names, context, refs and lines.

import { drawnTick } from './classes.js';
import { allRoots, frameIds, quote, tidy } from './dom.js';
import { explainGlyph, inferName } from './infer.js';
import { topmostModal } from './look/veil.js';
import {
  approximateName,
  computedNameOf,
  contentName,
  hasComputedNames,
  isField,
  isWordy,
  nameIfSkipped,
  nameOf,
  settleRole,
} from './names.js';
import { issueRefs, writeRefs } from './refs.js';
import { areAlike, countHeld, partOfItsOwn, rowAround, rowText } from './rows.js';
import { locate } from './selectors.js';
import { statesOf } from './states.js';
import { leadingText } from './text.js';
import { dropZones, isTarget, listenerNodes, Walk } from './walk.js';

/** @typedef {import('./walk.js').Item} Item */
/** @typedef {{item: Item, role: string, name: string, label: string, inferred?: boolean, row?: Element, context?: string, ref?: number}} Line */
/** @typedef {{within?: string, withText: boolean, listeners: number[], drops: number[]}} Extent */
/** @typedef {Extent & {next: number, skip: number[], named?: [string, string][]}} Request */

/** @type {Item[]} kept between the two calls of the tree path */
let walked = [];

/** @param {Extent} extent @param {ParentNode[]} roots */
function walk({ within, withText, listeners, drops }, roots) {
  const nodes = (/** @type {number[]} */ ids) => ids.flatMap((id) => listenerNodes.get(id)?.deref() ?? []);
  for (const zone of nodes(drops)) dropZones.add(zone);
  const start = within ? locate(within) : (topmostModal(roots) ?? document.documentElement);
  return start ? new Walk(new WeakSet(nodes([...listeners, ...drops])), withText).from(start) : [];
}

/** The tree path's first call: the elements whose roles and names the host is to look up. @param {Extent} extent */
export function elementsToName(extent) {
  walked = walk(extent, allRoots());
  return walked.filter((item) => item.kind !== 'text').map((item) => item.element);
}

/** @param {Request} request */
export function snapshot(request) {
  const { lines, next } = nameItems(request);
  return { pieces: render(lines), next };
}

/** What a snapshot and a look share: each item with its role and name, and each control with its ref. @param {Request} request */
export function nameItems(request) {
  const roots = allRoots();
  const items = request.named ? walked : walk(request, roots);
  walked = [];
  let asked = 0;
  const lines = items.map((item) => nameItem(item, item.kind === 'text' ? undefined : request.named?.[asked++]));
  const controls = lines.filter((line) => isTarget(line.item));
  tellTwinsApart(controls);

  let next = request.next;
  const skip = new Set(request.skip);
  const fresh = () => {
    while (skip.has(next)) next++;
    return next++;
  };
  const targets = controls.map(({ item, label, row }) => ({ element: item.element, name: label, row }));
  for (const [index, ref] of issueRefs(targets, fresh).entries()) controls[index].ref = ref;
  writeRefs(
    controls.map((line) => line.item.element),
    roots,
  );
  return { lines, next };
}

/** @param {Item} item @param {[string, string] | undefined} fromTree @returns {Line} */
function nameItem(item, fromTree) {
  if (item.kind === 'text') return { item, role: 'text', name: item.text ?? '', label: '' };
  const element = /** @type {import('./names.js').Accessible} */ (item.element);
  const computed = fromTree ? tidy(fromTree[1]) || nameIfSkipped(element) : computedNameOf(element);
  const line = {
    item,
    role: settleRole(element, fromTree ? fromTree[0] : element.computedRole),
    name: computed,
    label: '',
  };
  if (item.kind === 'frame') return { ...line, role: 'iframe', name: approximateName(element) };
  if (item.kind === 'group') return { ...line, role: groupRole(element), name: computed || groupHeading(element) };
  if (!isTarget(item)) return line;

  line.label = nameOf(element, hasComputedNames && !fromTree ? computed : undefined);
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
 * @param {Line[]} lines */
function render(lines) {
  /** @type {Set<Item>} */
  const occupied = new Set();
  for (const { item } of lines) {
    for (let group = item.kind === 'group' ? null : item.group; group && !occupied.has(group); group = group.group)
      occupied.add(group);
  }
  /** @type {Map<Item | null, string>} */
  const indents = new Map();
  /** @type {import('./text.js').Piece[]} */
  const pieces = [];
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
    text += head;
    if (isTarget(item)) {
      text += ` [ref=e${line.ref}]${statesOfLine(line)}`;
      if (line.inferred) text += ' inferred';
      if (line.context) text += ` in=${quote(line.context)}`;
    } else if (item.kind === 'heading') {
      text += ` level=${Number(item.element.ariaLevel) || Number(item.element.localName[1]) || 2}`;
    } else if (item.kind === 'group') text += ':';
    text += '\n';
  }
  return [...pieces, { text }];
}
