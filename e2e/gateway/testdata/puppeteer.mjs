import assert from 'node:assert/strict';
import puppeteer from 'puppeteer-core';
import { endpoint, origin, webhelm } from './session.mjs';

const browser = await puppeteer.connect({ browserWSEndpoint: endpoint });
const [page, ...others] = await browser.pages();
assert.deepEqual([page.url(), others], [`${origin}/form?puppeteer`, []]);

const frame = await page.waitForFrame((candidate) => candidate.url().includes('/frame'));
await frame.locator('button').click();
assert.equal(await frame.$eval('button', (button) => button.textContent), 'Pressed');
assert.ok((await page.screenshot()).length > 100);

const [popup] = await Promise.all([new Promise((resolve) => page.once('popup', resolve)), page.click('#help')]);
await popup.waitForSelector('h1');
await popup.close();

await assert.rejects(browser.newPage(), /new_tab\(\)/);
await assert.rejects(browser.cookies(), /not_allowed/);
await page.setCookie({ name: 'theme', value: 'dark' });
assert.deepEqual((await page.cookies()).map((cookie) => cookie.name).sort(), ['login', 'theme']);
await webhelm('new_tab', `${origin}/done?tab`);
const opened = await (await browser.waitForTarget((target) => target.url().endsWith('?tab'))).page();
assert.equal(await opened.$eval('h1', (heading) => heading.textContent), 'Thanks');
await opened.close();

await page.goto(`${origin.replace('127.0.0.1', 'localhost')}/done`);
await page.goto(`${origin}/form`);
await assert.rejects((await page.$('#file')).uploadFile(import.meta.filename), /not_allowed/);

page.on('dialog', (dialog) => dialog.accept());
await page.type('#name', 'Puppeteer');
await page.click('#agree');
await page.select('#size', 'large');
await Promise.all([page.waitForNavigation(), page.click('#send')]);
assert.equal((await browser.pages()).length, 1);
await browser.close();
