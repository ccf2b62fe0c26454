package e2e

import "testing"

var fillScenes = []scene{
	{name: "every input type", page: `<script>for (const t of 'text search email url tel password number date time month week datetime-local color range'.split(' '))
		document.write('<input aria-label=' + t + ' id=' + t + ' type=' + t + ' oninput="note(this.id)">')</script>`,
		script: `
wanted = {'text': 'a b', 'search': 'q', 'email': 'a@b.test', 'url': 'http://a.test', 'tel': '+47 1', 'password': 's3cret', 'number': '-1.5', 'date': '2031-08-19',
  'time': '14:30', 'month': '2031-08', 'week': '2031-W34', 'datetime-local': '2031-08-19T14:30', 'color': '#336699', 'range': '70'}
results = [fill_input(ref(name), text) for name, text in wanted.items()]
js('[...document.querySelectorAll("input")].map(e => e.value)') == list(wanted.values()), truth() == list(wanted), any(results)`, want: `[true,true,false]`},
	{name: "what a field cannot hold changes nothing", page: `<input id=d type=date value=2030-01-01><input id=r type=range max=10 value=3><input id=n type=number value=4><input id=t value=old><input id=c type=checkbox>`,
		script: `[code(fill_input, *pair) for pair in [('#d', '19/08/2031'), ('#r', '11'), ('#n', 'four'), ('#t', 'a\nb'), ('#c', 'x')]], js('[d.value, r.value, n.value, t.value]')`,
		want:   `[["input_rejected","input_rejected","input_rejected","input_rejected","not_editable"],["2030-01-01","3","4","old"]]`},
	{name: "reformatting is accepted", page: `<input id=p oninput="value = value.replace(/(\d{3})(\d{3})(\d+)/, '($1) $2-$3')"><input id=u oninput="value = value.toUpperCase()">`,
		script: `fill_input('#p', '5551234567'), fill_input('#u', 'abc')`, want: `[{"value":"(555) 123-4567"},{"value":"ABC"}]`},
	{name: "an amount keeps its worth", page: `<input id=d oninput="value = value.replace(/\D/g, '')"><input id=e oninput="value = (+value).toLocaleString('de', {style: 'currency', currency: 'EUR'})">
		<input id=u oninput="value = (+value).toLocaleString('en', {style: 'currency', currency: 'USD'})">`,
		script: `[code(fill_input, '#d', text) for text in ['-12', '1.5', '12,50', '1,250']], [code(fill_input, id, text) for id in ['#e', '#u'] for text in ['-1234.5', '1234']]`,
		want:   `[["input_rejected","input_rejected","input_rejected","ok"],["ok","ok","ok","ok"]]`},
	{name: "lost text is not", page: `<input id=m maxlength=3><input id=b value=keep oninput="value = 'keep'"><input id=f oninput="value = value.replace(/\D/g, '')">
		<input id=l oninput="setTimeout(() => value = '')"><input id=p onbeforeinput="return false">`,
		script: `[code(fill_input, '#' + id, 'abc123') for id in 'mbflp']`, want: `["input_rejected","input_rejected","input_rejected","input_rejected","input_rejected"]`},
	{name: "append, empty and keep the focus", page: `<input id=e type=email value=a@b onkeyup="note(value)"><textarea id=t>x</textarea>`,
		script: `fill_input('#t', ''); fill_input('#e', '.test', clear_first=False); js('[e.value, t.value, document.activeElement.id]'), truth()`, want: `[["a@b.test","","e"],["a@b.test"]]`},
	{name: "under a veil, and under a label", page: `<input id=a><select id=s><option>A<option>B</select><div id=v style="position:fixed;inset:0"></div>
		<p style="position:absolute;inset:0 auto auto 0;margin:0;width:300px;height:50px">Name</p>`,
		script: `js('document.querySelector("p").hidden = true'); print(code(fill_input, '#a', 'x', timeout=0.2), code(select_option, '#s', 'B', timeout=0.2))
js('v.remove(); document.querySelector("p").hidden = false'); fill_input('#a', 'y'); js('[a.value, s.value]')`, want: "covered covered\n[\"y\",\"A\"]"},
	{name: "focus is stolen", page: `<input id=a onfocus="b.focus()"><input id=b>`, script: `code(fill_input, '#a', 'x', timeout=0.2), js('b.value')`, want: `["covered",""]`},
	{name: "the last key event goes elsewhere", page: `<input id=a oninput="f.contentWindow.focus()"><input id=b maxlength=1><iframe id=f></iframe>
		<script>addEventListener('keyup', e => e.stopImmediatePropagation(), true)</script>`,
		script: `fill_input('#a', 'one'), code(fill_input, '#b', 'two'), js('a.value')`, want: `[{},"input_rejected","one"]`},
	{name: "text sets off a dialog or a load", page: `<input id=a oninput="alert(value)"><input id=b oninput="location = '/next'">`, more: pages{"/next": "Next"},
		script: `print(fill_input('#a', 'one')['dialog']['message']); handle_dialog(True); fill_input('#b', 'x')['url'][-5:]`, want: "one\n/next"},
	{name: "field is replaced as it takes the text", page: `<div id=w><input oninput="const v = value; w.innerHTML = '<input>'; w.firstChild.value = v; w.firstChild.focus()"></div>`,
		script: `fill_input('#w', 'new'), get_text('input')`, want: `[{},"new"]`},
	{name: "plain contenteditable", page: `<div id=e contenteditable aria-label=Body><p>old</p><p>text</p></div>`,
		script: `fill_input(ref('Body'), 'one\ntwo'); fill_input('#e', '!', clear_first=False); get_text('#e').split()`, want: `["one","two!"]`},
	{name: "keys", also: everyMode, page: `<form onsubmit="note(i.value); return false"><input id=i></form>`,
		script: `print(code(type_text, 'x', timeout=0), code(press_key, 'Nope'))
click('#i'); type_text('old'); press_key('Control+a'); press_key('a', 8); press_key('+'); press_key('x'); press_key('Backspace'); press_key('Enter'); truth()`,
		want: "not_editable invalid_argument\n[\"A+\"]"},
	{name: "typed text follows the focus, or fails", page: `<script>for (const k of 'abcd') document.write('<input maxlength=1 id=' + k + ' oninput="note(value); setTimeout(() => nextElementSibling.focus(), 30)">')</script>
		<input id=m maxlength=3><input id=f oninput="value = value.replace(/\D/g, '')"><input id=p oninput="value = value.replace(/\D/g, '').replace(/(\d{3})(\d+)/, '($1) $2')">`,
		script: `click('#a'); type_text('1234'); wait_for_element('#m:focus'); print(truth(), code(type_text, 'long', timeout=0.2))
click('#f'); print(code(type_text, 'a1')); click('#p'); type_text('5551234'); js('[m.value, p.value]')`,
		want: "['1', '2', '3', '4'] input_rejected\ninput_rejected\n" + `["lon","(555) 1234"]`},
	{name: "synthetic key", page: `<input id=i onkeypress="note([event.key, event.keyCode, event.isTrusted])">`, script: `dispatch_key('#i'); truth()`, want: `[["Enter",13,false]]`},
}

