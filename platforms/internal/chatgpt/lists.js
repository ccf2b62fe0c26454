import { all, collapse, isNamed, linesOf, mark, phraseIn, visible } from '../site/dom.js';
import { composers } from './conversation.js';
import { MARKUP } from './markup.js';

const UUID = /[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}/i;

/**
 * Brings the end of a list into view, which makes it load more.
 * @param {HTMLElement | undefined} last
 */
const scrollPast = (last) => {
  for (let box = last ?? document.querySelector('main'); box; box = box.parentElement) {
    box.scrollTo({ top: box.scrollHeight, behavior: 'instant' });
  }
};

const projectRows = () => {
  const newer = all(MARKUP.projectRow).map((row) => {
    const label = all('span', row).find((span) => collapse(span.textContent));
    return { row, label, name: collapse(label?.textContent) };
  });
  if (newer.length > 0) return newer;
  return all(MARKUP.olderProjectRow)
    .filter((row) => !isHeaderRow(row))
    .map((row) => {
      const [label] = all(MARKUP.olderProjectCell, row);
      return { row, label, name: label ? (linesOf(label).at(-1) ?? '') : '' };
    });
};

/**
 * A row of nothing but column titles; a Project may itself be called "Name".
 * @param {HTMLElement} row
 */
const isHeaderRow = (row) =>
  row.querySelector('[role=columnheader]') !== null ||
  collapse([...row.children].map((cell) => cell.textContent).join(' '))
    .split(' ')
    .every((word) => MARKUP.olderProjectHeaders.includes(word));

/** The Projects page's rows. Without any, `empty` says whether the page is that of an account with no Projects. */
export function readProjects() {
  const rows = projectRows();
  scrollPast(rows.at(-1)?.row);
  const [list] = all(MARKUP.projectList);
  return {
    entries: rows.map(({ name }) => ({ title: name })),
    empty: list ? !holdsRows(list) : all(MARKUP.olderProjectRow).length > 0,
  };
}

/** @param {HTMLElement} container */
const saysEmpty = (container) => phraseIn(linesOf(container).join(' '), MARKUP.emptyList) !== '';

/**
 * Whether something in the container looks like entries of a list.
 * @param {HTMLElement} container
 */
const holdsRows = (container) => {
  if (saysEmpty(container)) return false;
  const content = all('*', container).filter((element) => !element.closest('form, nav, header, [role=tablist]'));
  const texts = content.filter((element) => collapse(element.textContent) && !element.closest('[contenteditable]'));
  /** @param {HTMLElement} element */
  const repeats = (element) => {
    const next = element.nextElementSibling;
    const alike = next?.localName === element.localName && next.className === element.className;
    return alike && collapse(next.textContent) && !next.querySelector('form, [contenteditable], textarea');
  };
  return (
    texts.some((element) => element.matches('li, tr, [role=listitem], [role=row]')) ||
    texts.some((element) => [...element.attributes].some(({ value }) => UUID.test(value))) ||
    texts.some((element) => !element.matches('a, button, p, span') && !element.querySelector('h1') && repeats(element))
  );
};

/**
 * How to reach a Project: by its link or id if the page gives one, else by clicking its row.
 * @param {string} name
 */
export function findProject(name) {
  const found = projectRows().find((row) => row.name === name);
  const sidebar = all(`[${MARKUP.sidebarProjectId}]`).filter((row) => isNamed(row, [name]) || linesOf(row)[0] === name);
  const ids = new Set(sidebar.map((row) => row.getAttribute(MARKUP.sidebarProjectId)));
  const link = found && (found.row.closest('a') ?? found.row.querySelector('a[href*="/g/"]'));
  return {
    url: link instanceof HTMLAnchorElement ? link.href : '',
    id: ids.size === 1 ? [...ids][0] : '',
    selector: mark(found?.label),
  };
}

