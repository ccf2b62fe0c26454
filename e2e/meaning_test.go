package e2e

import "testing"

// moneyFields gives a page `reads`, which makes a field read its text when it loses the focus, and write it back.
const moneyFields = `<script>const reads = (field, language, places = 2) => field.onblur = () => {
	const sum = +(language == 'en' ? field.value.replaceAll(',', '') : field.value.replaceAll('.', '').replace(',', '.'))
	note(sum); field.value = sum.toLocaleString(language, {minimumFractionDigits: places, maximumFractionDigits: places}) }</script>`

var amountScenes = []scene{
	{name: "in the mark that the field shows", page: moneyFields + `<input id=v value=0,00><input id=p placeholder="z. B. 9,90"><input id=t pattern="\d+(,\d+)?"><input id=e lang=de value=0.00>
		<script>reads(v, 'de'); reads(e, 'en')</script>`,
		script: `[fill_input('#' + id, '1234.5') for id in 'vpte'], js('document.activeElement.id'), set(truth()) == {1234.5}`,
		want:   `[[{"value":"1.234,50"},{"value":"1234,5"},{"value":"1234,5"},{"value":"1,234.50"}],"e",true]`},
	{name: "misread when the focus leaves", page: moneyFields + `<input id=d><input id=e lang=de inputmode=decimal><input id=w value=7><input id=c value=0.00 onblur="if (!value.includes('.')) value = (value / 100).toFixed(2)">
		<script>reads(d, 'de'); reads(e, 'en'); reads(w, 'en', 0)</script>`,
		script: `fill_input('#d', '12.5'), fill_input('#e', '12.5'), fill_input('#c', '12'), code(fill_input, '#w', '12.5'), js('w.value'), truth()[-1]`,
		want:   `[{"value":"12,50"},{"value":"12.50"},{"value":"12.00"},"input_rejected","7",7]`},
	{name: "only the language tells", page: `<div lang=fr><p><input id=a inputmode=decimal><p><input id=b> €<p><input id=v><p><input id=n type=number step=any><p><input id=s type=search></div>`,
		script: `[('note' in fill_input('#' + id, '1.5'), js(id + '.value')) for id in 'abvns']`,
		want:   `[[true,"1,5"],[true,"1,5"],[true,"1.5"],[false,"1.5"],[false,"1.5"]]`},
	{name: "a code is no amount", page: `<input id=a size=1 inputmode=decimal oninput="[a.value, b.value] = value"><input id=b size=1>`,
		script: `fill_input('#a', '47'), js('[a.value, b.value]')`, want: `[{},["4","7"]]`},
	{name: "an editor that closes with its focus", page: `<p id=p onclick="i.hidden = false; i.focus()">Price</p><input id=i hidden onblur="hidden = true" onkeydown="event.key == 'Enter' && note(value)">`,
		script: `click('#p'); fill_input('#i', '12.5'), press_key('Enter'), truth()`, want: `[{},{},["12.5"]]`},
}

func TestAmounts(t *testing.T) { playScenes(t, amountScenes) }

