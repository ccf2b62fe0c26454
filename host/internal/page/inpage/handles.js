// Handles: numbers by which the host names an element again, in the later steps of one action.

import { Obstacle } from './dom/obstacle.js';

const MAX_HANDLES = 32;

/** @type {Map<number, WeakRef<Element>>} */
const elements = new Map();
let lastHandle = 0;

/** @param {Element} element @returns {number} good for the next few calls, in this document */
export function handleOf(element) {
  elements.set(++lastHandle, new WeakRef(element));
  elements.delete(lastHandle - MAX_HANDLES);
  return lastHandle;
}

/** @param {number} handle @returns {Element | undefined} even if it has left the page */
export function elementOf(handle) {
  return elements.get(handle)?.deref();
}

/** @param {number} handle */
export function connectedElementOf(handle) {
  const element = elementOf(handle);
  if (element?.isConnected) return element;
  throw new Obstacle('not_found', 'the element left the page', 'look() again', true);
}
