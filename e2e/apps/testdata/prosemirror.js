import 'prosemirror-view/style/prosemirror.css';
import { baseKeymap, toggleMark } from 'prosemirror-commands';
import { history } from 'prosemirror-history';
import { keymap } from 'prosemirror-keymap';
import { schema } from 'prosemirror-schema-basic';
import { EditorState } from 'prosemirror-state';
import { EditorView } from 'prosemirror-view';

const paragraph = (text) => schema.node('paragraph', null, schema.text(text));
const plugins = [history(), keymap({ 'Mod-b': toggleMark(schema.marks.strong) }), keymap(baseKeymap)];
const doc = schema.node('doc', null, [paragraph('Old first'), paragraph('Old second')]);
const view = new EditorView(document.getElementById('app'), {
  state: EditorState.create({ doc, plugins }),
  attributes: { 'aria-label': 'Story' },
});

window.model = () => view.state.doc.content.content.map((block) => block.textContent);
window.isBold = () => view.state.doc.rangeHasMark(0, view.state.doc.content.size, schema.marks.strong);
