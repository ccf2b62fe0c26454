// Prepares a page for a screenshot, and labels the picture. Neither changes the page's markup.

import { boxesOf, intersect, outerBoxOf, overlaps, windowArea } from '../dom/boxes.js';
import { receiversOf } from '../dom/controls.js';
import { frameIds, ownerOfFrame } from '../dom/frames.js';
import { lineageAt } from '../dom/layers.js';
import { scrolls } from '../dom/panes.js';
import { queryDeep } from '../dom/query.js';
import { isVisible } from '../dom/visibility.js';
import { nextFrame } from '../dom/wait.js';
import { lineage } from '../dom/walk.js';
import { checkVisible, outOfFrame } from '../input/aim.js';
import { elementOfRef } from '../ref/refs.js';

/** @typedef {{x: number, y: number, width: number, height: number}} Box */

/** A pane that takes this share of the window is part of the page itself. */
const MAIN_PANE_SHARE = 0.2;
/** A virtual list would draw every row of a pane that grew without limit. */
const MAX_GROWTH = 30_000;

/** @type {Animation[]} */
let growths = [];
/** @type {Map<Element, ScrollToOptions>} */
const positions = new Map();

/** @param {Element} element */
function rememberPositions(element) {
  for (const outer of lineage(element)) {
    if (!positions.has(outer)) positions.set(outer, { top: outer.scrollTop, left: outer.scrollLeft });
  }
}

export async function restorePage() {
  for (const growth of growths) growth.cancel();
  growths = [];
  for (const [element, position] of positions) element.scrollTo({ ...position, behavior: 'instant' });
  positions.clear();
  await nextFrame();
}

/** The frames and scrolling panes that take up much of the window. */
export function mainPanes() {
  const share = (/** @type {Element} */ element) => {
    const { left, top, right, bottom } = intersect(element.getBoundingClientRect(), windowArea());
    return (Math.max(right - left, 0) * Math.max(bottom - top, 0)) / (innerWidth * innerHeight);
  };
  return queryDeep('body,body *,:host *')
    .filter((element) => frameIds.has(element) || (element !== document.scrollingElement && scrolls(element, 'y')))
    .filter((element) => share(element) >= MAIN_PANE_SHARE && isVisible(element));
}

/** Makes panes as tall as their content, until restorePage().
 * @param {Element[]} panes @param {Record<string, number>} inFrames how much each frame hides */
export async function growPanes(panes, inFrames) {
  let cut = false;
  for (const pane of panes.toReversed()) {
    const hidden = inFrames[frameIds.get(pane) ?? ''] ?? pane.scrollHeight - pane.clientHeight;
    cut ||= hidden > MAX_GROWTH;
    if (hidden > 1) grow(pane, Math.min(hidden, MAX_GROWTH));
  }
  if (growths.length) await nextFrame().then(nextFrame);
  return { hidden: (document.scrollingElement?.scrollHeight ?? 0) - innerHeight, cut };
}

/** An animation overrides styles with no mutation for the page to see. @param {Element} pane @param {number} extra */
function grow(pane, extra) {
  rememberPositions(pane);
  const line = lineage(pane).filter((outer) => outer instanceof HTMLElement);
  const bottom = pane.getBoundingClientRect().bottom;
  // What lies below the pane in each ancestor stays below it. An ancestor that another pane has grown needs less.
  const heights = line.map((outer) => {
    const below = outer.getBoundingClientRect().bottom - bottom;
    const grown = outer !== pane && outer.getAnimations().some((animation) => growths.includes(animation));
    return outer.offsetHeight + (grown ? Math.max(extra - below, 0) : extra);
  });
  for (const [i, outer] of line.entries()) {
    const height = outer === document.documentElement ? Math.max(heights[i], bottom + scrollY + extra) : heights[i];
    const style = { minHeight: `${height}px`, boxSizing: 'border-box' };
    growths.push(outer.animate([style, style], { fill: 'both' }));
  }
}

/** Brings an element into view until restorePage(). @param {Element} element @returns {Promise<Box>} */
export async function revealBox(element) {
  checkVisible(element);
  rememberPositions(element);
  element.scrollIntoView({ block: 'nearest', inline: 'nearest', behavior: 'instant' });
  await nextFrame();
  return outerBoxOf(element);
}

