#!/usr/bin/env node
// Runs the binary where install.cjs could not put it in this file's place.
const { spawn } = require('node:child_process');
const { constants } = require('node:os');
const binary = require('./binary.cjs')();

if (!binary) {
  const name = `webhelm-${process.platform}-${process.arch}`;
  console.error(`webhelm: the package ${name} is missing; install webhelm again, without --omit=optional`);
  process.exit(1);
}
const child = spawn(binary, process.argv.slice(2), { stdio: 'inherit' });
// A terminal sends Ctrl-C to the binary too, and a second one would end it before it has cleaned up.
process.on('SIGINT', () => process.stdin.isTTY || child.kill('SIGINT'));
process.on('SIGTERM', () => child.kill('SIGTERM'));
child.on('exit', (code, signal) => process.exit(signal ? 128 + constants.signals[signal] : code));
