// Counts nodes as DOM.performSearch does, which also sees into closed roots.

/** @param {(Document | ShadowRoot | Element)[]} roots */
export function countNodes(roots) {
  let count = 0;
  for (const root of roots) {
    const tops = root instanceof ShadowRoot ? root.childNodes : [document.documentElement];
    for (const top of tops) count += countFrom(top, document);
    count += countInFrames(root.querySelectorAll('iframe'));
  }
  return count;
}

/** @param {Node | null} top @param {Document} owner */
function countFrom(top, owner) {
  return top ? owner.evaluate('count(descendant-or-self::node())', top, null, XPathResult.NUMBER_TYPE).numberValue : 0;
}

/** Another frame's nodes may lack the aliases of forms.js, so none is used. @param {Iterable<HTMLIFrameElement>} frames */
function countInFrames(frames) {
  let count = 0;
  for (const { contentDocument: inner } of frames) {
    if (!inner) continue;
    const nested = Document.prototype.querySelectorAll.call(inner, 'iframe');
    count += countFrom(inner.documentElement, inner);
    count += countInFrames(/** @type {NodeListOf<HTMLIFrameElement>} */ (nested));
  }
  return count;
}
