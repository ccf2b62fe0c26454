// Opens a page with an unmodified client, and sends its form: newpage.mjs CLIENT WS_URL PAGE_URL
import assert from 'node:assert/strict';
import { fileURLToPath } from 'node:url';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';

const [, , name, endpoint, url] = process.argv;

async function fillIn(page) {
  await page.goto(url);
  await page.type('#name', name);
  await page.click('#send');
  await page.waitForSelector('h1');
}

async function withServer(program, args, work) {
  const command = fileURLToPath(new URL(`servers/node_modules/.bin/${program}`, import.meta.url));
  const env = { ...process.env, CHROME_DEVTOOLS_MCP_NO_UPDATE_CHECKS: '1' };
  const client = new Client({ name: 'test', version: '1' });
  await client.connect(new StdioClientTransport({ command, args, env }));
  try {
    await work(async (tool, given) => {
      for (const deadline = Date.now() + 60_000; ; ) {
        const { isError, content } = await client.callTool({ name: tool, arguments: given });
        const text = content.map((block) => block.text).join('\n');
        // Chrome DevTools MCP waits a fixed five seconds for an element, which a loaded machine can exceed.
        if (isError && text.includes('did not become interactive') && Date.now() < deadline) continue;
        assert.ok(!isError, `${tool}: ${text}`);
        return text;
      }
    });
  } finally {
    await client.close();
  }
}

const clients = {
  async playwright() {
    const browser = await (await import('playwright-core')).chromium.connectOverCDP(endpoint);
    await fillIn(await browser.contexts()[0].newPage());
    await browser.close();
  },
  async puppeteer() {
    const browser = await (await import('puppeteer-core')).connect({ browserWSEndpoint: endpoint });
    await fillIn(await browser.newPage());
    await browser.disconnect();
  },
  'playwright-mcp': () =>
    withServer(name, ['--cdp-endpoint', endpoint], async (call) => {
      await call('browser_tabs', { action: 'new', url });
      await call('browser_type', { target: '#name', text: name, submit: true });
      await call('browser_wait_for', { text: 'Thanks' });
    }),
  'chrome-devtools-mcp': () =>
    withServer(name, ['--wsEndpoint', endpoint, '--no-usage-statistics', '--no-performance-crux'], async (call) => {
      const pageId = Number((await call('new_page', { url })).match(/(\d+): .*\[selected\]/)[1]);
      const snapshot = await call('take_snapshot', { pageId });
      const uidOf = (role) => snapshot.match(new RegExp(`uid=(\\S+) ${role} `))[1];
      await call('fill', { pageId, uid: uidOf('textbox'), value: name });
      await call('click', { pageId, uid: uidOf('button') });
    }),
};
await clients[name]();
