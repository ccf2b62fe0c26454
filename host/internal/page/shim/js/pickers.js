// Stand-ins for the File System Access pickers, which CDP can only cancel. They run in the page's own world.

/** @param {File} file */
function handleFor(file) {
  const granted = async () => 'granted';
  const members = {
    kind: 'file',
    name: file.name,
    getFile: async () => file,
    createWritable: async () => writableFor(file.name, (saved) => (file = saved)),
    queryPermission: granted,
    requestPermission: granted,
    isSameEntry: async (/** @type {unknown} */ other) => other === handle,
  };
  /** @type {FileSystemFileHandle} */
  const handle = Object.create(FileSystemFileHandle.prototype, Object.getOwnPropertyDescriptors(members));
  return handle;
}

/** What is written ends as a download. @param {string} name @param {(file: File) => void} saved */
function writableFor(name, saved) {
  let content = new Blob();
  let position = 0;
  /** @param {number} size */
  const resized = (size) => new Blob([content.slice(0, size), new Uint8Array(Math.max(0, size - content.size))]);
  /** @param {any} chunk data, or a command that holds it */
  const apply = (chunk) => {
    const isCommand = !(chunk instanceof Blob) && typeof chunk?.type === 'string';
    const command = isCommand ? chunk : { type: 'write', data: chunk };
    position = command.position ?? position;
    if (command.type === 'truncate') {
      content = resized(command.size);
      position = Math.min(position, command.size);
    } else if (command.type === 'write') {
      const data = new Blob([command.data]);
      content = new Blob([resized(position), data, content.slice(position + data.size)]);
      position += data.size;
    }
  };
  const close = () => {
    // Without a type of its own, Chrome would take the file for text and add to its name.
    const file = new File([content], name, { type: 'application/octet-stream' });
    Object.assign(document.createElement('a'), { href: URL.createObjectURL(file), download: name }).click();
    saved(file);
  };
  return Object.assign(new WritableStream({ write: apply, close }), {
    write: async (/** @type {unknown} */ chunk) => apply(chunk),
    seek: async (/** @type {number} */ to) => apply({ type: 'seek', position: to }),
    truncate: async (/** @type {number} */ size) => apply({ type: 'truncate', size }),
  });
}

/** Opens an ordinary chooser, which the host can fill. @param {{multiple?: boolean}} [options] */
export function showOpenFilePicker(options) {
  const input = Object.assign(document.createElement('input'), { type: 'file', multiple: !!options?.multiple });
  return new Promise((resolve, reject) => {
    input.onchange = () => resolve([...(input.files ?? [])].map(handleFor));
    input.oncancel = () => reject(new DOMException('The user aborted a request.', 'AbortError'));
    input.click();
  });
}

/** @param {{suggestedName?: string, types?: {accept?: Record<string, string | string[]>}[]}} [options] */
export async function showSaveFilePicker(options) {
  const extension = Object.values(options?.types?.[0]?.accept ?? {}).flat()[0] ?? '';
  return handleFor(new File([], options?.suggestedName || `download${extension}`));
}
