package e2e

import (
	"fmt"
	"net/http"
	"sync/atomic"
	"testing"

	"github.com/webhelm/webhelm/e2e/rig"
)

// insertsBefore is the simplest sortable list, in which an item that is dragged down lands one place short.
const insertsBefore = `<ul id=l></ul><script>let items = [...'ABCDE'], from
	const draw = () => l.innerHTML = items.map(x => '<li draggable=true style="height:40px">' + x).join('')
	l.ondragstart = e => from = e.target.textContent; l.ondragover = e => e.preventDefault()
	l.ondrop = e => { const to = e.target.textContent; if (to == from) return; items = items.filter(x => x != from); items.splice(items.indexOf(to), 0, from); draw() }; draw()</script>`

// passesMiddle reorders as the pointer passes the middle of an item, and only by its handle.
const passesMiddle = `<div id=l></div><script>l.innerHTML = [...'ABCDE'].map(x => '<div class=item style="height:40px"><b>::</b> <span>' + x + '</span></div>').join('')
	let item; l.onpointerdown = e => item = e.target.matches('b') && e.target.parentNode; onpointerup = () => item = null
	onpointermove = e => { if (item) l.insertBefore(item, [...l.children].find(o => o != item && o.getBoundingClientRect().y + 20 > e.y) ?? null) }</script>`

