import { api, el, later, quirks, say } from './dom.js';

const PAGE = 8;

// Shows a page of rows at first, and another whenever the list has been scrolled to its end.
function lazily(list, rows) {
  const more = () => list.append(...rows.splice(0, PAGE));
  list.className = 'lazy';
  list.onscroll = () => list.scrollTop + list.clientHeight >= list.scrollHeight - 2 && later(150).then(more);
  more();
  return list;
}

export function projectList(projects) {
  if (quirks.Unrecognised) return el('ul', {}, ...projects.map(({ Name }) => el('li', {}, Name)));
  if (!quirks.OlderProjects) {
    const rows = projects.map(({ Name }) =>
      el('div', { 'data-project-row': '' }, el('span'), el('span', {}, Name), el('time', {}, 'Today')),
    );
    return lazily(el('div', { 'data-projects-rows': '' }), rows);
  }
  const cell = (...lines) => el('div', { role: 'gridcell' }, ...lines.map((line) => el('div', {}, line)));
  const rows = projects.map(({ ID, Name }) =>
    el('div', { role: 'row', onclick: () => location.assign(`/g/${ID}/project`) }, cell('▣', Name), cell('Today')),
  );
  const header = el('div', { role: 'row' }, cell(say('Name', '名稱')), cell(say('Modified', '修改時間')));
  return lazily(el('div', { role: 'grid' }, header), rows);
}

export function sidebar(view) {
  const pinned = el('div');
  const toggle = el('button', { 'aria-expanded': 'false' }, say('Pinned', '已釘選'));
  toggle.onclick = async () => {
    toggle.setAttribute('aria-expanded', 'true');
    await later(200);
    const prefix = say('Pinned chat: ', '已釘選對話：');
    pinned.append(
      ...view.Pinned.map(({ ID, Title }) => el('a', { href: `/c/${ID}`, 'aria-label': prefix + Title }, Title)),
    );
  };
  const projects = quirks.OlderProjects ? [] : view.Projects;
  return el(
    'nav',
    {},
    el('button', {}, 'New chat'),
    toggle,
    pinned,
    ...projects.map(({ ID, Name }) => el('div', { 'data-app-action-sidebar-project-id': ID }, Name)),
    quirks.Overlay && el('div', { class: 'overlay' }),
  );
}

function popup(element) {
  document.body.append(element);
  document.onkeydown = (event) => event.key === 'Escape' && element.remove();
  return element;
}

async function openMenu(chat, row) {
  const { Pinned } = await api('menu', { Chat: chat.ID });
  const remove = async () => {
    dialog.remove();
    await api('delete', { Chat: chat.ID });
    row.remove();
  };
  const dialog = el(
    'div',
    { role: 'dialog', class: 'popup' },
    el('h2', {}, say('Delete chat?', '刪除聊天？')),
    el('button', {}, 'Cancel'),
    el('button', { onclick: remove }, say('Delete', '刪除')),
  );
  const item = (label, onclick) => el('div', { role: 'menuitem', onclick }, label);
  const menu = popup(
    el(
      'div',
      { role: 'menu', class: 'popup' },
      item(Pinned ? say('Unpin chat', '取消釘選') : say('Pin chat', '釘選')),
      item(say('Delete', '刪除'), () => menu.replaceWith(popup(dialog))),
    ),
  );
}

export function chatList(view) {
  if (quirks.UnrecognisedChats) return el('div', {}, ...view.Chats.map(({ Title }) => el('div', {}, Title)));
  const rows = view.Chats.map((chat) => {
    const row = el(
      'li',
      {},
      el('a', { href: `/g/${view.Project}/c/${chat.ID}` }, el('div', {}, chat.Title), el('div', {}, 'Yesterday')),
      el('button', { 'data-conversation-options-trigger': chat.ID, onclick: () => openMenu(chat, row) }, '…'),
    );
    return row;
  });
  return lazily(el('ol'), rows);
}
