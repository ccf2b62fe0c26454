// Drags within and between lists: where to let go, and where the item ended.

import { Obstacle } from '../dom/obstacle.js';
import { queryDeep } from '../dom/query.js';
import { makeOf } from '../dom/rows.js';
import { leadingText } from '../dom/text.js';
import { nextFrame } from '../dom/wait.js';
import { lineage } from '../dom/walk.js';
import { elementOf, handleOf } from '../handles.js';

/** How far from the target's middle each attempt lets go, as a share of its size in the direction of travel. */
const OVERSHOOT = [0.12, 0.42, 0.7];
const MAX_LEVELS = 5;

/**
 * @typedef {object} Move
 * @property {string} make the items' tag and class
 * @property {string} text of the item that moves
 * @property {string} targetText
 * @property {Element} list that contains the target
 * @property {string[]} order the texts of its items before the move
 * @property {number} wanted the target's index
 */

/** @type {Move | undefined} */
let move;

/** @param {Element} element */
function textOf(element) {
  return leadingText(element, 200);
}

/** @param {Element} list @param {string} make */
function itemsOf(list, make) {
  return [...list.children].filter((item) => makeOf(item) === make && item.getClientRects().length > 0);
}

/** The items around source and target, if they are of one make and the target's is in a list.
 * @param {Element} source @param {Element} target */
function itemsFor(source, target) {
  const [from, to] = [source, target].map((end) => lineage(end).slice(0, MAX_LEVELS));
  const pairs = from.flatMap((item) =>
    to
      .filter((other) => makeOf(other) === makeOf(item) && !other.contains(item) && !item.contains(other))
      .map((other) => [item, other]),
  );
  const isList = (/** @type {Element} */ item, /** @type {number} */ least) =>
    !!item.parentElement &&
    item.parentElement !== document.body &&
    itemsOf(item.parentElement, makeOf(item)).length >= least;
  const siblings = pairs.find(([item, other]) => item.parentElement === other.parentElement && isList(item, 2));
  const movable = pairs.find(
    ([item, other]) => item.matches('li,tr,[draggable=true],[role=listitem]') && isList(other, 1),
  );
  const alike = pairs.find(([item, other]) => item === source && other === target && item.classList.length > 0);
  // A card and a card in another column are a better pair than the two columns.
  return [siblings, movable, alike].filter((pair) => !!pair).sort((a, b) => from.indexOf(a[0]) - from.indexOf(b[0]))[0];
}

function noMove() {
  return new Obstacle('outcome_unknown', 'the list was replaced', 'look() before you repeat it', true);
}

/** Says whether a drag is a move in a list. @param {{source: number, target: number}} ends their handles */
export function planMove({ source, target }) {
  const [from, to] = [elementOf(source), elementOf(target)];
  const [item, other] = (from && to && itemsFor(from, to)) || [];
  move = undefined;
  if (!item || !other?.parentElement) return false;
  const [list, make, text] = [other.parentElement, makeOf(item), textOf(item)];
  const items = itemsOf(list, make);
  const order = items.map(textOf);
  // Items are told apart by their texts, since a page may draw them anew.
  if (!text || order.filter((each) => each === text).length > Number(item.parentElement === list)) return false;
  move = { make, text, targetText: textOf(other), list, order, wanted: items.indexOf(other) };
  return true;
}

function currentItems() {
  if (!move) return [];
  const { make, targetText } = move;
  if (!move.list.isConnected) {
    const target = queryDeep(make.split('.')[0]).find((item) => makeOf(item) === make && textOf(item) === targetText);
    move.list = target?.parentElement ?? move.list;
  }
  return itemsOf(move.list, make);
}

/**
 * Where to let go, from the corner of the list. It is measured before the item is lifted, which shifts the others.
 * @param {{source: number, attempt: number}} request
 */
export function dropOffset({ source, attempt }) {
  if (!move) throw noMove();
  const items = currentItems();
  const [at, slot] = [items.map(textOf).indexOf(move.text), items[Math.min(move.wanted, items.length - 1)]];
  const [box, frame] = [slot.getBoundingClientRect(), move.list.getBoundingClientRect()];
  const neighbour = items.find((item) => item !== slot)?.getBoundingClientRect();
  const sideways = !!neighbour && Math.abs(neighbour.y - box.y) < box.height / 2;
  const share = (at >= 0 && at < move.wanted ? 1 : -1) * OVERSHOOT[attempt];
  // A handle stays in its column.
  const grip = elementOf(source)?.getBoundingClientRect();
  const column = !sideways && grip && grip.x >= box.x && grip.right <= box.right ? grip : box;
  return {
    x: column.x + column.width / 2 + (sideways ? share * box.width : 0) - frame.x + move.list.scrollLeft,
    y: box.y + box.height / 2 + (sideways ? 0 : share * box.height) - frame.y + move.list.scrollTop,
  };
}

/** The point in this window that an offset now is, scrolling if it must. @param {{x: number, y: number}} offset */
export async function dropPoint({ x, y }) {
  if (!move) throw noMove();
  const { list } = move;
  const place = () => {
    const frame = list.getBoundingClientRect();
    return { x: frame.x + x - list.scrollLeft, y: frame.y + y - list.scrollTop };
  };
  const root = /** @type {Document} */ (list.getRootNode());
  const reaches = () => root.elementsFromPoint(place().x, place().y).some((hit) => list.contains(hit));
  if (!reaches()) {
    const items = currentItems();
    items[Math.min(move.wanted, items.length - 1)]?.scrollIntoView({
      block: 'center',
      inline: 'nearest',
      behavior: 'instant',
    });
    await nextFrame();
  }
  return place();
}

/** Where the item is once the list has come to rest. @param {{source: number}} request */
export async function moveOutcome({ source }) {
  if (!move) throw noMove();
  const { text, wanted, order } = move;
  const texts = () => currentItems().map(textOf);
  const sliding = () =>
    currentItems().some((item) => item.getAnimations().some((animation) => animation.playState === 'running'));
  for (let frames = 0; frames < 45 && (frames < 2 || sliding() || texts().indexOf(text) !== wanted); frames++)
    await nextFrame();
  const [now, at] = [texts(), texts().indexOf(text)];
  const [item, grip] = [currentItems()[at], elementOf(source)];
  return {
    at,
    wanted,
    reordered: at >= 0 && at !== order.indexOf(text),
    unchanged: now.join('\n') === order.join('\n'),
    // Only an item that was not drawn anew is sure to be gripped in the same place.
    grip: item && handleOf(grip && item.contains(grip) ? grip : item),
  };
}
