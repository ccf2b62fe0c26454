// Arms the shims, which run in the page's own world. Once their time is up, every call reaches Chrome as before.

import { shimClipboard } from './clipboard.js';
import { shimLinks } from './links.js';
import { shimPrompts } from './prompts.js';
import { stateOf } from './state.js';
import { shimTimers } from './timers.js';

/**
 * @typedef {object} Settings
 * @property {Record<import('./state.js').Need, number>} milliseconds
 * @property {number} [expires] In Unix milliseconds. Chrome goes on giving new documents a killed daemon's script.
 * @property {string} binding
 * @property {boolean} passkeys
 * @property {boolean} links
 */

/** @param {Settings} settings */
export function arm({ milliseconds: { acting, clipboard }, expires, binding, passkeys, links }) {
  const shims = stateOf(binding);
  const isNew = !document.documentElement;
  if (isNew && expires && Date.now() > expires) return;
  const now = performance.now();
  Object.assign(shims, { until: { acting: now + acting, clipboard: now + clipboard }, passkeys });
  // A document that is only just being made has had no press, so it can open no tab.
  const wanted = {
    ...(clipboard && { shimRelease, shimClipboard }),
    ...(acting && { shimPrompts, shimTimers }),
    ...(acting && links && !isNew && { shimLinks }),
  };
  for (const [name, install] of Object.entries(wanted)) {
    try {
      if (!(name in shims.installed)) shims.installed[name] = install(shims);
      shims.installed[name]?.();
    } catch {
      // A page that has frozen one function still gets the other shims.
    }
  }
}

/** Lets the extension disarm a tab that the daemon can no longer reach. @param {import('./state.js').Shims} shims */
function shimRelease(shims) {
  const release = () => {
    shims.until = { acting: 0, clipboard: 0 };
  };
  return () => addEventListener('webhelm-released', release); // each time, since document.open() drops listeners
}
