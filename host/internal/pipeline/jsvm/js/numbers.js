import { nodesOf } from './define.js';

const declare = nodesOf('declare');
for (const type of /** @type {const} */ (['number', 'boolean', 'string'])) {
  declare(
    type,
    `Holds a ${type}, which a redirected output can overwrite.`,
    { value: type },
    type,
    ({ value }) => value,
  );
}

const pair = /** @type {const} */ ({ a: 'number', b: 'number' });
const one = /** @type {const} */ ({ value: 'number' });

const logic = nodesOf('logic', { output: 'result' });
logic('add', '`a + b`.', pair, 'number', ({ a, b }) => a + b);
logic('subtract', '`a - b`.', pair, 'number', ({ a, b }) => a - b);
logic('multiply', '`a * b`.', pair, 'number', ({ a, b }) => a * b);
logic('divide', '`a / b`.', pair, 'number', ({ a, b }) => a / b);
logic('modulus', '`a % b`, with the sign of `a`.', pair, 'number', ({ a, b }) => a % b);
logic('power', '`a ** b`.', pair, 'number', ({ a, b }) => a ** b);
logic('bitwiseAnd', 'Bitwise and, on 32 bits.', pair, 'number', ({ a, b }) => a & b);
logic('bitwiseOr', 'Bitwise or, on 32 bits.', pair, 'number', ({ a, b }) => a | b);
logic('bitwiseXor', 'Bitwise exclusive or, on 32 bits.', pair, 'number', ({ a, b }) => a ^ b);
logic('leftShift', '`a << b`.', pair, 'number', ({ a, b }) => a << b);
logic('rightShift', '`a >> b`.', pair, 'number', ({ a, b }) => a >> b);
logic('unsignedRightShift', '`a >>> b`.', pair, 'number', ({ a, b }) => a >>> b);
logic('negate', '`-a`.', { a: 'number' }, 'number', ({ a }) => -a);
logic('bitwiseNot', '`~a`.', { a: 'number' }, 'number', ({ a }) => ~a);
logic('and', 'True if both are.', { a: 'boolean', b: 'boolean' }, 'boolean', ({ a, b }) => a && b);
logic('or', 'True if either is.', { a: 'boolean', b: 'boolean' }, 'boolean', ({ a, b }) => a || b);
logic('not', 'The opposite of `a`.', { a: 'boolean' }, 'boolean', ({ a }) => !a);

// Unchecked, because these are the only way to compare two strings.
const compare = nodesOf('logic', { output: 'result', unchecked: true });
compare('equal', '`a === b`.', pair, 'boolean', ({ a, b }) => a === b);
compare('notEqual', '`a !== b`.', pair, 'boolean', ({ a, b }) => a !== b);
compare('greaterThan', '`a > b`.', pair, 'boolean', ({ a, b }) => a > b);
compare('greaterThanOrEqual', '`a >= b`.', pair, 'boolean', ({ a, b }) => a >= b);
compare('lessThan', '`a < b`.', pair, 'boolean', ({ a, b }) => a < b);
compare('lessThanOrEqual', '`a <= b`.', pair, 'boolean', ({ a, b }) => a <= b);

const math = nodesOf('math');
const rounding = /** @type {const} */ (['abs', 'round', 'floor', 'ceil', 'trunc', 'sign']);
const powers = /** @type {const} */ (['sqrt', 'log', 'log10', 'log2', 'exp']);
const angles = /** @type {const} */ (['sin', 'cos', 'tan', 'asin', 'acos', 'atan']);
for (const name of [...rounding, ...powers, ...angles]) {
  math(name, `\`Math.${name}(value)\`.`, one, 'number', ({ value }) => Math[name](value));
}
for (const name of /** @type {const} */ (['min', 'max', 'hypot'])) {
  math(name, `\`Math.${name}(a, b)\`.`, pair, 'number', ({ a, b }) => Math[name](a, b));
}
math('atan2', '`Math.atan2(y, x)`.', { y: 'number', x: 'number' }, 'number', ({ y, x }) => Math.atan2(y, x));

const range = /** @type {const} */ ({ min: 'number', max: 'number' });
math('clamp', 'The value, kept between `min` and `max`.', { ...one, ...range }, 'number', ({ value, min, max }) =>
  Math.min(Math.max(value, min), max),
);
math('randomRange', 'A random number from `min` up to `max`.', range, 'number', ({ min, max }) => {
  return min + Math.random() * (max - min);
});
math('toRadians', 'Degrees as radians.', { degrees: 'number' }, 'number', ({ degrees }) => (degrees * Math.PI) / 180);
math('toDegrees', 'Radians as degrees.', { radians: 'number' }, 'number', ({ radians }) => (radians * 180) / Math.PI);
math('random', 'A random number from 0 up to 1.', {}, 'number', () => Math.random());
for (const name of /** @type {const} */ (['PI', 'E', 'LN2', 'LN10', 'LOG2E', 'LOG10E', 'SQRT2', 'SQRT1_2'])) {
  math(name.toLowerCase(), `\`Math.${name}\`.`, {}, 'number', () => Math[name]);
}

const type = nodesOf('type', { output: 'result' });
type('numberToString', '`String(value)`.', one, 'string', ({ value }) => String(value));
type('numberToBoolean', 'False for 0 and NaN.', one, 'boolean', ({ value }) => Boolean(value));
type('stringToNumber', '`Number(value)`.', { value: 'string' }, 'number', ({ value }) => Number(value));
type('booleanToString', '"true" or "false".', { value: 'boolean' }, 'string', ({ value }) => String(value));
type('booleanToNumber', '1 or 0.', { value: 'boolean' }, 'number', ({ value }) => Number(value));
type('stringToBoolean', 'False for "" and for "false" in any case.', { value: 'string' }, 'boolean', ({ value }) => {
  return value !== '' && value.toLowerCase() !== 'false';
});
