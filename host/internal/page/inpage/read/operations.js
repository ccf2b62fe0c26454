// The operations behind get_text(), get_markdown(), get_table(), screenshots and PDFs.

import { frameIds } from '../dom/frames.js';
import { Obstacle } from '../dom/obstacle.js';
import { isSecret } from '../dom/passwords.js';
import { queryDeep } from '../dom/query.js';
import { readText } from '../dom/text.js';
import { visibleHTML } from './html.js';
import { base64Of, growPanes, mainPanes, panesHiding, revealBox } from './picture.js';

/** @import { Args } from '../operations.js' */

/** @param {Element} element @param {Args<'content'>} args */
export function content(element, { html }) {
  return { pieces: html ? visibleHTML(element) : readText(element) };
}

/** A frameset's `body` is the frameset, and an SVG or XML document has none. @param {Args<'pageContent'>} request */
export function pageContent(request) {
  if (document.contentType === 'application/pdf') return { pdf: true };
  const root = document.body ?? (document.readyState === 'loading' ? null : document.documentElement);
  if (!root) throw new Obstacle('not_found', 'the page has no body yet', 'wait_for_load()');
  return content(root, request);
}

/** Gets the PDF from the cache. Only one with a version, which is a stored file, may be asked of the site again.
 * @param {Args<'pdfFile'>} args */
export async function pdfFile({ maxBytes, version }) {
  const mayAsk = !!version || !location.protocol.startsWith('http');
  try {
    const response = await fetch(
      location.href,
      mayAsk ? { cache: 'force-cache' } : { cache: 'only-if-cached', mode: 'same-origin' },
    );
    if (!response.ok) return { failure: `the site answered ${response.status}` };
    const { headers } = response;
    if (version && version !== (headers.get('etag') ?? headers.get('last-modified')))
      return { failure: 'the site now has another file at its address' };
    const file = await response.blob();
    return file.size > maxBytes ? { tooLarge: true } : { file: await base64Of(file) };
  } catch (error) {
    return { failure: mayAsk ? String(error) : 'the site might issue another if it were asked again' };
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

/** Has Chrome paint again, with no change that shows. */
export function repaint() {
  document.documentElement?.animate({ opacity: [1, 0.999] }, 200);
}

export function mainFrames() {
  return mainPanes().flatMap((pane) => frameIds.get(pane) ?? []);
}

/** @param {Args<'growPanes'>} args */
export function growMainPanes({ inFrames }) {
  return growPanes(mainPanes(), inFrames);
}
