// Shows for how long something has been so, and keeps that true.

import { setText } from './dom.js';

/** @param {number} milliseconds */
export function duration(milliseconds) {
  const seconds = Math.max(0, Math.floor(milliseconds / 1000));
  if (seconds < 60) return `${seconds} s`;
  if (seconds < 3600) return `${Math.floor(seconds / 60)} min`;
  if (seconds < 2 * 86_400) return `${Math.floor(seconds / 3600)} h`;
  return `${Math.floor(seconds / 86_400)} days`;
}

/**
 * @param {HTMLElement} element
 * @param {number} since In Unix milliseconds.
 */
export function showAge(element, since) {
  element.dataset.since = String(since);
  element.title = `Since ${new Date(since).toLocaleString()}`;
  setText(element, duration(Date.now() - since));
}

export function keepAgesTrue() {
  setInterval(() => {
    for (const element of /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll('[data-since]'))) {
      setText(element, duration(Date.now() - Number(element.dataset.since)));
    }
  }, 1000);
}