/** @param {HTMLElement} link */
const chatIdOf = (link) => (link.getAttribute('href')?.split('/c/')[1]?.match(UUID)?.[0] ?? '').toLowerCase();

const chatLinks = () => all(`main ${MARKUP.chatLink}`);

/** The Project page's chats. Without any, `empty` says whether the page is that of an empty Project. */
export function readChats() {
  const links = chatLinks().filter((link) => !link.getAttribute('href')?.includes('/c/local-'));
  scrollPast(links.at(-1));
  const [main] = all('main');
  const isProjectPage = main && (composers().length > 0 || saysEmpty(main));
  return {
    entries: links.map((link) => ({ id: chatIdOf(link), title: chatIdOf(link) && (linesOf(link)[0] ?? 'Untitled') })),
    empty: Boolean(isProjectPage) && !holdsRows(main),
  };
}

export function readPinned() {
  return all(MARKUP.chatLink)
    .filter((link) => MARKUP.pinnedPrefixes.some((prefix) => link.getAttribute('aria-label')?.startsWith(prefix)))
    .map(chatIdOf);
}

/** Names the button of the Pinned section, if that is folded. */
export function findPinnedSection() {
  const button = visible(`${MARKUP.button}, summary`).find((each) => isNamed(each, MARKUP.pinnedSectionLabels));
  const expanded = button?.getAttribute('aria-expanded') ?? String(readPinned().length > 0);
  return expanded === 'false' ? mark(button) : '';
}

/** @param {string} name */
export function hasSource(name) {
  const [main] = all('main');
  if (!main) return false;
  scrollPast(undefined);
  const isName = (/** @type {HTMLElement} */ element) =>
    collapse(element.textContent) === name || (element.childElementCount > 0 && linesOf(element).includes(name));
  const others = `h1, ${MARKUP.chatLink}, [role=tab], [contenteditable]`;
  return visible('*', main).some(
    (element) => !element.closest(others) && !element.querySelector(others) && isName(element),
  );
}

/**
 * Names a chat's link and its options button. The sidebar may repeat both.
 * @param {string} id
 */
export function findChat(id) {
  const options = all(`[${MARKUP.chatOptions}="${id}" i]`);
  return {
    link: mark(chatLinks().find((link) => chatIdOf(link) === id)),
    options: mark(options.find((button) => button.closest('main')) ?? options[0]),
  };
}

/**
 * What the open menu offers.
 * @param {boolean} loosely whether, with no menu in sight, any button may be an item of it
 */
export function readMenu(loosely) {
  const roled = visible(MARKUP.menuItem);
  const items =
    roled.length > 0 || !loosely ? roled : visible(MARKUP.button).filter((item) => !item.closest(MARKUP.dialog));
  const deletes = items.filter((item) => isNamed(item, [...MARKUP.deleteLabels, ...MARKUP.deleteDialogTitles]));
  const labels = items.map((item) => `${item.getAttribute('aria-label') ?? ''} ${item.textContent}`);
  const innermost = deletes.filter((item) => !deletes.some((other) => other !== item && item.contains(other)));
  return {
    labels: labels.join('\n'),
    pinned: labels.some((label) => phraseIn(label, MARKUP.unpinLabels)),
    delete: innermost.length === 1 ? mark(innermost[0]) : '',
  };
}

/** Names the confirming button of the dialog that deletes a chat. */
export function findDeleteConfirmation() {
  const dialog = visible(MARKUP.dialog).find((each) =>
    phraseIn(`${each.getAttribute('aria-label')} ${each.textContent}`, MARKUP.deleteDialogTitles),
  );
  const labels = [...MARKUP.deleteLabels, ...MARKUP.deleteDialogTitles];
  return mark(dialog && visible(MARKUP.button, dialog).find((button) => isNamed(button, labels)));
}

/** @param {string} selector */
export function focusOn(selector) {
  const [element] = all(selector);
  element?.focus();
  return element === document.activeElement;
}
