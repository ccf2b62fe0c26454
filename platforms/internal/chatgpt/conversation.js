import {
  all,
  collapse,
  isEnabled,
  isNamed,
  isReachable,
  mark,
  outermost,
  phraseIn,
  textUnder,
  visible,
} from '../site/dom.js';
import { MARKUP } from './markup.js';

/** @param {HTMLElement} element */
const isEditable = (element) =>
  element instanceof HTMLTextAreaElement ? !element.readOnly && !element.disabled : element.isContentEditable;

/** The editable composers. A selector may match the editor or a wrapper of it. */
export const composers = () => {
  /** @param {string} selector */
  const editors = (selector) =>
    outermost([
      ...new Set(
        visible(selector)
          .flatMap((match) => (isEditable(match) ? [match] : visible('[contenteditable], textarea', match)))
          .filter((editor) => isEditable(editor) && isEnabled(editor) && !editor.closest(MARKUP.placeholderComposer)),
      ),
    ]);
  const rich = editors(MARKUP.richComposer);
  return rich.length > 0 ? rich : editors(MARKUP.plainComposer);
};

/**
 * An editor's lines, rebuilt block by block: innerText doubles line breaks and textContent drops them.
 * @param {Node} parent
 * @returns {string[]}
 */
const linesIn = (parent) => {
  /** @type {string[]} */
  const lines = [];
  /** @type {string | null} */
  let open = null;
  /** @param {Node} node */
  const visit = (node) => {
    if (node instanceof Text) {
      if (node.data) open = (open ?? '') + node.data;
    } else if (!(node instanceof HTMLElement) || node.contentEditable === 'false') {
      // A placeholder or a widget, and no part of the text.
    } else if (node.localName === 'br') {
      lines.push(open ?? '');
      open = null;
    } else if (getComputedStyle(node).display.startsWith('inline')) {
      node.childNodes.forEach(visit);
    } else {
      if (open !== null) lines.push(open);
      open = null;
      lines.push(...linesIn(node));
    }
  };
  parent.childNodes.forEach(visit);
  if (open !== null || lines.length === 0) lines.push(open ?? '');
  return lines;
};

/** @param {HTMLElement} composer */
const draftOf = (composer) => (composer instanceof HTMLTextAreaElement ? composer.value : linesIn(composer).join('\n'));

/** @param {HTMLElement} button */
const isStop = (button) => button.matches(MARKUP.stop) || isNamed(button, MARKUP.stopLabels);

/** @param {HTMLElement} heading */
const turnOfHeading = (heading) => {
  const parent = /** @type {HTMLElement} */ (heading.parentElement);
  const shared = all(MARKUP.turnHeading, parent).length > 1 || composers().some((editor) => parent.contains(editor));
  return shared ? /** @type {HTMLElement} */ (heading.nextElementSibling ?? heading) : parent;
};

const userTurns = () => {
  const marked = outermost(all(MARKUP.userTurn));
  if (marked.length > 0) return marked;
  return all(MARKUP.turnHeading)
    .filter((heading) => heading.matches(MARKUP.userHeading) || isNamed(heading, MARKUP.userHeadings))
    .map(turnOfHeading);
};

