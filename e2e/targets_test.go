package e2e

import (
	"strings"
	"testing"
)

// said is in scripts that read an error's words.
const said = `
def said(helper, *args, **named):
    try: helper(*args, **named)
    except WebhelmError as failure: return str(failure)
`

var selectorScenes = []scene{
	{name: "a button and a field of one name", page: `<input id=q aria-label=Search><button onclick="note(q.value)">Search</button>`,
		script: `fill_input('text=Search', 'kettle'); click('text=Search'); truth()`, want: `["kettle"]`},
	{name: "every form of a ref", page: `<div style="cursor:pointer">Kettle <button onclick="note(1)">Edit</button></div>`, script: `
row, edit = re.findall(r'ref=(e\d+)', snapshot())
for form in ['%s', '@%s', 'ref=%s', '[ref=%s]', '[ref="%s"]', '[%s]', 'button[data-ref=%s]', 'div >> %s']: click(form % edit)
for form in ['%s >> text=Edit', '%s button', '@%s > button', '[data-ref=%s]:has-text("kettle") >> button']: click(form % row)
len(truth()), code(click, 'e9999999'), code(click, 'e9999999 >> text=Edit')`, want: `[12,"stale_ref","stale_ref"]`},
	{name: "by text", page: `<body onclick="note(event.target.closest('[id]').id)"><h1>Save</h1><button id=as>Save as</button><button id=save> <b>Sa</b>ve </button>
		<div id=cards style="cursor:pointer">💳 Cards</div><a id=gift href=#>Gift cards and more</a><a id=credit href=#>Credit</a><input id=send type=submit value=Send>
		<button id=close aria-label=Close>×</button><button id=trash><i class="fa fa-trash"></i></button><button id=dont>Don't   ask (again)</button><button id=next>Next >></button>`, script: `
for s in ['text=save', 'text="Save as"', 'text=cards', 'text=gift  CARDS', 'text=Send', 'text=close', 'text=trash', "text=don't ask (again) >> nth=0", 'text=Next >>', 'text=/^cred/i', '"Send"']: click(s)
print(*truth(), code(click, 'text="save"', timeout=0), code(click, 'text=edit', timeout=0), code(click, 'text='))`,
		want: "save as cards gift send close trash dont next credit send not_found not_found invalid_selector"},
	{name: "by role", page: `<button onclick="note(1)">Save</button><button onclick="note(2)">Save "all"</button><h2>Save</h2><input type=checkbox checked onclick="note(3)"><input type=checkbox>`, script: `
for s in ['role=button[name=save]', "role=button[name='Save']", 'role=button[name="Save \\"all\\""]', 'role=button[name="ALL" i]', 'role=checkbox[checked]']: click(s)
truth(), get_text('role=heading[level=2]'), code(click, 'role=button[nome=Save]')`, want: `[[1,1,2,2,3],"Save","invalid_selector"]`},
	{name: "fields by their labels", page: `<label>Email * <input id=a></label><label>Email again <input id=b></label><input id=c placeholder="Search mail"><input id=d aria-label=Pin>
		<p>Town: <input id=e><p><label><span>Status</span> <select id=f><option>Open<option>Paid</select></label><p><span>Size</span><select id=g><option>S<option>L</select>
		<p><label><input id=h type=checkbox hidden><b>Gift</b> wrap</label><p><input id=i type=checkbox> Insured`, script: `
for n, s in enumerate(['label=email', 'text=Email again', 'label=Search', 'label=Pin', 'label=Town']): fill_input(s, str(n))
select_option('text=Status', 'Paid'); select_option('text=Size', 'L'); set_checked('label=Gift wrap', True); set_checked('text=Insured', True)
js('[a, b, c, d, e, f, g].map(x => x.value).join() + [h.checked, i.checked]')`, want: "0,1,2,3,4,Paid,Ltrue,true"},
	{name: "chains, has-text, nth and XPath", page: `<div><div>` + rows + `</div></div>`, script: `
for s in ['tr:has-text("radio") >> text=Delete', 'div :has-text("Kettle") button', 'tr:has(td:text-is("Radio")) button:visible', 'text=Delete >> nth=0', 'button >> nth=-1',
          '//tr[1]//button', 'text=Radio >> .. >> button', "td:has-text('Kettle') + td > button", 'tr >> nth=1 >> xpath=//button']: click(s)
print(*truth(), code(click, 'button >> nth=2', timeout=0), code(click, '//tr['), code(click, 'button >> nth=x'))`,
		want: "radio kettle radio kettle radio kettle radio kettle radio not_found invalid_selector invalid_selector"},
	{name: "twins are listed with refs and rows", page: rows, script: said + `
words = said(click, 'text=Delete'); print(bare(words)); click(re.findall(r'ref=(e\d+)', words)[1])
truth(), re.findall(r'ref=(e\d+)', words) == re.findall(r'ref=(e\d+)', snapshot())`,
		want: `ambiguous_selector: text=Delete matches 2 visible elements: <button> "Delete" in="Kettle", <button> "Delete" in="Radio"; use one of these refs, or a narrower selector
[["radio"],true]`},
	{name: "the nearest texts", page: `<button>Save changes</button><button>Quit</button>`, script: said + `
words = said(click, 'text=Save chnages', timeout=0); words.split(':')[0], '"Save changes"' in words, 'Quit' in words`, want: `["not_found",true,false]`},
	{name: "a control on top beats a covered twin", page: rows + `<div style="position:fixed;inset:0;background:#0008"><button onclick="note('top')">Delete</button></div>`,
		script: `click('text=Delete'); click('role=button[name=Delete]'); truth()`, want: `["top","top"]`},
	{name: "a twin under a sticky header is still a twin", page: `<header style="position:fixed;top:0;height:36px;width:100%;background:#fff"></header>` + rows,
		script: `code(click, 'text=Delete')`, want: `ambiguous_selector`},
	{name: "text in frames and shadow roots", page: `<button onclick="note('top')">Pay</button><button>Send later</button><p id=h></p><iframe id=f src=OTHER/f></iframe>
		<script>h.attachShadow({mode: 'closed'}).innerHTML = '<button onclick="note(1)">Inner</button>'</script>`,
		more: pages{"/f": `<button onclick="top.postMessage('pay', '*')">Pay</button><button onclick="top.postMessage('send', '*')">Send</button>`}, script: said + `
wait_for_element('#f >> text=Pay'); click('text=Inner'); click('text=Pay >> nth=0'); click('text=Send'); click('#f >> text=Pay'); click('text=Pay >> nth=1')
click(re.findall(r'ref=(e\d+)', said(click, 'text=Pay'))[1]); truth(6)`, want: `[1,"top","send","pay","pay","pay"]`},
}

