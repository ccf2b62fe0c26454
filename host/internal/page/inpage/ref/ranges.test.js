import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Ranges } from './ranges.js';

test('a run of any length is stored once', () => {
  const ranges = new Ranges(2);
  for (let number = 5; number <= 50_000; number++) ranges.add(number);
  assert.equal(ranges.runs.length, 1);
  assert.deepEqual(
    [4, 5, 50_000, 50_001].map((number) => ranges.has(number)),
    [false, true, true, false],
  );
});

test('gaps stay out, and the oldest run goes first', () => {
  const ranges = new Ranges(2);
  for (const number of [1, 3, 4, 6]) ranges.add(number);
  assert.deepEqual(
    [1, 2, 3, 4, 5, 6].filter((number) => ranges.has(number)),
    [3, 4, 6],
  );
});
