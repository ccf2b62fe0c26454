package e2e

import "testing"

// said is in scripts that read an error's words.
const said = `
def said(helper, *args, **named):
    try: helper(*args, **named)
    except WebhelmError as failure: return str(failure)
`

var selectorScenes = []scene{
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
