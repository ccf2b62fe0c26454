// What the Go test tells a client script: its endpoint, the site, and how to call a helper beside it.
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';

const [, , binary, id, ws, site] = process.argv;

export const endpoint = ws;
export const origin = site;
export const webhelm = (...words) => promisify(execFile)(binary, ['session', 'call', id, ...words]);
