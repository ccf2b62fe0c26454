import { mountComposer } from './composer.js';
import { api, el, later, quirks, say } from './dom.js';

const FOLD_AT = 10240;
const TURNS_KEPT = 5;

function bubble(text) {
  const body = el('div', { class: 'whitespace-pre-wrap' });
  if (text.length <= FOLD_AT) {
    const parts = text.split(/```\w*\n?/);
    body.append(
      ...parts.map((part, i) => (i % 2 ? el('pre', {}, el('button', {}, 'Copy'), el('code', {}, part)) : part)),
    );
    return [body];
  }
  let refolds = quirks.Refolds;
  const show = (whole) => {
    body.textContent = whole ? text : text.slice(0, FOLD_AT);
    more.hidden = whole;
  };
  const more = el('button', { onclick: () => show(refolds-- <= 0) }, say('Show more', '顯示較多'));
  show(false);
  return [body, more];
}

function turn({ ID, Text }, role = 'user') {
  if (quirks.Turns === 'current') {
    const content = el('div', role === 'user' ? { 'data-user-message-bubble': '' } : {}, ...bubble(Text));
    return el('div', { 'data-chatgpt-search-unit-key': `${ID}:${role}` }, content);
  }
  const heading =
    quirks.Turns === 'heading'
      ? el('h4', { 'data-conversation-role': role }, role === 'user' ? 'Du hast gesagt:' : 'ChatGPT hat gesagt:')
      : el('h4', {}, role === 'user' ? 'You said:' : 'ChatGPT said:');
  const attributes = {
    heading: { 'data-chatgpt-search-message-ids': ID },
    anonymous: {},
  }[quirks.Turns];
  return attributes
    ? el('article', attributes, heading, ...bubble(Text))
    : el('article', { 'data-message-author-role': role, 'data-message-id': ID }, ...bubble(Text));
}

export async function mountConversation(main, view) {
  const thread = main.appendChild(el('div'));
  let chat = view.Chat?.ID;
  const show = (...turns) => {
    thread.append(...turns);
    while (thread.children.length > TURNS_KEPT) thread.firstChild.remove();
  };
  const composer = mountComposer(main, async (text) => {
    composer.set('');
    const project = view.Project && `/g/${view.Project}-saved`;
    if (!chat) history.pushState(null, '', `${project}/c/local-chatgpt%3A${crypto.randomUUID()}`);
    try {
      const saved = await api('send', { Chat: chat, Project: view.Project, Text: text });
      if (quirks.Swallow) return;
      show(turn({ ID: saved.Message, Text: quirks.Truncate ? text.slice(0, -1) : text }));
      composer.setGenerating(true);
      await later(300);
      if (!chat && !quirks.NeverSaved) history.replaceState(null, '', `${project}/c/${saved.Chat}`);
      chat = saved.Chat;
      show(turn({ ID: `${saved.Message}-answer`, Text: 'Too many requests? Log in to ChatGPT.' }, 'assistant'));
      composer.setGenerating(false);
    } catch (error) {
      document.body.append(el('div', {}, error.message));
    }
  });
  composer.set(quirks.Draft);
  composer.setGenerating(quirks.GeneratingMs > 0);
  later(quirks.GeneratingMs).then(() => composer.setGenerating(false));
  await later(quirks.HistoryMs);
  show(...(view.Chat?.Messages ?? []).map((message) => turn(message)));
}
