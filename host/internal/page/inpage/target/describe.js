// Describes an element so that a replay finds it again, or nothing. It runs inside every action, so it reads little.

import { isField } from '../dom/controls.js';
import { labelsOf } from '../dom/labels.js';
import { queryDeep } from '../dom/query.js';
import { areAlike, makeOf } from '../dom/rows.js';
import { linesOf } from '../dom/text.js';
import { isShown } from '../dom/visibility.js';
import { lineage } from '../dom/walk.js';
import { approximateName } from '../name/names.js';
import { parse, refsIn } from '../selector/syntax.js';
import { cellsOf, frameKind, hasCells, isIn, nameFor, partsAround, roleFor, rowFor, spelling } from './parts.js';

/** @typedef {import('./parts.js').Cell} Cell */

const TEST_IDS = ['data-testid', 'data-test-id', 'data-test', 'data-cy', 'data-qa'];
const NAMING = ['aria-label', 'placeholder', 'type', 'role'];
/** How many neighbouring rows show whether a column tells rows apart. */
const SAMPLE = 6;
/** How many twins are read closely. One that is missed makes a replay ambiguous, never wrong. */
const MAX_RIVALS = 50;
/** What changes by itself, and so names no record. */
const PASSING = /\d:\d\d|\bago\b|^(just now|today|yesterday)$/i;
const POSITION = /:(nth|first|last|only)-|\bnth\s*=|\[\s*(\d|last\(|position\()|[+~]\s*[\w.#*]/;
const GENERATED = /#[\w\\:-]*(\d{3}|[_-]\d|\\:)|^\s*id\s*=.*\d|[0-9a-f]{8}/;

/** A digit or a framework's mark shows that a counter or chance made it. @param {string | null} value */
function isStable(value) {
  return !!value && value.length <= 60 && !/[\d:«»]|^_r_|^(css|sc|jsx)-/.test(value);
}

/** @param {Element} element @param {string} name */
function attribute(element, name) {
  const value = element.getAttribute(name) ?? '';
  return `[${name}="${value.replace(/["\\]/g, '\\$&').replace(/\p{Cc}/gu, (char) => CSS.escape(char))}"]`;
}

/** CSS by the attributes that a person gave it. @param {Element} element */
export function identifiers(element) {
  const stable = (/** @type {string} */ name) => isStable(element.getAttribute(name));
  const value = element.matches('[type=radio],button') && stable('value') ? attribute(element, 'value') : '';
  return [
    ...TEST_IDS.filter(stable).map((name) => attribute(element, name)),
    ...(stable('id') ? [`#${CSS.escape(element.getAttribute('id') ?? '')}`] : []),
    ...['name', 'href'].filter(stable).map((name) => CSS.escape(element.localName) + attribute(element, name) + value),
  ];
}

/** @param {Element} element */
function classesOf(element) {
  return [...element.classList].filter(isStable).map((name) => `.${CSS.escape(name)}`);
}

/** CSS that says what the element is or lies in, the surest first. @param {Element} element */
function hintsFor(element) {
  const tag = CSS.escape(element.localName);
  const make = makeOf(element).slice(element.localName.length + 1);
  const outers = lineage(element).slice(1, 12);
  const marks = [...outers.flatMap(identifiers), ...outers.flatMap(classesOf)];
  return [...(isStable(make) ? [`${tag}.${CSS.escape(make)}`] : []), ...marks.map((mark) => `${mark} ${tag}`)];
}

/** The others that may have its role and name, judged by their markup. @param {Element} element @param {boolean} named */
function lookalikes(element, named) {
  const isLabelled = isField(element) && !element.matches('[type=submit],[type=button]');
  const said = (/** @type {Element} */ one) =>
    isLabelled
      ? labelsOf(one)[0]?.textContent?.trim()
      : one.textContent?.trim() || (one.getAttribute('value') ?? one.getAttribute('title'));
  const [own, size] = [said(element), element.childElementCount + 2];
  const isAlike = (/** @type {Element} */ other) =>
    other !== element &&
    other.childElementCount <= size &&
    (!named || said(other) === own) &&
    NAMING.every((name) => other.getAttribute(name) === element.getAttribute(name));
  const around = new Set(lineage(element));
  return queryDeep(CSS.escape(element.localName)).filter(
    (other) => isAlike(other) && !around.has(other) && !element.contains(other),
  );
}

/** @param {Element} row @param {'previousElementSibling' | 'nextElementSibling'} way @param {number} limit */
function beside(row, way, limit) {
  const rows = [];
  for (let other = row[way]; other && rows.length < limit; other = other[way]) {
    if (other.localName === row.localName) rows.push(other);
  }
  return rows;
}

/** The texts that name a row: those that the caller's selector did, or else the first ones, up to one that no neighbour shares.
 * @param {Element} row @param {Cell[]} cells @param {string} selector */
function keyOf(row, cells, selector) {
  const near = [...beside(row, 'previousElementSibling', SAMPLE / 2), ...beside(row, 'nextElementSibling', SAMPLE / 2)];
  const others = near.map((other) => cellsOf(other, other));
  const isShared = (/** @type {Cell} */ cell) => others.some((theirs) => hasCells(theirs, [cell]));
  const repeats = (/** @type {Cell} */ { column }) => {
    const texts = others.flatMap((theirs) => (column && theirs.find((cell) => cell.column === column)?.text) || []);
    return new Set(texts).size < texts.length;
  };
  const words = [...selector.matchAll(/"([^"]+)"|'([^']+)'|text=([^"'>][^>]*)/g)].map((m) =>
    (m[1] ?? m[2] ?? m[3]).trim(),
  );
  const named = words.flatMap((text) => cells.find((cell) => spelling(cell.text) === spelling(text)) ?? []);
  if (named.length && !named.every(isShared)) return named;
  const isPosition = (/** @type {Cell} */ { text, column = '' }, /** @type {number} */ index) =>
    !index &&
    /^\d{1,3}\.?$/.test(text) &&
    !/\bid\b/i.test(column) &&
    [0, 1].includes(Number(text) - beside(row, 'previousElementSibling', 1000).length);
  const lasting = cells.filter((cell, index) => !PASSING.test(cell.text) && !isPosition(cell, index));
  const first = lasting.findIndex((cell) => /\p{L}{2}/u.test(cell.text) && !isShared(cell) && !repeats(cell));
  const unshared = lasting.findIndex((cell) => !isShared(cell));
  // A first word that is not shared by chance, such as a status, gets the next one beside it.
  const isSure = others.length > 1 || first > 0 || /\d/.test(lasting[1]?.text ?? '0');
  const last = first < 0 ? (unshared < 0 ? 2 : unshared) : first + Number(!isSure);
  return lasting.length ? lasting.slice(0, last + 1) : cells.slice(0, 3);
}

/** Whether the element's own words say which record it is, as a title's link does. @param {Element} element @param {Element} row */
function namesItsRow(element, row) {
  const lines =
    element !== row && !isField(element) && !element.matches('button,[role=button]') ? linesOf(element) : [];
  if (!/\p{L}/u.test(lines[0] ?? '')) return false;
  return (
    linesOf(row)[0] === lines[0] ||
    (!!element.closest('th,h1,h2,h3,h4') && row.contains(element.closest('th,h1,h2,h3,h4')))
  );
}

/** The last step of the caller's own selector, if it may be kept. @param {string} selector @param {boolean} whole */
function writtenHint(selector, whole) {
  const kept = whole ? selector : (parse(selector).at(-1)?.source ?? '');
  const bare = kept.replace(/"[^"]*"|'[^']*'/g, '');
  return refsIn(selector).length || /^target=/.test(selector) || POSITION.test(bare) || GENERATED.test(bare)
    ? ''
    : kept;
}

/** See target.Found in Go.
 * @param {Element} found @param {string} selector by which it was found @param {boolean} forField */
export function describeTarget(found, selector, forField) {
  try {
    return describeFully(found, selector, forField);
  } catch {
    return { target: {}, tied: true }; // the action itself must not fail for the sake of its record
  }
}

/** @param {Element} found @param {string} selector @param {boolean} forField */
function describeFully(found, selector, forField) {
  const element = (!roleFor(found) && found.closest('a[href],button')) || found;
  const role = roleFor(element);
  let row = rowFor(element);
  // A widget's text is its value, and a box's is its content.
  const hasWords =
    role || !(forField || row === element || element.matches('body,html') || linesOf(element).length > 2);
  const isInferred = isField(element) && !approximateName(element) && identifiers(element).length > 0;
  const name = hasWords && !isInferred ? nameFor(element) : '';
  let rivals = lookalikes(element, !!name);
  const depth = row ? lineage(element).indexOf(row) : 0;
  const outerOf = (/** @type {Element} */ other) => {
    let outer = /** @type {Element | null} */ (other);
    for (let level = 0; level < depth; level++) outer = outer?.parentElement ?? null;
    return outer;
  };
  const rowLike = (/** @type {Element} */ other) => !!row && outerOf(other) !== row && areAlike(row, outerOf(other));
  const alone = !rivals.some(rowLike);
  const isLabelled =
    isField(element) && !!name && !element.matches('[type=submit],[type=button],[type=checkbox],[type=radio]');
  const isOwnRecord = !!row && alone && !!name && namesItsRow(element, row);
  if (isOwnRecord || (alone && isLabelled && !row?.matches('tr,[role=row]'))) row = undefined;

  const cells = row ? cellsOf(row, element) : [];
  let key = row ? keyOf(row, cells, selector) : [];
  if (key.length) {
    const words = key.flatMap(({ text }) => text.match(/[a-z\d]+/gi) ?? []);
    const mayFit = (/** @type {Element | null} */ outer) =>
      !outer || outer.localName !== row?.localName || words.every((word) => outer.textContent?.includes(word));
    rivals = rivals.filter((other) => mayFit(outerOf(other)));
  }
  const fits = (/** @type {Element} */ other) => {
    const theirs = key.length ? rowFor(other) : undefined;
    const sameRow = !key.length || (!!theirs && hasCells(cellsOf(theirs, other), key));
    return sameRow && (!name || spelling(nameFor(other)) === spelling(name));
  };
  rivals = rivals
    .slice(0, 10 * MAX_RIVALS)
    .filter(isShown)
    .slice(0, MAX_RIVALS)
    .filter(fits);
  if (rivals.some(rowLike)) {
    key = cells.filter(({ text }) => !PASSING.test(text));
    rivals = rivals.filter(fits);
  }

  const parts = partsAround(element);
  const part =
    parts.find((one) => /^dialog\b/.test(one)) ??
    (isOwnRecord ? parts.find((one) => /^table\b/.test(one)) : undefined) ??
    (rivals.length ? parts.find((one) => !rivals.some((other) => isIn(other, one))) : undefined);
  rivals = rivals.filter((other) => isIn(other, part));

  const tells = (/** @type {string} */ css) => element.matches(css) && !rivals.some((other) => other.matches(css));
  const isSameLink = (/** @type {Element} */ other) =>
    !key.length &&
    /^[^#]+$/.test(element.getAttribute('href') ?? '') &&
    other.getAttribute('href') === element.getAttribute('href');
  let hint = '';
  if (rivals.length || !name) {
    const written = name ? '' : writtenHint(selector, !key.length);
    hint =
      identifiers(element).find(tells) ||
      (key.length && rivals.length ? '' : written) ||
      hintsFor(element).find(tells) ||
      '';
    hint ||= rivals.some(rowLike) ? '' : writtenHint(selector, true);
  }
  const tied = !hint && !rivals.every(isSameLink);
  const target = {
    role,
    name,
    row: key,
    in: part,
    frame: frameKind(),
    selector: hint || (role ? '' : CSS.escape(element.localName)),
  };
  return { target, cells, tied, alone };
}
