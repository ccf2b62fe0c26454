import assert from 'node:assert/strict';
import { test } from 'node:test';
import { stillMeans } from './lasting.js';

test('a value may be dressed, completed or masked', () => {
  for (const [confirmed, now] of [
    ['ada lovelace', 'Ada Lovelace'],
    ['1234.5', '$1,234.50'],
    ['1234.5', '1.234,50 €'],
    ['0301234567', '030 123 4567'],
    ['4242424242424242', '4242 4242 4242 4242'],
    ['4242424242424242', '•••• 4242'],
    ['Lond', 'London'],
  ])
    assert.ok(stillMeans(confirmed, now), `${confirmed} as ${now}`);
});

test('a value may not be wiped, cut or given another worth', () => {
  for (const [confirmed, now] of [
    ['Fjord Tools', ''],
    ['Fjord Tools', 'Fjord'],
    ['12.5', '125'],
    ['5', '15'],
    ['5', '-5'],
    ['???', ''],
  ])
    assert.ok(!stillMeans(confirmed, now), `${confirmed} as ${now}`);
});
