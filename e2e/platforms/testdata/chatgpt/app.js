// A stand-in for chatgpt.com, as awkward as others have observed the site to be.
import { mountConversation } from './conversation.js';
import { api, el, later, quirks } from './dom.js';
import { chatList, projectList, sidebar } from './lists.js';

async function hydrate() {
  const main = document.querySelector('main');
  const view = await api('view', { Path: location.pathname });
  await later(quirks.HydrateMs);
  main.replaceChildren();
  document.body.prepend(sidebar(view));
  if (quirks.Notice) document.body.append(el('div', { 'data-sonner-toast': '' }, quirks.Notice));
  if (view.Missing) {
    main.append(el('div', { role: 'alert' }, 'Could not load this ChatGPT conversation'));
  } else if (location.pathname === '/projects') {
    main.append(projectList(view.Projects));
  } else if (location.search === '?tab=sources') {
    main.append(el('ul', {}, ...view.Sources.map((name) => el('li', {}, el('div', {}, name), el('div', {}, 'File')))));
  } else {
    const landing = view.Project && !view.Chat;
    if (landing) main.append(el('h1', {}, 'Project'));
    await mountConversation(main, view);
    if (landing) main.append(chatList(view));
  }
  if (quirks.CoverAll) document.body.append(el('div', { class: 'overlay' }));
}

hydrate();
