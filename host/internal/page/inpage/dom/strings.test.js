import assert from 'node:assert/strict';
import { test } from 'node:test';
import { cut, isWordy, letters, quote, tidy, withName, withoutControlChars } from './strings.js';

test('tidy gives one line without icon glyphs or soft hyphens', () => {
  assert.equal(tidy(' \ue900 Ad\u00address\n\tbook\u200b '), 'Address book');
  assert.equal(tidy(null), '');
  assert.equal(tidy('abc def', 3), 'abc…');
});

test('a cut splits no character', () => {
  assert.equal(cut('a😀b', 2), 'a…');
  assert.equal(cut('ab', 2), 'ab');
});

test('quoted text cannot end its line, turn it round or command a terminal', () => {
  assert.equal(quote('a"\n\u2028\u202e\u001b\u009b'), String.raw`"a\"\n\u2028\u202e\u001b\u009b"`);
  assert.deepEqual([withName('button', 'a"'), withName('button', '')], [String.raw`button "a\""`, 'button']);
});

test('tabs and line ends are the only control characters that stay', () => {
  assert.equal(withoutControlChars('a\0\r\n\t\u001bb'), 'a\n\tb');
});

test('letters and digits of any script count as words', () => {
  assert.deepEqual(['×', '★ ', '3', '名'].map(isWordy), [false, false, true, true]);
  assert.equal(letters('É-mail 2: *'), 'émail2');
});
