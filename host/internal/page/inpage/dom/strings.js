// Plain functions on text. None of them reads the page.

/** One line, with no icon-font glyphs. @param {string | null | undefined} text @param {number} [limit] */
export function tidy(text, limit = 120) {
  if (!text) return '';
  const line = text
    .replace(/[\ue000-\uf8ff\u200b\u00ad]/g, '')
    .replace(/\s+/g, ' ')
    .trim();
  return cut(line, limit);
}

/** @param {string} text @param {number} limit */
export function cut(text, limit) {
  return text.length > limit ? `${text.slice(0, limit).replace(/[\ud800-\udbff]$/, '')}…` : text;
}

/** Quotes page text so that it cannot end its line, turn it round or command a terminal. @param {string} text */
export function quote(text) {
  return JSON.stringify(text).replace(
    /[\u007f-\u009f\u2028\u2029\u202a-\u202e\u2066-\u2069]/g,
    (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

/** Drops control characters, except tabs and line ends. @param {string} text */
export function withoutControlChars(text) {
  return text.replace(/[^\P{Cc}\n\t]/gu, '');
}

/** Whether a text has a letter or a digit, and so is more than a glyph. @param {string} text */
export function isWordy(text) {
  return /[\p{L}\p{N}]/u.test(text);
}

/** What is left to compare when case, spacing and punctuation are gone. @param {string} text */
export function letters(text) {
  return text.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, '');
}

/** @param {string} list words with spaces or line ends between them */
export function wordSet(list) {
  return new Set(list.split(/\s+/));
}

/** `button "Save"`, or only `button` if there is no name. @param {string} what @param {string} name */
export function withName(what, name) {
  return name ? `${what} ${quote(name)}` : what;
}
