// One step of a recording, in words.

import { find, make, setCutText, setText } from './dom.js';

/** @import { Step } from './recording.js' */

export function createStep() {
  return make('span', 'shown-step', make('span', 'words'), make('span', 'value'), make('span', 'follows detail'));
}

/** @param {HTMLElement} row @param {Step} step */
export function drawStep(row, { words, value, follows, gap }) {
  row.classList.toggle('gap', gap);
  setText(find('.words', row), words);
  setCutText(find('.value', row), value);
  setText(find('.follows', row), follows);
}
