// Calendars: one is found by its run of numbered days, and turned by the controls above them.

import { boxesOf, gapBetween } from '../../dom/boxes.js';
import { isControl, isDisabled } from '../../dom/controls.js';
import { floats } from '../../dom/layers.js';
import { queryDeep } from '../../dom/query.js';
import { tidy } from '../../dom/strings.js';
import { forEachText, ownText } from '../../dom/text.js';
import { isVisible } from '../../dom/visibility.js';
import { nextFrame } from '../../dom/wait.js';
import { lineage } from '../../dom/walk.js';
import { approximateName } from '../../name/names.js';
import { click, EFFECT_MS, REACTION_MS, until } from '../steps.js';
import { languageOf } from './clues.js';
import { calendarOfYear, inCalendar, monthsIn } from './days.js';
import { announceChange, isLine, rejected } from './fields.js';
import { replace } from './typing.js';

/** @template T @typedef {import('../steps.js').Steps<T>} Steps */
/** @typedef {import('./days.js').Day} Day */
/** @typedef {{days: Element[], grid: Element, index: number}} Month `index` counts months from the year 0 */

const MAX_TURNS = 1500;
/** A field's own calendar opens within this many pixels of it. */
const MAX_GAP = 24;

/** @param {Element} element @param {Element} other */
function commonAncestor(element, other) {
  const line = lineage(other);
  return lineage(element).find((outer) => line.includes(outer)) ?? document.body;
}

/** Each visible run of elements that read 1, 2, … 28 or more. @param {Document | Element} scope */
function runsOfDays(scope) {
  /** @type {Element[][]} */
  const runs = [];
  for (const element of queryDeep('td,button,a,span,div,li,abbr,time', scope)) {
    const own = ownText(element);
    if (!/^\d\d?$/.test(own) || !isVisible(element)) continue;
    const day = Number(own);
    const run = runs.at(-1);
    if (run && day === run.length + 1) run.push(element);
    else if (day === 1) runs.push([element]);
  }
  const inWeeks = (/** @type {Element[]} */ days) => {
    const [first, eighth] = [boxesOf(days[10])[0], boxesOf(days[17])[0]];
    return Math.abs(first.x - eighth.x) < first.width && eighth.y > first.y;
  };
  return runs.filter((days) => days.length >= 28 && days.length <= 31 && inWeeks(days));
}

/** What an element shows, with the month and year in its fields. @param {Element} element @param {Element} skipped */
function shownText(element, skipped) {
  /** @type {string[]} */
  const pieces = [];
  const enters = (/** @type {Element} */ inner) => {
    if (inner === skipped || !isVisible(inner)) return false;
    if (inner instanceof HTMLSelectElement) pieces.push(inner.selectedOptions[0]?.label ?? '');
    if (inner instanceof HTMLInputElement && /^\d{4}$/.test(inner.value)) pieces.push(inner.value);
    return inner.localName !== 'select';
  };
  forEachText(element, enters, (text) => pieces.push(text));
  return pieces.join(' ');
}

/** @param {string} text @param {string} language @param {number} [nth] which of several months @returns {number | undefined} */
function monthIndexIn(text, language, nth = 0) {
  const years = text.match(/(?<!\d)\d{4}(?!\d)/g) ?? [];
  const numeric = /\d{4}[-/.]\s?(\d\d?)\b|^\s*(\d\d?)[-/.]\d{4}/.exec(text);
  const months = monthsIn(text, language);
  const month = months[nth] ?? months[0] ?? Number(numeric?.[1] ?? numeric?.[2]);
  return years.length && month ? Number(years[nth] ?? years[0]) * 12 + month - 1 : undefined;
}

/** The months that calendars show, by the label of a day or else by the heading.
 * @param {Document | Element} [scope] @returns {Month[]} */
