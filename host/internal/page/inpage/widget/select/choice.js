// One call of select_option on a scripted dropdown, from opening it to leaving it shut.

import { Obstacle } from '../../dom/obstacle.js';
import { quote } from '../../dom/strings.js';
import { isSeen } from '../../dom/visibility.js';
import { nextFrame } from '../../dom/wait.js';
import { acceptLabel } from '../../ref/refs.js';
import { click, TRANSITION_MS, until } from '../steps.js';
import { Confirmation } from './confirm.js';
import { findOption } from './find.js';
import { chooseByKeys, hasOnlySpokenOptions } from './keys.js';
import {
  checkTwins,
  disabledOption,
  exactMatch,
  fold,
  levelsOf,
  listed,
  partialMatches,
  pathOf,
  reportedValue,
} from './match.js';
import { optionsOfSelect, takesOne } from './native.js';
import { isBranch, targetOf } from './options.js';
import { removeOthers } from './remove.js';
import { reveal } from './scroll.js';
import { chipsIn, isMarked, isSelected, names, selectedLabels, shownCount } from './selected.js';

/** @typedef {import('./options.js').Option} Option */
/** @typedef {import('./match.js').Labelled} Labelled */
/** @template [T=void] @typedef {import('../steps.js').Steps<T>} Steps */

const MAX_CLICKS = 3;

export class Choice {
  /** @param {import('./dropdown.js').Dropdown} dropdown @param {string[]} asked */
  constructor(dropdown, asked) {
    const { select } = dropdown;
    if (select && !select.multiple && asked.length !== 1) throw takesOne(dropdown.name);
    this.dropdown = dropdown;
    this.asked = [...new Set(asked)];
    const native = select ? optionsOfSelect(select) : [];
    /** The hidden select's options. A widget shows labels, and only its select knows their values. */
    this.native = this.asked.map((text) => exactMatch(native, text));
    this.wanted = this.asked.map((text, index) => {
      const option = this.native[index];
      if (!option) return text;
      checkTwins(dropdown.name, text, option, native);
      const hasTwin = native.some((other) => other.label === option.label && other.value !== option.value);
      return (hasTwin && pathOf(option)) || option.label;
    });
    this.picture = dropdown.face.picture(dropdown.inList);
    /** @type {Labelled[]} */
    this.chosen = [];
    /** @type {Confirmation[]} those that the dropdown showed */
    this.confirmations = [];
    /** @type {string[]} */
    this.notes = [];
    this.clicked = false;
  }

  /** @returns {Steps<import('../steps.js').Outcome>} */
  async *make() {
    const { dropdown } = this;
    try {
      yield* this.chooseAll();
    } catch (error) {
      if (!(error instanceof Obstacle)) throw error;
      if (!this.clicked) yield* dropdown.restoreText();
      yield* dropdown.shut();
      const selected = this.chosen.length && this.wanted.length > 1 ? selectedLabels(dropdown) : [];
      const left = selected.length ? `; it now holds ${listed(selected)}` : '';
      throw new Obstacle(error.code, error.cause + left, error.next, true);
    } finally {
      if (dropdown.face.element.isConnected) acceptLabel(dropdown.face.element);
    }
    return { value: this.value(this.chosen), note: this.notes.join('; ') };
  }

  /** @param {Labelled[]} chosen */
  value(chosen) {
    const lastLevel = (/** @type {string} */ text, /** @type {number} */ index) =>
      exactMatch(chosen.slice(index, index + 1), text) ? text : (levelsOf(text).at(-1) ?? text);
    return reportedValue(chosen, this.wanted.map(lastLevel));
  }

  /** @returns {Steps} */
  async *chooseAll() {
    const { dropdown, wanted } = this;
    yield* dropdown.open();
    if (dropdown.multiple === false && wanted.length !== 1) throw takesOne(dropdown.name);
    for (const text of wanted) this.chosen.push(yield* this.chooseOne(text));
    const several = dropdown.multiple ?? wanted.length !== 1;
    const { removed, lost } = yield* removeOthers(dropdown, this.chosen, several);
    for (const option of lost) yield* this.chooseOne(option.label);
    if (removed.length && wanted.length === 1)
      this.notes.push(`it takes several options, and ${listed(removed)} went; pass a list to keep them`);
    const submit = dropdown.popup.submitButton();
    if (submit)
      this.notes.push(`the list is still open; click its ${quote(submit.textContent?.trim() ?? '')} to finish`);
    else yield* this.finish(several);
  }

  /** Shuts the list, and checks that the choice is still there. @param {boolean} several @returns {Steps} */
  async *finish(several) {
    const { dropdown, chosen } = this;
    const selected = selectedLabels(dropdown);
    const shownWhileOpen = dropdown.texts().join();
    const count = several ? shownCount(dropdown) : undefined;
    if (count !== undefined && count !== chosen.length) {
      throw new Obstacle(
        'input_rejected',
        `${dropdown.name} counts ${count} chosen options`,
        'click it, and untick the others',
      );
    }
    const replaced =
      chosen.length > 1 && selected.length === 1 && count === undefined && dropdown.multiple === undefined;
    if (replaced) throw takesOne(dropdown.name);
    yield* dropdown.shut();
    await nextFrame();
    if (dropdown.texts().join() !== shownWhileOpen) await this.confirmations.at(-1)?.judge();
    this.checkValues();
    const beside = chipsIn(dropdown, dropdown.face.findSurroundings()).filter(
      (chip) =>
        chip.remover &&
        !chosen.some(
          (option) => fold(option.label).includes(fold(chip.label)) || fold(chip.label).includes(fold(option.label)),
        ),
    );
    if (beside.length && dropdown.face.field)
      this.notes.push(`it also shows ${listed(beside.map((chip) => chip.label))}`);
  }

