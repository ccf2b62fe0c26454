// A form's fields hide its members of the same name, in every world: with <input name=role>, form.role is that input.
// So internal/bundle turns `x.role` into `x.$role` for every member of elements, and the aliases are defined here.
// - Read an element's members with a dot. Destructuring and `x['role']` are not rewritten.
// - An object without this frame's Object.prototype, such as another frame's node or a match's `groups`, has no aliases.

/** @param {string[]} members */
export function aliasMembers(members) {
  for (const name of members) {
    // Nothing hides the members of any other object.
    Object.defineProperty(Object.prototype, `$${name}`, {
      configurable: true, // a later daemon installs into the same world
      get() {
        return this[name];
      },
      set(value) {
        this[name] = value;
      },
    });
    for (let owner = HTMLElement.prototype; owner; owner = Object.getPrototypeOf(owner)) {
      const member = Object.getOwnPropertyDescriptor(owner, name);
      if (member) Object.defineProperty(owner, `$${name}`, member);
    }
  }
}
