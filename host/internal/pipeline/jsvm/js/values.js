// Run-time types. The compiler has checked everything but values of type any.

/** @param {unknown} value */
function describe(value) {
  if (value === undefined) return 'missing';
  if (value === null) return 'null';
  return Array.isArray(value) ? 'a list' : typeof value === 'object' ? 'an object' : `a ${typeof value}`;
}

/**
 * Returns value as the given type, converting only where nothing is lost.
 * @param {unknown} value
 * @param {string} type
 * @param {string} label what to call the value in an error
 */
export function conform(value, type, label) {
  const kind = typeof value;
  if (type === 'any' || (type === 'list' && Array.isArray(value)) || (type === kind && value !== null)) return value;
  if (type === 'string' && (kind === 'number' || kind === 'boolean')) return String(value);
  if (type === 'number' && typeof value === 'string' && value.trim() !== '' && !Number.isNaN(+value)) return +value;
  if (/** @type {{handle?: string} | undefined} */ (value)?.handle === type) return value;
  throw new TypeError(`${label} must be of type ${type}, but is ${describe(value)}`);
}

/**
 * JSON for a report: it marks a cycle and hides secrets instead of failing.
 * @param {unknown} root
 * @param {string[]} secrets
 */
export function report(root, secrets) {
  /** @type {unknown[]} */
  const ancestors = [];
  return JSON.stringify(root, function (_key, value) {
    if (typeof value === 'string') return secrets.includes(value) ? '[secret]' : value;
    if (typeof value !== 'object' || value === null) return value ?? null;
    while (ancestors.length > 0 && ancestors.at(-1) !== this) ancestors.pop();
    if (ancestors.includes(value)) return '[circular]';
    ancestors.push(value);
    return value;
  });
}
