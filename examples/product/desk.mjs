// A small product on webhelm: an expense desk. It has a workspace of its own, shows what its agents
// do, and asks at the terminal before anything is sent. It brings its own site, and cleans up.
//
//   node examples/product/desk.mjs [PATH-TO-WEBHELM]

import { execFileSync } from 'node:child_process';
import { createInterface } from 'node:readline';
import { pathToFileURL } from 'node:url';
import { serveExpenses } from './site.mjs';

/** @import * as Admin from '../../installer/admin.d.mts' */

const program = process.argv[2] ?? 'webhelm';
const status = JSON.parse(execFileSync(program, ['status'], { encoding: 'utf8' }));
/** @type {typeof Admin} */
const webhelm = await import(pathToFileURL(status.admin_helper).href);

const workspace = 'Expense desk';
const routine = 'expense-desk-example';
const terminal = createInterface({ input: process.stdin });
const typedLines = terminal[Symbol.asyncIterator]();

/** Pages write these texts, so they get no say over the terminal. @param {string} text */
function show(text) {
  console.log(text.replace(/\p{C}/gu, ' '));
}

/** @param {Admin.Request} request */
async function ask({ id, agent, message, approval }) {
  const writes = approval?.writes.map(({ method, path, fields = [] }) => {
    return `${method} ${path} (${fields.map(({ name, value }) => `${name}: ${value}`).join(', ')})`;
  });
  show(writes ? `? ${agent} wants to send ${writes.join(' and ')} [y/N]` : `? ${agent} asks: ${message} [y/N]`);
  const { value: line } = await typedLines.next();
  const yes = approval ? 'approve' : 'done';
  await webhelm
    .answer(id, line?.trim() === 'y' ? yes : 'decline')
    .catch((/** @type {Admin.WebhelmError} */ error) => show(`  too late: ${error.message}`));
}

/** @param {AsyncIterable<Admin.Event>} events */
async function attend(events) {
  for await (const event of events) {
    if (event.type === 'started') show(`+ ${event.agent} has started`);
    else if (event.type === 'step') show(`  ${event.agent}: ${event.step.words}`);
    else if (event.type === 'request') await ask(event.request);
    else if (event.type === 'stopped') show(`- ${event.agent} has stopped`);
    else if (event.type === 'missed') show('! some events may be missing here');
  }
}

/** Files one expense step by step, and keeps those steps. @param {string} url */
async function fileFirst(url) {
  const clerk = await webhelm.startSession({ workspace, url, agent: 'Clerk' });
  await clerk.call('fill_input', { selector: 'label=What for', text: 'Train' });
  await clerk.exec(`fill_input("label=Amount", "42.50"); click("text=File it", timeout=120)`);
  await clerk.call('save_routine', { name: routine, params: { what: 'Train', amount: '42.50' } });
  await clerk.stop();
}

const site = await serveExpenses();
await webhelm.ensureWorkspace(workspace, 2, { allow: [new URL(site.url).host], writes: 'ask' });
const closing = new AbortController();
const attending = attend(webhelm.watch({ workspace, signal: closing.signal }));
try {
  await fileFirst(site.url);
  for (const expense of [
    { what: 'Lunch', amount: '12.00' },
    { what: 'Yacht', amount: '90000.00' },
  ]) {
    await webhelm
      .runRoutine(routine, expense, { workspace })
      .catch((/** @type {Admin.WebhelmError} */ error) => show(`${expense.what} was not filed: ${error.code}`));
  }
  execFileSync(program, ['routine', 'delete', routine]);
} catch (error) {
  show(`The desk has stopped: ${error}`);
  process.exitCode = 1;
} finally {
  await webhelm.deleteWorkspace(workspace, { force: true });
  closing.abort();
  terminal.close();
  await attending;
  site.close();
}
show(`The site has: ${site.filed.join('; ') || 'nothing'}`);
