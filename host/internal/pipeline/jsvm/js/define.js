// How a node that needs nothing but JavaScript is defined. A type that ends
// in "?" marks an input that may stay unbound.

/**
 * @typedef {{
 *   string: string, number: number, boolean: boolean, list: unknown[],
 *   object: Record<string, unknown>, any: unknown,
 *   "string?": string | undefined, "number?": number | undefined,
 * }} Types
 * @typedef {{name: string, type: string, optional?: boolean}} Port
 * @typedef {{
 *   name: string, doc: string, inputs: Port[], outputs: Port[], unchecked: boolean,
 *   run: (inputs: any) => Record<string, unknown>,
 * }} Definition
 */

/** @type {Map<string, Definition>} */
export const definitions = new Map();

/** @param {Record<string, string>} types */
function ports(types) {
  return Object.entries(types).map(([name, type]) => ({
    name,
    type: type.replace('?', ''),
    optional: type.endsWith('?'),
  }));
}

/**
 * Returns the function that defines the nodes of one package.
 * @param {string} prefix
 * @param {{output?: string, unchecked?: boolean}} [options] the name of a lone output, and whether
 *   a value of type any reaches the node as it is
 */
export function nodesOf(prefix, { output = 'value', unchecked = false } = {}) {
  /**
   * @template {Record<string, keyof Types>} Inputs
   * @param {string} name
   * @param {string} doc
   * @param {Inputs} inputs
   * @param {keyof Types | Record<string, keyof Types>} outputs the lone output's type, or each by name
   * @param {(inputs: {[Name in keyof Inputs]: Types[Inputs[Name]]}) => any} run
   */
  function define(name, doc, inputs, outputs, run) {
    const lone = typeof outputs === 'string';
    definitions.set(`${prefix}::${name}`, {
      name: `${prefix}::${name}`,
      doc,
      inputs: ports(inputs),
      outputs: ports(lone ? { [output]: outputs } : outputs),
      unchecked,
      run: lone ? (values) => ({ [output]: run(values) }) : run,
    });
  }
  return define;
}
