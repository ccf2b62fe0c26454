// Which fields are for passwords. One stays a password after "show password", which
// changes the field's type or style, or puts another field in its place.

// The world keeps them, since person.js is a bundle of its own.
const KNOWN = Symbol.for('webhelm.passwords');
const world = /** @type {any} */ (globalThis);
world[KNOWN] ??= [new WeakSet(), new Set()];

/** @type {[WeakSet<Element>, Set<string>]} the fields, and the ids and names of the password fields seen so far */
const [secrets, passwordKeys] = world[KNOWN];

const PASSWORD_NAME = /(password|passwd|passphrase)\]?$/i;

/** @param {HTMLInputElement} input */
function keysOf(input) {
  return [input.id && `#${input.id}`, input.name].filter(Boolean);
}

/** Makes a field count as a password field. @param {Element} element */
export function markSecret(element) {
  secrets.add(element);
  keepFromAutofill(element);
}

/** @type {WeakSet<Element>} */
const keptFromAutofill = new WeakSet();

/** Chrome saves what a text field holds when its form is sent, unless autocomplete is off then. @param {Element} field */
export function keepFromAutofill(field) {
  if (keptFromAutofill.has(field) || field.matches('[type=password]')) return;
  keptFromAutofill.add(field);
  let attemptsLeft = 100; // the page may put its own value back each time
  const turnOff = () => {
    if (field.getAttribute('autocomplete') !== 'off' && attemptsLeft-- > 0) field.setAttribute('autocomplete', 'off');
  };
  turnOff();
  new MutationObserver(turnOff).observe(field, { attributeFilter: ['autocomplete'] });
}

/** @param {HTMLInputElement} input */
function markPassword(input) {
  secrets.add(input);
  for (const key of keysOf(input)) passwordKeys.add(key);
}

/** @param {Element} element */
export function isSecret(element) {
  if (secrets.has(element)) return true;
  if (!(element instanceof HTMLInputElement)) return false;
  const hidesOrHid =
    element.type === 'text' &&
    (keysOf(element).some((key) => passwordKeys.has(key) || PASSWORD_NAME.test(key)) ||
      getComputedStyle(element).getPropertyValue('-webkit-text-security') !== 'none');
  if (element.type === 'password' || element.autocomplete.includes('password') || hidesOrHid) markPassword(element);
  return secrets.has(element);
}

/** Notes the fields that a press on an element may unmask: those near it, and the password fields of its trees.
 * @param {Element[]} lineage the element and its ancestors */
export function notePasswordsAround(lineage) {
  for (const root of new Set(lineage.map((element) => /** @type {Document} */ (element.getRootNode())))) {
    for (const input of root.querySelectorAll('input[type=password]')) isSecret(input);
  }
  for (const outer of lineage.slice(1, 4)) {
    const inputs = outer.querySelectorAll('input');
    if (inputs.length <= 3) inputs.forEach(isSecret);
  }
}

/** Hears of a password that is shown by a key, a script or the person. @param {AbortSignal} [until] */
export function watchPasswords(until) {
  const observer = new MutationObserver((records) => {
    for (const { target, oldValue } of records) {
      if (target instanceof HTMLInputElement && oldValue?.toLowerCase() === 'password') markPassword(target);
    }
  });
  observer.observe(document, { subtree: true, attributeFilter: ['type'], attributeOldValue: true });
  until?.addEventListener('abort', () => observer.disconnect());
}
