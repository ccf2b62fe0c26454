// The operations behind get_text(), get_markdown(), get_table(), screenshots and PDFs.

import { frameIds } from '../dom/frames.js';
import { Obstacle } from '../dom/obstacle.js';
import { isSecret } from '../dom/passwords.js';
import { queryDeep } from '../dom/query.js';
import { visibleText } from '../dom/text.js';
import { visibleHTML } from './html.js';
import {
  base64Of,
  drawLabels,
  frameBox,
  growPanes,
  mainPanes,
  panesHiding,
  placeRefs,
  rememberFrame,
  restorePage,
  revealBox,
} from './picture.js';
import { readTable } from './table.js';

/** @param {Element} element @param {{html: boolean}} request */
function content(element, { html }) {
  return { pieces: html ? visibleHTML(element) : visibleText(element) };
}

/** @type {Record<string, (element: Element, args: any) => unknown>} */
export const readingOnElement = {
  content,
  table: readTable,
  async pictureBox(element, { full }) {
    const { cut } = await growPanes(panesHiding(element, full), {});
    return { ...(await revealBox(element)), cut };
  },
};

/** @type {Record<string, (args: any) => unknown>} */
export const readingOnDocument = {
  /** A frameset's `body` is the frameset, and an SVG or XML document has none. */
  pageContent(request) {
    if (document.contentType === 'application/pdf') return { pdf: true };
    const root = document.body ?? (document.readyState === 'loading' ? null : document.documentElement);
    if (!root) throw new Obstacle('not_found', 'the page has no body yet', 'wait_for_load()');
    return content(root, request);
  },
  /** Chrome hands a PDF to its viewer and keeps no copy for DevTools, so it is asked for again, from the cache if it can be. */
  async pdfFile({ maxBytes }) {
    try {
      const response = await fetch(location.href, { cache: 'force-cache', credentials: 'include' });
      if (!response.ok) return { failure: `the site answered ${response.status}` };
      const file = await response.blob();
      return file.size > maxBytes ? { tooLarge: true } : { file: await base64Of(file) };
    } catch (error) {
      return { failure: String(error) };
    }
  },
  passwords: () =>
    queryDeep('input').flatMap((input) => (isSecret(input) && /** @type {HTMLInputElement} */ (input).value) || []),
  mainFrames: () => mainPanes().flatMap((pane) => frameIds.get(pane) ?? []),
  growPanes: ({ inFrames }) => growPanes(mainPanes(), inFrames),
  frameBox: ({ frame }) => frameBox(frame),
  rememberFrame: ({ frame }) => rememberFrame(frame),
  restorePage,
  placeRefs,
  drawLabels,
};
