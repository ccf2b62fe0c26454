// Which fields are for passwords. One stays a password after "show password", which
// changes the field's type or style, or puts another field in its place.

/** @type {WeakSet<Element>} */
const secrets = new WeakSet();
/** @type {Set<string>} the ids and names of the password fields seen so far */
const passwordKeys = new Set();

const PASSWORD_NAME = /(password|passwd|passphrase)\]?$/i;

/** @param {HTMLInputElement} input */
function keysOf(input) {
  return [input.id && `#${input.id}`, input.name].filter(Boolean);
}

/** @param {Element} element */
export function markSecret(element) {
  secrets.add(element);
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

/** Hears of a password that is shown by a key, a script or the person. */
export function watchPasswords() {
  new MutationObserver((records) => {
    for (const { target, oldValue } of records) {
      if (target instanceof HTMLInputElement && oldValue?.toLowerCase() === 'password') markPassword(target);
    }
  }).observe(document, { subtree: true, attributeFilter: ['type'], attributeOldValue: true });
}
