import { nodesOf } from './define.js';

const text = /** @type {const} */ ({ value: 'string' });

const string = nodesOf('string');
string('create', '`String(value)`.', { value: 'any' }, 'string', ({ value }) => String(value));
string('concat', '`a` followed by `b`.', { a: 'string', b: 'string' }, 'string', ({ a, b }) => a + b);
string('toUpperCase', 'In upper case.', text, 'string', ({ value }) => value.toUpperCase());
string('toLowerCase', 'In lower case.', text, 'string', ({ value }) => value.toLowerCase());
string('trim', 'Without white space at either end.', text, 'string', ({ value }) => value.trim());
string('length', 'The number of UTF-16 code units.', text, 'number', ({ value }) => value.length);
string('substring', 'The part from `from` up to `to`.', { ...text, from: 'number', to: 'number?' }, 'string', (i) =>
  i.value.substring(i.from, i.to),
);
const substitution = /** @type {const} */ ({ ...text, search: 'string', replacement: 'string' });
string('replace', 'Replaces the first `search`.', substitution, 'string', (i) =>
  i.value.replace(i.search, i.replacement),
);
string('replaceAll', 'Replaces every `search`.', substitution, 'string', (i) =>
  i.value.replaceAll(i.search, i.replacement),
);
string('split', 'The parts between separators.', { ...text, separator: 'string' }, 'list', (i) =>
  i.value.split(i.separator),
);
string('includes', 'Whether `search` occurs.', { ...text, search: 'string' }, 'boolean', (i) =>
  i.value.includes(i.search),
);
string('startsWith', 'Whether it starts so.', { ...text, prefix: 'string' }, 'boolean', (i) =>
  i.value.startsWith(i.prefix),
);
string('endsWith', 'Whether it ends so.', { ...text, suffix: 'string' }, 'boolean', (i) => i.value.endsWith(i.suffix));

/** @typedef {{pattern: string, value: string, flags: string | undefined}} Search */

/** @param {Search} search */
const asGiven = ({ pattern, flags }) => new RegExp(pattern, flags);

/** @param {Search} search */
const everywhere = ({ pattern, flags = '' }) => new RegExp(pattern, flags.includes('g') ? flags : `${flags}g`);

const regex = nodesOf('regex');
const search = /** @type {const} */ ({ pattern: 'string', value: 'string', flags: 'string?' });
const rewrite = /** @type {const} */ ({ pattern: 'string', value: 'string', replacement: 'string', flags: 'string?' });
regex('escape', 'A pattern that matches exactly this text.', text, 'string', ({ value }) =>
  value.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&'),
);
regex('unescape', 'Drops the backslash before punctuation.', text, 'string', ({ value }) =>
  value.replace(/\\([^\w\s])/g, '$1'),
);
regex('replace', 'Replaces the first match, or all with flag `g`.', rewrite, 'string', (i) =>
  i.value.replace(asGiven(i), i.replacement),
);
regex('replaceAll', 'Replaces every match.', rewrite, 'string', (i) => i.value.replace(everywhere(i), i.replacement));
regex('test', 'Whether the pattern matches.', search, 'boolean', (i) => asGiven(i).test(i.value));
regex('match', 'The first match and its groups, or every match with flag `g`; empty if none.', search, 'list', (i) => [
  ...(i.value.match(asGiven(i)) ?? []),
]);
regex('matchAll', 'For each match, a list of it and its groups.', search, 'list', (i) =>
  Array.from(i.value.matchAll(everywhere(i)), (match) => [...match]),
);
regex('split', 'The parts between matches.', search, 'list', (i) => i.value.split(asGiven(i)));
regex('groups', 'The named groups of the first match.', search, 'object', (i) => ({
  ...asGiven(i).exec(i.value)?.groups,
}));
regex(
  'groupsWithIndex',
  'The named groups of the first match and where it starts; -1 without named groups.',
  search,
  { groups: 'object', index: 'number' },
  (i) => {
    const match = asGiven(i).exec(i.value);
    return { groups: { ...match?.groups }, index: match?.groups ? match.index : -1 };
  },
);
regex(
  'matchAllNamed',
  'The named groups of every match, and where each starts.',
  search,
  { groups: 'list', indexes: 'list' },
  (i) => {
    const matches = [...i.value.matchAll(everywhere(i))].filter((match) => match.groups);
    return { groups: matches.map((match) => ({ ...match.groups })), indexes: matches.map((match) => match.index) };
  },
);

/** @type {Record<string, string>} */
const entities = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;', "'": '&#39;' };

const encoding = nodesOf('encoding');
encoding('encodeUri', '`encodeURI(value)`.', text, 'string', ({ value }) => encodeURI(value));
encoding('decodeUri', '`decodeURI(value)`.', text, 'string', ({ value }) => decodeURI(value));
encoding('encodeUriComponent', '`encodeURIComponent(value)`.', text, 'string', ({ value }) =>
  encodeURIComponent(value),
);
encoding('decodeUriComponent', '`decodeURIComponent(value)`.', text, 'string', ({ value }) =>
  decodeURIComponent(value),
);
encoding('escapeHtml', 'Text that is safe in an HTML element or attribute.', text, 'string', ({ value }) =>
  value.replace(/["&'<>]/g, (character) => entities[character] ?? character),
);
