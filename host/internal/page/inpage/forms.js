// A form's fields hide its members of the same name, in every world: with <input name=role>, form.role is that input.
// So script.go turns `.role` into `.$role` throughout this code, and here those aliases are defined.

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
