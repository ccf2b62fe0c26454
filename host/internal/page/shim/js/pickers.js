// Replaces the File System Access pickers, which CDP can only cancel. A picked file is copied into a storage bucket
// of the site's, so that the page gets a real handle, which it can keep. What it writes there also ends as a download.

const BUCKET = 'webhelm-files';
const KEPT_MS = 7 * 24 * 60 * 60 * 1000;
/** The longest timer that the next step waits for. */
const COPY_MS = 1000;

/** @returns {any} */
const buckets = () => /** @type {any} */ (navigator).storageBuckets;
const nativeCreateWritable = window.FileSystemFileHandle?.prototype.createWritable;

/** @returns {Promise<FileSystemDirectoryHandle>} */
async function openFolder() {
  return (await buckets().open(BUCKET, { expires: Date.now() + KEPT_MS })).getDirectory();
}

/** A timer is pending meanwhile, which has the next step wait for the work. @template T @param {() => Promise<T>} work */
async function announced(work) {
  const timer = setTimeout(() => {}, COPY_MS);
  try {
    return await work();
  } finally {
    clearTimeout(timer);
  }
}

/** @param {File} file */
function handleFor(file) {
  return announced(async () => {
    const own = await (await openFolder()).getDirectoryHandle(crypto.randomUUID(), { create: true });
    const handle = await own.getFileHandle(file.name, { create: true });
    await file.stream().pipeTo(await nativeCreateWritable.call(handle));
    return handle;
  });
}

/** @param {FileSystemFileHandle} handle */
async function wasPicked(handle) {
  try {
    return (await buckets().keys()).includes(BUCKET) && !!(await (await openFolder()).resolve(handle));
  } catch {
    return false; // the site may store nothing
  }
}

/** @param {FileSystemFileHandle} handle @param {FileSystemWritableFileStream} stream */
function endingInDownload(handle, stream) {
  const close = () =>
    announced(async () => {
      await stream.close();
      // Without a type of its own, Chrome would take the file for text and add to its name.
      const file = new Blob([await (await handle.getFile()).arrayBuffer()], { type: 'application/octet-stream' });
      Object.assign(document.createElement('a'), { href: URL.createObjectURL(file), download: handle.name }).click();
    });
  const write = stream.write.bind(stream);
  return Object.assign(new WritableStream({ write, close, abort: stream.abort.bind(stream) }), {
    write,
    seek: stream.seek.bind(stream),
    truncate: stream.truncate.bind(stream),
  });
}

/** This goes on when the shims are not armed, or a late save would stay in the bucket. */
export function downloadWhatIsSaved() {
  if (!nativeCreateWritable) return;
  FileSystemFileHandle.prototype.createWritable = new Proxy(nativeCreateWritable, {
    async apply(native, handle, args) {
      const stream = await Reflect.apply(native, handle, args);
      return (await wasPicked(handle)) ? endingInDownload(handle, stream) : stream;
    },
  });
}

/** Opens an ordinary chooser, which the host can fill. @param {{multiple?: boolean}} [options] */
export function showOpenFilePicker(options) {
  const input = Object.assign(document.createElement('input'), { type: 'file', multiple: !!options?.multiple });
  return new Promise((resolve, reject) => {
    input.onchange = () => resolve(Promise.all([...(input.files ?? [])].map(handleFor)));
    input.oncancel = () => reject(new DOMException('The user aborted a request.', 'AbortError'));
    input.click();
  });
}

/** @param {{suggestedName?: string, types?: {accept?: Record<string, string | string[]>}[]}} [options] */
export async function showSaveFilePicker(options) {
  const extension = Object.values(options?.types?.[0]?.accept ?? {}).flat()[0] ?? '';
  return handleFor(new File([], options?.suggestedName || `download${extension}`));
}
