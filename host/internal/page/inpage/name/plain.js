// Roles and names that are plain from the markup, so that Chrome's tree need not be asked.
// Whatever Chrome might see differently, in this version or another, is left to it.

import { untilChange } from '../dom/cache.js';
import { labelsOf } from '../dom/labels.js';
import { referredBy } from '../dom/query.js';
import { styledWith } from '../dom/sheets.js';
import { isWordy, wordSet } from '../dom/strings.js';
import { isLaidOut } from '../dom/visibility.js';
import { shadowOf } from '../dom/walk.js';

/** @typedef {[role: string, name: string]} Naming */

/** @type {Record<string, string | undefined>} */
export const INPUT_ROLES = {
  button: 'button',
  checkbox: 'checkbox',
  email: 'textbox',
  number: 'spinbutton',
  password: 'textbox',
  radio: 'radio',
  range: 'slider',
  reset: 'button',
  search: 'searchbox',
  submit: 'button',
  tel: 'textbox',
  text: 'textbox',
  url: 'textbox',
};
/** @type {Record<string, string | undefined>} */
const TAG_ROLES = {
  button: 'button',
  dialog: 'dialog',
  h1: 'heading',
  h2: 'heading',
  h3: 'heading',
  h4: 'heading',
  h5: 'heading',
  h6: 'heading',
  nav: 'navigation',
  textarea: 'textbox',
};
/** These roles are the same anywhere. That of an option or a menu's item depends on its parent, so Chrome is asked. */
const NAMED_BY_CONTENT = wordSet('button checkbox heading link radio switch tab');
const NAMED_BY_AUTHOR = wordSet('alertdialog dialog group menu menubar navigation radiogroup search tablist toolbar');
const LINKS = wordSet('doc-backlink doc-biblioref doc-glossref doc-noteref');
const TAKE_A_ROLE = wordSet('a button div form li nav span ul');
const TEXT_TAGS = wordSet('abbr b code div em h1 h2 h3 h4 h5 h6 i kbd mark p small span strong sub sup time u');
const BLOCKS = wordSet('block flex grid');
/** Chrome stops reading after 100 nodes. */
const MAX_NODES = 40;
/** Marks a place where some versions of Chrome put a space and others do not. */
const SEAM = '\0';

/** @param {Element} element @returns {Naming | undefined} nothing if Chrome must be asked */
export function plainNaming(element) {
  const role = plainRole(element);
  const name = role && plainName(element, role);
  return role && name !== undefined ? [role, name] : undefined;
}

/** @param {Element} element */
export function plainRole(element) {
  if (!(element instanceof HTMLElement) || element.isContentEditable) return undefined;
  const tag = element.localName;
  const given = element.getAttribute('role');
  if (given !== null && LINKS.has(given)) return element.matches('a[href]') ? 'link' : undefined;
  if (given !== null)
    return TAKE_A_ROLE.has(tag) && (NAMED_BY_CONTENT.has(given) || NAMED_BY_AUTHOR.has(given)) ? given : undefined;
  if (tag === 'a') return element.hasAttribute('href') ? 'link' : undefined;
  if (element instanceof HTMLInputElement) {
    const changesRole = element.hasAttribute('list') || element.hasAttribute('switch');
    return changesRole ? undefined : INPUT_ROLES[element.type];
  }
  if (element instanceof HTMLSelectElement) return element.multiple || element.size > 1 ? undefined : 'combobox';
  if (tag === 'form') return 'form';
  if (tag === 'div' || tag === 'span') return isMerelyClickable(element) ? 'generic' : undefined;
  return TAG_ROLES[tag];
}

/** Whether Chrome leaves a <div> or <span> generic and unnamed. It does not if the element can take the focus,
 * can be dragged, or is drawn as a list item or a picture. @param {HTMLElement} element */
function isMerelyClickable(element) {
  const marked = element
    .getAttributeNames()
    .some((name) => /^(aria-|tabindex|draggable|popover|title|autofocus)/.test(name));
  const { display, content, overflow } = getComputedStyle(element);
  const plainBox = /^(block|inline(-block)?|(inline-)?(flex|grid))$/.test(display) && content === 'normal';
  return !marked && plainBox && !/auto|scroll/.test(overflow);
}

