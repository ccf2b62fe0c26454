import { editor } from 'monaco-editor';

const app = document.getElementById('app');
app.style.height = '300px';
const view = editor.create(app, {
  value: Array.from({ length: 200 }, (_, line) => `const old${line} = ${line};`).join('\n'),
  language: 'javascript',
  ariaLabel: 'Source',
  editContext: !location.search,
});

window.model = () => view.getValue();
