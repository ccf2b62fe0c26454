// Runs in the frame of Chrome's PDF viewer, and gets the file as the viewer's own Save button does.

/** @param {number} maxBytes @param {number} timeoutMs @returns {Promise<{file?: string, tooLarge?: boolean}>} */
export async function shownFile(maxBytes, timeoutMs) {
  /** The viewer refuses a larger block. */
  const MAX_BLOCK = 16e6;
  const viewer = () => /** @type {any} */ (document.querySelector('pdf-viewer'));
  for (const giveUp = performance.now() + timeoutMs; viewer()?.loadState_ !== 'success'; ) {
    if (performance.now() > giveUp || viewer()?.loadState_ === 'failed') return {};
    await new Promise((resolve) => setTimeout(resolve, 50));
  }
  const controller = viewer().currentController;
  try {
    const { dataToSave, totalFileSize } = await controller.getSaveDataBlock('ORIGINAL', 0, 0);
    if (totalFileSize > maxBytes) return { tooLarge: true };
    const file = new Uint8Array(totalFileSize);
    file.set(new Uint8Array(dataToSave));
    for (let at = dataToSave.byteLength; at < totalFileSize; at += MAX_BLOCK) {
      const block = await controller.getSaveDataBlock('ORIGINAL', at, Math.min(MAX_BLOCK, totalFileSize - at));
      file.set(new Uint8Array(block.dataToSave), at);
    }
    return { file: /** @type {any} */ (file).toBase64() };
  } finally {
    controller.releaseSaveInBlockBuffers();
  }
}
