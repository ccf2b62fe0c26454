// Keeps answers that are costly to work out.

/** Keeps a value until the page's scripts can next run. @template T @param {() => T} compute @returns {() => T} */
export function untilChange(compute) {
  /** @type {T | undefined} */
  let value;
  return () => {
    if (value === undefined) {
      value = compute();
      queueMicrotask(() => (value = undefined));
    }
    return value;
  };
}

/** @template K, V @param {(key: K) => V} compute @returns {(key: K) => V} */
export function memoized(compute) {
  const known = new Map();
  return (key) => {
    if (!known.has(key)) known.set(key, compute(key));
    return known.get(key);
  };
}