func TestSelectors(t *testing.T) { playScenes(t, selectorScenes) }

// redrawn is an application that rebuilds all that `view` returns after each click, and after `act` has run.
func redrawn(script string) string {
	return `<div id=app></div><script>` + script + `
		const draw = () => app.innerHTML = view(); draw()
		document.addEventListener('click', e => { const on = e.target.closest('[data-do]'); if (on) { note(on.dataset.do); act(on.dataset.do); draw() } })</script>`
}

var mailbox = redrawn(`let mail = ['Ada', 'Bob', 'Cy', 'Di', 'Di'], starred = {}
	const act = what => what == 'drop' ? mail.shift() : starred[what] = !starred[what]
	const view = () => '<h1>Inbox (' + mail.length + ')</h1><div><button data-do=drop>Drop first</button> ' + truth.length + ' changes</div>' + mail.map(from =>
		'<div style="cursor:pointer"><button data-do=' + from + '>' + (starred[from] ? '★' : '☆') + '</button> ' + from + ' wrote <button data-do=pin' + from + '>' + (starred['pin' + from] ? 'Unpin' : 'Pin') + '</button></div>').join('')`)

// nextRecord shows one record at a time in some markup, with a Delete button.
func nextRecord(markup string) string {
	return redrawn(`let names = ['Kettle', 'Radio']; const act = what => what == 'delete' && names.shift()
		const view = () => '` + markup + `'.replace('NAME', names[0]).replace('DELETE', '<button data-do=delete>Delete</button><button data-do=same>Refresh</button>')`)
}

const deleteTwice = said + `
delete = ref('Delete'); click(ref('Refresh')); click(delete); words = said(click, delete)
print(words.split(':')[0], truth()); click(re.findall(r'ref=(e\d+)', words)[0]); len(truth())`

const deletedOnce = "stale_ref ['same', 'delete']\n3"

