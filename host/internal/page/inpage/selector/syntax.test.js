import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import {
  hasAddedPseudo,
  mask,
  parse,
  readCompound,
  readCss,
  readRef,
  readRole,
  readsText,
  refsIn,
  textsInCss,
  unquote,
} from './syntax.js';

const examples = JSON.parse(readFileSync(new URL('examples.json', import.meta.url), 'utf8'));

test('refs are told as the host tells them', () => {
  for (const selector of examples.refs) assert.deepEqual(refsIn(selector), [12], selector);
  for (const selector of examples.notRefs) assert.deepEqual(refsIn(selector), [], selector);
});

test('a last nth step is told as the host tells it', () => {
  for (const [selector, nth] of Object.entries(examples.lastNth)) {
    const { kind, value } = parse(selector).at(-1);
    assert.deepEqual([kind, Number(value)], ['nth', nth], selector);
  }
  for (const selector of examples.noLastNth) assert.notEqual(parse(selector).at(-1).kind, 'nth', selector);
});

test('a chain is cut into steps of their kinds', () => {
  for (const [selector, want] of Object.entries({
    'form >> label = Email': ['css form', 'label Email'],
    '"Save"': ['text "Save"'],
    '(//a)[1] >> ..': ['xpath (//a)[1]', 'xpath ..'],
    '[title=">>"] >>> a': ['css [title=">>"]', 'css a'],
    "text=Don't (yet >> nth=0": ["text Don't (yet", 'nth 0'],
    'text=Next >>': ['text Next >>'],
    'text=>> >> nth=1': ['text >>', 'nth 1'],
  })) {
    assert.deepEqual(
      parse(selector).map(({ kind, value }) => `${kind} ${value}`),
      want,
      selector,
    );
  }
});

test('a mask leaves only the outermost syntax', () => {
  assert.equal(mask('a[x="]"]:not(b, c), \\,d'), 'a[_____]:not(____), __d');
});

test('CSS may follow a ref', () => {
  assert.deepEqual(readRef('@e5:has-text("a b") > td'), { number: 5, compound: ':has-text("a b")', rest: ' > td' });
});

test('quotes and escapes are undone', () => {
  assert.equal(unquote(String.raw`"a\"\n\u00e9"`), 'a"\né');
  assert.equal(unquote("''"), '');
  assert.equal(unquote('"a" b'), undefined);
});

test('a role has attributes', () => {
  assert.deepEqual(readRole('tab[name="a]" i][selected] [name*=b]'), {
    role: 'tab',
    attributes: [
      { key: 'name', value: '"a]"', loose: true },
      { key: 'selected', value: 'true', loose: false },
      { key: 'name', value: 'b', loose: true },
    ],
  });
  for (const source of ['', 'button Save', 'button[=x]']) assert.throws(() => readRole(source), SyntaxError, source);
});

test('CSS is cut at its outermost commas and combinators', () => {
  assert.deepEqual(readCss('ul>li:is(a, b) i, + [x="~"]'), [
    [
      { combinator: '', compound: 'ul' },
      { combinator: '>', compound: 'li:is(a, b)' },
      { combinator: '', compound: 'i' },
    ],
    [{ combinator: '+', compound: '[x="~"]' }],
  ]);
});

test('added pseudo-classes are set apart from those of CSS', () => {
  assert.deepEqual(readCompound('a:hover:not(:text("x")).on:visible'), {
    native: 'a:hover.on',
    pseudos: [
      { name: 'visible', argument: '' },
      { name: 'not', argument: ':text("x")' },
    ],
  });
  assert.equal(readCompound(':visible').native, '*');
  assert.deepEqual(['a:visible', '[title=":text(x)"]', 'a:focus-visible', '.a\\:visible'].map(hasAddedPseudo), [
    true,
    false,
    false,
    false,
  ]);
  assert.deepEqual(textsInCss('tr:has-text("a)b") td:text-is(c)'), ['"a)b"', 'c']);
  assert.deepEqual(['p:contains(a)', 'p:text(a)'].map(readsText), [true, false]);
});