/** The panes to grow so that all of an element shows. @param {Element} element @param {boolean} withContent */
export function panesHiding(element, withContent) {
  const { height } = element.getBoundingClientRect();
  const around = lineage(element).filter((outer) => outer !== element && outer.clientHeight < height);
  const inside = withContent ? [element, ...queryDeep('*', element)] : [];
  return [...around.reverse(), ...inside].filter((pane) => pane !== document.scrollingElement && scrolls(pane, 'y'));
}

/** Where a frame's window lies in this one. @param {{frame: string}} args @returns {Box} */
export function frameBox({ frame }) {
  const owner = ownerOfFrame(frame);
  if (!owner) return { x: 0, y: 0, width: 0, height: 0 };
  return { ...outOfFrame(owner, { x: 0, y: 0 }), width: owner.clientWidth, height: owner.clientHeight };
}

/** Scrolling inside a frame also scrolls the panes around it. @param {{frame: string}} args */
export function rememberFrame({ frame }) {
  const owner = ownerOfFrame(frame);
  if (owner) rememberPositions(owner);
}

/** The element's first box, unless that is covered or scrolled out of its pane. @param {Element} element */
function shownBox(element) {
  const box = isVisible(element) && boxesOf(element)[0];
  if (!box) return undefined;
  if (overlaps(box, windowArea())) {
    const { left, top, right, bottom } = intersect(box, windowArea());
    const receivers = new Set([element, ...receiversOf(element)]);
    const onTop = [0.5, 0.1, 0.9].some((share) =>
      lineageAt({ x: left + (right - left) * share, y: top + (bottom - top) * share }).some((hit) =>
        receivers.has(hit),
      ),
    );
    return onTop ? box : undefined;
  }
  const clips = (/** @type {Element} */ outer) =>
    !outer.matches('html,body') &&
    getComputedStyle(outer).overflow !== 'visible' &&
    !overlaps(box, outer.getBoundingClientRect());
  return lineage(element).some(clips) ? undefined : box;
}

/** Where this document shows the controls with these refs, and its frames. @param {{refs: number[]}} request */
export function placeRefs({ refs }) {
  const labels = refs.flatMap((ref) => {
    const element = elementOfRef(ref);
    const box = element && shownBox(element);
    return box ? [{ text: `e${ref}`, x: box.x, y: box.y, width: box.width, height: box.height }] : [];
  });
  const frames = queryDeep('iframe,frame,object,embed').flatMap((owner) => {
    const id = frameIds.get(owner);
    return id && shownBox(owner) ? { id, ...frameBox({ frame: id }) } : [];
  });
  return { labels, frames };
}

/** Draws labels, whose boxes are in CSS pixels, on a picture that shows `width` of them across.
 * @param {{picture: string, format: string, width: number, labels: (Box & {text: string})[]}} request */
export async function drawLabels({ picture, format, width, labels }) {
  const bytes = Uint8Array.from(atob(picture), (char) => char.charCodeAt(0));
  const image = await createImageBitmap(new Blob([bytes]));
  const canvas = new OffscreenCanvas(image.width, image.height);
  const pen = /** @type {OffscreenCanvasRenderingContext2D} */ (canvas.getContext('2d'));
  const scale = image.width / width;
  const size = 11 * Math.max(scale, 1); // labels stay legible in a picture that was scaled down
  pen.drawImage(image, 0, 0);
  pen.font = `bold ${size}px sans-serif`;
  pen.textBaseline = 'top';
  pen.strokeStyle = '#c06';
  for (const box of labels) pen.strokeRect(box.x * scale, box.y * scale, box.width * scale, box.height * scale);
  for (const label of labels) {
    const x = Math.max(label.x * scale, 0);
    const y = Math.max(label.y * scale - size, 0);
    pen.fillStyle = '#c06';
    pen.fillRect(x, y, pen.measureText(label.text).width + 2, size + 1);
    pen.fillStyle = '#fff';
    pen.fillText(label.text, x + 1, y + 1);
  }
  return base64Of(await canvas.convertToBlob({ type: `image/${format}` }));
}

/** @param {Blob} blob @returns {Promise<string>} */
export function base64Of(blob) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).replace(/^.*?;base64,/, ''));
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(blob);
  });
}