export function shownMonths(scope = document) {
  const runs = runsOfDays(scope);
  return runs.flatMap((days) => {
    const grid = commonAncestor(days[0], days[27]);
    const language = languageOf(grid);
    const labels = lineage(days[14])
      .slice(0, 3)
      .flatMap((outer) => ['aria-label', 'title', 'datetime'].map((name) => outer.getAttribute(name) ?? ''));
    let index = labels.map((label) => monthIndexIn(label, language)).find(Boolean);
    for (const outer of lineage(grid).slice(0, 7)) {
      const nth = runs.filter((other) => outer.contains(other[0])).indexOf(days);
      index ??= monthIndexIn(shownText(outer, outer === grid ? days[0] : grid), language, nth);
    }
    return index ? [{ days, grid, index }] : [];
  });
}

/** The calendar nearest to a field, as the box around its days and its arrows. @param {Element} field */
export function calendarNear(field) {
  const from = field.getBoundingClientRect();
  const distance = (/** @type {Month} */ month) => {
    const box = month.grid.getBoundingClientRect();
    return Math.hypot(box.x - from.x, box.y - from.y);
  };
  const [nearest] = shownMonths().sort((a, b) => distance(a) - distance(b));
  if (!nearest) return undefined;
  const line = lineage(nearest.grid).filter((outer) => !outer.contains(field) && outer !== document.body);
  const { height } = nearest.grid.getBoundingClientRect();
  return line.findLast((outer) => outer.getBoundingClientRect().height < 2 * height + 200) ?? nearest.grid;
}

/** The day with the year that a calendar gives it: 2574 for 2031 in a Thai one. @param {Element} calendar @param {Day} date */
function countedAs(calendar, date) {
  const year = Math.floor((shownMonths(calendar)[0]?.index ?? 0) / 12);
  return inCalendar(date, calendarOfYear(year, languageOf(calendar)));
}

/** Whether the field's own calendar shows another month, and so has not understood the field's text.
 * @param {Element} field @param {Day} date */
export function ignoresDay(field, date) {
  const calendar = calendarNear(field);
  if (!calendar || !lineage(calendar).some((outer) => !outer.contains(field) && floats(outer))) return false;
  const { year, month } = countedAs(calendar, date);
  return (
    gapBetween(calendar, field) < MAX_GAP && !shownMonths(calendar).some(({ index }) => index === year * 12 + month - 1)
  );
}

/** What may turn the months: small things to press above the days, from left to right.
 * @param {Element} calendar @param {Month} month */
function arrowsOf(calendar, month) {
  const top = boxesOf(month.days[0])[0].top;
  const points = (/** @type {Element | null} */ element) => !!element && getComputedStyle(element).cursor === 'pointer';
  const isArrow = (/** @type {Element} */ element) => {
    const { bottom, width } = element.getBoundingClientRect();
    const text = tidy(element.textContent);
    const turning = /^(prev|next|back|forward)/i.test(text) || /^[<>‹›«»←→◀▶◄►❮❯]+$/.test(text);
    const pressable = isControl(element) || (points(element) && !points(element.parentElement));
    if (!(pressable || (turning && !element.childElementCount)) || element.matches('input,select')) return false;
    const other = /close|clear|today|cancel|switch|choose|select/i.test(approximateName(element));
    const opens = element.matches('[aria-haspopup],[aria-expanded]');
    const visible = isVisible(element) && getComputedStyle(element).opacity !== '0';
    return (turning || !/\p{L}{2}|\p{N}/u.test(text)) && !other && !opens && bottom <= top && width < 120 && visible;
  };
  const all = queryDeep('*', calendar).filter(isArrow);
  return all
    .filter((arrow) => !all.some((outer) => outer !== arrow && outer.contains(arrow)))
    .sort((a, b) => a.getBoundingClientRect().x - b.getBoundingClientRect().x);
}

/** Turns a calendar, and learns from each press how many months that arrow goes. */
class Pages {
  /** @type {Map<string, number>} by the arrow's place */
  #strides = new Map();
  #calendar;
  #field;

  /** @param {Element} calendar @param {Element} field */
  constructor(calendar, field) {
    this.#calendar = calendar;
    this.#field = field;
  }

