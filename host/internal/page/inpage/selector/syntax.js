// Reads a selector: a chain of steps, each of one kind.

/** @typedef {{kind: string, value: string, source: string}} Step */

/** page.IsRef accepts the same forms. */
const REF =
  /^(?:(?:@|(?:aria-)?ref=)?(e\d+)(?![\w-])|(?:[a-z]*|\*)\[\s*(?:(?:data-)?ref\s*=\s*)?["']?(e\d+)["']?\s*\])(.*)$/s;
const PREFIXED = /^(text|label|placeholder|role|nth|xpath|css|visible|id|data-testid)\s*=\s*(.*)$/s;
const QUOTED = /^(["'])((?:(?!\1)[^\\]|\\.)*)\1$/s;
/** Unquoted words may hold any quote or bracket. */
const BARE_WORDS = /^\s*(?:text|label|placeholder)\s*=\s*[^\s"']/;

/** Blanks what is escaped, quoted or bracketed, so that a search finds only the outermost syntax. @param {string} source */
export function mask(source) {
  let depth = 0;
  return source
    .replace(/\\.|(?<!\w)"(?:[^"\\]|\\.)*"|(?<!\w)'(?:[^'\\]|\\.)*'/gs, (text) => '_'.repeat(text.length))
    .replace(/./gs, (char) => {
      if (char === ')' || char === ']') depth--;
      const shown = depth > 0 ? '_' : char;
      if (char === '(' || char === '[') depth++;
      return shown;
    });
}

/** @param {string} selector @returns {Step[]} */
export function parse(selector) {
  const end = BARE_WORDS.test(selector)
    ? selector.search(/(?<![=\s]|=>*)\s*>>(?!>*\s*$)/)
    : mask(selector).indexOf('>>');
  if (end < 0) return [stepOf(selector.trim())];
  return [stepOf(selector.slice(0, end).trim()), ...parse(selector.slice(end).replace(/^\s*>+/, ''))];
}

/** @param {string} source @returns {Step} */
function stepOf(source) {
  const prefixed = PREFIXED.exec(source);
  if (prefixed) return { kind: prefixed[1], value: prefixed[2], source };
  if (REF.test(source)) return { kind: 'ref', value: source, source };
  if (QUOTED.test(source)) return { kind: 'text', value: source, source };
  return { kind: /^\(*(?:\/|\.\.|\.\/)/.test(source) ? 'xpath' : 'css', value: source, source };
}

/** @param {string} source of a step of the kind `ref` @returns {{number: number, rest: string}} `rest` is CSS that follows the ref */
export function readRef(source) {
  const [, bare, bracketed, rest] = REF.exec(source) ?? [];
  return { number: Number((bare ?? bracketed).slice(1)), rest };
}

/** @param {string} value @returns {string | undefined} nothing if it is not in quotes */
export function unquote(value) {
  const escaped = { n: '\n', t: '\t', r: '\r' };
  return QUOTED.exec(value.trim())?.[2].replace(/\\(?:u([\da-f]{4})|(.))/gis, (_, code, /** @type {'n'} */ char) =>
    code ? String.fromCharCode(Number.parseInt(code, 16)) : (escaped[char] ?? char),
  );
}
