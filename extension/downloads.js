// Finds where the browser saved an agent's download. chrome.debugger does not say, and chrome.downloads does not
// say which tab began one, so the two are matched by address and time. The person's downloads are never reported.

import * as link from './link.js';
import { serial } from './serial.js';

/** @typedef {{guid: string, url: string, frameId: string, suggestedFilename?: string}} Start */

/**
 * @typedef {object} Expected
 * @property {Start} start
 * @property {number} since
 * @property {boolean} announced
 * @property {number} [itemId]
 */

const CLOCK_SLACK_MS = 3000;
const MATCH_WITHIN_MS = 60_000;
// Chrome shortens the data: URLs that it stores.
const COMPARED_CHARS = 512;

/** @type {Set<Expected>} */
const expected = new Set();
/** @type {Map<number, Expected>} Popups that have yet to show a page, by tab id. */
const popups = new Map();
/** @type {Set<number>} */
const claimed = new Set();
const inOrder = serial();

/**
 * @param {number} tabId
 * @param {Start} start
 */
export function expect(tabId, start) {
  if (popups.has(tabId)) return;
  const download = { start, since: Date.now(), announced: false };
  expected.add(download);
  announce(download);
  check();
}

/**
 * A popup whose address turns out to be a file closes before anything can attach to it.
 * @param {number} tabId
 * @param {string} opener
 * @param {string} url
 */
export function expectFromPopup(tabId, opener, url) {
  if (!/^(https?|blob):/.test(url)) return;
  const download = { start: { guid: crypto.randomUUID(), url, frameId: opener }, since: Date.now(), announced: false };
  expected.add(download);
  popups.set(tabId, download);
  check();
}

/** @param {number} tabId */
export function onPageShown(tabId) {
  const download = popups.get(tabId);
  popups.delete(tabId);
  if (download && download.itemId === undefined) expected.delete(download);
}

/** Reports the progress of the expected downloads. */
export function check() {
  if (expected.size === 0) return;
  inOrder(async () => {
    for (const download of expected) await advance(download);
  });
}

/** @param {Expected} download */
async function advance(download) {
  const { itemId, start } = download;
  const item = itemId === undefined ? await claim(download) : (await chrome.downloads.search({ id: itemId }))[0];
  if (!item) {
    if (itemId !== undefined || Date.now() - download.since > MATCH_WITHIN_MS) finish(download, 'canceled');
    return;
  }
  if (!download.announced && (item.filename || item.state !== 'in_progress')) {
    start.suggestedFilename = item.filename.split(/[\\/]/).pop();
    announce(download);
  }
  if (item.state === 'complete') finish(download, 'completed', item.filename);
  if (item.state === 'interrupted') finish(download, 'canceled');
}

/** @param {Expected} download */
async function claim(download) {
  const wanted = download.start.url.slice(0, COMPARED_CHARS);
  const recent = await chrome.downloads.search({
    startedAfter: new Date(download.since - CLOCK_SLACK_MS).toISOString(),
    orderBy: ['startTime'],
  });
  const item = recent.find(
    ({ id, url, finalUrl, startTime }) =>
      !claimed.has(id) &&
      Date.parse(startTime) - download.since < MATCH_WITHIN_MS &&
      [url, finalUrl].some((address) => address.slice(0, COMPARED_CHARS) === wanted),
  );
  if (item) {
    claimed.add(item.id);
    download.itemId = item.id;
  }
  return item;
}

/** @param {Expected} download */
function announce(download) {
  download.announced = true;
  link.send({ type: 'download', method: 'Browser.downloadWillBegin', params: download.start });
}

/**
 * @param {Expected} download
 * @param {'completed' | 'canceled'} state
 * @param {string} [filePath]
 */
function finish(download, state, filePath) {
  expected.delete(download);
  for (const [tabId, pending] of popups) {
    if (pending === download) popups.delete(tabId);
  }
  if (!download.announced) return;
  const params = { guid: download.start.guid, state, filePath };
  link.send({ type: 'download', method: 'Browser.downloadProgress', params });
}
