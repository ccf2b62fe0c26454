import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { chromium } from 'playwright-core';
import { endpoint, origin, webhelm } from './session.mjs';

const browser = await chromium.connectOverCDP(endpoint);
const [context] = browser.contexts();
const [page, ...others] = context.pages();
assert.deepEqual([page.url(), others], [`${origin}/form?playwright`, []]);

await page.setViewportSize({ width: 800, height: 600 });
await page.frameLocator('iframe').getByRole('button').click();
assert.equal(await page.frameLocator('iframe').getByRole('button').textContent(), 'Pressed');
assert.ok((await page.screenshot()).length > 100);

const [popup] = await Promise.all([page.waitForEvent('popup'), page.getByText('Help').click()]);
await popup.getByText('Thanks').waitFor();
await popup.close();

for (let round = 0; round < 3; round++) {
  const [signIn] = await Promise.all([page.waitForEvent('popup'), page.getByText('Sign in').click()]);
  await signIn.getByText('Thanks').waitFor();
  await signIn.close();
}

const [download] = await Promise.all([page.waitForEvent('download'), page.getByText('Receipt').click()]);
assert.deepEqual([download.suggestedFilename(), readFileSync(await download.path(), 'utf8')], ['receipt.txt', 'paid']);

await assert.rejects(context.newPage(), /new_tab\(\)/);
await assert.rejects(browser.newContext(), /not_allowed/);
await assert.rejects(context.cookies(), /not_allowed/);
const [opened] = await Promise.all([context.waitForEvent('page'), webhelm('new_tab', `${origin}/done?tab`)]);
await opened.waitForURL(/done\?tab/);
const cdp = await context.newCDPSession(opened);
assert.equal((await cdp.send('Runtime.evaluate', { expression: 'location.search' })).result.value, '?tab');
await cdp.detach();
await Promise.all([opened.waitForEvent('close'), webhelm('close_tab')]);

await page.route('**/mocked', (route) => route.fulfill({ body: 'routed' }));
assert.equal(await page.evaluate(() => fetch('/mocked').then((reply) => reply.text())), 'routed');

await page.goto(`${origin.replace('127.0.0.1', 'localhost')}/done`);
await page.goto(`${origin}/form`);
await page.locator('#file').setInputFiles({ name: 'a.txt', mimeType: 'text/plain', buffer: Buffer.from('a') });
assert.equal(await page.locator('#file').evaluate((input) => input.files[0].name), 'a.txt');

page.on('dialog', (dialog) => dialog.accept());
await page.getByLabel('Name').fill('Playwright');
await page.getByLabel('Agree').check();
await page.getByLabel('Size').selectOption('large');
await page.getByRole('button', { name: 'Send' }).click();
await page.getByText('Thanks').waitFor();
assert.equal(context.pages().length, 1);
await browser.close();
