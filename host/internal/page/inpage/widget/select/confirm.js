// Judging whether a click on an option chose it.

import { Obstacle } from '../../dom/obstacle.js';
import { queryDeep } from '../../dom/query.js';
import { isWordy, quote } from '../../dom/strings.js';
import { linesOf } from '../../dom/text.js';
import { isSeen } from '../../dom/visibility.js';
import { lineage } from '../../dom/walk.js';
import { EFFECT_MS, until } from '../steps.js';
import { fold, indexOfWords, segmentsOf } from './match.js';
import { PageTexts } from './pagetexts.js';
import { isSelected, names, selectedLabels, shownCount } from './selected.js';

/** @typedef {import('./options.js').Option} Option */
/** @typedef {import('./dropdown.js').Dropdown} Dropdown */

/** The state of the page's tick boxes, which a menu's command may change without any text changing. */
function ticks() {
  return queryDeep(':checked,[aria-checked=true]').length;
}

/** What a dropdown showed before one click, to compare with what it shows afterwards. */
export class Confirmation {
  /** @param {Dropdown} dropdown @param {Option} option @param {string} picture of its face, taken while it was shut */
  constructor(dropdown, option, picture) {
    this.dropdown = dropdown;
    this.option = option;
    this.picture = picture;
    this.texts = dropdown.texts();
    this.text = dropdown.face.field?.value;
    this.count = shownCount(dropdown);
    this.ticks = ticks();
    this.offered = dropdown.popup.options().map((other) => other.label);
    this.isCommand =
      !option.element.matches('[role=option]') && !dropdown.face.element.matches('[role=combobox],input');
    this.inList = (/** @type {Element} */ element) => lineage(element).some(dropdown.inList);
    this.page = new PageTexts(this.inList);
  }

  /** Whether a text that has appeared repeats the option, or a part of it such as "+49". @param {string} text */
  repeats(text) {
    const { option, dropdown } = this;
    if (names(text, option) || text === option.value) return true;
    if ([...dropdown.popup.known.values()].some((other) => names(text, other))) return false;
    const [shown, label] = [fold(text).replace(/\s*\.{3}$/, ''), fold(option.label)];
    const mentions = (/** @type {string} */ part) => part.length > 2 && indexOfWords(shown, fold(part)) >= 0;
    const isCut = shown.length > 2 && label.startsWith(shown);
    const isPart = isWordy(shown) && indexOfWords(label, shown) >= 0;
    return (
      isCut ||
      isPart ||
      indexOfWords(shown, label) >= 0 ||
      fold(option.value ?? '') === shown ||
      mentions(segmentsOf(option.label)[0] ?? '')
    );
  }

  /** Whether the choice shows, on the dropdown or anywhere else. */
  shows() {
    const { dropdown, option } = this;
    const { face, popup } = dropdown;
    if (isSelected(dropdown, option)) return true;
    if (dropdown.namedSelect?.isConnected) return false;
    const shut = face.expanded === false || !popup.isOpen();
    const text = face.field?.value;
    if (text && this.repeats(text) && (shut || text !== this.text)) return true;
    const texts = dropdown.texts();
    const fresh = texts.filter((shown) => !this.texts.includes(shown));
    if (fresh.some((shown) => this.repeats(shown))) return true;
    if ((shownCount(dropdown) ?? 0) > (this.count ?? 0)) return true;
    const worded = texts.some((shown) => /\p{L}/u.test(shown));
    if (shut && !worded && !face.field && (fresh.length || face.picture(dropdown.inList) !== this.picture)) return true;
    if (shut && !fresh.length && !this.other() && texts.some((shown) => this.repeats(shown))) return true;
    return !this.other() && this.page.gained((shown) => names(shown, option), this.inList) > 0;
  }

  /** Another option, if the face shows that one in place of the choice. */
  other() {
    const { dropdown, option } = this;
    if (dropdown.multiple) return undefined;
    const texts = [...dropdown.texts(), dropdown.face.field?.value ?? ''];
    const shown = dropdown.select ? selectedLabels(dropdown) : texts.filter((text) => dropdown.popup.known.has(text));
    return shown.find((label) => label && !names(label, option));
  }

  /** Whether the click took the option away, as it does in a list that hides which options are chosen. */
  wasUndone() {
    const { dropdown, option } = this;
    const count = shownCount(dropdown) ?? 0;
    return (
      count < (this.count ?? 0) || (this.texts.some((text) => names(text, option)) && !isSelected(dropdown, option))
    );
  }

  /** Waits for the choice to show. Returns a note if it can only be inferred, and throws if not even that.
   * @returns {Promise<string>} */
  async judge() {
    const { dropdown, option } = this;
    if (await until(() => this.shows(), EFFECT_MS)) return '';
    await until(() => !dropdown.popup.isBusy(), dropdown.timeout);
    if (this.shows()) return '';
    const label = quote(option.label);
    const { fresh, changed, old } = this.page.compare();
    const news = [...fresh, ...changed].filter((element) => !this.inList(element));
    const alert = news.find((element) => element.closest('[role=alert]'));
    const other = this.other();
    if (alert || other) {
      const effect = alert
        ? `the page says ${quote(linesOf(alert).join(' '))}`
        : `${dropdown.name} shows ${quote(other ?? '')}`;
      throw new Obstacle(
        'input_rejected',
        `${label} was clicked, and ${effect}`,
        'see what the page asks for in look()',
      );
    }
    const reacted = news.length > 0 || old.length < this.page.texts.size || ticks() !== this.ticks;
    const gone = !isSeen(dropdown.face.frame);
    if (reacted && (gone || dropdown.popup.inline || (this.isCommand && !dropdown.popup.isOpen()))) {
      return `${label} was clicked and the page changed, but the dropdown does not show the choice`;
    }
    throw new Obstacle(
      'outcome_unknown',
      `${label} was clicked, and the dropdown does not show it`,
      'look() before you repeat it',
    );
  }
}
