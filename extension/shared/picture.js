// A prompt's picture, which a press makes larger. It is a canvas, since the extension's pages may load no data: address.

import { button, make } from './dom.js';

/** @param {string} jpeg In base64. */
export function buildPicture(jpeg) {
  const canvas = make('canvas', '');
  const frame = Object.assign(button('picture'), { ariaLabel: 'Picture of the page', ariaExpanded: 'false' });
  frame.title = 'Press to change its size';
  frame.append(canvas);
  frame.onclick = () => {
    frame.ariaExpanded = String(frame.ariaExpanded !== 'true');
  };
  createImageBitmap(new Blob([Uint8Array.from(atob(jpeg), (char) => char.charCodeAt(0))])).then(
    (bitmap) => {
      canvas.style.aspectRatio = `${bitmap.width} / ${bitmap.height}`;
      new ResizeObserver(() => paint(canvas, bitmap)).observe(frame);
    },
    () => frame.remove(),
  );
  return frame;
}

/**
 * Paints at the size shown. Scaled down by the layout, text would break up.
 * @param {HTMLCanvasElement} canvas
 * @param {ImageBitmap} bitmap
 */
function paint(canvas, bitmap) {
  canvas.width = canvas.clientWidth * devicePixelRatio;
  canvas.height = (canvas.width * bitmap.height) / bitmap.width;
  const context = canvas.getContext('2d');
  if (!context) return;
  context.imageSmoothingQuality = 'high';
  context.drawImage(bitmap, 0, 0, canvas.width, canvas.height);
}
