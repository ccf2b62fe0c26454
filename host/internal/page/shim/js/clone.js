// Writes what `postMessage` can carry as JSON, and reads it back. Any value that JSON lacks is [kind, ...parts].

import { base64 } from './newtab.js';

/** @typedef {null | boolean | number | string | any[]} Encoded */

const ERRORS = ['EvalError', 'RangeError', 'ReferenceError', 'SyntaxError', 'TypeError', 'URIError'];

/** @param {Uint8Array} bytes */
const textOf = (bytes) => btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(''));
/** @param {string} text */
const bytesOf = (text) => Uint8Array.from(atob(text), (char) => char.charCodeAt(0));

/**
 * @param {unknown} value
 * @param {unknown[]} shared objects for which the reader has its own, in the same order
 * @returns {{data: Encoded, ready: Promise<unknown>}} The data is whole once its blobs have been read.
 */
export function encode(value, shared) {
  const seen = new Map(shared.map((object, index) => [object, index]));
  /** @type {Promise<unknown>[]} */
  const reading = [];
  /** @param {any} each @returns {Encoded} */
  function walk(each) {
    if (each === null || ['string', 'boolean'].includes(typeof each) || Number.isFinite(each)) return each;
    if (typeof each === 'number' || typeof each === 'bigint') return [typeof each, `${each}`];
    if (typeof each !== 'object') return ['undefined'];
    if (seen.has(each)) return ['seen', seen.get(each)];
    seen.set(each, seen.size);
    if (each instanceof Date) return ['Date', `${+each}`];
    if (each instanceof RegExp) return ['RegExp', each.source, each.flags];
    if (each instanceof Error) return ['Error', each.name, each.message];
    if (each instanceof ArrayBuffer) return ['ArrayBuffer', textOf(new Uint8Array(each))];
    if (ArrayBuffer.isView(each)) {
      return ['view', textOf(new Uint8Array(each.buffer, each.byteOffset, each.byteLength)), each.constructor.name];
    }
    if (each instanceof Blob) {
      const blob = ['Blob', '', each.type, each instanceof File ? each.name : null];
      reading.push(base64(each).then((content) => (blob[1] = content)));
      return blob;
    }
    if (each instanceof Event)
      return ['Event', each.type, walk(Reflect.get(each, 'detail') ?? Reflect.get(each, 'data'))];
    if (each instanceof Map) return ['Map', ...[...each].map(([key, member]) => [walk(key), walk(member)])];
    if (each instanceof Set || Array.isArray(each))
      return [each instanceof Set ? 'Set' : 'Array', ...Array.from(each, walk)];
    return ['Object', ...Object.entries(each).map(([key, member]) => [key, walk(member)])];
  }
  return { data: walk(value), ready: Promise.allSettled(reading) };
}

/** @type {Record<string, (...parts: any[]) => unknown>} */
const LEAVES = {
  Date: (time) => new Date(Number(time)),
  RegExp: (source, flags) => new RegExp(source, flags),
  Error: (name, message) => new (ERRORS.includes(name) ? Reflect.get(window, name) : Error)(message),
  ArrayBuffer: (text) => bytesOf(text).buffer,
  view: (text, kind) =>
    /^(DataView|(Big)?(Int|Uint|Float)\d+(Clamped)?Array)$/.test(kind)
      ? new (Reflect.get(window, kind))(bytesOf(text).buffer)
      : undefined,
  Blob: (text, type, name) =>
    name === null ? new Blob([bytesOf(text)], { type }) : new File([bytesOf(text)], name, { type }),
};

/**
 * The data comes from another page, and may be anything.
 * @param {Encoded} data
 * @param {unknown[]} shared
 * @returns {any}
 */
export function decode(data, shared) {
  const seen = [...shared];
  /** @template T @param {T} made */
  const note = (made) => {
    seen.push(made);
    return made;
  };
  /** @param {Encoded} each @returns {any} */
  function walk(each) {
    if (!Array.isArray(each)) return typeof each === 'object' ? null : each;
    const [kind, ...parts] = each;
    if (kind === 'number') return Number(parts[0]);
    if (kind === 'bigint') return BigInt(parts[0]);
    if (kind === 'seen') return Number.isInteger(parts[0]) ? seen[parts[0]] : undefined;
    if (Object.hasOwn(LEAVES, kind)) return note(LEAVES[kind](...parts));
    if (kind === 'Map') return parts.reduce((map, [key, member]) => map.set(walk(key), walk(member)), note(new Map()));
    if (kind === 'Set') return parts.reduce((set, member) => set.add(walk(member)), note(new Set()));
    if (kind === 'Array') {
      const list = note(/** @type {unknown[]} */ ([]));
      for (const member of parts) list.push(walk(member));
      return list;
    }
    if (kind === 'Event') {
      const event = note(new CustomEvent(parts[0]));
      const detail = walk(parts[1]);
      return Object.defineProperties(event, { detail: { value: detail }, data: { value: detail } });
    }
    if (kind !== 'Object') return undefined;
    const object = note({});
    // Assigning would take "__proto__" for the prototype.
    for (const [key, member] of parts) {
      Object.defineProperty(object, key, { value: walk(member), writable: true, enumerable: true, configurable: true });
    }
    return object;
  }
  return walk(data);
}
