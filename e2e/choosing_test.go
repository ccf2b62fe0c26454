package e2e

import "testing"

// widgets gives a page what scripted selects are made of: `rows` fills a list, and `.list` floats.
const widgets = `<style>.list { position: absolute; background: #eee; min-width: 150px; margin: 0; padding: 0; list-style: none }
	.box { border: 1px solid; width: 400px; padding: 6px } .chip { background: #ccf; margin-right: 4px }</style>
	<script>const rows = (labels, attributes = 'role=option') => labels.map(l => '<div ' + attributes + '>' + l + '</div>').join('')</script>`

const tryToSelect = `
def try_select(*args, **named):
    try:
        return select_option(*args, **named)
    except WebhelmError as problem:
        return str(problem)
`

var dropdownScenes = []scene{
	{name: "virtual list", page: widgets + `<button id=b role=combobox aria-expanded=false aria-controls=l>Year</button>
		<div id=l class=list role=listbox hidden style="height:200px;overflow:auto"><div id=inner style="height:1500px;position:relative"></div></div>
		<script>const draw = () => { const top = Math.floor(l.scrollTop / 25); inner.innerHTML = ''
			for (let i = top; i < Math.min(60, top + 10); i++) inner.innerHTML += rows([2030 - i], 'role=option style="position:absolute;height:25px;top:' + i * 25 + 'px"') }
		const show = on => { l.hidden = !on; b.ariaExpanded = on; draw() }
		b.onclick = () => show(l.hidden); l.onscroll = draw; l.onclick = e => { note(b.textContent = e.target.textContent); show(false) }</script>`,
		script: tryToSelect + `select_option('#b', '1974'), select_option('#b', '2029'), 'of its 60 options' in try_select('#b', '1970', timeout=0.3), truth(), js('l.hidden')`,
		want:   `[{},{},true,["1974","2029"],true]`},
	{name: "part of a label", page: widgets + `<div id=b onclick="l.hidden = !l.hidden">Account</div><div id=l class=list hidden></div>
		<select id=s><option>None<option>NO - Norway<option>Not active</select>
		<script>l.innerHTML = rows(['200 - Sales', '2000 - Rent', 'Bank fees', 'Bank loans', 'Grapefruit'], '')
		l.onclick = e => { note(b.textContent = e.target.textContent); l.hidden = true }</script>`,
		script: tryToSelect + `print(select_option('#b', '200'), select_option('#b', 'rent'), select_option('#s', 'Norway'), code(select_option, '#s', 'active', timeout=0))
'pass one of "Bank fees", "Bank loans"' in try_select('#b', 'Bank'), code(select_option, '#b', 'Grape', timeout=0.2), truth()`,
		want: "{'value': '200 - Sales'} {'value': '2000 - Rent'} {'value': 'NO - Norway'} not_found\n" + `[true,"not_found",["200 - Sales","2000 - Rent"]]`},
	{name: "open already, and drawn anew", page: widgets + `<div id=w></div><script>let shown = false, value = 'Red'
		const draw = () => w.innerHTML = '<p>Blue</p><div id=b>' + value + '</div>' + (shown ? '<div class=list>' + rows(['Red', 'Blue'], '') + '</div>' : '')
		w.onclick = e => { if (e.target.closest('.list')) note(value = e.target.textContent); shown = !shown; draw() }; draw()</script>`,
		script: `select_option('#b', 'Blue'); click('#b'); select_option('#b', 'Red'), truth()`, want: `[{},["Blue","Red"]]`},
	{name: "type-ahead that answers late", page: widgets + `<input id=i value=old><div id=l class=list></div><script>let timer
		i.oninput = () => { clearTimeout(timer); timer = setTimeout(() => { const found = ['Ada Lovelace', 'Alan Turing'].filter(n => n.startsWith(i.value))
			l.innerHTML = found.length ? rows(found.map(n => n.replace(i.value, '<b>$&</b>') + '<br>' + n.split(' ')[0] + '@a.test'), '') : 'No results for ' + i.value }, 150) }
		l.onclick = e => { note(i.value = e.target.closest('div').innerText.split('\n')[0]); l.innerHTML = '' }</script>`,
		script: `code(select_option, '#i', 'Bob', timeout=0.3), js('i.value'), select_option('#i', 'Alan'), truth()`,
		want:   `["not_found","old",{"value":"Alan Turing Alan@a.test"},["Alan Turing"]]`},
	{name: "search inside a popup in a shadow root", page: widgets + `<button id=b aria-haspopup=listbox>City</button><div id=h></div><script>
		const root = h.attachShadow({mode: 'open'}), all = ['Oslo', 'Bergen', 'Bodø', 'Tromsø']
		b.onclick = () => { root.innerHTML = '<div style="position:absolute"><input><div role=listbox></div></div>'
			const [field, list] = root.firstChild.children
			field.oninput = () => list.innerHTML = rows(all.filter(c => c.includes(field.value)).slice(0, 2)); field.oninput()
			list.onclick = e => { note(b.textContent = e.target.textContent); root.innerHTML = '' } }</script>`,
		script: `select_option('#b', 'Tromsø'), truth()`, want: `[{},["Tromsø"]]`},
	{name: "multiple, toggled in a list that stays open", page: widgets + `<button id=b role=combobox aria-expanded=false>1 selected</button>
		<div id=l class=list role=listbox aria-multiselectable=true hidden></div><script>l.innerHTML = rows(['A', 'B', 'C']); l.firstChild.ariaSelected = true
		const held = () => [...l.querySelectorAll('[aria-selected=true]')].map(o => o.textContent), show = on => { l.hidden = !on; b.ariaExpanded = on }
		b.onclick = () => show(l.hidden); onkeydown = () => show(false)
		l.onclick = e => { e.target.ariaSelected = e.target.ariaSelected != 'true'; b.textContent = held().length + ' selected' }</script>`,
		script: `[(bool(select_option('#b', wanted)), ''.join(js('held()')), js('l.hidden')) for wanted in [['A', 'B'], ['B', 'C'], 'A', []]]`,
		want:   `[[false,"AB",true],[false,"BC",true],[true,"A",true],[false,"",true]]`},
	{name: "multiple, with chips", page: widgets + `<div class=box><span id=c></span><input id=i role=combobox style="border:0;background:none"></div><div id=l class=list hidden></div>
		<script>var held = ['Red', 'Blue']; const draw = () => { c.innerHTML = held.map(h => '<span class=chip>' + h + '<button>×</button></span>').join('')
			l.innerHTML = rows(['Red', 'Blue', 'Green'].filter(o => !held.includes(o))) }
		i.onclick = () => l.hidden = false; l.onclick = e => { held.push(e.target.textContent); l.hidden = true; draw() }; onkeydown = () => l.hidden = true
		c.onclick = e => { held = held.filter(h => h != e.target.previousSibling.data); draw() }; draw()</script>`,
		script: `select_option('#i', ['Blue', 'Green']), js('held')`, want: `[{},["Blue","Green"]]`},
	{name: "tick boxes in a list that shuts", page: widgets + `<button id=b onclick="l.hidden = !l.hidden">Labels</button><div id=l class=list hidden onchange="hidden = true">
		<div><label><input type=checkbox value=a checked>bug</label></div><div><label><input type=checkbox value=b>docs</label></div></div>`,
		script: `select_option('#b', ['docs']).keys() == {'note'}, js('[...l.querySelectorAll(":checked")].map(box => box.value)')`, want: `[true,["b"]]`},
	{name: "cascade that opens on hover", page: widgets + `<button id=b onclick="l.hidden = !l.hidden; m.innerHTML = ''">Place</button>
		<div id=l class=list role=menu hidden></div><div id=m class=list role=menu style="left:160px"></div>
		<script>const cities = {France: ['Paris', 'Centre'], Germany: ['Berlin', 'Centre']}; let land
		l.innerHTML = rows(Object.keys(cities), 'role=menuitem aria-haspopup=menu'); l.onmouseover = e => m.innerHTML = rows(cities[land = e.target.textContent], 'role=menuitem')
		m.onclick = e => { note(land + ' ' + (b.textContent = e.target.textContent)); b.onclick() }</script>`,
		script: tryToSelect + `select_option('#b', 'Germany / Centre'), '"Paris", "Centre"' in try_select('#b', 'France / Lyon', timeout=0.2), truth()`, want: `[{},true,["Germany Centre"]]`},
	{name: "through the hidden select", page: widgets + `<label for=s>Size</label><select id=s hidden><option value=s>Small<option value=l>Large</select><div id=b role=combobox onclick="l.hidden = false">Small</div>
		<div id=l class=list hidden></div><script>l.innerHTML = rows(['Small', 'Large'])
		l.onclick = e => { note(b.textContent = e.target.textContent); s.selectedIndex = [...l.children].indexOf(e.target); l.hidden = true }</script>`,
		script: `select_option('#s', 'l'), select_option('label=Size', 'Small'), code(select_option, '#s', ['s', 'l']), truth()`, want: `[{},{},"invalid_argument",["Large","Small"]]`},
	{name: "an icon for a face", page: widgets + `<button id=b aria-label=Colour onclick="l.hidden = false"><div id=d style="width:20px;height:20px;background:red"></div></button>
		<div id=l class=list hidden></div><script>l.innerHTML = rows(['red', 'blue']); l.onclick = e => { note(d.style.background = e.target.textContent); l.hidden = true }</script>`,
		script: `select_option('#b', 'blue'), truth()`, want: `[{},["blue"]]`},
	{name: "options for a screen reader alone", page: widgets + `<button id=b role=combobox aria-controls=l aria-expanded=false onclick="ariaExpanded = true">Pick</button>
		<div id=l role=listbox style="width:0;height:0;overflow:hidden"><div role=option id=o0>One</div><div role=option id=o1>Two</div></div>
		<script>let at = -1; b.onkeydown = e => { e.preventDefault(); if (e.key == 'ArrowDown') b.setAttribute('aria-activedescendant', 'o' + ++at)
			if (e.key == 'Enter') { note(b.textContent = l.children[at].textContent); b.ariaExpanded = false } }</script>`,
		script: `select_option('#b', 'Two'), truth()`, want: `[{},["Two"]]`},
	{name: "refused, though the pointer marks it", page: widgets + `<button id=b role=combobox onclick="l.hidden = !l.hidden">Small</button><div id=l class=list role=listbox hidden></div>
		<script>l.innerHTML = rows(['Small', 'Large']) + rows(['Huge'], 'role=option aria-disabled=true'); l.onmouseover = e => e.target.ariaSelected = true; l.onclick = () => l.hidden = true</script>`,
		script: `code(select_option, '#b', 'Large'), code(select_option, '#b', 'Huge')`, want: `["input_rejected","disabled"]`},
	{name: "a choice that leaves the page", page: widgets + `<button id=b onclick="l.hidden = false">Sort</button><ul id=l class=list hidden><li><a href=/old>Oldest</a><li><a href=/new>Newest</a></ul>`,
		more: pages{"/new": "New"}, script: `select_option('#b', 'Newest')['url'][-4:]`, want: `/new`},
	{name: "a field for screen readers beside an arrow", page: widgets + `<div class=box onclick="event.target == i || (l.hidden = !l.hidden)">
		<div style="position:absolute;width:1px;height:1px;overflow:hidden"><input id=i readonly aria-haspopup=listbox></div>
		<span id=v>Pick</span> <span role=button aria-haspopup=listbox>▾</span></div><div id=l class=list hidden></div>
		<script>l.innerHTML = rows(['Red', 'Blue']); l.onclick = e => { note(v.textContent = e.target.textContent); l.hidden = true }</script>`,
		script: `select_option('#i', 'Blue'), truth()`, want: `[{},["Blue"]]`},
	{name: "a face is not its neighbour's label", page: widgets + `<table><tr><td><div id=b style="cursor:pointer" onclick="l.hidden = false">Pick an item</div>
		<div id=l class=list hidden></div><td><input placeholder=Description></table>
		<script>l.innerHTML = rows(['Red', 'Blue']); l.onclick = e => { note(b.textContent = e.target.textContent); l.hidden = true }</script>`,
		script: `select_option('text=Pick an item', 'Blue'), truth()`, want: `[{},["Blue"]]`},
	{name: "switches whose input and ARIA differ", page: `<input id=a type=checkbox aria-checked=false onclick="ariaChecked = ariaChecked != 'true'; note('a' + ariaChecked); return false">
		<input id=b type=checkbox aria-checked=false onclick="note('b' + checked)">
		<div id=c role=switch aria-checked=false style="width:60px;height:30px"><input type=checkbox onclick="note('c' + (c.ariaChecked = checked))"
			style="appearance:none;opacity:0;margin:0;width:100%;height:100%;border-radius:15px"></div>`,
		script: `[set_checked('#' + id, on) for id in 'abc' for on in (True, True, False)] and truth()`,
		want:   `["atrue","afalse","btrue","bfalse","ctrue","cfalse"]`},
	{name: "state in ElementInternals", page: `<label for=a>News</label> <x-tick id=a on></x-tick> <label for=b>Bills</label> <x-tick id=b></x-tick> <x-tick id=c stuck></x-tick>
		<script>customElements.define('x-tick', class extends HTMLElement { static formAssociated = true; #inner = this.attachInternals()
			connectedCallback() { this.tabIndex = 0; this.style.cssText = 'display:inline-block;width:20px;height:20px'
				Object.assign(this.#inner, {role: 'checkbox', ariaChecked: this.hasAttribute('on')})
				if (!this.hasAttribute('stuck')) this.onclick = () => note(this.id + (this.#inner.ariaChecked = this.#inner.ariaChecked != 'true')) } })</script>`,
		script: `set_checked('#a', True); print(bare(snapshot(find='News')))
set_checked(ref('News'), False); set_checked('label=Bills'); set_checked('#b'); print(bare(snapshot(find='checked')))
truth(), code(set_checked, '#c')`,
		want: "- checkbox \"News\" checked\n- checkbox \"Bills\" checked\n" + `[["afalse","btrue"],"input_rejected"]`},
}

func TestDropdowns(t *testing.T) { playScenes(t, dropdownScenes) }