var gestureScenes = []scene{
	{name: "a key's modifiers, by name and as a sum", page: `<p>Keys<script>onkeydown = e => note([e.shiftKey, e.altKey].join())</script>`,
		script: `press_key('F2', modifiers='Shift'); press_key('F2', 9); truth()`, want: `["true,false","true,true"]`},
	{name: "modifiers", page: `<p id=p style="height:99px" onclick="note([event.shiftKey, event.ctrlKey, down.join()].join())">x</p>
		<script>const down = []; onkeydown = e => down.push(e.key); onkeyup = e => down.splice(down.indexOf(e.key), 1)</script>`,
		script: `click('#p', modifiers='Shift'); click('#p', modifiers=2); click_at_xy(30, 40, modifiers='ctrl+shift'); click('#p'); truth(), code(click, '#p', modifiers='Fn')`,
		want:   `[["true,false,Shift","false,true,Control","true,true,Control,Shift","false,false,"],"invalid_argument"]`},
	{name: "a long press", page: `<button onpointerdown="t = setTimeout(note, 300, 'held')" onpointerup="clearTimeout(t); note('up')">Stop</button>`,
		script: `click('button', hold=1.5), truth()`, want: `[{},["held","up"]]`},
	{name: "a stroke through points, in a frame", also: personal, more: pages{"/pad": `<body style="margin:0"><canvas width=200 height=100 style="margin:10px"
			onpointerdown="seen = []" onpointermove="window.seen?.push(event.offsetY)" onpointerup="top.postMessage([Math.min(...seen), event.offsetX], '*')"></canvas>`},
		page: `<body style="margin:0"><iframe src=OTHER/pad style="border:5px solid;margin:20px"></iframe>`, script: `
box = get_box('canvas'); x, y = box['x'], box['y']; hover('canvas'); print(box)
drag([x + 20, y + 90], [x + 120, y + 90], via=[[x + 70, y + 10]]); truth(1), code(drag, [1], '#a'), code(drag, [9000, 1], [1, 1])`,
		want: "{'x': 35, 'y': 35, 'width': 200, 'height': 100}\n" + `[[[10,120]],"invalid_argument","not_visible"]`},
	{name: "a list that inserts before its target", page: insertsBefore,
		script: `drag('text=A', 'text=C'), js('items.join("")'), drag('text=E', 'text=B'), js('items.join("")')`, want: `[{},"BCADE",{},"EBCAD"]`},
	{name: "a list that wants its middle passed", page: passesMiddle, script: `
order = lambda: ''.join(get_text('#l').replace('::', '').split())
drag('.item:nth-child(1) b', 'text=D'), order(), drag('.item:nth-child(5) b', 'text=C'), order(), 'did not change' in drag('text=A', 'text=B')['note']`,
		want: `[{},"BCDAE",{},"BECDA",true]`},
	{name: "a list that refuses the place", page: insertsBefore, script: `code(drag, 'text=A', 'text=E'), js('items.join("")')`, want: `["input_rejected","BCDAE"]`},
	{name: "a drop zone keeps its ref", page: `<p id=a draggable=true>A</p><div id=b style="height:99px" ondragover="return false" ondrop="this.append('got '); note(1); return false"></div>`,
		script: `zone = ref('b'); drag('#a', zone); snapshot(); drag('#a', zone); truth()`, want: `[1,1]`},

	{name: "a folder", also: personal, page: `<form id=f><input id=d name=d type=file webkitdirectory onchange="note([...files].map(f => f.name + ' ' + f.webkitRelativePath))"></form><input id=one type=file>`,
		script: `
import os
os.makedirs('album/day', exist_ok=True); open('album/a.txt', 'w').write('a'); open('album/day/b.txt', 'w').write('b')
upload_file('#d', 'album'); print(truth(), js('Promise.all([...d.files].map(f => f.text()))'), js('new FormData(f).getAll("d").length'))
code(upload_file, '#one', 'album'), code(upload_file, '#d', 'album/a.txt')`,
		want: "[['a.txt album/a.txt', 'b.txt album/day/b.txt']] ['a', 'b'] 2\n" + `["file_error","input_rejected"]`},
	{name: "a button under its input, which the page empties", page: `<div style="position:relative;width:80px"><button>Import</button>
		<input type=file style="position:absolute;inset:0;opacity:0" onchange="note(files[0].name); value = ''"></div><input id=keeps type=file>`,
		script: `open('a.txt', 'w').write('A'); upload_file('button', 'a.txt'); upload_file('#keeps', 'a.txt'); upload_file('#keeps', 'a.txt'), truth()`, want: `[{},["a.txt"]]`},
	{name: "the open and save pickers", also: everyMode, page: `<button id=o onclick="showOpenFilePicker().then(async ([h]) => note(await (await h.getFile()).text()))">Open</button>
		<button id=s onclick="showSaveFilePicker({suggestedName: 't.csv'}).then(h => h.createWritable()).then(async w => { await w.write('a;x'); await w.write({type: 'write', position: 2, data: 'b'}); await w.close() })">Save</button>`,
		script: `open('n.txt', 'w').write('notes'); upload_file('#o', 'n.txt'); click('#s'); saved = wait_for_download(timeout=30); truth(1), open(saved['path']).read(), saved['filename'][-4:]`,
		want:   `[["notes"],"a;b",".csv"]`},

	{name: "a picked file's handle can be kept, and added to", page: `<button id=o onclick="showOpenFilePicker().then(([h]) => { window.kept = structuredClone(h); a.disabled = false })">Open</button>
		<button id=a disabled onclick="kept.createWritable({keepExistingData: true}).then(async w => { await w.seek(4); await w.write('two'); await w.close() })">Append</button>`,
		script: `open('kept.txt', 'w').write('one '); upload_file('#o', 'kept.txt'); click('#a'); open(wait_for_download(timeout=30)['path']).read(), open('kept.txt').read()`,
		want:   `["one two","one "]`},
	{name: "a folder goes to the button that opens a hidden input", page: `<button onclick="pick.click()">Import</button><input id=pick type=file webkitdirectory hidden onchange="note(files[0].webkitRelativePath)">`,
		script: `import os; os.makedirs('site/css', exist_ok=True); open('site/css/a.css', 'w').write('a'); upload_file('button', 'site'); truth(1)`, want: `["site/css/a.css"]`},
	{name: "a file of a type that the input does not accept", page: `<input type=file aria-label=Logo accept="image/*,.SVG">`,
		script: `for name in 'logo.png', 'logo.svg', 'logo.pdf': open(name, 'w').write('x'); print('may drop "logo.pdf"' in upload_file('input', name).get('note', ''))`, want: "False\nFalse\nTrue"},
	{name: "a new tab is as Chrome would make it", also: everyMode, more: pages{"/pay": `<p>Pay`}, page: `<script>sessionStorage.login ??= location.hash || 'ada'</script>
		<a href="#/orders/7" target=_blank>Order</a><form action=/pay target=payment><button>Pay</button></form>`, script: `
home = current_tab()
for text in 'Order', 'Pay':
    switch_tab(home); switch_tab(click('text=' + text)['new_tabs'][0]); wait_for_text(text); print(js('[location.hash, sessionStorage.login, !!opener].join()'))`,
		want: "#/orders/7,#/orders/7,false\n,ada,true"},

	{name: "Chrome's own prompts", also: everyMode, page: `<button id=p onclick="print()">Print</button><button id=a onclick="setTimeout(() => { location = 'meet-app://join'; note('asked') }, 100)">Join</button>
		<button id=k onclick="navigator.credentials.get({publicKey: {challenge: new Uint8Array(16)}}).catch(e => note(e.name))">Passkey</button>` + goButton, script: `
goto_url(page_info()['url'].replace('127.0.0.1', 'localhost'))
print('save_pdf' in click('#p')['note'], 'passkey' in click('#k')['note']); look(); click('#a'); truth(2)
'meet-app://join' in look(), click('#go'), truth()`, want: "True True\n" + `[true,{},["NotAllowedError","asked",true]]`},
	{name: "a redirect to an application", also: everyMode, page: `<a href="/?to=meet-app://join">Join</a>` + goButton,
		script: `
result = click('a', timeout=30)
print('reload() dismisses' in result.get('note', '') or result, 'note' in reload())
for _ in range(5):  # Chrome asks the desktop about the address first, so its question may come after the reload
    if code(click, '#go') == 'ok':
        break
    reload()
truth()`, want: "True False\n[true]"},
	{name: "Enter in a form that guards unsaved changes", also: everyMode, more: pages{"/end": goButton}, page: `<script>onbeforeunload = e => { if (window.dirty) e.preventDefault() }</script>
		<form action=/end onsubmit="dirty = false"><input id=q onkeyup="dirty = true"></form>`,
		script: `click('#q'); type_text('x'); press_key('Enter', timeout=30)['url'].endswith('/end?')`, want: "true"},
	{name: "a page that is replaced at once", more: pages{"/hop": `<meta http-equiv=refresh content="0;/end?delay=300">Wait`, "/end": goButton,
		"/jump": `<script>onload = () => location = '/end?delay=300'</script>`}, page: `<a href=/hop>Account</a>`, script: `
print(click('a', timeout=30)['url'][-13:], goto_url(js('origin') + '/hop')['url'][-13:])
goto_url(js('origin') + '/jump'); click(ref('Go')); truth()`, want: "end?delay=300 end?delay=300\n[true]"},
	{name: "a page nested very deep", page: `<body><script>let e = document.body; for (let i = 0; i < 2000; i++) e = e.appendChild(document.createElement('div'))
		e.innerHTML = '<button onclick="note(true)">Go</button>'</script>`, script: `click(ref('Go')); 'Go' in look(), truth()`, want: `[true,[true]]`},
	{name: "every reader gets through a cell nested very deep", page: `<table><tr><td id=cell></table><script>
		let e = cell; for (let i = 0; i < 2000; i++) e = e.appendChild(document.createElement('div'))
		e.attachShadow({mode: 'open'}).innerHTML = 'Deep <button>Go</button>'</script>`, script: `
['Deep' in str(read) for read in [get_text(), get_markdown(), get_table('table'), snapshot(interactive_only=False), look(), get_text('td:has-text("Deep")')]]`,
		want: `[true,true,true,true,true,true]`},
}

