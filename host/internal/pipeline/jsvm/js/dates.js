import { nodesOf } from './define.js';

const isoDay = /^(\d{4}|[+-]\d{6})(-\d\d){0,2}$/;
const isoTime = /T\d\d:\d\d(:\d\d(\.\d+)?)?$/;
const zoned = /\d ?Z$|\b(UTC?|GMT|[CEMP][DS]T)\b|:\d\d(\.\d+)? ?[+-]\d\d/i;

/**
 * Milliseconds since 1970, or NaN. A time with no zone is UTC, so that a
 * pipeline gives the same result on every machine.
 * @param {string} value
 */
function milliseconds(value) {
  const text = value.trim();
  if (isoDay.test(text) || zoned.test(text)) return Date.parse(text);
  const withTime = text.replace(/^(\d{4}-\d\d-\d\d) (?=\d)/, '$1T');
  return Date.parse(isoTime.test(withTime) ? `${withTime}Z` : `${text} UTC`);
}

/** @param {string} value */
export function toDate(value) {
  const date = new Date(milliseconds(value));
  if (Number.isNaN(date.getTime())) {
    throw new RangeError(`${JSON.stringify(value)} is not a date such as 2024-03-07T12:00:00Z`);
  }
  return date;
}

const moment = /** @type {const} */ ({ value: 'string' });

const date = nodesOf('date');
date('now', 'The time now.', {}, 'string', () => new Date().toISOString());
date('timestamp', 'Whole seconds since 1970.', {}, 'number', () => Math.floor(Date.now() / 1000));
date('formatIso', 'The date in ISO form, in UTC.', moment, 'string', ({ value }) => toDate(value).toISOString());
date('parse', 'Milliseconds since 1970; NaN if it is no date.', moment, 'number', ({ value }) => milliseconds(value));
date(
  'diffMilliseconds',
  '`a` minus `b`.',
  { a: 'string', b: 'string' },
  'number',
  ({ a, b }) => +toDate(a) - +toDate(b),
);

/**
 * @param {string} name
 * @param {string} unit the input that holds the amount
 * @param {string} doc
 * @param {(from: Date, amount: number) => number} moved
 */
function addition(name, unit, doc, moved) {
  date(name, doc, { value: 'string', [unit]: 'number' }, 'string', (i) =>
    new Date(moved(toDate(i.value), Number(i[unit]))).toISOString(),
  );
}
addition('addMilliseconds', 'ms', 'Adds milliseconds.', (from, n) => +from + n);
addition('addSeconds', 'seconds', 'Adds seconds.', (from, n) => +from + n * 1000);
addition('addMinutes', 'minutes', 'Adds minutes.', (from, n) => +from + n * 60_000);
addition('addHours', 'hours', 'Adds hours.', (from, n) => +from + n * 3_600_000);
addition('addDays', 'days', 'Adds days of 24 hours.', (from, n) => +from + n * 86_400_000);
addition('addMonths', 'months', 'Adds months; a day that the month lacks runs over into the next.', (from, n) =>
  from.setUTCMonth(from.getUTCMonth() + n),
);
addition('addYears', 'years', 'Adds years.', (from, n) => from.setUTCFullYear(from.getUTCFullYear() + n));

/** @type {Map<string, (of: Date) => number>} */
const parts = new Map([
  ['year', (of) => of.getUTCFullYear()],
  ['month', (of) => of.getUTCMonth() + 1],
  ['day', (of) => of.getUTCDate()],
  ['hour', (of) => of.getUTCHours()],
  ['minute', (of) => of.getUTCMinutes()],
  ['second', (of) => of.getUTCSeconds()],
  ['ms', (of) => of.getUTCMilliseconds()],
  ['weekday', (of) => of.getUTCDay()],
]);
date(
  'extract',
  'One part in UTC: year, month (1 to 12), day, hour, minute, second, ms or weekday (0 is Sunday).',
  { ...moment, part: 'string' },
  'number',
  ({ value, part }) => {
    const read = parts.get(part);
    if (!read) throw new RangeError(`part ${JSON.stringify(part)} is not one of ${[...parts.keys()].join(', ')}`);
    return read(toDate(value));
  },
);
