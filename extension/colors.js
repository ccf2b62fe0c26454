// Grey is left out: it is the colour of a group that nobody chose one for.
const COLORS = /** @type {const} */ (['blue', 'red', 'yellow', 'green', 'pink', 'purple', 'cyan', 'orange']);

/**
 * A workspace's colour depends on its name alone (FNV-1a), so it is the same in every browser and run.
 * @param {string} name
 */
export function colorOf(name) {
  let hash = 0x811c9dc5;
  for (const byte of new TextEncoder().encode(name)) hash = Math.imul(hash ^ byte, 0x01000193);
  return COLORS[(hash >>> 16) % COLORS.length] ?? 'blue';
}
