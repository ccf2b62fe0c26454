// A node that the world first met from another frame has that frame's classes, as has all that is reached through it.

/** Makes `instanceof` go by a class's name for such nodes. The page's own classes are not touched. */
export function acceptForeignNodes() {
  Object.defineProperty(Node, Symbol.hasInstance, {
    configurable: true,
    /** @this {Function} @param {any} candidate */
    value(candidate) {
      if (!candidate?.nodeType) return false;
      if (Object.prototype.isPrototypeOf.call(Node.prototype, candidate)) {
        return Object.prototype.isPrototypeOf.call(this.prototype, candidate);
      }
      for (let kind = Object.getPrototypeOf(candidate); kind; kind = Object.getPrototypeOf(kind)) {
        if (kind.constructor.name === this.name) return true;
      }
      return false;
    },
  });
}
