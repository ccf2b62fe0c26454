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
    ['/don’t/', 'don’t', 'whole'],
    ['Ren\u00e9e', 'Rene\u0301e', 'whole'],
    ['"Rene\u0301e"', 'Ren\u00e9e', 'whole'],
    ['Pay 40 now', 'Pay \u206840\u2069 now', 'whole'],
    ['Pay 1 200', 'Pay 1\u202f200', 'whole'],
    ['file A-1', '\ufb01le Ａ\u20111', 'whole'],
    ['More...', 'More…', 'whole'],
    ['iptal', 'İPTAL', 'whole'],
    ['106', '10⁶', 'none'],
    ['INV-104', 'INV-1042', 'none'],
    ['INV-104', 'INV-104-B', 'none'],
    ['INV-104', 'INV-104A', 'none'],
    ['INV-104', 'INV-10 4', 'none'],
    ['INV-104', 'Void INV-104, 250 due.', 'part'],
    ['SKU-A', 'SKU-A1', 'none'],
    ['104', '2104', 'none'],
    ['1042', 'INV-1042', 'part'],
    ['12', '12.5', 'none'],
    ['5', '12.5', 'none'],
    ['Pay 1', 'Pay 1\u00a0200', 'none'],
    ['3', '共3件', 'part'],
    ['A long title of order 10…', 'A long title of order 1042', 'part'],
  ]) {
    const words = new Words(value);
    assert.equal(words.isAllOf(text) ? 'whole' : words.isPartOf(text) ? 'part' : 'none', want, `${value} in ${text}`);
  }
});

test('an exact text ignores case where a style has changed it', () => {
  assert.ok(new Words('"SAVE"').isAllOf('Save', true));
});

test('a count or "(required)" leaves a name the same, and other additions do not', () => {
  const texts = ['Email (required)', 'Email (3)', 'Email (work)', 'Email (1042)', 'Email 2'];
  assert.deepEqual(
    texts.filter((text) => new Words('Email').isNearlyAllOf(text)),
    texts.slice(0, 2),
  );
});

test('a text that only shares some letters is not near', () => {
  assert.deepEqual(nearest('Delete', ['Select', 'Let the defaults be completed later', 'Deleted']), ['Deleted']);
});

test('no words are no selector', () => {
  assert.throws(() => new Words('" "'), SyntaxError);
});

test('the nearest texts come first, each once', () => {
  assert.deepEqual(nearest('Save change', ['Quit', 'Save', 'Save changes', 'Save']), ['Save changes', 'Save']);
});
