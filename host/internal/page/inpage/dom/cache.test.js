import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setTimeout } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { untilChange, WeakValueMap } from './cache.js';

test('untilChange keeps a value until other code can run', async () => {
  let count = 0;
  const read = untilChange(() => ++count);
  assert.deepEqual([read(), read()], [1, 1]);
  await null;
  assert.equal(read(), 2);
});

test('a WeakValueMap forgets the keys of collected values', async () => {
  setFlagsFromString('--expose-gc');
  const collect = runInNewContext('gc');
  const [map, kept] = [new WeakValueMap(), {}];
  for (let key = 0; key < 100; key++) map.set(key, {});
  map.set(0, kept);
  for (let tries = 0; map.size > 1 && tries < 200; tries++) {
    await setTimeout(5);
    collect();
  }
  assert.equal(map.size, 1);
  assert.equal(map.get(0), kept);
});
