import { baseKeymap } from 'prosemirror-commands';
import { keymap } from 'prosemirror-keymap';
import { schema } from 'prosemirror-schema-basic';
import { EditorState } from 'prosemirror-state';
import { EditorView } from 'prosemirror-view';
import { el, quirks, say } from './dom.js';

const docOf = (text) =>
  schema.node(
    'doc',
    null,
    text.split('\n').map((line) => schema.node('paragraph', null, line ? [schema.text(line)] : [])),
  );

function richEditor(parent, onChange, onEnter) {
  const attributes = {
    role: { role: 'textbox' },
    markdown: { 'data-composer-markdown': '' },
    lexical: { 'data-lexical-editor': 'true' },
  }[quirks.Composer] ?? { id: 'prompt-textarea' };
  const plugins = [keymap({ Enter: () => onEnter() ?? true }), keymap(baseKeymap)];
  const set = (text) => view.updateState(EditorState.create({ doc: docOf(text), plugins }));
  const get = () => view.state.doc.content.content.map((block) => block.textContent).join('\n');
  const view = new EditorView(parent, {
    attributes,
    state: EditorState.create({ doc: docOf(''), plugins }),
    dispatchTransaction(transaction) {
      view.updateState(view.state.apply(transaction));
      if (quirks.Garble && get().includes('--')) set(get().replaceAll('--', '—'));
      onChange();
    },
  });
  return { get, set };
}

function plainEditor(parent, onChange) {
  const area = parent.appendChild(el('textarea', { oninput: onChange }));
  return { get: () => area.value, set: (text) => Object.assign(area, { value: text }) };
}

// As on the site, Enter sends, a hidden textarea shadows the editor, and Stop takes the place of Send.
export function mountComposer(parent, onSend) {
  const controls = el('div');
  const form = el('form', { onsubmit: (event) => event.preventDefault() }, el('textarea', { hidden: '' }));
  form.toggleAttribute('data-chatgpt-composer', quirks.Send === 'current');
  let generating = false;
  const send = () => void onSend(editor.get());
  const draw = () => {
    const labelled = { 'aria-label': say('Stop answering', '停止產生') };
    const stop =
      quirks.Send === 'current' ? { 'aria-label': 'Stop' } : quirks.Send ? labelled : { 'data-testid': 'stop-button' };
    const usable = editor.get().trim() !== '' && !quirks.SendDisabled;
    const identity = {
      label: { type: 'button', 'aria-label': 'Send prompt' },
      submit: { type: 'submit' },
    }[quirks.Send] ?? { type: 'button', 'data-testid': 'send-button' };
    controls.replaceChildren(
      el('button', { type: 'button' }, 'Attach'),
      generating
        ? el('button', stop, '■')
        : el('button', { ...identity, 'aria-disabled': String(!usable), onclick: send }, '↑'),
    );
  };
  const editor = (quirks.Composer === 'textarea' ? plainEditor : richEditor)(form, draw, send);
  if (quirks.TwoComposers) form.append(el('div', { role: 'textbox', contenteditable: 'true' }, el('br')));
  form.append(controls);
  parent.append(form);
  draw();
  return {
    set(text) {
      editor.set(text);
      draw();
    },
    setGenerating(value) {
      generating = value;
      draw();
    },
  };
}
