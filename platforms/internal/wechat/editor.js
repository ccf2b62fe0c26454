import { all, collapse, isEnabled, isReachable, mark, visible } from '../site/dom.js';
import { MARKUP } from './markup.js';

/** The shadow root that holds the whole application, or an empty stand-in before it has mounted. */
export const appRoot = () => document.querySelector(MARKUP.app)?.shadowRoot ?? document.createDocumentFragment();

/** @param {HTMLElement} button */
const isUsable = (button) => isEnabled(button) && !button.matches(MARKUP.disabledButton);

export function readEditor() {
  const root = appRoot();
  const primary = visible(MARKUP.primaryButton, root).filter((button) => !button.closest(MARKUP.dialog));
  return {
    url: location.href,
    mounted: root instanceof ShadowRoot,
    uploadArea: all(MARKUP.uploadArea, root).length > 0,
    uploaded: primary.some(isUsable) || visible(MARKUP.uploaded, root).length > 0,
  };
}

export function findVideoInput() {
  return mark(all(MARKUP.videoInput, appRoot())[0]);
}

/** @param {'description' | 'title'} name */
export function findField(name) {
  return mark(visible(MARKUP[name], appRoot())[0]);
}

/**
 * Names the button for an operation once it can be clicked. The page has hidden duplicates of each.
 * @param {'publish' | 'draft'} operation
 */
export function findButton(operation) {
  const buttons = visible(MARKUP.button, appRoot()).filter(
    (button) => collapse(button.textContent) === MARKUP.buttonLabels[operation] && !button.closest(MARKUP.dialog),
  );
  const usable = buttons.filter(isUsable);
  return { selector: mark(usable.find(isReachable)), disabled: buttons.length > 0 && usable.length === 0 };
}

export function findConfirmation() {
  const selector = `${MARKUP.dialog} ${MARKUP.primaryButton}`;
  return mark([...visible(selector, appRoot()), ...visible(selector)].find(isUsable));
}
