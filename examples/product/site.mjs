// The site that the desk works on: one form, on loopback.

import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';

const FORM = `<!doctype html><title>Expenses</title><h1>New expense</h1>
<form method="post" action="/file">
  <label>What for <input name="what" required></label>
  <label>Amount <input name="amount" required></label>
  <button>File it</button>
</form>`;

export async function serveExpenses() {
  /** @type {string[]} */
  const filed = [];
  const server = createServer(async (request, response) => {
    if (request.method !== 'POST') return response.writeHead(200, { 'Content-Type': 'text/html' }).end(FORM);
    const fields = new URLSearchParams(await text(request));
    filed.push(`${fields.get('what')} ${fields.get('amount')}`);
    response.writeHead(303, { Location: '/' }).end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = /** @type {import('node:net').AddressInfo} */ (server.address());
  return { url: `http://127.0.0.1:${port}/`, filed, close: () => server.close().closeAllConnections() };
}