var localDateScenes = []scene{
	{name: "as the field writes them", page: `<form lang=tr><input id=a placeholder=gg.aa.yyyy></form><form><input id=b pattern="\d\d\.\d\d\.\d{4}"></form>
		<form lang=th><input id=c placeholder=dd/mm/yyyy value=15/03/2569></form><form lang=fa><input id=d value=1404/12/24></form>
		<form><input value=03/15/2026><input id=e value=01/02/2026><input id=f name=dueDate></form>`,
		script: `[fill_input('#' + id, '2031-08-04') for id in 'abcdef']`,
		want:   `[{"value":"04.08.2031"},{"value":"04.08.2031"},{"value":"04/08/2574"},{"value":"1410/05/13"},{"value":"08/04/2031"},{"value":"08/04/2031"}]`},
	{name: "a guess is told", page: `<form lang=de><label>Datum <input id=a></label></form><form lang=de><input id=b></form><form lang=en-GB><input id=c value=01/02/2026></form>
		<form lang=en><label>Date <input id=d></label><input id=e value=01/02/2026></form>`,
		script: `[('note' in fill_input('#' + id, '2031-08-04'), js(id + '.value')) for id in 'abcd'], code(fill_input, '#e', '2031-08-04'), js('e.value')`,
		want:   `[[[true,"04.08.2031"],[true,"2031-08-04"],[true,"04/08/2031"],[false,"2031-08-04"]],"input_rejected","01/02/2026"]`},
	{name: "dropped when the focus leaves", page: `<input id=f onblur="if (!/^\d\d\/(0\d|1[0-2])\/\d{4}$/.test(value)) value = ''">`,
		script: `fill_input('#f', '2031-08-04')`, want: `{"value":"04/08/2031"}`},
	{name: "a calendar and sections in the Buddhist era", page: calendar + dateSections + `<script>at = new Date(2573, 0); y.textContent = 2569</script>`,
		script: `fill_input('#g', '2031-08-04'), fill_input('#f', '2031-08-04')`, want: `[{"value":"04 08 2574"},{"value":"04/08/2574"}]`},
	{name: "the icon in a field's box, and a range", page: calendar + `<div style="border:1px solid"><i id=icon>📅</i><input id=one><div id=gap style="height:9px"></div></div>
		<div id=box style="position:absolute;top:300px"><input id=from onclick="draw()"><input id=to></div><script>let days = []
		c.addEventListener('click', e => { if (!/^\d+$/.test(e.target.textContent)) return
			e.stopPropagation(); days.push(new Date(at.getFullYear(), at.getMonth(), e.target.textContent).toLocaleDateString('en-GB'))
			if (days.length == 2) { [from.value, to.value] = days; c.innerHTML = '' } }, true)</script>`,
		script: `fill_input('#icon', 'x'), code(fill_input, '#gap', 'y'), js('one.value'), code(fill_input, '#box', '2030-01-20'), fill_input('#box', '2030-01-20,2030-02-14')`,
		want:   `[{},"not_editable","x","not_editable",{"value":"20/01/2030,14/02/2030"}]`},
}

func TestLocalDates(t *testing.T) { playScenes(t, localDateScenes) }

// In a block whose text is selected, or that is empty, the shortcut selects every block. Delete removes an empty block.
const blockEditor = `<div id=doc tabindex=-1><p id=a contenteditable>One</p><div id=b contenteditable><p>Two</p><p>Three</p></div><p id=c contenteditable>&#xfeff;</p>
	<p id=more role=button tabindex=0>Type to add a block</p></div><script>
	const dense = text => text.replace(/\s/g, '')
	doc.onkeydown = e => {
		if (e.key == 'Delete' && !dense(e.target.textContent)) note('removed')
		if (e.ctrlKey && e.key == 'a' && dense(String(getSelection())) == dense(e.target.textContent)) { e.preventDefault(); doc.focus(); note('all blocks') }
	}
	more.onfocus = () => setTimeout(() => { more.outerHTML = '<p id=d contenteditable></p>'; d.focus() }, 20)</script>`

