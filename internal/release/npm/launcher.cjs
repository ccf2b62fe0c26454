#!/usr/bin/env node
// Runs the binary until install.cjs has put it in this file's place.
const { spawn } = require('node:child_process');
const { lstatSync } = require('node:fs');
const { constants } = require('node:os');
const binary = require('./binary.cjs')();

if (!binary) {
  const name = `webhelm-go-${process.platform}-${process.arch}`;
  console.error(`webhelm: the package ${name} is missing; install webhelm-go again, without --omit=optional`);
  process.exit(1);
}
// npm 12 runs no install script, so the first call does. Only behind npm's link: pnpm's shim would hand the binary to Node.
if (lstatSync(process.argv[1]).isSymbolicLink()) require('./install.cjs');
const child = spawn(binary, process.argv.slice(2), { stdio: 'inherit' });
// A terminal sends Ctrl-C to the binary too, and a second one would end it before it has cleaned up.
process.on('SIGINT', () => process.stdin.isTTY || child.kill('SIGINT'));
process.on('SIGTERM', () => child.kill('SIGTERM'));
child.on('exit', (code, signal) => process.exit(signal ? 128 + constants.signals[signal] : code));
