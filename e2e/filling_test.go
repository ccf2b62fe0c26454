package e2e

import "testing"

// failure gives the message of a call that must fail.
const failure = `
def failure(helper, *args, **named):
    try:
        helper(*args, **named)
    except WebhelmError as problem:
        return str(problem)
`

const tagField = `<div><span id=c></span><input id=f></div><script>
	const end = () => { if (f.value) { note(f.value); c.append(Object.assign(document.createElement('b'), {textContent: f.value})) } f.value = '' }
	f.onkeydown = e => { if (e.key == ',') { e.preventDefault(); end() } }</script>`

var keyScenes = []scene{
	{name: "a field that reads only keys", page: `<input id=x onkeydown="if (event.key.length == 1) { o.append(event.key); note(event.shiftKey) } return false"><pre id=o></pre><input id=n onkeydown="return false">`,
		script: `click('#x'); type_text('l A?'); fill_input('#x', 'pwd'); click('#n'); get_text('#o'), truth()[:4], code(type_text, 'no')`,
		want:   `["l A?pwd",[false,false,true,true],"input_rejected"]`},
	{name: "line breaks and tabs are not pressed", page: `<textarea id=t onkeydown="/Enter|Tab/.test(event.key) && note(event.key)"></textarea><form onsubmit="note('sent'); return false"><input id=i></form>`,
		script: `click('#t'); type_text('a\n\n\té😀\n'); click('#i'); type_text('b\n'); code(type_text, '\n'), js('[t.value, i.value]'), truth()`,
		want:   `["input_rejected",["a\n\n\té😀\n","b"],[]]`},
	{name: "tags", page: tagField, script: `click('#f'); type_text('red,green,'); fill_input('#f', 'a,b,'), fill_input('#f', 'c,d')['value'], truth()`,
		want: `[{},"d",["red","green","a","b","c"]]`},
	{name: "a message is no chip", page: `<input id=f oninput="m.textContent = value + ' is taken'; value = ''"><p id=m></p>`, script: `code(fill_input, '#f', 'ada')`, want: `input_rejected`},
	{name: "boxes for a code", page: `<script>for (const k of 'abcd') document.write('<input size=1 maxlength=1 id=' + k + ' onkeyup="/^[0-9]$/.test(event.key) && nextElementSibling?.focus()">')</script>`,
		script: `all = '[a, b, c, d].map(e => e.value).join("")'; click('#a'); type_text('4077'); print(js(all)); fill_input('#a', '12-34'), js(all)`, want: "4077\n" + `[{},"1234"]`},
	{name: "suggestions on a key", page: `<input id=f onkeydown="event.key.length == 1 && setTimeout(() => note(value), 50)">`, script: `fill_input('#f', 'Ber'); truth(1)`, want: `["Ber"]`},
	{name: "money fills from the right", page: `<input id=m value=$0.00 oninput="value = '$' + (value.replace(/\D/g, '') / 100).toFixed(2)">`,
		script: `[fill_input('#m', text)['value'] for text in ['12', '12.5', '1234', '0.07']]`, want: `["$12.00","$12.50","$1234.00","$0.07"]`},
	{name: "a country picker takes the prefix", page: `<div><button id=c aria-haspopup=listbox>+1</button><input id=p oninput="if (value.startsWith('+44')) { c.textContent = '+44'; value = '0' + value.slice(3) } else value = value.slice(-10)"></div>`,
		script: `fill_input('#p', '+442079460958'), code(fill_input, '#p', '+492079460958')`, want: `[{"value":"02079460958"},"input_rejected"]`},
	{name: "a failure puts the old value back", page: `<input id=f value=42 oninput="value = value.replace(/\D/g, '')"><input id=p type=password value=old maxlength=4>`,
		script: failure + `code(fill_input, '#f', 'a1'), 'hunt' in failure(fill_input, '#p', 'hunter2'), js('[f.value, p.value]')`, want: `["input_rejected",false,["42","old"]]`},
	{name: "a frame that its parent wrote", page: `<iframe id=f></iframe><script>const d = f.contentDocument; d.open(); d.write('<body></body>'); d.close()
		const t = d.body.appendChild(d.createElement('textarea')); t.placeholder = 'Body'; t.addEventListener('click', () => {})</script>`,
		script: `fill_input(ref('Body'), 'x'); js('t.value')`, want: `x`},
}

func TestKeys(t *testing.T) { playScenes(t, keyScenes) }