/** @param {HTMLElement} turn */
const idOf = (turn) => {
  for (const name of MARKUP.turnIds) {
    const holder = turn.closest(`[${name}]`) ?? turn.querySelector(`[${name}]`);
    const id = holder?.getAttribute(name)?.match(/[^\s,"[\]]+/)?.[0];
    if (id) return id;
  }
  return '';
};

/**
 * What a turn may read as: its text blocks, and, since code is rendered beside them, all of it.
 * @param {HTMLElement} turn
 */
const textsOf = (turn) => {
  const controls = `${MARKUP.button}, ${MARKUP.turnHeading}, script, style`;
  const blocks = outermost(all(MARKUP.userText, turn));
  const texts = [
    blocks.map((block) => textUnder(block, controls)).join(' '),
    blocks.map((block) => block.textContent).join(''),
    textUnder(turn, controls),
  ];
  return [...new Set(texts.map(collapse))].filter(Boolean);
};

/** The user's turns, each with a key: its id or, without one, how it starts and which such turn it is. */
const keyedTurns = () => {
  /** @type {Map<string, number>} */
  const seen = new Map();
  return userTurns().map((element) => {
    const id = idOf(element);
    if (id) return { element, id, key: id };
    const start = [...(textsOf(element)[0] ?? '').slice(0, 400)].slice(0, 100).join('');
    seen.set(start, (seen.get(start) ?? 0) + 1);
    return { element, id, key: `${seen.get(start)}:${start}` };
  });
};

/** @param {HTMLElement} turn */
const showMoreOf = (turn) => {
  const around =
    turn.parentElement && outermost(all(MARKUP.turn, turn.parentElement)).length === 1 ? turn.parentElement : turn;
  return visible(MARKUP.button, around).find((button) => isNamed(button, MARKUP.showMoreLabels));
};

/** Text that the site itself wrote: not a message, a draft or a chat's title. */
const siteText = () => {
  const titles = `${MARKUP.chatLink}, ${MARKUP.projectRow}, ${MARKUP.olderProjectRow}, [${MARKUP.sidebarProjectId}]`;
  const written = `${MARKUP.turn}, ${MARKUP.userText}, :has(> ${MARKUP.turnHeading}), [contenteditable], textarea`;
  return document.body ? textUnder(document.body, `${titles}, ${written}, script, style`) : '';
};

/** Everything that decides whether a message can be sent, or has been. */
export function readPage() {
  const editors = composers();
  const notices = visible(MARKUP.notice)
    .map((notice) => textUnder(notice, `${MARKUP.turn}, ${MARKUP.userText}`))
    .join(' ');
  const text = siteText();
  const timings = (/** @type {string} */ type) =>
    /** @type {PerformanceResourceTiming[]} */ (performance.getEntriesByType(type));
  return {
    url: location.href,
    httpStatus: timings('navigation')[0]?.responseStatus ?? 0,
    refusedRequests: timings('resource').filter((entry) => entry.responseStatus === 429).length,
    challenge: phraseIn(document.title, MARKUP.challengeTitles) !== '',
    loggedOut: phraseIn(text, MARKUP.loggedOut) !== '',
    tooLong: phraseIn(notices, MARKUP.tooLong) !== '',
    loadFailed: phraseIn(notices, MARKUP.loadFailed) !== '',
    limitNotice: phraseIn(notices, MARKUP.rateLimit) !== '',
    limitText: phraseIn(text, MARKUP.rateLimit) !== '',
    generating: visible(`${MARKUP.button}, ${MARKUP.stop}`).some(isStop),
    drafts: editors.map(draftOf),
    turnCount: all(`${MARKUP.turn}, ${MARKUP.turnHeading}`).length,
    userTurns: keyedTurns().map(({ key }) => key),
  };
}

/** @param {string[]} keys */
export function readTurns(keys) {
  return keyedTurns()
    .filter(({ key }) => keys.includes(key))
    .map(({ element, id, key }) => ({
      id,
      key,
      texts: textsOf(element),
      hasCode: element.querySelector(MARKUP.codeBlock) !== null,
      folded: showMoreOf(element) !== undefined,
    }));
}

/** @param {string} key */
export function findShowMore(key) {
  const turn = keyedTurns().find((candidate) => candidate.key === key);
  return mark(turn && showMoreOf(turn.element));
}

/**
 * Gives the only composer the focus, with its content selected, and reports whether it took it.
 * @param {boolean} replacing whether it may hold text
 */
export function selectComposer(replacing) {
  const [composer, other] = composers();
  if (!composer || other || (!replacing && draftOf(composer).trim() !== '')) return false;
  composer.focus();
  if (composer instanceof HTMLTextAreaElement) composer.select();
  else if (draftOf(composer) !== '') getSelection()?.selectAllChildren(composer);
  return composer.contains(document.activeElement);
}

/**
 * Makes the lines the composer's content, and puts the caret at their end.
 * @param {string} text
 */
export function layLines(text) {
  const [composer] = composers();
  if (composer instanceof HTMLTextAreaElement) {
    composer.value = text;
    return;
  }
  const blocks = document.createDocumentFragment();
  for (const line of text.split('\n')) {
    blocks.appendChild(document.createElement('p')).append(line || document.createElement('br'));
  }
  composer.replaceChildren(blocks);
  getSelection()?.collapse(composer.lastChild, 0);
}

/** Names the Send button if it can be clicked, and otherwise says why not. */
export function findSend() {
  const form = composers()[0]?.closest('form');
  const buttons = visible(`${MARKUP.button}, ${MARKUP.send}`).filter((button) => !isStop(button));
  const inForm = buttons.filter((button) => form?.contains(button));
  const found = [
    buttons.filter((button) => button.matches(MARKUP.send)),
    inForm.filter((button) => isNamed(button, MARKUP.sendLabels)),
    buttons.filter((button) => isNamed(button, MARKUP.sendLabels)),
    inForm.filter((button) => button.matches('[type=submit]')),
    inForm.filter((button) => button.matches('button:not([type])')),
  ].find((matches) => matches.length > 0);
  if (!found) return { obstacle: 'is missing' };
  const [button, other] = found.filter(isEnabled);
  if (!button) return { obstacle: 'is disabled' };
  if (other) return { obstacle: 'cannot be told from another button' };
  return isReachable(button) ? { selector: mark(button) } : { obstacle: 'is covered' };
}