var editorScenes = []scene{
	{name: "blocks", page: blockEditor,
		script: `[fill_input('#' + id, text) for id, text in [('a', 'A'), ('b', 'B'), ('c', ''), ('c', 'C'), ('more', 'D')]], get_text('#doc').split(), truth()`,
		want:   `[[{},{},{},{},{}],["A","B","C","D"],[]]`},
	{name: "a block that drops inserted line breaks", page: `<p id=m contenteditable aria-multiline=true></p><p id=s contenteditable></p><script>
		for (const p of [m, s]) p.oninput = () => { if (p.querySelector('div')) p.textContent = p.textContent }</script>`,
		script: `fill_input('#m', 'one\ntwo'), get_text('#m').split(), fill_input('#s', 'one\ntwo')`,
		want:   `[{},["one","two"],{"note":"the editor dropped the line breaks"}]`},
	{name: "a completion is not kept", page: `<input id=f oninput="const n = value.length; if (event.data && 'Bob Stoner'.startsWith(value)) { value = 'Bob Stoner'; setSelectionRange(n, 99) }">`,
		script: `fill_input('#f', 'Bob Stone'), js('f.value')`, want: `[{},"Bob Stone"]`},
	{name: "a tag that Enter makes", page: `<p id=c></p><input id=f role=combobox onkeydown="if (event.key == 'Enter') { c.append(value); value = '' }">`,
		script: `fill_input('#f', 'red'); print('drop the text' in look()); fill_input('#f', 'blue'); press_key('Enter'); 'drop the text' in look(), get_text('#c')`,
		want:   "True\n" + `[false,"blue"]`},
}

func TestEditors(t *testing.T) { playScenes(t, editorScenes) }

var optionScenes = []scene{
	{name: "a datalist", page: `<input id=f list=l value=old onchange="note(value)"><datalist id=l><option value=N1>Oslo<option value=N2>Bergen harbour<option>Tromsø</datalist>
		<input id=g list=m oninput="setTimeout(() => m.innerHTML = '<option value=7>Ada Lovelace', 100)"><datalist id=m></datalist>`,
		script: `print(code(select_option, '#f', 'Berg', timeout=0.2), js('f.value'))
select_option('#f', 'Oslo'), select_option('#f', 'Tromsø'), 'harbour' in select_option('#f', 'Bergen')['note'], select_option('#g', 'Ada Lovelace'), truth()`,
		want: "not_found old\n" + `[{"value":"N1"},{},true,{"value":"7"},["N1","Tromsø","N2"]]`},
	{name: "a select that acts as a command", page: `<div id=rows></div><textarea id=t></textarea><p id=m></p>
		<select id=add onchange="rows.innerHTML += '<p>' + value + '<input>'; value = ''"><option><option>Status</select>
		<select id=insert onchange="t.value += value; selectedIndex = 0"><option>Insert…<option>{name}</select>
		<select id=late onchange="setTimeout(() => rows.innerHTML = '', 200); selectedIndex = 0"><option value="">Actions<option>Clear</select>
		<select id=refuses onchange="m.textContent = value + ' is not available'; value = ''"><option value="">Delivery<option>Express</select>
		<select id=mute onchange="value = ''"><option><option>A</select>`,
		script: `[code(select_option, *pair) for pair in [('#add', 'Status'), ('#insert', '{name}'), ('#late', 'Clear'), ('#refuses', 'Express'), ('#mute', 'A')]], js('t.value')`,
		want:   `[["ok","ok","ok","input_rejected","outcome_unknown"],"{name}"]`},
	{name: "options with one label", page: widgets + `<select id=s onchange="note(value)"><option><optgroup label=Income><option value=i>Other</optgroup><optgroup label=Costs><option value=c>Other</optgroup></select>
		<button id=b role=combobox onclick="l.hidden = !l.hidden">Pick</button><div id=l class=list role=listbox hidden></div>
		<script>l.innerHTML = '<b>Income</b>' + rows(['Other'], 'role=option title=i') + '<b>Costs</b>' + rows(['Other'], 'role=option title=c')
		l.onclick = e => { note(e.target.title); b.textContent = 'Other'; l.hidden = true }</script>`,
		script: tryToSelect + `['"Income / Other", "Costs / Other"' in try_select(id, 'Other') for id in ['#s', '#b']], [select_option(id, 'Costs / Other') for id in ['#s', '#b']], truth()`,
		want:   `[[true,true],[{},{}],["c","c"]]`},
}

func TestOptions(t *testing.T) { playScenes(t, optionScenes) }
