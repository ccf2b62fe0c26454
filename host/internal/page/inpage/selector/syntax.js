// The grammar of selectors: a chain of steps, each of one kind. Nothing here reads the page.
// The host must also tell a ref, and a last `nth=` step. Both sides are tested with examples.json.

/** @typedef {{kind: string, value: string, source: string}} Step */

const REF =
  /^(?:(?:@|(?:aria-)?ref=)?(e\d+)(?![\w-])|(?:[a-z]*|\*)\[\s*(?:(?:data-)?ref\s*=\s*)?["']?(e\d+)["']?\s*\])(.*)$/s;
const PREFIXED = /^(text|label|placeholder|role|nth|xpath|css|visible|id|data-testid|target)\s*=\s*(.*)$/s;
/** The pseudo-classes that other tools have added to CSS: these, which take a text, and :visible. */
const TEXT_PSEUDO = ':(?:has-text|text-is|text|contains)\\(';
const ADDED_PSEUDO = new RegExp(`${TEXT_PSEUDO}|:visible(?![\\w-])`);
const STRING = /"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'/.source;
const QUOTED = /^(["'])((?:(?!\1)[^\\]|\\.)*)\1$/s;
/** Unquoted words may contain any quote or bracket, and may begin or end with `>>`. */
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
  const end = BARE_WORDS.test(selector) ? selector.search(/(?<!=\s*>*)>>(?!>*\s*$)/) : mask(selector).indexOf('>>');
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

/** @param {string} source of a step of the kind `ref`
 * @returns {{number: number, compound: string, rest: string}} `e5:visible > td` has the compound `:visible` and the rest ` > td` */
export function readRef(source) {
  const [, bare, bracketed, css] = REF.exec(source) ?? [];
  const end = mask(css).search(/[\s>+~]|$/);
  return { number: Number((bare ?? bracketed).slice(1)), compound: css.slice(0, end), rest: css.slice(end) };
}

/** @param {string} selector */
export function refsIn(selector) {
  return parse(selector).flatMap((step) => (step.kind === 'ref' ? readRef(step.value).number : []));
}

/** `loose` is true for `[name*=…]` and `[name="…" i]`. @param {string} source what follows `role=` */
export function readRole(source) {
  const masked = mask(source);
  const role = /^([\w-]+)(?:\s*\[_+\])*$/.exec(masked)?.[1];
  if (!role) throw new SyntaxError(source);
  const attributes = [...masked.matchAll(/\[_+\]/g)].map((part) => {
    const inside = source.substr(part.index + 1, part[0].length - 2).trim();
    const parts = /^(\w+)\s*(?:(\*?)=\s*(.*?)(?:(?<=["'])\s*([is]))?)?$/s.exec(inside);
    if (!parts) throw new SyntaxError(inside);
    const [, key, star, value = 'true', flag] = parts;
    return { key, value, loose: !!star || flag === 'i' };
  });
  return { role, attributes };
}

/** Whether Chrome cannot match the CSS by itself. @param {string} css */
export function hasAddedPseudo(css) {
  return ADDED_PSEUDO.test(css.replace(new RegExp(`${STRING}|\\\\.`, 'g'), ''));
}

/** Splits CSS at its commas, and each part at its combinators. A descendant's combinator is "". @param {string} css */
export function readCss(css) {
  const masked = mask(css);
  return [...masked.matchAll(/[^,]+/g)].map((complex) =>
    [...complex[0].matchAll(/([>+~]?)\s*([^\s>+~]+)/g)].map(({ 0: all, 1: combinator, 2: last, index }) => {
      const end = complex.index + index + all.length;
      return { combinator, compound: css.slice(end - last.length, end) };
    }),
  );
}

/** Splits a compound selector into what Chrome can match, and the pseudo-classes that it cannot. @param {string} compound */
export function readCompound(compound) {
  const pseudos = [];
  let native = compound;
  for (const { 0: all, 1: name, index } of [...mask(compound).matchAll(/:([\w-]+)(\(_*\))?/g)].reverse()) {
    const end = index + all.length;
    if (!ADDED_PSEUDO.test(compound.slice(index, end))) continue;
    pseudos.push({ name, argument: compound.slice(index + name.length + 2, end - 1) });
    native = native.slice(0, index) + native.slice(end);
  }
  return { native: native || '*', pseudos };
}

/** The arguments of :has-text() and its like, as they are written. @param {string} css */
export function textsInCss(css) {
  return [...css.matchAll(new RegExp(`${TEXT_PSEUDO}\\s*(${STRING}|[^)]+)`, 'g'))].map((call) => call[1]);
}

/** Whether the CSS matches by a text inside, and so also matches every ancestor of that text. @param {string} css */
export function readsText(css) {
  return /:(?:has-text|contains)\(/.test(css);
}

/** @param {string} value @returns {string | undefined} nothing if it is not in quotes */
export function unquote(value) {
  const escaped = { n: '\n', t: '\t', r: '\r' };
  return QUOTED.exec(value.trim())?.[2].replace(/\\(?:u([\da-f]{4})|(.))/gis, (_, code, /** @type {'n'} */ char) =>
    code ? String.fromCharCode(Number.parseInt(code, 16)) : (escaped[char] ?? char),
  );
}