const sliders = `<style>.track { position: relative; width: 400px; height: 8px; margin: 30px } .track.up { width: 8px; height: 200px }
	[role=slider] { position: absolute; width: 16px; height: 16px; margin: -8px; background: blue }</style>
	<div class=track id=pair><i id=a role=slider tabindex=0 aria-valuenow=20></i><i id=b role=slider tabindex=0 aria-valuenow=40></i></div>
	<div class="track up"><i id=v role=slider aria-orientation=vertical aria-valuenow=10></i></div><script>
	for (const s of [a, b, v]) {
		const set = n => { s.ariaValueNow = n = Math.max(0, Math.min(100, Math.round(n / 5) * 5)); s.style[s == v ? 'top' : 'left'] = (s == v ? 100 - n : n) + '%' }
		s.ariaValueMin = 0; s.ariaValueMax = 100; set(s.ariaValueNow)
		s.onkeydown = e => set(+s.ariaValueNow + ({ArrowRight: 5, ArrowLeft: -5}[e.key] ?? 0))
		if (s == v) { s.onpointerdown = e => s.setPointerCapture(e.pointerId); s.onpointermove = e => e.buttons && set(100 - (e.pageY - s.parentNode.offsetTop) / 2) }
	}</script>`

const comboboxes = `<div><input id=strict autocomplete=new-password role=combobox aria-controls=l></div><div><input id=free role=combobox aria-controls=l></div>
	<ul id=l role=listbox style="position:absolute;top:200px" onmousedown="return false"></ul><script>let chosen = ''
	for (const f of [strict, free]) {
		f.oninput = () => l.innerHTML = '<div style="height:0;overflow:hidden"><p role=option>Grape</div>' + ['Grape', 'Grapefruit'].filter(o => o.startsWith(f.value)).map(o => '<li role=option>' + o).join('')
		f.onblur = () => { l.innerHTML = ''; if (f == strict) f.value = chosen }
	}
	l.onclick = e => { note(document.activeElement.value = chosen = e.target.textContent); l.innerHTML = '' }</script>`

const cells = `<table role=grid><tr><td id=a data-on=F2>1<td id=b data-on=Enter>2<td id=c data-on=dblclick>3<td id=d data-on=9>4<td id=e>5</table><script>
	for (const cell of document.querySelectorAll('td')) {
		cell.tabIndex = -1
		cell.onkeydown = cell.ondblclick = e => {
			if (e.target != cell || (e.key ?? e.type) != cell.dataset.on) return
			e.preventDefault(); const old = cell.textContent
			cell.innerHTML = '<input size=4>'; const f = cell.firstChild; f.value = old; f.focus()
			f.onkeydown = e => { if (e.key == 'Enter') cell.textContent = isNaN(f.value) ? old : f.value }
		}
	}</script>`

// The editor draws twenty of its lines, and leaves a gap for the others.
const longEditor = `<div style="height:200px;overflow:auto"><div id=e contenteditable></div></div><script>
	const lines = Array.from({length: 500}, (_, i) => 'line ' + i); let caret = 19
	const draw = () => { const gap = '<div style="height:5000px"></div>', shown = lines.slice(caret - 19, caret + 1).map(l => '<div>' + l + '</div>').join(''); e.innerHTML = caret > 19 ? gap + shown : shown + gap }
	e.onkeydown = k => { if (k.key == 'End' && k.ctrlKey) { k.preventDefault(); caret = lines.length - 1; draw() } }
	e.onbeforeinput = i => { i.preventDefault(); lines[caret] += i.data; draw() }; draw()</script>`

var valueScenes = []scene{
	{name: "sliders", page: sliders, script: `now = lambda: js('[a, b, v].map(s => +s.ariaValueNow)')
print([code(fill_input, '#a', text) for text in ['33', '60', '200', 'x']], now())
fill_input('#pair', '65,90'); fill_input('#a', '5'); fill_input('#v', '70'); now()`,
		want: "['input_rejected', 'input_rejected', 'input_rejected', 'input_rejected'] [20, 40, 10]\n[5,90,70]"},
	{name: "comboboxes", page: comboboxes, script: `fill_input('#free', 'Grape'), truth(), 'note' in fill_input('#strict', 'Gra'), fill_input('#strict', 'Grape'), truth(), js('free.value')`,
		want: `[{},[],true,{},["Grape"],"Grape"]`},
	{name: "grid cells", page: cells, script: `[code(fill_input, '#' + id, '99') for id in 'abcde'], code(fill_input, '#a', 'x'), get_text('table').split()`,
		want: `[["ok","ok","ok","ok","not_editable"],"input_rejected",["99","99","99","99","5"]]`},
	{name: "append to an editor that draws a part", page: longEditor, script: `fill_input('#e', '!', clear_first=False), js('lines.filter(l => l.includes("!"))')`, want: `[{},["line 499!"]]`},
}

