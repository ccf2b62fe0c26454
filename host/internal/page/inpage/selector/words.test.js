import assert from 'node:assert/strict';
import { test } from 'node:test';
import { nearest, Words } from './words.js';

test('words match a whole text, a part of it or nothing', () => {
  for (const [value, text, want] of [
    ['save', ' Save\n', 'whole'],
    ['Sign in', 'Signin', 'whole'],
    ["don't", 'Don’t', 'whole'],
    ['Email', 'Email *', 'whole'],
    ['Cards', '💳 Cards', 'whole'],
    ['a.b (c)', 'a.b (c)', 'whole'],
    ['a.b', 'axb', 'none'],
    ['Save', 'Save changes', 'part'],
    ['edit', 'Credit', 'none'],
    ['保存', '自动保存', 'part'],
    ['A long title that a look cut…', 'A long title that a look cut short', 'part'],
    ['"Save"', 'Save', 'whole'],
    ['"Save"', 'save', 'none'],
    ['"Save"', 'Save changes', 'none'],
    ['/^row \\d+$/i', 'Row 12', 'whole'],
    ['/\\d+/', 'Row 12', 'part'],
  ]) {
    const words = new Words(value);
    assert.equal(words.isAllOf(text) ? 'whole' : words.isPartOf(text) ? 'part' : 'none', want, `${value} in ${text}`);
  }
});

test('an exact text ignores case where a style has changed it', () => {
  assert.ok(new Words('"SAVE"').isAllOf('Save', true));
});

test('no words are no selector', () => {
  assert.throws(() => new Words('" "'), SyntaxError);
});

test('the nearest texts come first, each once', () => {
  assert.deepEqual(nearest('Save change', ['Quit', 'Save', 'Save changes', 'Save']), ['Save changes', 'Save']);
});
