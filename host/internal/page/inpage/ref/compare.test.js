import assert from 'node:assert/strict';
import { test } from 'node:test';
import { isSame, MAX_VIEW_TEXTS, withoutCounts } from './compare.js';

const among = (texts, values = [], key = 'Delete') => ({ key, around: [texts], values });
const same = (before, now, typed = []) => isSame(before, now, new Set(typed));

test('the texts around a control may come and go, but not change', () => {
  assert.ok(same(among(['Kettle']), among(['Saved', 'Kettle'])));
  assert.ok(same(among(['Saved', 'Kettle']), among(['Kettle'])));
  assert.ok(!same(among(['Name', 'Kettle']), among(['Name', 'Radio'])));
  assert.ok(!same(among(['Kettle']), among(['Kettle'], [], 'Edit')));
});

test('a new text may push the last one out of a full view', () => {
  const full = Array.from({ length: MAX_VIEW_TEXTS }, (_, index) => `text ${index}`);
  assert.ok(same(among(full), among(['Saved', ...full.slice(0, -1)])));
  assert.ok(!same(among(full), among(full.with(3, 'another'))));
});

test('a value tells records apart unless it was typed', () => {
  assert.ok(!same(among([], ['Kettle']), among([], ['Radio'])));
  assert.ok(same(among([], ['Kettle']), among([], ['Radio']), ['Radio']));
});

test('counts are dropped, and records, amounts and times kept', () => {
  for (const [one, other] of [
    ['Inbox (3)', 'Inbox (12)'],
    ['1–10 of 57', '11–20 of 56'],
    ['2 selected', '3 selected'],
    ['Saved at 9:05', 'Saved at 10:41:07'],
    ['Unread: 5', 'Unread: 9'],
  ])
    assert.equal(withoutCounts(one), withoutCounts(other));
  for (const text of [
    'Order 1042',
    'Invoice (41)',
    'Total: $5',
    'Refunded: 20',
    '20 euros',
    'Today at 10:30',
    '3 mars',
  ])
    assert.equal(withoutCounts(text), text);
});