/** @param {Element} element @param {string} role */
function plainName(element, role) {
  if (element.hasAttribute('aria-labelledby')) return referredText(element);
  const given = element.getAttribute('aria-label');
  if (given !== null) return isWordy(given) ? given : undefined;
  const labels = labelsOf(element);
  if (labels.length) return (labels.length === 1 && textOf(labels[0], element)) || undefined;
  const title = element.getAttribute('title') ?? '';
  if (element instanceof HTMLInputElement && role === 'button')
    return element.getAttribute('value')?.trim() || undefined;
  if (/^(input|select|textarea)$/.test(element.localName)) {
    const hint = element.getAttribute('placeholder');
    if (element.hasAttribute('aria-placeholder')) return undefined;
    return hint === null ? title : title || !/^(textbox|searchbox)$/.test(role) ? undefined : hint;
  }
  if (!NAMED_BY_CONTENT.has(role)) return title ? undefined : '';
  const text = textOf(element);
  return text === '' && title ? undefined : text;
}

/** @param {Element} element */
function referredText(element) {
  const sources = referredBy(element, 'aria-labelledby');
  const texts = sources.map((source) => {
    const readable = source && source !== element && (source.localName === 'label' || TEXT_TAGS.has(source.localName));
    return readable ? textOf(source, element) : undefined;
  });
  return texts.every(Boolean) && new Set(sources).size === sources.length ? texts.join(' ') : undefined;
}

/** @param {Element} source @param {Element} [control] the one that source is the label of */
function textOf(source, control) {
  if (control && (affectsName(source) || source.closest('[aria-hidden=true],[inert]'))) return undefined;
  if (!isLaidOut(source) || source.hasAttribute('aria-owns')) return undefined;
  const text = contentOf(source, getComputedStyle(source), { control, nodes: MAX_NODES });
  if (text === undefined || !text.includes(SEAM)) return text?.trim();
  return /[^\s\0]\0+[^\s\0]/.test(text) ? undefined : text.replaceAll(SEAM, '').trim();
}

/** Whether it has an attribute that may change how Chrome reads it. @param {Element} element */
function affectsName(element) {
  return (
    element.hasAttributes() &&
    element
      .getAttributeNames()
      .some((name) => /^(aria-|role$|title$|tabindex|contenteditable|inert|popover)/.test(name))
  );
}

/** @typedef {{control?: Element, nodes: number}} Reading */

/** This follows Chrome's rules for names, and so does not read through dom/text.js.
 * @param {Element} element @param {CSSStyleDeclaration} style @param {Reading} reading @returns {string | undefined} */
function contentOf(element, style, reading) {
  if (shadowOf(element) || style.textTransform !== 'none' || style.visibility !== 'visible') return undefined;
  if (style.display === 'list-item' || style.contentVisibility !== 'visible') return undefined;
  let text = generated(element, '::before');
  const after = generated(element, '::after');
  if (text === undefined || after === undefined) return undefined;
  for (let child = element.firstChild; child; child = child.nextSibling) {
    if (--reading.nodes < 0) return undefined;
    const piece = child instanceof Text ? child.data : child instanceof Element ? partOf(child, reading) : '';
    if (piece === undefined) return undefined;
    text += piece;
  }
  return text + after;
}

const mayGenerate = untilChange(() => {
  const elements = styledWith('content', /^(none|normal)$/);
  return elements ? new Set(elements) : null;
});

/** An icon font's glyph is dropped from every name. @param {Element} element @param {string} pseudo */
function generated(element, pseudo) {
  if (mayGenerate()?.has(element) === false) return '';
  const { content } = getComputedStyle(element, pseudo);
  return content === 'none' ? '' : /^"[\s\ue000-\uf8ff]*"$/.test(content) ? SEAM : undefined;
}

/** @param {Element} part @param {Reading} reading */
function partOf(part, reading) {
  const tag = part.localName;
  if (part === reading.control || part.getAttribute('aria-hidden') === 'true') return SEAM;
  if (affectsName(part) || (part.id && ownedIds().has(part.id))) return undefined;
  if (tag === 'svg') return part.querySelector('a,desc,foreignObject,text,title,use,[aria-label]') ? undefined : SEAM;
  if (tag !== 'img' && tag !== 'br' && !TEXT_TAGS.has(tag)) return undefined;
  const style = getComputedStyle(part);
  const { display } = style;
  if (display === 'none') return SEAM;
  if (tag === 'br') return ' ';
  if (tag === 'img') return style.visibility === 'visible' ? SEAM + (part.getAttribute('alt') ?? '') + SEAM : undefined;
  const text = contentOf(part, style, reading);
  if (text === undefined) return undefined;
  if (!text.trim()) return SEAM;
  if (display === 'inline' && !part.childElementCount) return text;
  return BLOCKS.has(display) ? ` ${text} ` : SEAM + text + SEAM;
}

/** aria-owns moves an element to another parent in Chrome's tree. */
const ownedIds = untilChange(() => {
  const owners = [...document.querySelectorAll('[aria-owns]')];
  return new Set(owners.flatMap((owner) => owner.getAttribute('aria-owns')?.split(/\s+/) ?? []));
});
