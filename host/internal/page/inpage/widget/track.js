// Following an element that the page draws anew.

import { lineage } from '../dom/walk.js';

/** Returns a function that finds the element, or the one that the page has drawn in its place. @param {Element} element */
export function track(element) {
  const line = lineage(element);
  const indexes = line.map((one) => [...(one.parentNode?.children ?? [])].indexOf(one));
  return () => {
    if (element.isConnected) return element;
    const kept = line.findIndex((one) => one.isConnected);
    /** @type {Element | null | undefined} */
    let found = line[kept];
    for (let level = kept - 1; level >= 0; level--) {
      const { id, localName } = line[level];
      found = (id && document.getElementById(id)) || found?.children[indexes[level]];
      if (found?.localName !== localName) found = undefined;
    }
    return found ?? element;
  };
}
