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

/** Keeps each value for as long as the returned function lives. @template K, V @param {(key: K) => V} compute @returns {(key: K) => V} */
export function memoized(compute) {
  const known = new Map();
  return (key) => {
    if (!known.has(key)) known.set(key, compute(key));
    return known.get(key);
  };
}

/** A Map that keeps no value alive, and forgets each key once its value is collected. @template K @template {object} V */
export class WeakValueMap {
  /** @type {Map<K, WeakRef<V>>} */
  #refs = new Map();
  #registry = new FinalizationRegistry((/** @type {K} */ key) => {
    if (!this.get(key)) this.#refs.delete(key);
  });

  get size() {
    return this.#refs.size;
  }

  /** @param {K} key */
  get(key) {
    return this.#refs.get(key)?.deref();
  }

  /** @param {K} key @param {V} value */
  set(key, value) {
    if (this.get(key) === value) return;
    this.#refs.set(key, new WeakRef(value));
    this.#registry.register(value, key);
  }
}
