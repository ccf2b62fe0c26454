// One framework-free widget a page: plain.html?NAME. window.state() is what the application holds.
import $ from 'jquery';
import select2 from 'select2';
import 'select2/dist/css/select2.css';
import Choices from 'choices.js';
import 'choices.js/public/assets/styles/choices.css';
import TomSelect from 'tom-select';
import 'tom-select/dist/css/tom-select.css';
import flatpickr from 'flatpickr';
import 'flatpickr/dist/flatpickr.css';
import Quill from 'quill';
import 'quill/dist/quill.snow.css';
import { basicSetup, EditorView } from 'codemirror';
import IMask from 'imask';
import intlTelInput from 'intl-tel-input/intlTelInputWithUtils';
import Sortable from 'sortablejs';
import './node_modules/intl-tel-input/dist/css/intlTelInput.css';
import { AllCommunityModule, createGrid, ModuleRegistry } from 'ag-grid-community';
import '@shoelace-style/shoelace/dist/themes/light.css';
import '@shoelace-style/shoelace/dist/components/select/select.js';
import '@shoelace-style/shoelace/dist/components/option/option.js';
import '@shoelace-style/shoelace/dist/components/input/input.js';
import '@shoelace-style/shoelace/dist/components/checkbox/checkbox.js';
import '@shoelace-style/shoelace/dist/components/range/range.js';

const FRUITS = ['Apple', 'Banana', 'Cherry', 'Grape', 'Grapefruit'];
const app = document.getElementById('app');
const html = (h) => {
  app.innerHTML = h;
  return app.querySelector('#x');
};
const state = (f) => {
  window.state = f;
};
const label = '<label for="x">Field</label> ';
const select = (a = '') =>
  html(
    `${label}<select id="x" ${a} style="width:300px">${a ? '' : '<option value="">Pick</option>'}${FRUITS.map((f) => `<option>${f}</option>`).join('')}</select>`,
  );
const heard = (x, ev, init) => {
  let v = init;
  x.addEventListener(ev, () => {
    v = x.localName === 'sl-checkbox' ? x.checked : x.value;
  });
  state(() => v);
};
const picker = (o) => () => {
  const p = flatpickr(html(`${label}<input id="x">`), o);
  state(() => (p.selectedDates[0] ? p.formatDate(p.selectedDates[0], 'Y-m-d') : null));
};
const sortable = (o) => () => {
  const x = html(
    `<div id="x">${FRUITS.map((f) => `<div style="padding:12px;border:1px solid;cursor:move">${f}</div>`).join('')}</div>`,
  );
  Sortable.create(x, o);
  state(() => [...x.children].map((c) => c.textContent));
};
const grid = (read) => () => {
  ModuleRegistry.registerModules([AllCommunityModule]);
  const rows = FRUITS.map((name, i) => ({ name, price: 10 + i }));
  const g = createGrid(html('<div id="x" style="height:320px"></div>'), {
    rowData: rows,
    rowSelection: { mode: 'multiRow' },
    columnDefs: [{ field: 'name' }, { field: 'price', editable: true }],
  });
  state(() => read(g, rows));
};
const WIDGETS = {
  select2() {
    select2(window, $);
    const x = select();
    $(x).select2();
    state(() => x.value);
  },
  'select2-multi'() {
    select2(window, $);
    const x = select('multiple');
    $(x).select2();
    state(() => $(x).val());
  },
  choices() {
    const c = new Choices(select());
    state(() => c.getValue(true));
  },
  'tom-select'() {
    const t = new TomSelect(select());
    state(() => t.getValue());
  },
  flatpickr: picker({}),
  'flatpickr-input': picker({ allowInput: true }),
  quill() {
    const q = new Quill(html('<div id="x">old</div>'), { theme: 'snow' });
    state(() => q.getText().replace(/\n$/, ''));
  },
  codemirror() {
    const v = new EditorView({ doc: 'old', extensions: [basicSetup], parent: app });
    state(() => v.state.doc.toString());
  },
  'codemirror-long'() {
    const v = new EditorView({
      doc: Array.from({ length: 2000 }, (_, i) => `line ${i}`).join('\n'),
      extensions: [basicSetup, EditorView.theme({ '&': { height: '300px' } })],
      parent: app,
    });
    state(() => v.state.doc.toString());
  },
  tinymce() {
    html('<textarea id="x">old</textarea>');
    const s = document.createElement('script');
    s.src = 'node_modules/tinymce/tinymce.min.js';
    s.onload = () =>
      tinymce
        .init({ selector: '#x', license_key: 'gpl', promotion: false, branding: false })
        .then(([e]) => state(() => e.getContent({ format: 'text' }).replace(/\n+/g, '\n')));
    document.head.append(s);
  },
  sortable: sortable({ animation: 150 }),
  'sortable-fallback': sortable({ animation: 150, forceFallback: true }),
  imask() {
    const m = IMask(html(`${label}<input id="x">`), { mask: '(000) 000-0000' });
    state(() => m.unmaskedValue);
  },
  'intl-tel'() {
    const i = intlTelInput(html(`${label}<input id="x" type="tel">`), { initialCountry: 'us' });
    state(() => i.getNumber());
  },
  'intl-tel-country'() {
    const i = intlTelInput(html(`${label}<input id="x" type="tel">`), { initialCountry: 'us' });
    state(() => (i.getSelectedCountry?.() ?? i.getSelectedCountryData()).iso2);
  },
  'ag-edit': grid((_g, rows) => rows[2].price),
  'ag-check': grid((g) => g.getSelectedRows().map((r) => r.name)),
  'sl-select'() {
    heard(
      html(
        `<sl-select id="x" label="Field">${FRUITS.map((f) => `<sl-option value="${f}">${f}</sl-option>`).join('')}</sl-select>`,
      ),
      'sl-change',
      '',
    );
  },
  'sl-input'() {
    heard(html('<sl-input id="x" label="Field" value="old"></sl-input>'), 'sl-input', 'old');
  },
  'sl-checkbox'() {
    heard(html('<sl-checkbox id="x">Field</sl-checkbox>'), 'sl-change', false);
  },
  'sl-range'() {
    heard(html('<sl-range id="x" label="Field"></sl-range>'), 'sl-change', 0);
  },
};
WIDGETS[location.search.slice(1)]();
