import assert from 'node:assert/strict';
import { test } from 'node:test';
import { isBlank, isMadeOf, joinsLines, missingCallingCode, readsAs, showsEnd } from './compare.js';

test('formatting leaves a text what it was', () => {
  for (const [value, wanted] of [
    ['(555) 123-4567', '5551234567'],
    ['555.123.4567', '5551234567'],
    ['+1 555 123 4567', '5551234567'],
    ['ABC', 'abc'],
    ['12 kg', '12'],
    ['12kg', '12'],
    ['1.234,50 €', '1234.5'],
    ['12.35', '12.349'],
  ])
    assert.ok(readsAs(value, wanted, ''), `${value} for ${wanted}`);
});

test('lost, leftover and added text does not', () => {
  for (const [value, wanted, before = ''] of [
    ['abc', 'abc123'],
    ['', 'abc'],
    ['125', '12.5'],
    ['12', '-12'],
    ['Bob Stoner', 'Bob Stone'],
    ['INV-1042', 'INV-104'],
    ['x new', 'new', 'x'],
  ])
    assert.ok(!readsAs(value, wanted, before), `${value} for ${wanted}`);
});

test('an empty mask is blank', () => {
  for (const value of ['', 'DD/MM/YYYY', '+1 (___) ___-____', '$0.00']) assert.ok(isBlank(value), value);
  for (const value of ['a', '$0.01', '+1 (2__)']) assert.ok(!isBlank(value), value);
});

test('an editor that draws some lines must show the last', () => {
  assert.ok(showsEnd('99x=1100y=2', 'x = 1\ny = 2\n', 'old'));
  assert.ok(!showsEnd('99x=1', 'x = 1\ny = 2', 'old'));
  assert.ok(!showsEnd('old', '', 'old'));
});

test('the calling code that a phone field left out', () => {
  assert.equal(missingCallingCode('020 7946 0958', '+44 20 7946 0958'), '44');
  assert.equal(missingCallingCode('020 7946 0959', '+44 20 7946 0958'), undefined);
  assert.equal(missingCallingCode('2079460958', '442079460958'), undefined);
});

test('a text that became chips', () => {
  assert.ok(isMadeOf('redgreenblue', ['green', 'red'], 'blue'));
  assert.ok(!isMadeOf('redgreenblue', ['red'], 'blue'));
  assert.ok(!isMadeOf('redgreen', ['red'], 'other'));
});

test('lost line breaks', () => {
  assert.ok(joinsLines('onetwo', 'one\ntwo'));
  assert.ok(joinsLines('one two\n', 'one\ntwo'));
  assert.ok(!joinsLines('one\n\ntwo\n', 'one\ntwo'));
  assert.ok(!joinsLines('one\ntwo', 'one\n\ntwo\n'));
});