  months() {
    if (!this.#calendar.isConnected) this.#calendar = calendarNear(this.#field) ?? this.#calendar;
    return shownMonths(this.#calendar);
  }

  /** A month that slides out is shown beside the new one for a while. @param {number} from @param {number} count */
  async #turned(from, count) {
    await until(() => this.months().some((month, nth) => nth >= count || (!nth && month.index !== from)), REACTION_MS);
    await until(() => this.months().length === count, EFFECT_MS);
    return (this.months()[0]?.index ?? from) - from;
  }

  /** Uses the selects and the input that a heading may have. @param {Day} date @returns {Steps<void>} */
  async *jumpTo({ year, month }) {
    const isYear = (/** @type {HTMLOptionElement} */ option) => Number.parseInt(option.label, 10) === year;
    const isMonth = (/** @type {HTMLOptionElement} */ option) =>
      monthsIn(option.label, languageOf(option))[0] === month;
    const input = queryDeep('input', this.#calendar)
      .filter(isLine)
      .find((other) => /^\d{4}$/.test(other.value) && isVisible(other) && !isDisabled(other));
    if (input && Number(input.value) !== year) yield* replace(input, String(year));
    for (const wanted of [isYear, isMonth]) {
      await nextFrame();
      this.months();
      const selects = /** @type {HTMLSelectElement[]} */ (queryDeep('select:enabled', this.#calendar));
      const option = selects.flatMap((select) => [...select.options]).find(wanted);
      if (!option || option.selected || option.disabled) continue;
      option.selected = true;
      announceChange(option.closest('select') ?? option);
    }
    await nextFrame();
  }

  /** @param {number} index @returns {Steps<Month | undefined>} the month, once it is shown */
  async *turnTo(index) {
    for (let turn = 0; turn < MAX_TURNS; turn++) {
      const months = this.months();
      const found = months.find((month) => month.index === index);
      if (found || !months.length) return found;
      const from = months[0].index;
      const next = this.#arrowFor(index - from, months[0]);
      if (!next) break;
      yield click(next.arrow);
      this.#strides.set(next.place, await this.#turned(from, months.length));
    }
    return undefined;
  }

  /** @param {number} left months to go @param {Month} month */
  #arrowFor(left, month) {
    const arrows = arrowsOf(this.#calendar, month)
      .map((arrow, nth, all) => {
        const place = `${nth} of ${all.length}`;
        return { arrow, place, stride: this.#strides.get(place) };
      })
      .filter(({ arrow }) => !isDisabled(arrow));
    const rest = (/** @type {{stride?: number}} */ arrow) => Math.abs(left - (arrow.stride ?? 0));
    const best = arrows.filter((arrow) => rest(arrow) < Math.abs(left)).sort((a, b) => rest(a) - rest(b))[0];
    // Later months usually lie to the right, and the outer arrows go by years.
    const untried = (left > 0 ? arrows.toReversed() : arrows).find((arrow) => arrow.stride === undefined);
    return best ?? untried;
  }
}

/** Turns to the day and clicks it.
 * @param {Element} calendar @param {Element} field @param {Day} wanted @returns {Steps<void>} */
export async function* pickDay(calendar, field, wanted) {
  const date = countedAs(calendar, wanted);
  const pages = new Pages(calendar, field);
  const index = date.year * 12 + date.month - 1;
  if (!pages.months().some((month) => month.index === index)) yield* pages.jumpTo(date);
  const day = (yield* pages.turnTo(index))?.days[date.day - 1];
  const next = 'pass a day that it offers; click the field and see them with look()';
  if (!day) throw rejected('the calendar does not turn to that month, and the field is unchanged', next);
  const dead = isDisabled(day) || !!day.closest(':disabled') || getComputedStyle(day).pointerEvents === 'none';
  const live = lineage(day)
    .slice(0, 2)
    .find((outer) => isControl(outer) && !isDisabled(outer) && getComputedStyle(outer).pointerEvents !== 'none');
  if (dead && !live) throw rejected('the calendar does not offer that day, and the field is unchanged', next);
  yield click(live ?? day, { final: true });
}

/** The button with which some calendars want the choice confirmed. @param {Element} calendar */
export function confirmButtonOf(calendar) {
  const confirms = (/** @type {Element} */ button) => /^(ok|apply|done|select)$/i.test(tidy(button.textContent));
  return queryDeep('button,[role=button]', calendar).filter(isVisible).find(confirms);
}
