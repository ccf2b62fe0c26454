// The job of rows.py as one would write it by hand in Playwright: node rows.mjs PORT URL FILE

import { readFileSync } from 'node:fs';
import { chromium } from 'playwright-core';

const [port, url = '', file = ''] = process.argv.slice(2);
const rows = readFileSync(file, 'utf8').trim().split('\n').slice(1);
const browser = await chromium.connectOverCDP(`http://127.0.0.1:${port}`);
const page = await (browser.contexts()[0] ?? browser).newPage();
for (const row of rows) {
  const [subject = '', mail = '', priority = ''] = row.split(',');
  await page.goto(url);
  await page.getByLabel('Subject').fill(subject);
  await page.getByLabel('Mail').fill(mail);
  await page.getByLabel('Priority').selectOption(priority);
  await page.getByRole('button', { name: 'Create' }).click();
  await page.waitForURL(/\/tickets\/\d+$/);
}
await page.close();
await browser.close();
