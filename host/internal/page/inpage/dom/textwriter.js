import { withoutControlChars } from './strings.js';

// Lays text out without a browser, for the parts of a page that innerText cannot read.

/** @typedef {{text: string, frame?: string}} Piece text, and the frame whose own text follows it */

/** Joins text as a browser lays it out. A gap is written only once text follows it. */
export class TextWriter {
  /** @type {Piece[]} */
  pieces = [{ text: '' }];
  gap = '';
  atLineStart = true;
  /** A list item's number, which waits for the item's first text. */
  marker = '';

  /** Text whose spaces all count, such as code. @param {string} text */
  exact(text) {
    if (!text) return;
    const gap = this.atLineStart && !this.gap.includes('\t') ? '' : this.gap;
    this.pieces[this.pieces.length - 1].text += gap + withoutControlChars(this.marker + text);
    this.gap = '';
    this.marker = '';
    this.atLineStart = text.endsWith('\n');
  }

  /** Text in which a run of spaces is one. @param {string} text */
  flowing(text) {
    const spaced = text.replace(/\s+/g, ' ');
    if (spaced.startsWith(' ')) this.gap ||= ' ';
    this.exact(spaced.trim());
    if (spaced.endsWith(' ')) this.gap ||= ' ';
  }

  endLine() {
    if (this.gap !== '\n\n') this.gap = '\n';
  }

  endParagraph() {
    this.gap = '\n\n';
  }

  endCell() {
    this.gap = `${this.gap.replace(/[ \n]+$/, '')}\t`;
  }

  /** @param {string | undefined} id */
  frame(id) {
    const last = this.pieces[this.pieces.length - 1];
    if (!this.atLineStart) last.text += '\n';
    last.frame = id;
    this.pieces.push({ text: '' });
    this.atLineStart = false;
    this.endLine();
  }
}
