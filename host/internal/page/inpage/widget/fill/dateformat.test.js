import assert from 'node:assert/strict';
import { test } from 'node:test';
import { formatsOf, partOfToken, usualFormat } from './dateformat.js';
import { formatDay } from './days.js';

const none = { own: [], beside: '', neighbours: [], prose: () => '', language: '' };
const written = (format) => formatDay({ year: 2031, month: 8, day: 4 }, format) + (format.guess ? '?' : '');
const spellings = (clues) => formatsOf({ ...none, ...clues }).map(written);

test('a format that is spelled out, in any language', () => {
  for (const [text, want] of Object.entries({
    'From (mm/dd/yyyy)': '08/04/2031',
    'TT.MM.JJJJ': '04.08.2031',
    'jj/mm/aaaa': '04/08/2031',
    'gg/mm/aa': '04/08/31',
    'gg.aa.yyyy': '04.08.2031',
    'dd-mm-jjjj': '04-08-2031',
    'éééé.hh.nn': '2031.08.04',
    'zz.ll.aaaa': '04.08.2031',
    'ДД.ММ.ГГГГ': '04.08.2031',
    'ηη/μμ/εεεε': '04/08/2031',
    '年/月/日': '2031/08/04',
    YYYY年MM月DD日: '2031年08月04日',
    DDMMYYYY: '04082031',
    'dd-MMM-yyyy': '04-Aug-2031',
    'month/day/year': '08/04/2031',
  }))
    assert.deepEqual(spellings({ own: [text] }), [want], text);
  assert.deepEqual(spellings({ own: ['Tag.Monat.Jahr'], language: 'de' }), ['04.08.2031']);
});

test('an example or a mask gives one order, or leaves two', () => {
  for (const [text, want] of Object.entries({
    '15/03/2026': ['04/08/2031'],
    'e.g. 03/15/2026.': ['08/04/2031'],
    '2026/03/01': ['2031/08/04'],
    '01.02.2026': ['04.08.2031'],
    '15.03.26': ['04.08.31'],
    '__.__.____': ['04.08.2031'],
    '01/02/2026': ['04/08/2031', '08/04/2031'],
    '##-##-####': ['04-08-2031', '08-04-2031'],
    '192.168.1.1': [],
    'Enter the day, month, year': [],
  }))
    assert.deepEqual(spellings({ own: [text] }), want, text);
});

test('a later clue settles what an earlier one leaves open', () => {
  assert.deepEqual(spellings({ own: ['01/02/2026', 'Due (mm/dd/yyyy)'] }), ['08/04/2031']);
  assert.deepEqual(spellings({ beside: 'dd/mm/yyyy' }), ['04/08/2031']);
  assert.deepEqual(spellings({ beside: 'Created 15/03/2026' }), []);
});

test('the pattern attribute', () => {
  const accepting = (pattern) => spellings({ accepts: (text) => pattern.test(text) });
  assert.deepEqual(accepting(/^\d\d\.\d\d\.\d{4}$/), ['04.08.2031']);
  assert.deepEqual(accepting(/^(0\d|1[0-2])\/\d\d\/\d{4}$/), ['08/04/2031']);
  assert.deepEqual(accepting(/^\d\d\/\d\d\/\d{4}$/), ['04/08/2031', '08/04/2031']);
  assert.deepEqual(accepting(/.+/), []);
});

test('other calendars', () => {
  for (const [clues, want] of [
    [{ own: ['dd/mm/yyyy', '15/03/2569'], language: 'th' }, '04/08/2574'],
    [{ own: ['dd/mm/yyyy', '15/03/2026'], language: 'th' }, '04/08/2031'],
    [{ own: ['dd/mm/yyyy'], neighbours: ['15/03/2569'] }, '04/08/2574'],
    [{ own: ['วว/ดด/ปปปป', 'วันเกิด (ค.ศ.)'], language: 'th' }, '04/08/2031'],
    [{ own: ['วว/ดด/ปปปป'], language: 'th' }, '04/08/2574?'],
    [{ own: ['۱۴۰۴/۱۲/۲۴'], language: 'fa' }, '1410/05/13'],
    [{ own: ['1404/12/24'], language: 'en' }, '2031/08/04?'],
    [{ own: ['115/03/15'], language: 'zh-TW' }, '120/08/04'],
    [{ own: ['令和8年3月15日'], language: 'ja' }, '令和13年8月4日'],
  ])
    assert.deepEqual(spellings(clues), [want], JSON.stringify(clues));
});

test("the form's other dates outrank the language, which is only a guess", () => {
  const usual = (clues) => usualFormat({ ...none, ...clues });
  assert.equal(written(usual({ neighbours: ['03/15/2026'], language: 'de' })), '08/04/2031');
  assert.equal(written(usual({ neighbours: ['dd/mm/yyyy'], language: 'en-US' })), '04/08/2031');
  assert.equal(written(usual({ language: 'de' })), '04.08.2031?');
  assert.equal(written(usual({ language: 'en-GB' })), '04/08/2031?');
  assert.equal(usual({ language: 'en' }), undefined);
  assert.equal(usual({ neighbours: ['15.03.2026', '03/15/2026'] }), undefined);
});

test("a section's token is read in the page's language first", () => {
  assert.deepEqual(
    ['jj', 'jjjj', 'MM', 'aa', 'x'].map((token) => partOfToken(token)),
    ['day', 'year', 'month', 'year', undefined],
  );
  assert.equal(partOfToken('aa', 'tr-TR'), 'month');
});
