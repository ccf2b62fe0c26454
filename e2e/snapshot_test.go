package e2e

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/webhelm/webhelm/e2e/rig"
)

const rows = `<table><tr><td>Kettle<td><button onclick="note('kettle')">Delete</button><tr><td>Radio<td><button onclick="note('radio')">Delete</button></table>`

var snapshotScenes = []scene{
	{name: "states and context", page: `<form aria-label=Login><label>Email <input value=ada required></label><input type=password aria-label=Pin value=1234>
		<label><input type=checkbox checked> Remember   me</label><select aria-label=Plan><option>Free<option selected>Pro</select><button disabled>Send</button></form>
		<details><summary>More</summary><a href=#x>Inside</a></details><span hidden><button>No</button></span><button style="visibility:hidden">No</button>` + rows,
		script: `bare(snapshot())`, want: `- form "Login":
  - textbox "Email" value="ada" required
  - textbox "Pin" type=password filled
  - checkbox "Remember me" checked
  - combobox "Plan" value="Pro" options=["Free","Pro"]
  - button "Send" disabled
- button "More" collapsed
- button "Delete" in="Kettle"
- button "Delete" in="Radio"`},
	{name: "fields named like a form's members", page: `<form aria-label=Edit onsubmit="note('sent'); return false"><input name=role aria-label=Role><script>
		for (const name of 'id title hidden parentNode parentElement children childNodes matches closest getAttribute dispatchEvent'.split(' '))
			document.write('<input type=hidden name=' + name + '>')</script><button>Save</button></form><iframe hidden srcdoc="<iframe></iframe>"></iframe>`,
		script: `fill_input('[name=role]', 'admin'); click('button'); dispatch_key('form', 'a'); print(bare(snapshot())); print(js('truth'))`, want: `- form "Edit":
  - textbox "Role" value="admin"
  - button "Save"
['sent']`},
	{name: "labels of every make", page: `<style>.need::after {content: " *"}</style><label>A<input>B</label><label><b>Bo</b>ld <input></label>
		<label class=need for=n>Need</label><input id=n><label for=t>One</label><label for=t>Two</label><input id=t>
		<label>Seen <span hidden>not</span><input></label><label><span style="display:block">Up</span>down<select></select></label><label>File <input type=file></label>`,
		script: `re.findall('"(.*?)"', snapshot())`, want: `["A B","Bold","Need *","One Two","Seen","Up down","File"]`},
	{name: "content that is skipped off the screen", page: `<div style="height:9000px"></div><section style="content-visibility:auto"><input aria-label=Far><button title=Send></button></section>`,
		script: `seen = snapshot(); far = ref('Far', text=seen); click(far); fill_input(far, 'x'); bare(seen)`, want: "- textbox \"Far\"\n- button \"Send\""},
	{name: "fields named like a form's own members", page: `<form id=f aria-label=All onclick="note(event.target.localName)"><p>Text <button type=button>Go</button><button type=button>Go</button><input aria-label=Word></form>
		<script>const fields = ['labels', 'control']; for (const name in f) fields.push(name)
		f.insertAdjacentHTML('beforeend', fields.map(name => '<input type=hidden name=' + name + '>').join(''))</script>`,
		script: `click(ref('Go', 1)); fill_input(ref('Word'), 'x'); click('#f'); scroll_into_view('#f'); print(bare(snapshot(interactive_only=False, within='#f')).split('\n')[0])
len(truth()), get_text('#f').split(), code(fill_input, 'form p button', 'x'), code(set_checked, '#f', True)`,
		want: "- form \"All\":\n" + `[2,["Text","GoGo"],"ambiguous_selector","not_editable"]`},
	{name: "inferred labels", page: `<table><tr><td>Post code:<td><input></table><p><input type=checkbox> Gift wrap<p><button><i class="fa fa-trash"></i></button><button>&#xe001;  Save
		now</button>`, script: `bare(snapshot())`, want: `- textbox "Post code" inferred
- checkbox "Gift wrap" inferred
- button "trash" inferred
- button "Save now"`},
	{name: "clickables", page: `<div id=app><p>Intro</p><ul id=u><li>One<li>Two</ul><div style="cursor:pointer"><span>Card</span> <button>Buy</button></div>
		<li style="cursor:pointer"><a href=#a>Only a link</a></div><script>u.onclick = () => {}; for (let i = 0; i < 50; i++) app.addEventListener('e' + i, () => {}); app.onclick = () => {}</script>`,
		script: `bare(snapshot())`, want: `- listitem "One"
- listitem "Two"
- generic "Card Buy"
- button "Buy"
- link "Only a link"`},
	{name: "with text", page: `<h2>Title</h2><p>Some <b>bold</b> text and <a href=#x>a link</a>.<img alt=Logo src=data:,><table><tr><td>A<td>B</table><p>&#27;[31m&#x2028;"`,
		script: `bare(snapshot(interactive_only=False))`, want: `- heading "Title" level=2
- text "Some bold text and"
- link "a link"
- text "."
- img "Logo"
- text "A | B"
- text "\u001b[31m \""`},
	{name: "within, find and max_chars", page: `<form aria-label=Pay><input aria-label=Card><button>Pay now</button></form><div id=many></div><script>many.innerHTML = '<p><button>Row</button>'.repeat(50)</script>`,
		script: `
print(bare(snapshot(find='card')), bare(snapshot(within='form')).count('\n'), snapshot(find='zzz'), sep='|')
cut = snapshot(max_chars=200); whole = snapshot()
len(cut) <= 200, f'max_chars={len(whole)}' in cut, whole.startswith(cut.rsplit('\n', 1)[0]), code(snapshot, within='a[')`,
		want: "- form \"Pay\":\n  - textbox \"Card\"|2|(no line matches)\n[true,true,true,\"invalid_selector\"]"},
	{name: "changes", page: `<input aria-label=A><button id=b>B</button><button>Same</button>`, script: `
a = ref('A'); print(snapshot(changes=True)); fill_input(a, 'x'); js('b.outerHTML = "<a href=#>C</a>"'); re.sub(r' e\d+', '', bare(snapshot(changes=True)))`,
		want: "(no changes)\n- textbox \"A\" value=\"x\"\n- link \"C\"\ngone: button \"B\""},
	{name: "a ref stays with its element", also: personal, page: `<button id=c onclick="textContent = 'Count ' + truth.push(1)">Count 0</button><button id=o>Old</button>`, script: `
count, old = ref('Count 0'), ref('Old')
click(count); click(count.replace('"', '')); js('o.textContent = "New"')
print(code(click, old), ref('Count 2') == count, ref('New') != old, code(click, old))
js(f'document.querySelector({count!r}).id'), get_text('role=button[name="Count 2"]')`, want: "stale_ref True True stale_ref\n[\"c\",\"Count 2\"]"},
	{name: "twins in two tables go by their own rows", script: `bare(snapshot())`,
		page: `<table><tr><td>Kitchen<tr><td>Kettle<td><button>Delete</button></table><table><tr><td>Study<tr><td>Radio<td><button>Delete</button></table>`,
		want: "- button \"Delete\" in=\"Kettle\"\n- button \"Delete\" in=\"Radio\""},
	{name: "a twin whose row is recycled", page: rows, script: `first = ref('Delete'); js('document.querySelector("td").textContent = "Lamp"'); code(click, first), truth()`, want: `["stale_ref",[]]`},
	{name: "a password that is shown stays out", page: `<input id=p type=password value=hunter22 aria-label=Pin>`,
		script: `snapshot(); js('p.type = "text"'); 'hunter22' in snapshot(False) + get_text('#p')`, want: `false`},
}

