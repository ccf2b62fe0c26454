// The elements that contain frames.

import { WeakValueMap } from './cache.js';

/** @type {WeakMap<Element, string>} the id of the frame in each such element, as the host has told it */
export const frameIds = new WeakMap();

/** @type {WeakValueMap<string, HTMLElement>} */
const owners = new WeakValueMap();

/** @param {string} id */
export function ownerOfFrame(id) {
  return owners.get(id);
}

/** @param {string[]} ids @param {HTMLElement[]} elements */
export function addFrames(ids, ...elements) {
  for (const [index, id] of ids.entries()) {
    frameIds.set(elements[index], id);
    owners.set(id, elements[index]);
  }
}
