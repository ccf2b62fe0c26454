// Stands in for the objects of a window of the same origin that only the host can reach. A sign-in popup that has come
// back to its opener's site may call `opener.signedIn(token)`. Calls and assignments are sent there, in order. Nothing
// can wait for an answer, so what is read comes from an outline that the other window made of itself.

/**
 * A value, or an object. One that is `partial` has more members than those listed, and may be a function.
 * @typedef {{value?: unknown, members?: Record<string, Outline>, list?: boolean, partial?: boolean}} Outline
 * @typedef {(string | number)[]} Path Names, from the window or from the result of the call with that number.
 * @typedef {{assign: (path: Path, value: unknown) => void, call: (path: Path, args: unknown[]) => number}} Sender
 */

const MAX_DEPTH = 3;
const MAX_MEMBERS = 3000;
const MAX_TEXT = 10_000;
const UNKNOWN = { partial: true };

/** Outlines a window's own variables, and runs no getter of the page's. @param {Window} page @returns {Outline} */
export function outlineOf(page) {
  let room = MAX_MEMBERS;
  /** @param {unknown} value @param {number} depth @returns {Outline} */
  function outline(value, depth) {
    if (value === null || ['undefined', 'boolean', 'number'].includes(typeof value)) return { value };
    if (typeof value === 'string') return value.length > MAX_TEXT ? UNKNOWN : { value };
    const list = Array.isArray(value);
    if (depth === 0 || typeof value !== 'object' || !(list || Object.getPrototypeOf(value) === Object.prototype)) {
      return UNKNOWN;
    }
    const size = Object.keys(value).length;
    if (size > room) return UNKNOWN;
    room -= size;
    return { list, members: membersOf(value, depth - 1) };
  }
  /** @param {object} object @param {number} depth */
  function membersOf(object, depth) {
    return Object.fromEntries(
      Object.keys(object).map((key) => {
        const described = Object.getOwnPropertyDescriptor(object, key) ?? {};
        return [key, 'value' in described ? outline(described.value, depth) : UNKNOWN];
      }),
    );
  }
  /** @param {object | null} object @param {string[]} names */
  const pick = (object, names) => Object.fromEntries(names.map((name) => [name, outline(Object(object)[name], 0)]));
  const { document } = page;
  const body = { partial: true, members: pick(document.body, ['textContent', 'innerText', 'innerHTML']) };
  return {
    members: {
      ...membersOf(page, MAX_DEPTH),
      ...pick(page, ['name', 'origin']),
      document: { partial: true, members: { ...pick(document, ['URL', 'title', 'domain', 'readyState']), body } },
    },
  };
}

/**
 * @param {Outline} outline
 * @param {Path} path
 * @param {Sender} sender
 * @param {object} [own] members that this window can serve itself
 * @returns {any}
 */
export function mirror({ value, members, list, partial }, path, sender, own) {
  if (!members && !partial) return value;
  const known = Object.assign(list ? [] : {}, own);
  for (const [key, member] of Object.entries(members ?? {}))
    Reflect.set(known, key, mirror(member, [...path, key], sender));
  /** @type {ProxyHandler<any>['set']} */
  const set = (_target, key, given) => {
    if (typeof key === 'string') sender.assign([...path, key], given);
    return Reflect.set(known, key, given);
  };
  if (!partial) return new Proxy(known, { set });
  return new Proxy(() => {}, {
    set,
    get(target, key) {
      if (Object.hasOwn(known, key)) return Reflect.get(known, key);
      if (key === Symbol.toPrimitive)
        throw new TypeError(`webhelm relays this window, and cannot read ${path.join('.')} in it`);
      if (typeof key === 'symbol' || ['then', 'toJSON', 'call', 'apply', 'bind'].includes(key))
        return Reflect.get(target, key);
      return mirror(UNKNOWN, [...path, key], sender);
    },
    apply: (_target, _self, args) => mirror(UNKNOWN, [sender.call(path, args)], sender),
  });
}
