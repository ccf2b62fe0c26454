// The elements that hold frames.

/** @type {WeakMap<Element, string>} the id of the frame in each such element, as the host has told it */
export const frameIds = new WeakMap();
