// Shows for how long something has been so, or how long it has left, and keeps that true.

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

/**
 * @param {HTMLElement} element
 * @param {number} until In Unix milliseconds.
 */
export function showTimeLeft(element, until) {
  element.dataset.until = String(until);
  element.title = `Unless you approve by ${new Date(until).toLocaleTimeString()}, nothing is sent`;
  setText(element, `${duration(until - Date.now())} left`);
}

export function keepAgesTrue() {
  setInterval(() => {
    for (const element of /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll('[data-since]'))) {
      setText(element, duration(Date.now() - Number(element.dataset.since)));
    }
    for (const element of /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll('[data-until]'))) {
      showTimeLeft(element, Number(element.dataset.until));
    }
  }, 1000);
}
