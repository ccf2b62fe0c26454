// The operations behind get_text(), get_markdown(), get_table(), screenshots and PDFs.

import { frameIds } from '../dom/frames.js';
import { Obstacle } from '../dom/obstacle.js';
import { isSecret } from '../dom/passwords.js';
import { queryDeep } from '../dom/query.js';
import { visibleText } from '../dom/text.js';
import { visibleHTML } from './html.js';
import { base64Of, growPanes, mainPanes, panesHiding, revealBox } from './picture.js';

/** @import { Args } from '../operations.js' */

/** @param {Element} element @param {Args<'content'>} args */
export function content(element, { html }) {
  return { pieces: html ? visibleHTML(element) : visibleText(element) };
}

/** A frameset's `body` is the frameset, and an SVG or XML document has none. @param {Args<'pageContent'>} request */
export function pageContent(request) {
  if (document.contentType === 'application/pdf') return { pdf: true };
  const root = document.body ?? (document.readyState === 'loading' ? null : document.documentElement);
  if (!root) throw new Obstacle('not_found', 'the page has no body yet', 'wait_for_load()');
  return content(root, request);
}

/** Chrome hands a PDF to its viewer and keeps no copy for DevTools, so it is asked for again, from the cache if it can be. @param {Args<'pdfFile'>} args */
export async function pdfFile({ maxBytes }) {
  try {
    const response = await fetch(location.href, { cache: 'force-cache', credentials: 'include' });
    if (!response.ok) return { failure: `the site answered ${response.status}` };
    const file = await response.blob();
    return file.size > maxBytes ? { tooLarge: true } : { file: await base64Of(file) };
  } catch (error) {
    return { failure: String(error) };
  }
}

export function pageInfo() {
  const { scrollWidth = 0, scrollHeight = 0 } = document.documentElement ?? {};
  return {
    url: location.href,
    title: document.title,
    w: innerWidth,
    h: innerHeight,
    sx: scrollX,
    sy: scrollY,
    pw: scrollWidth,
    ph: scrollHeight,
    density: devicePixelRatio,
  };
}

export function passwords() {
  return queryDeep('input').flatMap(
    (input) => (isSecret(input) && /** @type {HTMLInputElement} */ (input).value) || [],
  );
}

/** @param {Element} element @param {Args<'pictureBox'>} args */
export async function pictureBox(element, { full }) {
  const { cut } = await growPanes(panesHiding(element, full), {});
  return { ...(await revealBox(element)), cut };
}

export function mainFrames() {
  return mainPanes().flatMap((pane) => frameIds.get(pane) ?? []);
}

/** @param {Args<'growPanes'>} args */
export function growMainPanes({ inFrames }) {
  return growPanes(mainPanes(), inFrames);
}
