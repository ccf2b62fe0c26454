// Puts the binary in the launcher's place, so that a call costs no start of Node. On Windows npm's own shim starts Node.
const { linkSync, renameSync, rmSync } = require('node:fs');
const { join } = require('node:path');
const binary = require('./binary.cjs')();

if (binary && process.platform !== 'win32') {
  const launcher = join(__dirname, 'webhelm');
  try {
    const link = `${launcher}.${process.pid}`;
    linkSync(binary, link);
    renameSync(link, launcher);
    rmSync(link, { force: true }); // it stays if another call got there first
  } catch {
    // The launcher still works.
  }
}