func TestSnapshot(t *testing.T) { playScenes(t, snapshotScenes) }

// A browser that webhelm did not launch has no computedName, so what is not plain is named by the CDP tree.
// Its pages are also made large, with comments, so that its walk passes over what the style sheets rule out.
func TestBothSnapshotPathsAgree(t *testing.T) {
	t.Parallel()
	plain := rig.NewHome(t, rig.Headless)
	plain.Setenv("BU_CDP_URL", plain.StartPlainChrome())
	fast, tree := rig.Shared(t, rig.Headless).Start(""), plain.Start("")
	fast.Expect(`js('"computedName" in Element.prototype')`, "true")
	tree.Expect(`js('"computedName" in Element.prototype')`, "false")
	for _, s := range []*rig.Session{fast, tree} {
		s.Exec(prelude + "set_viewport(1280, 800)")
	}
	if tree.WorkspaceSupported || tree.Warning == "" {
		t.Errorf("a browser without the extension should start with a warning: %+v", tree.Started)
	}

	docs, hard := rig.PythonDocs(t), rig.Serve(t, rig.Files(rig.HardPages()))
	urls := map[string]string{}
	for _, path := range append(rig.ForRelease("/library/stdtypes.html"), "/", "/library/zipapp.html") {
		urls[path] = docs + path
	}
	folders, err := os.ReadDir(rig.HardPages())
	if err != nil {
		t.Fatal(err)
	}
	for _, folder := range folders {
		urls[folder.Name()] = hard + "/" + folder.Name() + "/index.html"
	}
	more := rig.ForRelease(slices.Concat(clickScenes, dragScenes, fillScenes, fileScenes, navigationScenes)...)
	for i, sc := range slices.Concat(snapshotScenes, nameScenes, frameScenes, choiceScenes, more) {
		urls[fmt.Sprint(i, " ", sc.name)] = serve(t, sc.site())
	}
	for name, url := range urls {
		visit, script := "goto_url('"+url+"'); ", "bare(snapshot(max_chars=10**7))"
		const pad = "js('document.head.append(...Array.from({length: 3000}, () => new Comment()))'); "
		byName, byTree := fast.Exec(visit+script), tree.Exec(visit+pad+script)
		// A frame that is slow to start is listed as such.
		for began := time.Now(); byName != byTree && strings.Contains(byName+byTree, "(not readable now)") && time.Since(began) < rig.Patience; {
			byName, byTree = fast.Exec(script), tree.Exec(script)
		}
		if byName != byTree {
			t.Errorf("%s: the paths differ first at\n%s", name, firstDifference(byName, byTree))
		}
	}
}

func firstDifference(a, b string) string {
	as, bs := append(strings.Split(a, "\n"), "(end)"), append(strings.Split(b, "\n"), "(end)")
	for as[0] == bs[0] {
		as, bs = as[1:], bs[1:]
	}
	return as[0] + "\n" + bs[0]
}
