// The elements that hold frames.

/** @type {WeakMap<Element, string>} the id of the frame in each such element, as the host has told it */
export const frameIds = new WeakMap();

/** @type {Map<string, WeakRef<HTMLElement>>} */
const owners = new Map();

/** @param {string} id */
export function ownerOfFrame(id) {
  return owners.get(id)?.deref();
}

/** @param {string[]} ids @param {HTMLElement[]} elements */
export function addFrames(ids, ...elements) {
  for (const id of owners.keys()) if (!ownerOfFrame(id)) owners.delete(id);
  for (const [index, id] of ids.entries()) {
    frameIds.set(elements[index], id);
    owners.set(id, new WeakRef(elements[index]));
  }
}
