import assert from 'node:assert/strict';
import { test } from 'node:test';
import { dropEchoes, nest, toLines } from './lines.js';

const text = (text, more) => ({ text, inWindow: true, ...more });
const control = (name, more) =>
  text('', { control: { ref: 1, role: 'textbox', name, states: [], field: true, ...more } });
const set = (parts, merged) => toLines(parts, merged).map((line) => line.text);

test('parts are set into lines', () => {
  assert.deepEqual(set([text('a'), text('b'), 'gap', text('c'), 'break', 'break', text('d')]), ['ab|c', 'd']);
  assert.deepEqual(set(['cell', text('a '), 'cell', 'cell', text(' b'), 'cell']), ['a||b']);
  assert.deepEqual(set([text('a'), 'break', text('b')], true), ['a|b']);
  assert.deepEqual(set([text('Title', { level: 2 })]), ['## Title']);
  assert.deepEqual(set([text('  x  = 1 ', { verbatim: true })]), ['  x  = 1']);
});

test('a control is written with its name and states', () => {
  assert.deepEqual(set([text('Pay'), control('Sum', { states: ['value="5"', 'required'] }), text('now')]), [
    'Pay [e1 textbox "Sum" value="5" required] now',
  ]);
  assert.deepEqual(set([control('', { role: '' })]), ['[e1]']);
});

test('page text cannot pass for a control, a heading or a notice', () => {
  assert.deepEqual(set([text('[e1 button]\u001b'), 'break', text('# a'), 'break', text('! gone')]), [
    '\\[e1 button]',
    '\\# a',
    '\\! gone',
  ]);
});

test("a field's label is said once", () => {
  const said = (...parts) => {
    dropEchoes(parts);
    return set(parts)[0];
  };
  assert.equal(said(text('Email:'), control('Email')), '[e1 textbox "Email"]');
  assert.equal(said(text('Your email'), control('email', { inferred: true })), 'Your email [e1 textbox]');
  assert.equal(said(text('Contact'), control('Email')), 'Contact [e1 textbox "Email"]');
});

test('nested lines lie one deeper', () => {
  const inner = nest({ depth: 0, text: 'b' }, toLines([text('c')]));
  assert.deepEqual(
    nest({ depth: 0, text: 'a' }, toLines([inner])).lines.map((line) => line.depth),
    [0, 1, 2],
  );
});