func TestFill(t *testing.T) { playScenes(t, fillScenes) }

const dropdown = `<button id=b role=combobox aria-label=Size aria-expanded=false onclick="l.hidden = false">Pick</button>
	<ul id=l role=listbox hidden><li role=option>Small<li role=option>Large</ul>`

var choiceScenes = []scene{
	{name: "by value, several, and late", page: `<select id=m multiple><option value=a>A<option>B<option>C</select><select id=l></select>`,
		script: `select_option('#m', ['a', 'C']); js('setTimeout(() => l.append(new Option("x"), new Option("Late")), 200)'); select_option('#l', 'Late', timeout=30)
js('[[...m.selectedOptions].map(o => o.text), l.value]')`, want: `[["A","C"],"Late"]`},
	{name: "set back by the page", page: `<select id=s onchange="selectedIndex = 0"><option>A<option>B</select>`, script: `code(select_option, '#s', 'B')`, want: `input_rejected`},
	{name: "scripted", page: dropdown + `<script>l.onclick = e => { b.textContent = e.target.textContent; l.hidden = true }</script>`,
		script: `select_option(ref('Size'), 'Large'), get_text('#b'), code(select_option, '#b', 'Huge', timeout=0.3)`, want: `[{},"Large","not_found"]`},
	{name: "what is no dropdown is not clicked", page: `<form onsubmit="note(1); return false"><button id=b>Send</button><input id=i list=l></form>`,
		script: `code(select_option, '#b', 'x'), code(select_option, '#i', 'x'), truth()`, want: `["not_editable","not_editable",[]]`},
	{name: "scripted, and ignores the click", page: dropdown, script: `code(select_option, '#b', 'Large')`, want: `outcome_unknown`},
	{name: "scripted, without roles", page: `<div id=b onclick="l.hidden = false">Pick</div><div id=l hidden onclick="b.textContent = event.target.textContent; hidden = true"><div>Red</div><div>Blue</div></div>`,
		script: `select_option('#b', 'Blue'), get_text('#b')`, want: `[{},"Blue"]`},
	{name: "lists only what was typed", page: `<input id=i role=combobox oninput="l.innerHTML = '<li role=option>' + value"><ul id=l role=listbox onclick="note(i.value = event.target.textContent); innerHTML = ''"></ul>`,
		script: `select_option('#i', 'Oslo'), truth()`, want: `[{},["Oslo"]]`},
	{name: "styled and scripted checkboxes", page: `<label><input id=a type=checkbox hidden><span>Hidden</span></label>
		<input id=b type=checkbox style="position:absolute;left:-9999px"><label for=b>Away</label>
		<label style="position:relative"><input id=c type=checkbox style="opacity:0;position:absolute;z-index:-1">Under</label>
		<div id=d role=switch aria-checked=false onclick="ariaChecked = ariaChecked != 'true'">Switch</div>`,
		script: `
for name in ['Hidden', 'Away', 'Under', 'Switch'] * 2: set_checked(ref(name), True)
print(js('[a.checked, b.checked, c.checked, d.ariaChecked]'), snapshot().count(' checked'))
set_checked('#a', False); js('a.checked')`, want: "[True, True, True, 'true'] 4\nfalse"},
	{name: "will not change", page: `<input id=a type=checkbox onclick="return false"><input id=r type=radio checked><p id=p>x</p>`,
		script: `code(set_checked, '#a', True), code(set_checked, '#r', False), code(set_checked, '#p', True)`, want: `["input_rejected","not_editable","not_editable"]`},
}

