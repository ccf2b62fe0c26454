// The entry of the bundle that records a routine: person.js, and the person's steps besides.

import { watchPerson } from '../person.js';
import { showBanner } from './banner.js';
import { onBeforeInput, onEdit, onInput } from './edits.js';
import { onKey } from './keys.js';
import { onClick, onDoubleClick, onDragStart, onDrop, onPointerCancel, onPointerDown, onPointerUp } from './presses.js';

/** @type {Record<string, (event: any) => void>} */
const LISTENERS = {
  beforeinput: onBeforeInput,
  click: onClick,
  dblclick: onDoubleClick,
  dragstart: onDragStart,
  drop: onDrop,
  input: onInput,
  keydown: onKey,
  pointercancel: onPointerCancel,
  pointerdown: onPointerDown,
  pointerup: onPointerUp,
};

/** @param {boolean} on @param {string} binding */
export function recordPerson(on, binding) {
  const signal = watchPerson(on, binding, onEdit);
  if (!signal) return;
  for (const [type, hear] of Object.entries(LISTENERS)) {
    addEventListener(type, (event) => event.isTrusted && hear(event), { capture: true, signal });
  }
  if (window === top) showBanner(signal);
  // The extension says the first when it gives the tab back, also if no daemon is left to. A page that
  // comes back from Chrome's cache is started again only if the recording lasts.
  for (const type of ['webhelm-returned', 'pagehide']) {
    addEventListener(type, () => watchPerson(false, binding), { signal });
  }
}
