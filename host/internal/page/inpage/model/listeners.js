// The elements that have listeners. Only CDP can see those, so the host hands them in by their backend node ids.

import { WeakValueMap } from '../dom/cache.js';

/** @type {WeakValueMap<number, Element>} */
const byId = new WeakValueMap();

/** @type {WeakSet<Element>} those that listened for presses or drops at any snapshot or look */
export const everListening = new WeakSet();

/** @type {WeakSet<Element>} those that listened for drops. They are targets even if they only wrap other controls. */
export const dropZones = new WeakSet();

/** @param {number[]} ids @param {Node[]} nodes a document or a shadow root may listen too */
export function addListeners(ids, ...nodes) {
  for (const [index, node] of nodes.entries()) {
    if (!(node instanceof Element)) continue;
    byId.set(ids[index], node);
    everListening.add(node);
  }
}

/** The elements that listen now. @param {number[]} presses @param {number[]} drops */
export function listeningElements(presses, drops) {
  const elements = (/** @type {number[]} */ ids) => ids.flatMap((id) => byId.get(id) ?? []);
  for (const zone of elements(drops)) dropZones.add(zone);
  return new Set(elements([...presses, ...drops]));
}
