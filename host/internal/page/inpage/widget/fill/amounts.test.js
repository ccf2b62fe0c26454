import assert from 'node:assert/strict';
import { test } from 'node:test';
import { amountOf, amountsIn, digitsFromTheRight, judgeAmount, markIn, markOf, withMark } from './amounts.js';

test("a caller's amount has one reading, or is no amount", () => {
  const table = {
    12.5: 12.5,
    '12,50': 12.5,
    '-$1,234.56': -1234.56,
    1250: 1250,
    '1,250': undefined,
    '1.2.3': undefined,
    '12 kg': undefined,
    '': undefined,
  };
  for (const [text, worth] of Object.entries(table)) assert.equal(amountOf(text), worth, text);
});

test("what a field's text may be worth", () => {
  for (const [text, mark, readings] of [
    ['1.234,56 €', undefined, [1234.56]],
    ["CHF 1'234.50", undefined, [1234.5]],
    ['1\u202f234,5', undefined, [1234.5]],
    ['12,34,567.00', undefined, [1234567]],
    ['1.250', undefined, [1.25, 1250]],
    ['1.250', ',', [1250]],
    ['1.250', '.', [1.25]],
    ['0,125', undefined, [0.125]],
    ['1.250.000', undefined, [1250000]],
    ['−3,5', undefined, [-3.5]],
    ['($12.50)', undefined, [-12.5]],
    ['12,50-', undefined, [-12.5]],
    ['١٢٫٥', undefined, [12.5]],
    ['12.05.2031', undefined, []],
    ['555.123.4567', undefined, []],
    ['1:30', undefined, []],
    ['', undefined, []],
  ])
    assert.deepEqual(amountsIn(text, mark), readings, text);
});

test('the decimal mark that an example gives away', () => {
  const table = {
    '0,00': ',',
    '$0.00': '.',
    '1.234,5': ',',
    '1.250.000': ',',
    '1,250,000': '.',
    '1.250': undefined,
    12: undefined,
    '15.03.2026': undefined,
  };
  for (const [text, mark] of Object.entries(table)) assert.equal(markIn(text), mark, text);
});

test("a field's own clues are sure, and outrank the page's", () => {
  const none = { own: [], beside: '', neighbours: [], prose: () => '', language: '' };
  for (const [clues, want] of [
    [{}, undefined],
    [
      { own: ['0,00'], language: 'en' },
      { mark: ',', sure: true },
    ],
    [
      { own: ['0.00'], language: 'de' },
      { mark: '.', sure: true },
    ],
    [{ own: ['Betrag (z. B. 19,90)'] }, { mark: ',', sure: true }],
    [{ accepts: (text) => /^\d+,\d\d$/.test(text) }, { mark: ',', sure: true }],
    [{ accepts: (text) => /^[\d.,]+$/.test(text) }, undefined],
    [
      { neighbours: ['Ada', '7,50'], language: 'en' },
      { mark: ',', sure: false },
    ],
    [
      { prose: () => 'Version 2.1, Summe 1.234,56 €', language: 'en' },
      { mark: ',', sure: false },
    ],
    [{ language: 'pt-BR' }, { mark: ',', sure: false }],
    [{ language: 'de-CH' }, { mark: '.', sure: false }],
  ])
    assert.deepEqual(markOf({ ...none, ...clues }), want, JSON.stringify(clues));
});

test('an amount is written with another mark, and keeps its sign and digits', () => {
  assert.equal(withMark('-1,234.50', ','), '-1234,50');
  assert.equal(withMark('12,5', '.'), '12.5');
  assert.equal(withMark('1,234.50', '.'), '1,234.50');
});

test('an amount is judged by what the field shows once it has read it', () => {
  const [sure, likely] = [true, false].map((sure) => ({ mark: ',', sure }));
  for (const [text, spelling, shown, hint, want] of [
    ['12.5', '12.5', '12.5', undefined, 'as given'],
    ['12.5', '12.5', '125,00', undefined, 'misread'],
    ['12.5', '12.5', '13', undefined, 'misread'],
    ['12.5', '12.5', '', undefined, 'misread'],
    ['-12.5', '-12.5', '12.50', undefined, 'misread'],
    ['12', '12', '0,12', sure, 'misread'],
    ['1.125', '1,125', '1.125', sure, 'misread'],
    ['1250', '1250', '1.250', sure, 'value'],
    ['12.5', '12,5', '12,5', sure, 'value'],
    ['12.5', '12,5', '12,50', likely, 'value'],
    ['12.5', '12,5', '12,5', likely, 'note'],
    ['12.5', '12.5', '12.5', likely, 'note'],
    ['1.250', '1,250', '1,25', sure, 'note'],
    ['1.5', '1.5', '1:30', undefined, 'note'],
  ]) {
    const outcome = judgeAmount(shown, spelling, { text, amount: amountOf(text), hint }, '0,00');
    const kind = outcome ? (['note', 'value'].find((key) => key in outcome) ?? 'as given') : 'misread';
    assert.equal(kind, want, `${spelling} shown as ${shown}`);
  }
});

test('a field that fills from the right gets all the digits', () => {
  assert.equal(digitsFromTheRight('$0.12', '12'), '1200');
  assert.equal(digitsFromTheRight('1,25 €', '12.5'), '1250');
  assert.equal(digitsFromTheRight('$12.00', '12'), undefined);
});
