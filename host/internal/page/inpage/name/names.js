// What an element is called.
//
//   nameOf           The accessible name, as Chrome has it where that can be known. Refs and role= use it.
//   approximateName  Read from the markup alone, so it is cheap and never starts Chrome's accessibility tree.
//   readableName     Either of these as a person would say it. Looks, snapshots and errors show it.
//   controlName      approximateName for the activity log: never the text that was typed into something.
//   describe         The tag and approximateName, for errors.
//
// plain.js has the names that are certain without asking Chrome, and infer.js guesses for controls that have none.

import { BUTTONS, isControl, isEditingHost, isField } from '../dom/controls.js';
import { labelsOf } from '../dom/labels.js';
import { isSecret } from '../dom/passwords.js';
import { referredBy } from '../dom/query.js';
import { isWordy, letters, tidy, withName } from '../dom/strings.js';
import { leadingText, leadingTexts } from '../dom/text.js';
import { hasBox, isLaidOut } from '../dom/visibility.js';
import { hasIconWord, isIconWord } from './icons.js';
import { plainNaming } from './plain.js';
import { askChrome, hasComputedNames } from './tree.js';

/** An element's text, less the glyphs of the buttons in it, which change with their states. @param {Element} element */
export function contentName(element) {
  return leadingText(element, 120, (inner) => inner.matches(BUTTONS) && !isWordy(inner.textContent));
}

/** The name from the usual sources, in the order of the standard. @param {Element} element */
export function approximateName(element) {
  const texts = (/** @type {(Element | null)[]} */ sources) =>
    tidy(sources.map((source) => (source ? leadingText(source, 120) : '')).join(' '));
  return (
    texts(referredBy(element, 'aria-labelledby')) ||
    tidy(element.ariaLabel) ||
    (element.localName === 'button' ? '' : texts(labelsOf(element))) ||
    (element.matches('input:is([type=button],[type=submit],[type=reset])')
      ? tidy(element.getAttribute('value'))
      : '') ||
    (isField(element) ? '' : contentName(element)) ||
    tidy((element.querySelector('img[alt]') ?? element).getAttribute('alt')) ||
    tidy(element.getAttribute('title') ?? element.getAttribute('placeholder'))
  );
}

/** Chrome names nothing in a `content-visibility: auto` part that is off the screen, or under aria-hidden.
 * @param {Element} element */
export function nameIfSkipped(element) {
  return (!isLaidOut(element) && hasBox(element)) || element.closest('[aria-hidden=true]')
    ? approximateName(element)
    : '';
}

/** Chrome's name, less the chosen file that it appends for a file input. @param {Element} element */
export function computedNameOf(element) {
  const name = askChrome(element).computedName;
  const isFileInput = element instanceof HTMLInputElement && element.type === 'file';
  return tidy(isFileInput ? name?.replace(/^(.*): .*$/s, '$1') : name) || nameIfSkipped(element);
}

/** What the element is called now. A ref goes stale when this changes.
 * @param {Element} element @param {string} [known] its tidy plain or computed name */
export function nameOf(element, known) {
  const plain = known === undefined && plainNaming(element);
  if (known === undefined && !plain && !hasComputedNames) return approximateName(element);
  const name = known ?? (plain ? tidy(plain[1]) : computedNameOf(element));
  return name || (isField(element) ? '' : contentName(element));
}

/** A name without the words of an icon font, and said once where a picture repeats the text beside it.
 * An icon that is alone and has no title keeps its word. @param {Element} element @param {string} name */
export function readableName(element, name) {
  if (hasIconWord(element) && letters(name) === letters(leadingText(element, 120))) {
    const rest = isIconWord(element) ? '' : leadingText(element, 120, isIconWord);
    if (/\p{L}/u.test(rest)) return rest;
    const title = element.getAttribute('title');
    return title ? tidy(`${title} ${rest}`) : name;
  }
  const half = name.slice((name.length + 1) / 2);
  if (name[half.length] !== ' ' || name.toLowerCase() !== `${half} ${half}`.toLowerCase()) return name;
  const isOneText = element.ariaLabel || leadingTexts(element, 120).some((text) => letters(text) === letters(name));
  return element.firstElementChild && !isOneText && /\p{L}/u.test(half) ? half : name;
}

/** What a person is told that a control is called. It is never the text in a field or an editor.
 * @param {Element} element */
export function controlName(element) {
  const inEditor = element instanceof HTMLElement && element.isContentEditable && !isEditingHost(element);
  return !inEditor && (isControl(element) || isField(element)) ? approximateName(element) : '';
}

/** How an element is spoken of in an error. @param {Element} element */
export function describe(element) {
  const mark = element.id ? `#${element.id}` : element.classList.length ? `.${element.classList[0]}` : '';
  const name = tidy(isSecret(element) ? element.ariaLabel : readableName(element, approximateName(element)), 50);
  return withName(`<${element.localName}${mark.replace(/[^\w#.:-]/g, '').slice(0, 40)}>`, name);
}

/** The name that the markup gives to a picture or an icon. @param {Element} element */
export function pictureName(element) {
  const title = element instanceof SVGElement ? element.querySelector('title')?.textContent : '';
  return tidy(element.ariaLabel || element.getAttribute('alt') || element.getAttribute('title') || title);
}
