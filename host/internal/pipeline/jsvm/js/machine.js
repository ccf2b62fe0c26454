// Holds every value of a run, so that lists and objects stay shared
// references and strings stay UTF-16. Go decides what runs when; each method
// here takes and gives JSON text.

import './numbers.js';
import './text.js';
import './collections.js';
import { toDate } from './dates.js';
import { definitions, nodesOf } from './define.js';
import { conform, report } from './values.js';

/**
 * @typedef {{name: string, type: string, optional?: boolean, slot?: number, from?: string, value?: unknown}} Input
 * @typedef {{name: string, slot: number, type?: string}} Output
 * @typedef {{node: string, unchecked?: boolean, inputs: Input[], outputs: Output[]}} Step
 * @typedef {{name: string, type: string, optional?: boolean, secret?: boolean}} Parameter
 * @typedef {{name: string, outputType: string, inputs: Parameter[], outputs: Output[]}} Signature
 * @typedef {{
 *   signature: Signature, args: Record<string, unknown>, slots: Map<number, unknown>,
 *   returned?: {value: unknown}, yielded?: unknown[],
 * }} Frame
 */

/** @type {Frame[]} */
const frames = [];
/** @type {string[]} */
const secrets = [];

const frame = () => /** @type {Frame} */ (frames.at(-1));

const functions = nodesOf('functions');
functions('arguments', 'All the arguments of this run or call.', {}, 'object', () => frame().args);
functions('argument', 'One argument.', { name: 'string' }, 'any', ({ name }) =>
  Object.hasOwn(frame().args, name) ? frame().args[name] : undefined,
);
functions('return', 'Sets the result, once. The other nodes still run.', { value: 'any' }, 'any', ({ value }) => {
  const current = frame();
  if (current.signature.outputType === 'iterator') throw new Error('an iterator yields, and cannot return');
  if (current.returned) throw new Error('the function has already returned');
  current.returned = { value };
  return value;
});
functions('yield', "Appends to an iterator's result.", { value: 'any' }, 'any', ({ value }) => {
  const current = frame();
  if (current.signature.outputType === 'function') throw new Error('only outputType "iterator" can yield');
  current.yielded ??= [];
  current.yielded.push(value);
  return value;
});

/**
 * @param {Input} input
 * @param {boolean | undefined} unchecked
 */
function read(input, unchecked) {
  const { slots } = frame();
  if (input.slot === undefined) {
    if ('value' in input || input.optional) return input.value;
    throw new Error(`input ${input.name} is not bound`);
  }
  if (!slots.has(input.slot)) {
    // A join may read both arms of a branch, and one of them was skipped.
    if (input.type === 'any') return undefined;
    throw new Error(`input ${input.name} reads ${input.from}, whose node has not run`);
  }
  const value = slots.get(input.slot);
  if (input.optional && (value === undefined || value === null)) return undefined;
  return unchecked ? value : conform(value, input.type, `input ${input.name}, from ${input.from},`);
}

/** @param {Step} step */
function inputsOf(step) {
  return Object.fromEntries(step.inputs.map((input) => [input.name, read(input, step.unchecked)]));
}

/**
 * @param {Step} step
 * @param {Record<string, unknown>} values
 */
function store(step, values) {
  for (const { name, slot } of step.outputs) frame().slots.set(slot, values[name]);
}

/**
 * @param {Signature} signature
 * @param {Record<string, unknown>} given
 */
function open(signature, given) {
  const args = { ...given };
  for (const { name, type, optional, secret } of signature.inputs) {
    if (!Object.hasOwn(args, name)) {
      if (optional) continue;
      throw new Error(`${signature.name} needs the argument ${name}`);
    }
    args[name] = conform(args[name], type, `argument ${name} of ${signature.name}`);
    if (secret && args[name] !== '') secrets.push(String(args[name]));
  }
  frames.push({ signature, args, slots: new Map(), yielded: signature.outputType === 'iterator' ? [] : undefined });
}

/** The current function's declared outputs, and as `result` what it returned or yielded. */
function results() {
  const { signature, slots, returned, yielded } = frame();
  const declared = Object.fromEntries(signature.outputs.map(({ name, slot }) => [name, slots.get(slot)]));
  if (Object.hasOwn(declared, 'result') || !(returned || yielded)) return declared;
  return { ...declared, result: returned ? returned.value : yielded };
}

/** @type {Record<string, (first: any, second: any) => unknown>} */
const methods = {
  definitions: () => [...definitions.values()],
  open,
  /** @param {Step} step */
  run: (step) =>
    store(step, /** @type {import("./define.js").Definition} */ (definitions.get(step.node)).run(inputsOf(step))),
  inputs: inputsOf,
  store,
  /** @param {Step} step */
  callee: (step) => inputsOf(step).identifier,
  /** @type {(step: Step, signature: Signature) => void} */
  enter: (step, signature) => open(signature, /** @type {Record<string, unknown>} */ (inputsOf(step).args ?? {})),
  /** @param {Step} step */
  leave(step) {
    const values = results();
    frames.pop();
    store(step, { result: values, ...values });
  },
  /** @param {number} slot */
  isTrue: (slot) => frame().slots.get(slot) === true,
  /** @type {(value: string) => number} */
  time: (value) => +toDate(value),
  /** @type {(time: number, options: Intl.DateTimeFormatOptions) => string} */
  formatEnglish: (time, options) => new Intl.DateTimeFormat('en-US', options).format(time),
  /** @param {{nodeName: string, outputName: string}[]} names the owner of each slot */
  report(names) {
    frames.length = 1;
    const outputs = Object.create(null);
    names.forEach(({ nodeName: node, outputName: alias }, slot) => {
      if (!frame().slots.has(slot)) return;
      outputs[node] ??= Object.create(null);
      outputs[node][alias] = frame().slots.get(slot);
    });
    return report({ outputs, result: results() }, secrets);
  },
};

/**
 * @param {string} method
 * @param {string} first
 * @param {string} second
 * @returns {string}
 */
export function dispatch(method, first, second) {
  const result = methods[method]?.(JSON.parse(first), JSON.parse(second));
  return method === 'report' ? String(result) : JSON.stringify(result ?? null);
}
