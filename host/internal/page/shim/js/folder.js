// Gives an input the files of a folder, which Chrome does not do for a tab in the background.
// It runs in the page's own world, because the page must see each file's path.

/** @param {HTMLInputElement} input @param {HTMLInputElement} carrier holds the files @param {string[]} paths */
export function deliverFolder(input, carrier, paths) {
  const transfer = new DataTransfer();
  for (const [index, plain] of [...(carrier.files ?? [])].entries()) {
    // A form sends a folder's file under its whole path.
    const file = new File([plain], paths[index], { type: plain.type, lastModified: plain.lastModified });
    Object.defineProperties(file, { name: { value: plain.name }, webkitRelativePath: { value: paths[index] } });
    transfer.items.add(file);
  }
  input.files = transfer.files;
  for (const type of ['input', 'change'])
    input.dispatchEvent(new Event(type, { bubbles: true, composed: type === 'input' }));
}
