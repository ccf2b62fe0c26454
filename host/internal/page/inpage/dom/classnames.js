// What the words in class names say. These functions read only strings.

import { wordSet } from './strings.js';

const STATES =
  'active bookmarked checked collapsed completed current disabled done expanded favorited favourited flagged liked marked on open opened pinned pressed saved selected starred unread';
/** "active", "is-active" and "tab--active". */
const PLAIN = new RegExp(`^(?:is[-_]?|[\\w-]+--)?(${STATES.replaceAll(' ', '|')})$`, 'i');
/** "tab-active" and "Mui-selected", for the words that are nothing but states there. */
const SUFFIXED =
  /^[\w-]+(?<![-_]not?|[-_]non|^not?|^non|^un|^in|^has|^text|^bg)[-_](active|checked|current|disabled|selected|starred|unread)$/i;

const ICON_CLASS =
  /(?:^|\s)(?:[a-z]*icon|fa|bi|mdi|lucide|feather|ti|ri|pi)-(?!(?:solid|regular|light|brands|fw|only|button|btn|wrap\w*|sm|md|lg|xs|xl|small|large|left|right)(?:\s|$))([a-z][\w-]+)/;

/** Words that tell how a control looks, and not what it does. */
const LOOKS = wordSet(
  `absolute action actions block bordered btn button circle clickable col container control cursor danger dark default el element
  fa fab far fas fixed flat flex ghost grid group hidden ico icon icons img inline inner item js large lg light link material md
  outline outlined plain pointer primary relative root round rounded row secondary sm small solid square subtle svg symbols
  tertiary text transition ui wrap wrapper xl xs`,
);
const UTILITY_CLASS =
  /[\d:[/]|^(?:css|sc|jsx|ng|svelte|bg|text|border|items|justify|self|font|shadow|rounded|overflow|[mp][trblxy]?|[wh])-|^Mui|^_/;

/** @param {string} className @returns {string | undefined} the state that it names */
export function stateIn(className) {
  return (PLAIN.exec(className) ?? SUFFIXED.exec(className))?.[1].toLowerCase();
}

/** "trash" for "fa-solid fa-trash". @param {string} classes @returns {string | undefined} */
export function iconIn(classes) {
  return ICON_CLASS.exec(classes)?.[1];
}

/** The words that may say what a control does: "delete" for "btn-delete". @param {string} className */
export function purposeIn(className) {
  if (stateIn(className) || UTILITY_CLASS.test(className)) return [];
  return className.split(/[-_]+/).filter((word) => word.length > 1 && !LOOKS.has(word.toLowerCase()));
}