func TestValues(t *testing.T) { playScenes(t, valueScenes) }

const dateMasks = `<script>const mask = (f, mark) => f.value = f.value.replace(/\D/g, '').slice(0, 8).replace(/^(\d\d)(\d)/, '$1' + mark + '$2').replace(/^(.{5})(\d)/, '$1' + mark + '$2')</script>
	<input id=de placeholder=TT.MM.JJJJ oninput="mask(this, '.')"><label>From (mm/dd/yyyy) <input id=us oninput="mask(this, '/')"></label><input id=plain><input id=tight placeholder=DDMMYYYY>
	<input id=checks oninput="mask(this, '-')" onblur="if (value.slice(3, 5) > 12) value = ''"><input id=mute value=01/02/2030 oninput="mask(this, '/')">`

const dateSections = `<div id=g role=group><span id=d aria-valuemax=31></span>.<span id=m aria-valuemax=12></span>.<span id=y aria-valuemax=9999></span></div><script>
	for (const s of [d, m, y]) {
		let typed = ''; s.role = 'spinbutton'; s.tabIndex = 0; s.textContent = '--'; s.onfocus = () => typed = ''
		s.onkeydown = e => { if (!/^\d$/.test(e.key)) return; s.textContent = typed += e.key; if (typed.length == s.ariaValueMax.length) s.nextElementSibling?.focus() }
	}</script>`

// The calendar's days have no labels, and the 13th cannot be chosen. With ?selects its heading has those instead of arrows.
const calendar = `<input id=f readonly onclick="draw()"><div id=c style="position:absolute;width:280px"></div><script>
	let at = new Date(2030, 0); const name = m => new Date(2000, m).toLocaleString('en', {month: 'long'})
	const turn = by => { at.setMonth(at.getMonth() + by); draw() }
	const select = (labels, now, set) => '<select onchange="' + set + '; draw()">' + labels.map(l => '<option' + (l == now ? ' selected>' : '>') + l).join('') + '</select>'
	function draw() {
		const [y, m] = [at.getFullYear(), at.getMonth()]
		let html = location.search ? select([...Array(12).keys()].map(name), name(m), 'at.setMonth(selectedIndex)') + select([2029, 2030, 2031], y, 'at.setFullYear(value)')
			: '<button onclick=turn(-12)>«</button><button onclick=turn(-1)>‹</button> ' + name(m) + ' ' + y + ' <button onclick=turn(1)>›</button><button onclick=turn(12)>»</button>'
		html += '<div style="display:grid;grid-template-columns:repeat(7,40px)">'
		for (let i = 1; i < 43; i++) {
			const day = new Date(y, m, i - at.getDay())
			html += '<button ' + (day.getDate() == 13 ? 'disabled ' : '') + 'onclick="f.value = \'' + day.toLocaleDateString('en-GB') + '\'; c.innerHTML = \'\'">' + day.getDate() + '</button>'
		}
		c.innerHTML = html
	}</script>`

var dateScenes = []scene{
	{name: "masks", page: dateMasks, script: failure + `print([fill_input('#' + id, '2031-08-09').get('value') for id in ['de', 'us', 'plain', 'tight', 'checks']])
said = failure(fill_input, '#mute', '2031-08-09'); print('day or the month' in said, js('mute.value'))
fill_input('#mute', re.search(r'pass "(.*?)"', said)[1]); js('mute.value')`,
		want: "['09.08.2031', '08/09/2031', None, '09082031', '09-08-2031']\nTrue 01/02/2030\n09/08/2031"},
	{name: "sections", page: dateSections, script: `fill_input('#m', '2031-08-19'); print(get_text('#g')); fill_input('#g', '2032-02-29'); fill_input('#d', '07'); get_text('#g')`, want: "19.08.2031\n07.02.2032"},
	{name: "a calendar that does not understand the text", page: calendar + `<script>f.readOnly = false; f.onfocus = draw</script>`,
		script: `fill_input('#f', '2031-08-19', timeout=60)`, want: `{"value":"19/08/2031"}`},
	{name: "calendars", page: calendar, script: `print(fill_input('#f', '2031-08-01'), fill_input('#f', '2029-11-30'), code(fill_input, '#f', '2029-11-13'))
goto_url(page_info()['url'] + '?selects'); fill_input('#f', '2031-08-19', timeout=60)`,
		want: "{'value': '01/08/2031'} {'value': '30/11/2029'} input_rejected\n" + `{"value":"19/08/2031"}`},
}

func TestDates(t *testing.T) { playScenes(t, dateScenes) }
