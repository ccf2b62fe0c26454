// The text that style sheets write: ::before, ::after and a list item's marker.

import { untilChange } from './cache.js';
import { styledWith } from './sheets.js';
import { textBeside } from './textmarks.js';
import { countersAt, itemNumber, numeral } from './textnumbers.js';
import { isLegible } from './visibility.js';

const TOKENS =
  /"((?:[^"\\]|\\.)*)"|(counters?)\(([^,)]+)(?:, "([^"]*)")?(?:, ([\w-]+))?\)|[\w-]+\((?:"[^"]*"|[^)])*\)+|\//g;
/** Bullets, arrows and separators say nothing. */
const MEANINGFUL = /[\p{L}\p{N}\p{Sc}%‰°✓✔✗✘★]/u;
/** These say something only next to a number. */
const SIGN = /^\s*[-−–+±<>≤≥~≈().,]\s*$/;
/** An icon font draws a picture for a letter or a word. */
const ICON_FONT = /^[^,]*(icon|symbols|awesome|glyph|icomoon|fontello|dings)/i;

const suspects = untilChange(() => {
  const elements = styledWith('content', /^(none|normal|"[\s\ue000-\uf8ff]*")$/);
  return elements ? new Set(elements) : null;
});

/** A computed `content` as text. It is '' if a counter in it is not known. @param {string} content @param {Element} [counted] */
function textOf(content, counted) {
  let text = '';
  for (const [token, string, kind, name, separator = '', type = 'decimal'] of content.matchAll(TOKENS)) {
    if (token === '/') text = ''; // what follows is the page's own alternative text
    text += string?.replace(/\\(?:[\da-f]{1,6} ?|(.))/g, (_, char) => char ?? ' ') ?? '';
    if (!kind) continue;
    if (!counted) return '';
    let values;
    if (name === 'list-item') {
      values = [];
      for (let item = counted.closest('li'); item; item = item.parentElement?.closest('li') ?? null)
        values.unshift(itemNumber(item));
    } else values = (countersAt().get(counted) ?? []).flatMap((one) => (one.name === name ? one.value : []));
    if (!values.length || values.includes(undefined)) return '';
    const shown = kind === 'counter' ? values.slice(-1) : values;
    text += shown.map((value) => numeral(value ?? 0, type)).join(separator);
  }
  return text.replace(/[\p{Co}\u200b]/gu, '');
}

/** @param {Element} element @param {boolean} before */
function touchesNumber(element, before) {
  const own = element.textContent?.trim();
  if (before) return /^\p{Sc}?\s?\d/u.test(own || (textBeside(element, 'nextSibling')?.data ?? ''));
  return /\d\s?\p{Sc}?$/u.test(own || (textBeside(element, 'previousSibling')?.data ?? ''));
}

/** @param {Element} element @param {'::before' | '::after'} pseudo @returns {{text: string, style: CSSStyleDeclaration} | undefined} */
export function generated(element, pseudo) {
  if (suspects()?.has(element) === false) return undefined;
  const style = getComputedStyle(element, pseudo);
  const { content } = style;
  if (content === 'none' || content === '""') return undefined;
  // What an editor writes so is its placeholder, and a listing's line numbers are no part of its code.
  if ((element instanceof HTMLElement && element.isContentEditable) || element.closest('pre')) return undefined;
  const before = pseudo === '::before';
  const text = textOf(content, before ? element : undefined);
  if (!MEANINGFUL.test(text) && !(SIGN.test(text) && touchesNumber(element, before))) return undefined;
  const shrunk =
    style.transform.startsWith('matrix(0, 0, 0, 0') || (style.height === '0px' && style.overflow !== 'visible');
  const hidden = style.display === 'none' || style.opacity === '0' || shrunk || !isLegible(style);
  if (hidden || ICON_FONT.test(style.fontFamily) || element.matches('input,img,select,textarea')) return undefined;
  const apart = style.display !== 'inline' || style[before ? 'marginRight' : 'marginLeft'] !== '0px';
  const gap = apart && !SIGN.test(text) ? ' ' : '';
  return { text: before ? text + gap : gap + text, style };
}

/** The number before a list's item, such as "3." or "iv.", or ''. @param {Element} element */
export function markerOf(element) {
  if (element.localName !== 'li') return '';
  const { listStyleType, listStyleImage, visibility } = getComputedStyle(element);
  const own = suspects()?.has(element) === false ? 'normal' : getComputedStyle(element, '::marker').content;
  if (own === 'normal' && (!numeral(1, listStyleType) || listStyleImage !== 'none')) return '';
  const number = visibility === 'visible' ? itemNumber(element) : undefined;
  if (number === undefined) return '';
  const text = own === 'normal' ? `${numeral(number, listStyleType)}.` : textOf(own, element).trim();
  return MEANINGFUL.test(text) ? text : '';
}