func TestChoices(t *testing.T) { playScenes(t, choiceScenes) }

const makeFiles = "open('a.txt', 'w').write('A'); open('b.txt', 'w').write('B')\n"

var fileScenes = []scene{
	{name: "upload", also: personal, page: `<input id=m type=file multiple onchange="note([...files].map(f => f.name))"><label for=o>Pick</label><input id=o type=file hidden onchange="note(files[0].size)">`,
		script: makeFiles + `import pathlib
upload_file('#m', ['a.txt', pathlib.Path('b.txt')]); upload_file(ref('Pick'), 'a.txt')
truth(2), code(upload_file, '#m', 'missing.txt'), code(upload_file, '#m', '.'), code(upload_file, '#o', ['a.txt', 'b.txt'])`,
		want: `[[["a.txt","b.txt"],1],"file_error","file_error","input_rejected"]`},
	{name: "upload to an input that is never attached", also: personal, page: `<iframe src=OTHER/f></iframe><button id=dead>No</button>`,
		more:   pages{"/f": `<button onclick="const i = window.i = document.createElement('input'); i.type = 'file'; i.onchange = () => top.postMessage(i.files[0].name, '*'); i.click()">Add</button>`},
		script: makeFiles + `print('note' in click(ref('Add'))); upload_file(ref('Add'), 'a.txt'); truth(1), code(upload_file, '#dead', 'a.txt')`, want: "True\n[[\"a.txt\"],\"not_editable\"]"},
	{name: "upload to a drop zone", page: `<div style="height:99px" ondragover="return false" ondrop="event.dataTransfer.files[0].text().then(note); return false">Drop here</div>`,
		script: makeFiles + `upload_file(ref('Drop here'), 'b.txt'); truth(1)`, want: `["B"]`},
	{name: "download by link, form, popup and address", also: everyMode, page: `<a href=/r.txt download>Link</a><form method=post action=/r.txt?attachment><button>Form</button></form><a target=_blank href=/r.txt?attachment>Popup</a>`,
		more: pages{"/r.txt": "report"}, script: `
saved = []
for name in ['Link', 'Form', 'Popup']:
    change = click(ref(name))
    saved.append(wait_for_download(timeout=30))
    assert name != 'Form' or change['download']['filename'].startswith('r'), change
goto_url(page_info()['url'] + 'r.txt?attachment'); saved.append(wait_for_download(timeout=30))
[open(s['path']).read() for s in saved], len({s['path'] for s in saved}), saved[0]['filename'], code(wait_for_download, timeout=0.1)`,
		want: `[["report","report","report","report"],4,"r.txt","timeout"]`},
	{name: "screenshot and pdf", also: everyMode, page: `<div style="height:3000px;background:#08f">Tall</div>`, script: `
import os, struct
size = lambda path: struct.unpack('>II', open(path, 'rb').read()[16:24])
set_viewport(600, 400)
(size(capture_screenshot()), size(capture_screenshot('s/full.png', full=True))[1] > 3000, size(capture_screenshot('small.png', max_dim=300)),
  os.path.exists('s/full.png'), open(save_pdf('p.pdf'), 'rb').read(4).decode())`, want: `[[600,400],true,[300,200],true,"%PDF"]`},
}

func TestFiles(t *testing.T) { playScenes(t, fileScenes) }
