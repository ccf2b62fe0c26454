import assert from 'node:assert/strict';
import { test } from 'node:test';
import { calendarOfYear, formatDay, monthsIn, parseDay, parseRange, writesDay } from './days.js';

const date = { year: 2031, month: 8, day: 4 };

test('only a real day is a date', () => {
  assert.deepEqual(parseDay(' 2031-08-04 '), date);
  assert.deepEqual(parseDay('2031-08-04T14:30'), { ...date, hour: 14, minute: 30 });
  assert.equal(parseDay('2032-02-29').day, 29);
  for (const text of ['2031-02-29', '2031-13-01', '2031-8-4', '04/08/2031'])
    assert.equal(parseDay(text), undefined, text);
});

test('a range is two days', () => {
  for (const mark of [',', ' - ', ' to ', '/'])
    assert.deepEqual(parseRange(`2031-08-04${mark}2031-08-09`), [date, { ...date, day: 9 }]);
  for (const text of ['2031-08-04', '2031-08-04,x', '20,80']) assert.equal(parseRange(text), undefined, text);
});

test('a day is written in a format, language and calendar', () => {
  for (const [format, text] of [
    [{ pattern: 'DD.MM.YYYY' }, '04.08.2031'],
    [{ pattern: 'M/D/YY' }, '8/4/31'],
    [{ pattern: 'MMM D, YYYY' }, 'Aug 4, 2031'],
    [{ pattern: 'D MMMM YYYY', language: 'fr' }, '4 août 2031'],
    [{ pattern: 'DD/MM/YYYY', calendar: 'buddhist' }, '04/08/2574'],
    [{ pattern: 'YYYY/MM/DD', calendar: 'persian' }, '1410/05/13'],
    [{ pattern: 'YYYY/MM/DD', calendar: 'roc' }, '120/08/04'],
    [{ pattern: 'GYYYY年M月D日', calendar: 'japanese' }, '令和13年8月4日'],
  ])
    assert.equal(formatDay(date, format), text);
});

test('a year tells its calendar', () => {
  for (const [year, language, calendar] of [
    [2026, 'th', 'gregory'],
    [2569, 'en', 'buddhist'],
    [1404, 'fa-IR', 'persian'],
    [1447, 'ar', 'islamic-umalqura'],
    [115, 'zh-TW', 'roc'],
    [26, 'zh', undefined],
    [1492, 'en', undefined],
    [9999, 'en', undefined],
  ])
    assert.equal(calendarOfYear(year, language), calendar, `${year} in ${language}`);
});

test('month names', () => {
  assert.deepEqual(monthsIn('Dezember 2031 – janv. 2032'), [12, 1]);
  assert.deepEqual(monthsIn('4 августа'), [8]);
  assert.deepEqual(monthsIn('2031年8月'), [8]);
  assert.deepEqual(monthsIn('สิงหาคม 2574', 'th'), [8]);
  assert.deepEqual(monthsIn('Mayor'), []);
});

test('whether a text is the day', () => {
  for (const text of [
    '2031-08-04',
    '4.8.2031',
    '08/04/2031',
    '4/8/31',
    'Mon, 4 Aug 2031',
    '04/08/2574',
    '٢٠٣١/٠٨/٠٤',
  ]) {
    assert.ok(writesDay(text, date), text);
  }
  for (const text of ['', '08.04.2031', '05/08/2031', '4 Sep 2031', '4 Aug 2030', '04/08/2575', '20/31/0804']) {
    assert.ok(!writesDay(text, date), text);
  }
  assert.ok(writesDay('4/8/2031', date, { pattern: 'DD/MM/YYYY' }));
  assert.ok(!writesDay('08/04/2031', date, { pattern: 'DD/MM/YYYY' }));
  assert.ok(!writesDay('04/08/2031', date, { pattern: 'DD/MM/YYYY', calendar: 'buddhist' }));
});
