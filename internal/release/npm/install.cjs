// Puts the binary in the launcher's place, so that a call costs no start of Node. On Windows npm's own shim starts Node.
const { linkSync, renameSync } = require('node:fs');
const { join } = require('node:path');
const binary = require('./binary.cjs')();

if (binary && process.platform !== 'win32') {
  const launcher = join(__dirname, 'webhelm');
  try {
    linkSync(binary, `${launcher}.new`);
    renameSync(`${launcher}.new`, launcher);
  } catch {
    // The launcher still works.
  }
}