var refScenes = []scene{
	{name: "on a large page, also straight after the snapshot", page: `<div id=l onclick="note(event.target.parentNode.textContent)"></div>
		<script>(window.draw = () => l.innerHTML = Array.from({length: 500}, (_, i) => '<p>Order ' + i + ' <button>Pay</button>').join(''))()</script>`,
		script: `pay = ref('Pay', 7); js('draw()'); click(pay); truth()`, want: `["Order 7 Pay"]`},
	{name: "keep no row alive that has left the page", managedOnly: true, page: `<ul id=l></ul><script>
		l.innerHTML = Array.from({length: 200}, (_, i) => '<li>Order ' + i + ' <button>Pay</button>').join('')
		const rows = [...l.children].map(row => new WeakRef(row))</script>`, script: `
snapshot(); js('l.replaceChildren()'); snapshot()
def freed():
    wait(0.1); cdp('HeapProfiler.collectGarbage')
    return js('rows.filter(row => row.deref()).length < 20')
any(freed() for _ in range(50))`, want: `true`},
	{name: "a link and the site's navigation mean the same in every view", page: `<div id=app onclick="note(event.target.textContent); return false"></div><script>
		(window.draw = name => app.innerHTML = '<nav><button class=active>Home</button></nav><a href=/all>All</a><h1>' + name + '</h1><button>Delete</button>')('Ada')</script>`,
		script: `refs = [ref(name) for name in ['Home', 'All', 'Delete']]; js('draw("Bob")'); [code(click, each) for each in refs]`, want: `["ok","ok","stale_ref"]`},
	{name: "refs outlive a redraw", page: mailbox, script: `
seen = snapshot(); stars = [ref('☆', n, seen) for n in range(5)]; pin, drop = ref('Pin', 1, seen), ref('Drop first', 0, seen)
click(pin); click(stars[1]); click(drop); click(stars[2]); click(drop)
truth(), code(click, stars[0]), code(click, stars[3])`, want: `[["pinBob","Bob","drop","Cy","drop"],"stale_ref","stale_ref"]`},
	{name: "a redraw renumbers only what changed", page: strings.Replace(mailbox, `, 'Di', 'Di'`, "", 1), script: said + `
star = ref('☆', 1); click(star); print(bare(said(click, star)).split('; ')[1]); re.sub(r' e\d+', '', bare(snapshot(changes=True)))`,
		want: `its likely successor is <button> "★" in="Bob wrote": use that if it is what you mean, or look() again` + "\n- button \"★\" in=\"Bob wrote\"\ngone: button \"☆\""},
	{name: "another record under a heading", page: nextRecord(`<h2>NAME</h2><div><span>Careful</span> DELETE</div>`), script: deleteTwice, want: deletedOnce},
	{name: "another record in plain text", page: nextRecord(`<div>DELETE</div><table><tr><td>Name<td>NAME<tr><td>Size<td>L</table>`), script: deleteTwice, want: deletedOnce},
	{name: "another record in a form", page: nextRecord(`<label>Name <input value=NAME></label>DELETE`), script: deleteTwice, want: deletedOnce},
	{name: "another record in a dialog", page: nextRecord(`<div role=dialog><p>Remove NAME?</p><footer>For good DELETE</footer></div>`), script: deleteTwice, want: deletedOnce},
	{name: "another record named by a button", page: nextRecord(`<ul><li>Next: <button>NAME</button>DELETE</ul>`), script: deleteTwice, want: deletedOnce},
	{name: "the same question asked again", page: redrawn(`let asking; const act = what => asking = what == 'ask'
		const view = () => '<button data-do=ask>Ask</button>' + (asking ? '<div class=modal>Sure? <button data-do=yes>Yes</button></div>' : '')`),
		script: `ask = ref('Ask'); click(ask); yes = ref('Yes'); click(yes); click(ask); code(click, yes), truth()`, want: `["stale_ref",["ask","yes","ask"]]`},
	{name: "a form that redraws as it is filled", page: redrawn(`let a = 'old', b = ''; const act = () => note(a + b)
		const view = () => '<label>A <input onchange="a = value; setTimeout(draw)" value=' + a + '></label><label>B <input oninput="b = value" value="' + b + '"></label><button data-do=save>Save</button>'`),
		script: `a, b, save = ref('A'), ref('B'), ref('Save'); fill_input(a, 'x'); js('a = "x"; draw()'); fill_input(b, 'y'); js('draw()'); click(save); truth()`, want: `["save","xy"]`},
}

func TestRefs(t *testing.T) { playScenes(t, refScenes) }

