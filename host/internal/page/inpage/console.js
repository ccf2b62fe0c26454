// Writes out the objects of a console call. It runs in the page's own world, so it calls no getter and no toString().

const MAX_DEPTH = 6;
/** More than the host keeps of a message. */
const MAX_CHARS = 4100;

/** @param {unknown[]} values @returns {string[]} */
export function expand(...values) {
  let left = MAX_CHARS;

  /** @param {any} value @param {object[]} outer @returns {string} */
  function write(value, outer) {
    const plain = plainText(value);
    if (plain !== undefined) {
      left -= plain.length + 2;
      return plain.slice(0, MAX_CHARS);
    }
    if (outer.includes(value)) return '[circular]';
    const list = Array.isArray(value) || value instanceof Set || ArrayBuffer.isView(value);
    const parts = [];
    for (const [key, inner] of entriesOf(value)) {
      if (left <= 0 || outer.length >= MAX_DEPTH) {
        parts.push('…');
        break;
      }
      const line = [...outer, value];
      left -= 2;
      parts.push(list ? write(inner, line) : `${write(key, line)}: ${write(inner, line)}`);
    }
    return list ? `[${parts.join(', ')}]` : `{${parts.join(', ')}}`;
  }

  return values.map((value) => write(value, []));
}

/** @param {unknown} value @returns {string | undefined} undefined for a value that has parts */
function plainText(value) {
  if (typeof value === 'function') return '[function]';
  if (typeof value !== 'object' || value === null) return String(value);
  if (value instanceof Error) return `${value.name}: ${value.message}`;
  if (value instanceof Date) return String(value.toJSON());
  if (value instanceof RegExp || value instanceof URL) return String(value);
  if (value instanceof Node) return `<${value.nodeName.toLowerCase()}>`;
  return value instanceof Window ? '[window]' : undefined;
}

/** @param {any} value @returns {Iterable<[unknown, unknown]>} */
function* entriesOf(value) {
  if (value instanceof Map || value instanceof Set || value instanceof Uint8Array) return yield* value.entries();
  for (const key of Object.keys(value)) {
    const property = Object.getOwnPropertyDescriptor(value, key);
    yield [key, property?.get ? '[getter]' : property?.value];
  }
}
