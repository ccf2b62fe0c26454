// Rows that only stand in for those that a table is still loading.

import { cellText, partOf } from './cells.js';

/** @typedef {import('./cells.js').Row} Row */

/** Without its dots, "Loading" may be a lorry's state. */
const LOADING =
  /^((loading|fetching|please wait|lädt|laden|wird geladen|chargement|cargando|caricamento|carregando|загрузка|加载中|読み込み中)[\p{L} ]{0,20}(…|\.\.\.))$/iu;
const MIN_ALIKE = 3;
/** A blank row that is taller keeps the room for many. */
const MAX_ROW_HEIGHT = 120;

/** What a row says besides its own number, if that is one thing or nothing. @param {Row} row */
function soleText({ cells }) {
  let sole = '';
  for (const [index, cell] of [...cells.values()].entries()) {
    const text = cellText(cell);
    if (!text || (!index && cells.size > 1 && /^\d+$/.test(text))) continue;
    if (sole && text !== sole) return undefined;
    sole = text;
  }
  return sole;
}

/** @param {Row[]} rows @param {boolean} virtual whether the table draws only the rows in view @returns {Set<Row>} */
export function placeholdersAmong(rows, virtual) {
  const marks = '[aria-busy=true],[role=progressbar]:not([aria-valuenow])';
  const suspects = rows.filter(
    (row) =>
      partOf(row) === 1 && (virtual || row.element.matches(marks) || /…|\.\.\./.test(row.element.textContent ?? '')),
  );
  const byText = Map.groupBy(suspects, soleText);
  const found = [...byText].flatMap(([text, alike]) => {
    if (text === undefined) return [];
    if (LOADING.test(text)) return alike;
    const many = virtual && alike.length >= MIN_ALIKE;
    if (many && /^loading$|(…|\.\.\.)$/i.test(text)) return alike;
    return alike.filter(({ element }) => {
      if (element.matches(marks) || element.querySelector(marks)) return !text || element.matches(marks);
      // A spreadsheet's empty rows have their numbers.
      const blank = !text && !element.ariaRowIndex && !element.textContent?.trim();
      return many && blank && element.getBoundingClientRect().height <= MAX_ROW_HEIGHT;
    });
  });
  return new Set(found);
}