  /** The widget cannot tell options with one label apart, and its hidden select can. */
  checkValues() {
    const { select, name } = this.dropdown;
    const selected = select?.isConnected ? optionsOfSelect(select).filter(({ element }) => element.selected) : [];
    for (const option of this.native) {
      const twins = selected.filter(({ label }) => label === option?.label);
      if (!twins.length || twins.some(({ value }) => value === option?.value)) continue;
      const cause = `${name} has several options ${quote(twins[0].label)}, and now has the value ${quote(twins[0].value)}`;
      throw new Obstacle('input_rejected', cause, 'click it, and click the option that you mean');
    }
  }

  /** A chosen option that the list no longer offers. @param {string} text @returns {Labelled | undefined} */
  selectedChip(text) {
    const { dropdown } = this;
    const chips = chipsIn(dropdown, dropdown.face.frame).map((chip) => chip.label);
    const selected = (dropdown.multiple ? selectedLabels(dropdown) : chips).map((label) => ({ label, parts: [] }));
    const offered =
      partialMatches(dropdown.popup.options(), text).length > 0 || exactMatch(dropdown.popup.options(), text);
    const partial = offered ? [] : partialMatches(selected, text);
    return (
      exactMatch(selected, text) ?? (partial.length === 1 && !dropdown.popup.searchField() ? partial[0] : undefined)
    );
  }

  /** @param {string} text @returns {Steps<Labelled>} */
  async *chooseOne(text) {
    const { dropdown } = this;
    const chip = this.selectedChip(text);
    if (chip) return chip;
    yield* dropdown.open();
    if (hasOnlySpokenOptions(dropdown)) return yield* chooseByKeys(dropdown, text);
    const option = yield* findOption(dropdown, text);
    const twins = checkTwins(dropdown.name, text, option, dropdown.popup.options());
    if (twins > 1) this.notes.push(`${twins} options read ${quote(option.label)}, and the first was chosen`);
    // A click would deselect a selected option. In a single select, the label on the face may be only a placeholder.
    const toggles = dropdown.multiple ?? this.wanted.length > 1;
    const marked = isMarked(dropdown, option) || option.element.ariaSelected === 'true';
    if (isSelected(dropdown, option) && (toggles || (marked && !dropdown.searched))) {
      if (dropdown.typed) yield* dropdown.search('');
      return option;
    }
    if (option.disabled) throw disabledOption(option);
    let confirmation = yield* this.clickOption(option, text);
    await until(() => confirmation.shows() || confirmation.wasUndone(), TRANSITION_MS);
    if (!confirmation.shows() && confirmation.wasUndone()) {
      yield* dropdown.open();
      confirmation = yield* this.clickOption(yield* findOption(dropdown, text), text);
    }
    if (!confirmation.shows() && dropdown.multiple && !dropdown.popup.isOpen() && isSeen(dropdown.face.frame)) {
      yield* dropdown.open(); // only its tick can tell
      await reveal(dropdown, option);
    }
    if (!confirmation.shows()) this.checkLeaf(confirmation, text);
    const note = await confirmation.judge();
    if (note) this.notes.push(note);
    else this.confirmations.push(confirmation);
    return option;
  }

  /** Throws if the option only opened a further list. @param {Confirmation} confirmation @param {string} text */
  checkLeaf({ option, offered }, text) {
    const below = this.dropdown.popup.options().filter((other) => !offered.includes(other.label));
    if (!below.length || !option.element.isConnected || !isBranch(option)) return;
    const paths = below.map((other) => `${text} / ${other.label}`);
    throw new Obstacle('not_found', `${quote(option.label)} opens a further list`, `pass one of ${listed(paths)}`);
  }

  /** @param {Option} option @param {string} text @returns {Steps<Confirmation>} */
  async *clickOption(option, text) {
    const { dropdown } = this;
    const final = this.chosen.length >= this.wanted.length - 1;
    const value = this.value([...this.chosen, option].slice(0, this.wanted.length));
    for (let attempt = 1; attempt <= MAX_CLICKS; attempt++) {
      await until(() => !dropdown.popup.isMoving(), TRANSITION_MS);
      const shown = await reveal(dropdown, option);
      if (shown) {
        const confirmation = new Confirmation(dropdown, shown, this.picture);
        const target = targetOf(shown, (line) => fold(line) === fold(text) || names(line, shown));
        if (yield click(target, { optional: attempt < MAX_CLICKS, final, value })) {
          this.clicked = true;
          await nextFrame();
          return confirmation;
        }
      }
      // The list was drawn anew or has shut, as it does when an answer to a search arrives late.
      yield* dropdown.open();
      yield* findOption(dropdown, text);
    }
    throw new Obstacle(
      'unstable',
      `the option ${quote(option.label)} keeps leaving the list`,
      'try again when the page has come to rest',
    );
  }
}
