// Draws what a prompt's writes would send. The Go side is write.Description.

import { make } from './dom.js';

/**
 * @typedef {{name: string, value: string, typed?: boolean}} Field
 * @typedef {object} Write
 * @property {string} method
 * @property {string} host
 * @property {string} path
 * @property {string} [operation]
 * @property {boolean} [deletes]
 * @property {Field[]} [fields] The agent's typing first, and hidden values last.
 * @property {number} [more] How many fields were empty or left out.
 */

/** What the daemon puts in place of a secret. */
const HIDDEN = '***';
const OPEN_WRITES = 2;
const OPEN_FIELDS = 3;

/**
 * A delete is never folded away, nor is the agent's typing in a write that is shown.
 * @param {Write[]} writes
 * @param {boolean} brief Folds every field.
 */
export function drawWrites(writes, brief) {
  const deleting = writes.filter(({ deletes }) => deletes);
  const others = writes.filter(({ deletes }) => !deletes).toSorted((a, b) => countTyped(b) - countTyped(a));
  const drawn = [...deleting, ...others].map((write) => drawWrite(write, brief));
  const folded = drawn.splice(Math.max(OPEN_WRITES, deleting.length));
  return folded.length > 0 ? [...drawn, fold(count(folded.length, 'more request'), ...folded)] : drawn;
}

/** @param {Write} write */
function countTyped({ fields = [] }) {
  return fields.filter(({ typed }) => typed).length;
}

/**
 * @param {Write} write
 * @param {boolean} brief
 */
function drawWrite(write, brief) {
  const { method, host, path, operation = '', deletes, fields = [], more = 0 } = write;
  const address = make('span', 'address', make('strong', '', host), make('wbr', ''), path);
  const element = make(
    'div',
    deletes ? 'write deletes' : 'write',
    make('p', 'operation', make('span', 'verb', deletes ? 'Delete' : 'Send'), address, make('span', 'method', method)),
    make('p', 'named', operation),
  );
  const readable = fields.filter(({ value }) => value !== HIDDEN).length;
  const open = brief ? 0 : Math.max(countTyped(write), Math.min(readable, OPEN_FIELDS));
  if (open > 0) element.append(drawFields(fields.slice(0, open)));
  const rest = fields.slice(open);
  const leftOut = make('p', 'detail', more > 0 ? `Not shown: ${count(more, 'field')}, empty or past the limit` : '');
  const label = count(rest.length + more, open > 0 ? 'more field' : 'field');
  if (rest.length + more > 0) element.append(fold(label, drawFields(rest), leftOut));
  return element;
}

/** @param {Field[]} fields */
function drawFields(fields) {
  const rows = fields.flatMap(({ name, value, typed }) => [
    make('dt', '', name),
    make(
      'dd',
      typed ? 'typed' : '',
      value === HIDDEN ? make('span', 'secret', 'hidden') : make('bdi', '', value),
      typed ? make('span', 'mark', 'by agent') : '',
    ),
  ]);
  return make('dl', 'fields', ...rows);
}

/**
 * @param {string} label
 * @param {HTMLElement[]} children
 */
function fold(label, ...children) {
  return make('details', 'fold', make('summary', '', label), ...children);
}

/**
 * @param {number} number
 * @param {string} noun
 */
function count(number, noun) {
  return `${number} ${noun}${number === 1 ? '' : 's'}`;
}
