// Finds the input that takes an upload, and watches its files arrive.

import { elementAt } from '../dom/layers.js';
import { Obstacle } from '../dom/obstacle.js';
import { queryDeep } from '../dom/query.js';
import { quote } from '../dom/strings.js';
import { handleOf } from '../handles.js';
import { describe } from '../name/names.js';
import { checkEnabled, scrollTo } from './aim.js';

/** @type {number | undefined} how many files the watched input got; a page often empties it at once */
let arrived;
/** @type {HTMLInputElement | undefined} */
let watched;
/** @type {string[]} the names of those that its `accept` leaves out */
let unwanted = [];

/** @param {File} file @param {string} accept such as "image/*,.pdf" */
function isAccepted({ name, type }, accept) {
  const kinds = accept.toLowerCase().match(/[^\s,]*[./][^\s,]*/g) ?? [];
  const fits = (/** @type {string} */ kind) =>
    kind.startsWith('.')
      ? name.toLowerCase().endsWith(kind)
      : kind === '*/*' || kind === type || kind === type.replace(/\/.*/, '/*');
  return !kinds.length || kinds.some(fits);
}

/** @param {Element | null} element @returns {element is HTMLInputElement} */
function isFileInput(element) {
  return element instanceof HTMLInputElement && element.type === 'file';
}

/** A page often lays a transparent input over the button that it shows. @param {Element} element */
function inputOver(element) {
  scrollTo(element, 'nearest');
  const { x, y, width, height } = element.getBoundingClientRect();
  return elementAt({ x: x + width / 2, y: y + height / 2 });
}

/** The input that belongs to an element. Without one, the element has to be clicked. @param {Element} element */
export function fileInput(element) {
  const inner = queryDeep('input[type=file]', element);
  const named = element instanceof HTMLLabelElement ? element.control : inner.length === 1 ? inner[0] : element;
  const input = isFileInput(named) ? named : inputOver(element);
  if (isFileInput(input)) {
    checkEnabled(input);
    return { input: handleOf(input) };
  }
  if (!element.matches('input:not([type=button],[type=image],[readonly]),select,textarea')) return {};
  throw new Obstacle(
    'not_editable',
    `${describe(element)} takes no file`,
    'pass the file input, or the button that opens it',
    true,
  );
}

/** Starts to watch an input, and says what it takes. @param {unknown} _ @param {HTMLInputElement} input */
export function watchFiles(_, input) {
  [watched, arrived, unwanted] = [input, undefined, []];
  const hear = () => {
    arrived = input.files?.length;
    unwanted = [...(input.files ?? [])].filter((file) => !isAccepted(file, input.accept)).map(({ name }) => name);
  };
  input.addEventListener('input', hear, { capture: true, once: true });
  return { name: describe(input), multiple: input.multiple, folder: input.webkitdirectory };
}

/** @param {{names: string[]}} sent */
export function expectFiles({ names }) {
  // Chrome tells the page nothing when the input is given the files that it has already.
  const given = [...(watched?.files ?? [])].map((file) => file.name.normalize());
  const same = given.length === names.length && names.every((name) => given.includes(name.normalize()));
  if (arrived === names.length || (arrived === undefined && same)) {
    if (!watched || !unwanted.length) return {};
    return {
      note: `${describe(watched)} accepts only ${quote(watched.accept)}, so the page may drop ${unwanted.slice(0, 3).map(quote).join(', ')}; check the effect`,
    };
  }
  const cause = `${arrived ?? 0} of ${names.length} file(s) reached the page`;
  throw new Obstacle(
    'input_rejected',
    cause,
    'check that the browser can read them; without a UTF-8 locale it drops names outside ASCII',
  );
}