func TestGestures(t *testing.T) { playScenes(t, gestureScenes) }

func TestAFormIsSentAgainOnlyWhenAsked(t *testing.T) {
	t.Parallel()
	rig.InModes(t, rig.HeadlessAnd(rig.Personal), func(t *testing.T, h *rig.Home) {
		var posts atomic.Int32
		s := h.Start(rig.Serve(t, rig.WithQueries(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.Method == http.MethodPost {
				posts.Add(1)
			}
			// The listener keeps the page out of the back/forward cache.
			fmt.Fprintf(w, `<!doctype html><p>%s</p><form method=post action=/paid#top><button>Pay</button></form><a href=/next>Next</a><script>onunload = () => {}</script>`, r.Method)
		}))))
		for _, step := range []struct {
			script, want string
			posts        int32
		}{
			{`click('button'); 'not sent again' in reload()['note'], get_text('p'), 'note' in reload()`, `[true,"GET",false]`, 1},
			{`goto_url(js('origin')); click('button'); 'was sent again' in reload(resend=True)['note'], get_text('p')`, `[true,"POST"]`, 3},
			{`click('a'); 'not sent again' in go_back()['note'], get_text('p')`, `[true,"GET"]`, 3},
			{`goto_url(js('origin')); click('button'); click('a'); go_back(resend=True); get_text('p')`, `POST`, 5},
		} {
			s.Expect(step.script, step.want)
			if posts.Load() != step.posts {
				t.Fatalf("%s\nleft the server with %d payments, not %d", step.script, posts.Load(), step.posts)
			}
		}
	})
}
