import { nodesOf } from './define.js';

const items = /** @type {const} */ ({ list: 'list' });
const position = /** @type {const} */ ({ list: 'list', index: 'number' });

const list = nodesOf('list');
list('create', 'A new, empty list.', {}, 'list', () => []);
list('add', 'Appends an item in place.', { ...items, item: 'any' }, {}, (i) => i.list.push(i.item));
list('set', 'Replaces an item in place.', { ...position, value: 'any' }, {}, (i) => {
  // Walking a longer gap could not be interrupted at the run's time limit.
  if (!Number.isInteger(i.index) || i.index < 0 || i.index > i.list.length + 1e6) {
    throw new RangeError(`${i.index} is not a position in the list`);
  }
  i.list[i.index] = i.value;
});
list('get', 'The item at an index, counted from 0.', position, 'any', (i) => i.list[i.index]);
list('remove', 'Takes an item out in place, and gives it.', position, 'any', (i) => i.list.splice(i.index, 1)[0]);
list('length', 'The number of items.', items, 'number', (i) => i.list.length);
list('join', 'The items as one string.', { ...items, separator: 'string?' }, 'string', (i) => i.list.join(i.separator));
list('includes', 'Whether the item is in the list.', { ...items, item: 'any' }, 'boolean', (i) =>
  i.list.includes(i.item),
);
list('slice', 'A copy from `start` up to `end`.', { ...items, start: 'number?', end: 'number?' }, 'list', (i) =>
  i.list.slice(i.start, i.end),
);
list('concat', "A new list of both lists' items.", { a: 'list', b: 'list' }, 'list', ({ a, b }) => a.concat(b));
list('reverse', 'A reversed copy.', items, 'list', (i) => i.list.slice().reverse());
list('sort', 'A copy sorted as strings, so 10 comes before 9.', items, 'list', (i) => i.list.slice().sort());

const whole = /** @type {const} */ ({ object: 'object' });
const keyed = /** @type {const} */ ({ object: 'object', key: 'string' });
const chosen = /** @type {const} */ ({ object: 'object', keys: 'list' });

// Keys are data: "constructor" and "__proto__" must not reach the prototype.
const object = nodesOf('object');
object('create', 'A new, empty object.', {}, 'object', () => ({}));
object('get', 'The value of a key.', keyed, 'any', (i) =>
  Object.hasOwn(i.object, i.key) ? i.object[i.key] : undefined,
);
object('has', 'Whether the key is there.', keyed, 'boolean', (i) => Object.hasOwn(i.object, i.key));
object('set', 'Sets a key in place.', { ...keyed, value: 'any' }, {}, (i) =>
  Object.defineProperty(i.object, i.key, { value: i.value, enumerable: true, writable: true, configurable: true }),
);
object('delete', 'Removes a key in place.', keyed, {}, (i) => delete i.object[i.key]);
object('keys', 'The keys.', whole, 'list', (i) => Object.keys(i.object));
object('values', 'The values.', whole, 'list', (i) => Object.values(i.object));
object('entries', 'A list of `[key, value]` pairs.', whole, 'list', (i) => Object.entries(i.object));
object('length', 'The number of keys.', whole, 'number', (i) => Object.keys(i.object).length);
object('copy', 'A shallow copy.', whole, 'object', (i) => ({ ...i.object }));
object('merge', 'A new object of both; `b` wins.', { a: 'object', b: 'object' }, 'object', ({ a, b }) => ({
  ...a,
  ...b,
}));
object('pick', 'A copy with only these keys.', chosen, 'object', (i) => {
  const present = i.keys.map(String).filter((key) => Object.hasOwn(i.object, key));
  return Object.fromEntries(present.map((key) => [key, i.object[key]]));
});
object('omit', 'A copy without these keys.', chosen, 'object', (i) => {
  const dropped = new Set(i.keys.map(String));
  return Object.fromEntries(Object.entries(i.object).filter(([key]) => !dropped.has(key)));
});
object('entriesToObject', 'An object from `[key, value]` pairs.', { entries: 'list' }, 'object', ({ entries }) =>
  Object.fromEntries(/** @type {[string, unknown][]} */ (entries)),
);

const anything = /** @type {const} */ ({ value: 'any' });

const json = nodesOf('json');
json('parse', 'The value that JSON text describes.', { value: 'string' }, 'any', ({ value }) => JSON.parse(value));
json('stringify', 'The value as JSON text.', anything, 'string', ({ value }) => JSON.stringify(value ?? null));
json('clone', 'A deep copy.', anything, 'any', ({ value }) => JSON.parse(JSON.stringify(value ?? null)));
json('isObject', 'True for an object, but not for a list or null.', anything, 'boolean', ({ value }) => {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
});
json('isArray', 'True for a list.', anything, 'boolean', ({ value }) => Array.isArray(value));
json('isString', 'True for a string.', anything, 'boolean', ({ value }) => typeof value === 'string');
json('isNumber', 'True for a number.', anything, 'boolean', ({ value }) => typeof value === 'number');
json('isBoolean', 'True for a boolean.', anything, 'boolean', ({ value }) => typeof value === 'boolean');
json('isNull', 'True for null, but not for a missing value.', anything, 'boolean', ({ value }) => value === null);
