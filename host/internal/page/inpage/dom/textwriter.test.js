import assert from 'node:assert/strict';
import { test } from 'node:test';
import { TextWriter } from './textwriter.js';

test('spaces collapse in flowing text, and are dropped at the ends of lines', () => {
  const out = new TextWriter();
  out.endLine();
  out.flowing('  a \n');
  out.flowing(' b');
  out.flowing('c ');
  out.endLine();
  out.endLine();
  out.exact('  d');
  out.endLine();
  assert.deepEqual(out.pieces, [{ text: 'a bc\n  d' }]);
});

test('an empty cell keeps its tab', () => {
  const out = new TextWriter();
  for (const cell of ['', 'a ', '', 'b']) {
    out.flowing(cell);
    out.endCell();
  }
  assert.deepEqual(out.pieces, [{ text: '\ta\t\tb' }]);
});

test('a frame stands on lines of its own', () => {
  const out = new TextWriter();
  out.flowing('a');
  out.frame('F');
  out.flowing('b');
  assert.deepEqual(out.pieces, [{ text: 'a\n', frame: 'F' }, { text: '\nb' }]);
});