var nameScenes = []scene{
	{name: "fields in a table's columns", page: `<table><tr><th>Item<th>Qty<tr><td><span style="cursor:pointer">Pick</span><td><input id=q-0></table>`,
		script: `bare(snapshot()).split('\n')[-1]`, want: `- textbox "Qty" inferred`},
	{name: "parts of a clickable row", page: `<style>tr, .tag {cursor: pointer} i {display: inline-block; width: 14px; height: 14px}</style>
		<table><tr class=unread><td><a>CN-12</a><td>Scope <span class=tag>Work</span> <b>cut</b><td><i class="star on"></i><i data-action=snooze></i></table>`,
		script: `bare(snapshot()).split('\n')[1:], 'unread' in snapshot()`,
		want:   `[["- generic \"CN-12\"","- generic \"Work\"","- generic \"star\" on inferred in=\"CN-12 Scope Work cut\"","- generic \"snooze\" inferred in=\"CN-12 Scope Work cut\""],true]`},
	{name: "icons and glyphs", also: personal, page: `<button title=Close>×</button><button class="btn btn-sm menu-btn">⋮</button><button>☆</button><button><svg width=9 height=9><use href="#reply"/></svg></button>
		<button data-action=like class=liked><svg width=9 height=9></svg> 12</button><button class="tab tab--active">One</button><button class="not-active active:red">Two</button>
		<svg><circle r=9 cx=9 cy=9 class=port-out style="cursor:pointer"/><rect x=30 width=9 height=9 onclick=""><title>Node</title></rect></svg>`,
		script: `bare(snapshot())`, want: `- button "Close ×" inferred
- button "menu ⋮" inferred
- button "☆"
- button "reply" inferred
- button "like 12" liked inferred
- button "One" active
- button "Two"
- generic "port-out" inferred
- generic "Node"`},
	{name: "a switch that is only drawn", page: `<div><div><div>Alerts</div><div>By mail</div></div><div class=toggle-switch style="cursor:pointer;width:30px;height:16px" onclick="classList.toggle('active')"></div></div>`,
		script: `print(bare(snapshot())); set_checked('label=Alerts', True); set_checked('text=Alerts', True); bare(snapshot())`, want: "- switch \"Alerts\" inferred\n- switch \"Alerts\" checked inferred"},
	{name: "no name from a neighbour", page: `<div><button>Primary</button><button>Social</button></div><div><div class=row><input type=checkbox><button>☆</button> Ada</div>
		<div class=row><input type=checkbox><button>☆</button> Bob</div><div class=row><input type=checkbox><button>☆</button></div></div>`,
		script: `bare(snapshot(find='checkbox'))`, want: "- checkbox in=\"Ada\"\n- checkbox in=\"Bob\"\n- checkbox"},
	{name: "sortable items", page: `<div class=ui-sortable><div>One</div><div>Two</div></div><p style="cursor:grab"><b>Three</b>`,
		script: `bare(snapshot())`, want: "- generic \"One\"\n- generic \"Two\"\n- generic \"Three\""},
	{name: "a scripted select's choice", page: `<div><div class=single-value>Pear</div><div><input role=combobox aria-label=Fruit></div></div>
		<button aria-haspopup=listbox aria-label=Size>Large</button><select aria-hidden=true style="width:1px;height:1px;opacity:0"></select>`,
		script: `bare(snapshot())`, want: "- combobox \"Fruit\" value=\"Pear\"\n- button \"Size\" value=\"Large\""},
	{name: "shown under aria-hidden", page: `<main aria-hidden=true><button>Behind</button></main><div aria-hidden=true style="position:fixed;inset:0;background:#0008">
		<label>Why <input></label><div role=button onclick="note(1)">Yes</div></div>`,
		script: `click(ref('Yes')); print(bare(snapshot())); truth()`, want: "- textbox \"Why\"\n- button \"Yes\"\n[1]"},
	{name: "a lazy frame", also: personal, page: `<div style="height:12000px"></div><iframe title=Booking loading=lazy src=OTHER/f></iframe>`, more: pages{"/f": `<button onclick="top.postMessage(1, '*')">Book</button>`},
		script: `print(snapshot()); scroll_into_view('iframe'); click('text=Book'); truth(1)`, want: "- iframe \"Booking\": (not loaded; scroll_into_view() it)\n[1]"},
	{name: "a frame whose title has the words of a button to come", page: `<iframe title=Booking src=OTHER/f></iframe>`,
		more:   pages{"/f": `<script>onmessage = () => setTimeout(() => document.body.innerHTML = '<button onclick="top.postMessage(1, \'*\')">Book</button>', 500)</script><body>`},
		script: `wait_for_load(); print(code(click, 'text=Book', timeout=0.2)); js('frames[0].postMessage(0, "*")'); click('text=Book', timeout=30); truth(1)`, want: "not_found\n[1]"},
	{name: "a frameset", page: `<frameset cols="200,*"><frame src=/menu><frame name=main></frameset>`,
		more:   pages{"/menu": `<a href=/form target=main>Orders</a>`, "/form": `<label>Part <input id=f></label><button onclick="top.note(f.value)">Send</button>`},
		script: `click('text=Orders'); fill_input('label=Part', 'A-17'); click(ref('Send')); truth()`, want: `["A-17"]`},
}

func TestNames(t *testing.T) { playScenes(t, nameScenes) }
