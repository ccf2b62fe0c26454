package e2e

import "testing"

// hoverRows is a table whose rows each hold `tools`, with some style and script.
func hoverRows(style, tools, script string) string {
	return `<style>td {width: 200px; height: 36px} ` + style + `</style>
		<table id=t onclick="event.target.matches('button') && note(event.target.closest('tr').cells[0].textContent)">
		<tr><td>Kettle<td>` + tools + `<tr><td>Radio<td>` + tools + `<tr><td>Lamp<td>` + tools + `</table><script>` + script + `</script>`
}

const (
	archiveTool = `<div class=tools><button>Archive</button></div>`
	archiveTwo  = `
marked = [line for line in look().split('\n') if 'hover' in line]
click('tr:has-text("Radio") >> text=Archive'); click(':has-text("Lamp") >> role=button[name=Archive]'); print(*marked, *truth())`
	archivedTwo = `! on hover, rows show "Archive": click ROW >> text=NAME Radio Lamp`
)

// noted gives an action's note.
const noted = `
def noted(result): return (result or {}).get('note', '')
`

var findingScenes = []scene{
	{name: "a part does not end inside a code", page: `<table><tr><td>INV-1042<td><button>Void</button><tr><td>INV-<mark>104</mark>3<td><button>Void</button>
		<tr><td>INV-10<td>4<td><button onclick="note(10)">Void</button></table>`, script: `
click('tr:has-text("INV-10") >> text=Void')
truth(), {code(click, s, timeout=0) for s in ['tr:has-text("INV-104") >> text=Void', 'text=INV-104', 'td:text("INV-104")']} == {'not_found'}`, want: `[[10],true]`},
	{name: "a match by a part says what it matched", page: `<table><tr><td>Bob Stoner<td><button>Assign</button></table><button>Save draft</button>
		<a href=#>Inbox <b>3</b></a><label>Email <i>(required)</i> <input id=m></label><label><input type=checkbox> Send the user an email</label>`, script: noted + `
[noted(click(s)) for s in ['tr:has-text("Bob Stone") >> text=Assign', 'text=Save', 'text=Inbox', 'text=Assign']], noted(fill_input('label=Email', 'a')), js('m.value')`,
		want: `[["matched \"Bob Stoner\"","matched \"Save draft\"","",""],"","a"]`},
	{name: "a dialog's control beats its title and what it blocks", page: `<button>Revoke</button><div role=dialog style="position:fixed;inset:0;background:#0008">
		<h2>Revoke</h2><button onclick="note(1)">Revoke access</button></div>`, script: `click('text=Revoke'); click('role=button[name=Revoke]'); truth()`, want: `[1,1]`},
	{name: "what a look omits is no rival", page: `<div style="position:absolute;top:-999em"><button>Add</button></div><div style="height:0;overflow:hidden"><button>Add</button></div>
		<div style="opacity:0"><button>Add</button></div><button onclick="note(1)">Add</button>`, script: `click('text=Add'); truth()`, want: `[1]`},
	{name: "links to one address do not tie", page: `<a href=/help>Help</a><p><a href=/help>Help</a> <a href=/a>More</a> <a href=/b>More</a>`, more: pages{"/help": `Helped`},
		script: `print(code(click, 'text=More')); click('text=Help'); get_text()`, want: "ambiguous_selector\nHelped"},
	{name: "a field after a caption", page: `<table><tr><th>Notify<td><input type=checkbox id=n> <label for=n>Send a mail</label>
		<tr><th>Both<td><label><input type=checkbox>A</label><label><input type=checkbox>B</label></table>`,
		script: `set_checked('label=Notify', True); js('n.checked'), code(set_checked, 'label=Both', True, timeout=0)`, want: `[true,"not_found"]`},
	{name: "an icon font's words", page: `<style>i {font-family: "Some Icons"}</style><body onclick="note(event.target.closest('[id]').id)"><button id=goals><i>savings</i> Goals</button>
		<button id=savings><i>wallet</i> Savings</button><button id=star aria-label=Star><i>star_border</i></button><button id=bin><i>delete</i></button><p><i>info</i> Closed today`, script: `
for s in ['text=Savings', 'role=button[name="Goals"]', 'text=Delete']: click(s)
print(*truth()); re.sub(r'e\d+ ', '', look().split('\n', 1)[1])`, want: "savings goals bin\n" + `[button "Goals"] [button "Savings"] [button "Star"] [button "delete"]` + "\nClosed today"},
	{name: "names that a person would not give", page: `<a href=#><img alt=Delete width=9 height=9> Delete</a> <a href=#><b>Bora Bora</b></a> <a href=# class=icon-checked>Apply</a>
		<div><select name=how><option>A<option title=Wipes>B</select></div><button data-action=add-row onclick="note(1)"><svg width=9 height=9></svg></button>`,
		script: `click('text=Add row'); seen = snapshot(); re.findall(r'link "(.*?)"', seen), 'checked' in seen, 'Wipes' in seen, truth()`, want: `[["Delete","Bora Bora","Apply"],false,false,[1]]`},
	{name: "hidden until hovered", also: everyMode, page: hoverRows(`.tools {display: none} tr:hover .tools {display: block}`, archiveTool, ""), script: archiveTwo, want: archivedTwo},
	{name: "transparent until hovered", page: hoverRows(`.tools {opacity: 0; pointer-events: none; tr:hover & {opacity: 1; pointer-events: auto}}`, archiveTool, ""), script: archiveTwo, want: archivedTwo},
	{name: "parked until hovered", page: hoverRows(`.tools {position: relative; left: -9999em} tr:hover .tools {position: static}`, archiveTool, ""), script: archiveTwo, want: archivedTwo},
	{name: "built when hovered", page: hoverRows("", "", `for (const row of t.rows) { row.onmouseenter = () => row.cells[1].innerHTML = '`+archiveTool+`'; row.onmouseleave = () => row.cells[1].innerHTML = '' }`),
		script: archiveTwo, want: "Radio Lamp"},
	{name: "a side bar outlives the view", page: `<div id=app></div><script>(window.draw = name => app.innerHTML =
		'<header><input type=search><button>Help</button><button>Löschen</button></header><aside>' + ['Work', 'Home', 'Club'].map(l => '<div style="cursor:pointer">' + l + '</div>').join('') +
		'</aside><main><h1>' + name + '</h1><header><input type=search><button>Call</button></header></main>')('Ada')</script>`,
		script: `refs = [ref(name) for name in ['Help', 'Club', 'Löschen', 'Call']]; look(); js('draw("Bob")'); 'Club' in look(), [code(click, each) for each in refs]`,
		want:   `[false,["ok","ok","stale_ref","stale_ref"]]`},
	{name: "a ref does not pass to another date", page: `<main id=m></main><script>(window.draw = day => m.innerHTML = '<h1>Book</h1><p><time>' + day + '</time></p><button>Confirm</button>')('3 May')</script>`,
		script: `confirm = ref('Confirm'); js('draw("3 May")'); first = code(click, confirm); js('draw("4 May")'); first, code(click, confirm)`, want: `["ok","stale_ref"]`},
	{name: "a button for screen readers", page: `<div role=button aria-label=Wake onclick="note(1)" style="position:absolute;left:-1px;top:-1px;width:1px;height:1px"></div><canvas></canvas>`,
		script: noted + `'Wake' in look(), 'screen reader' in noted(click('text=Wake')), truth()`, want: `[true,true,[1]]`},
	{name: "an editor's unseen textarea", page: `<div><div style="height:0;overflow:hidden"><textarea aria-label=Query></textarea></div><pre style="cursor:text" onclick=""><b style="visibility:hidden">xxxx</b>SELECT</pre></div>
		<form><div style="height:0;overflow:hidden"><textarea aria-label=Trap></textarea></div><input></form>`, script: `seen = look(); 'Query' in seen, 'Trap' in seen, 'xxxx' in seen`, want: `[true,false,false]`},
	{name: "a switch that takes no focus", page: `<x-switch>Dark</x-switch><script>customElements.define('x-switch', class extends HTMLElement { constructor() { super()
		const own = this.attachInternals(); this.attachShadow({mode: 'open'}).innerHTML = '<slot></slot>'; own.role = 'switch'; own.ariaChecked = true; this.onclick = () => note(1) } })</script>`,
		script: `set_checked('text=Dark', True); bare(snapshot()), truth()`, want: `["- switch \"Dark\" checked",[]]`},
}

func TestFinding(t *testing.T) { playScenes(t, findingScenes) }
