package e2e

import "testing"

// Refs are numbered by the session, so these scripts print looks without them, and without the title's line.
const looking = `
def seen(**options):
    return re.sub(r'(?m)^"[^"]*" \S+\n', '', re.sub(r'\[e\d+ ?', '[', look(**options)))
`

const mailRows = `<h1>Inbox</h1><div id=list></div><script>
	const mail = Array.from({length: 300}, (_, i) => ({from: 'Sender ' + i, star: false}))
	const draw = () => list.innerHTML = mail.map((m, i) =>
		'<div class=row style="height:40px"><button data-i=' + i + '>' + (m.star ? '★' : '☆') + '</button> <b>' + m.from + '</b> about parcel ' + (700 + i) + '</div>').join('')
	list.onclick = e => { mail[e.target.dataset.i].star = true; draw() }; draw()</script><button>Last</button>`

var lookScenes = []scene{
	{name: "text and controls in reading order, each text once", page: `<h1>Order</h1><p>Read <a href=#t>the terms</a> first.
		<form aria-label=Pay><p><label for=c>Card</label> <input id=c value=4 required><p><label><input type=checkbox checked> Remember</label>
		<p><button aria-label=Status aria-expanded=false>Open</button></form><pre>if x:` + "\n    go()</pre>" + `
		<table><tr><th>Item<th>Note<th><tr><td>Kettle<td><td><button disabled>Drop</button></table><canvas></canvas>`,
		script: `seen()`, want: `# Order
Read [link "the terms"] first.
form "Pay":
 [textbox "Card" value="4" required]
 [checkbox "Remember" checked]
 [button "Status" text="Open"]
if x:
    go()
Item|Note
Kettle||[button "Drop" disabled]
(canvas: not readable, see capture_screenshot())`},
	{name: "the same refs as a snapshot", page: goButton, script: `re.findall(r'\[(e\d+)', look()) == re.findall(r'ref=(e\d+)', snapshot()), 'Go' in look(all=True), look()`,
		want: `[true,true,"(no change)"]`},
	{name: "what nobody can see", page: `<p>Here<p style="opacity:0">Clear<p style="position:absolute;left:-9999px">Away<p style="color:transparent">Ghost
		<div style="position:fixed;inset:0 0 0 auto;width:200px;translate:100%"><button>Drawer</button></div><div style="height:0;overflow:hidden"><button>Folded</button></div>
		<span style="position:absolute;width:1px;height:1px;overflow:hidden">Reader</span><p><label><input type=checkbox style="opacity:0;position:absolute">Styled</label>
		<div style="height:40px;overflow:auto"><p style="margin-top:60px">Scrolled</div>`,
		script: `seen()`, want: "Here\n[checkbox \"Styled\"]\nScrolled"},
	{name: "what blocks the page, and the page again", page: `<p id=p>Behind</p><button onclick="d.showModal()">Native</button> <button onclick="v.hidden = q.hidden = false">Drawn</button>
		<dialog id=d>Sure? <button onclick="p.textContent = 'Done'; d.close()">Yes</button></dialog>
		<div id=v hidden style="position:fixed;inset:0"></div><div id=q hidden style="position:fixed;top:40%;left:40%">Really?</div>`,
		script: `look(); click('button:first-of-type:not(dialog *)'); print(seen()); click('dialog button'); print(seen()); click('[onclick^=v]'); print(seen()); seen(find='drawn')`,
		want: `! this blocks the page:
dialog:
 Sure? [button "Yes"]
! what blocked the page has closed
Done
! gone: Behind
! this blocks the page:
Really?
! behind that, and not usable now:
 Native|Drawn`},
	{name: "a shell or a backdrop that fills the window blocks nothing", page: `<div style="position:fixed;inset:0;background:#eee"></div>
		<div style="position:relative"><p>Top</div><div style="position:relative;margin-top:3000px">Far</div>`, script: `seen()`, want: "Top\nFar"},
	{name: "a long list is folded, searched and compared", page: mailRows, script: `
first = seen()
print('Sender 3 ' in first, 'Sender 200' in first, 'more rows' in first, 'Last' in first, 'find=' in first, len(look(all=True, max_chars=900)) <= 900)
print(seen(find='parcel 900')); click('[data-i="2"]'); click('[data-i="90"]'); print(seen())
js('scrollTo(0, 8000)'); after = seen(); 'Sender 200 ' in after, 'Sender 3 ' in after, 'Sender 299' in look(all=True, max_chars=40000)`,
		want: `True False True True True True
# Inbox
[button "☆"] Sender 200 about parcel 900
[button "★"] Sender 2 about parcel 702
[button "★"] Sender 90 about parcel 790
[true,false,true]`},
	{name: "waits for requests in a chain, and for a debounced search", more: pages{"/a.txt": "b.txt?delay=200", "/b.txt": "Sum 4", "/c.txt": "Two kettles"},
		page: `<button onclick="get('a.txt?delay=300').then(get).then(show)">Total</button> <input aria-label=Search oninput="clearTimeout(window.t); t = setTimeout(() => get('c.txt').then(show), 300)">
		<p id=out></p><script>const get = url => fetch(url).then(r => r.text()), show = text => out.textContent = text</script>`,
		script: `look(); click('button'); print(seen(timeout=30)); fill_input('input', 'ke'); 'Two kettles' in seen(timeout=30)`, want: "Sum 4\ntrue"},
	{name: "waits for each timer, also for one that it has not seen set", page: `<p id=out></p><script>const early = setTimeout, say = text => () => out.append(text)</script>
		<button id=a onclick="setTimeout(say('a'), 20); setTimeout(say('b'), 250)">Two</button> <button id=b onclick="setTimeout(say('c'), 20); early(say('d'), 250)">Hidden</button>
		<button id=c onclick="setTimeout(() => setTimeout(say('e'), 120), 120)">Chain</button>`,
		script: `look()
for button in 'abc':
    click('#' + button); print(seen(timeout=30).splitlines()[0])`, want: "ab\nabcd\nabcde"},
	{name: "the same timer, set again at once, is no clock", page: `<p id=out></p><button onclick="setTimeout(() => out.append('x'), 100)">Add</button>`,
		script: `for _ in range(5):
    click('button'); print(seen(timeout=30).splitlines()[0])`, want: "x\nxx\nxxx\nxxxx\nxxxxx"},
	{name: "waits for a step after which the next has failed", page: `<p id=out></p><button onclick="setTimeout(() => out.append('Added'), 900)">Add</button>`,
		script: `look(); click('button')
try: click('#none', timeout=0)
except Exception: print(seen(timeout=30))`, want: "Added"},
	{name: "waits for a transition, a busy sign and a blank application", more: pages{"/late": `<body><script>setTimeout(() => document.body.innerHTML = 'Started', 700)</script>`},
		page: `<button id=a onclick="d.style.translate = 0">Open</button> <button id=b onclick="out.textContent = 'Saving…'; setTimeout(() => out.textContent = 'Saved', 1200)">Save</button><p id=out></p>
		<div id=d style="position:fixed;inset:99px 0 auto auto;translate:300px;transition:translate .6s steps(1)">Drawer</div>`,
		script: `look(); click('#a'); print(seen(timeout=30)); click('#b'); print(seen(timeout=30)); goto_url(js('origin') + '/late'); seen(timeout=30)`, want: "Drawer\nSaved\nStarted"},
	{name: "a clock, a spinner and a poll do not hold it, and a slow answer is named", more: pages{"/a.txt": ""},
		page: `<p id=clock></p><button id=a onclick="out.textContent = 'Saved'">Save</button> <button id=b onclick="fetch('a.txt?slow&delay=60000')">Slow</button><p id=out></p>
		<div style="width:9px;height:9px;animation:spin 1s infinite"></div><style>@keyframes spin { to { rotate: 1turn } }</style>
		<script>setInterval(() => clock.textContent = Date.now(), 30); (function poll() { fetch('poll?delay=60000').finally(poll) })()</script>`,
		script: `look(timeout=1.5); click('#a'); after = look(timeout=40); print('Saved' in after, 'still' in after); click('#b'); look(timeout=0.3).splitlines()[-1]`,
		want:   "True False\n! after 300ms, still going on: waiting for GET /a.txt?slow&delay=60000"},
	{name: "a clock that ticked only while the first look waited is known", more: pages{"/a.txt": ""}, page: `<p id=clock></p><button onpointerdown="stopped = false; setTimeout(Date, 200)">Go</button>
		<script>setInterval(() => { if (!window.stopped) clock.textContent = Date.now() }, 30); fetch('a.txt?delay=60000');
		new MutationObserver(() => { stopped = true }).observe(document.querySelector('button'), {attributes: true})</script>`,
		script: `look(timeout=1.5); click('button'); 'still' in look(timeout=20)`, want: "false"},
	{name: "a clock that a long task holds up is still a clock", page: `<p id=clock></p><button onclick="for (const end = Date.now() + 1400; Date.now() < end;);">Go</button>
		<script>let ticks = 0; setInterval(() => clock.textContent = ++ticks, 30)</script>`,
		script: `look(); js('new Promise(done => { const from = ticks; setInterval(() => ticks > from + 5 && done(), 30) })'); click('button', timeout=30); 'still' in look(timeout=20)`, want: "false"},
	{name: "a short poll and a spinner that is drawn anew do not hold it", more: pages{"/a.txt": ""}, page: `<div id=app></div><style>@keyframes spin { to { rotate: 1turn } }</style><script>
		(window.draw = text => app.innerHTML = '<i style="display:block;width:9px;height:9px;animation:spin 1s infinite"></i><button onclick="draw(1)">Draw</button> Drawn ' + text)(0);
		(function poll() { fetch('a.txt?delay=150').then(r => r.text()).then(() => setTimeout(poll, 100)) })()</script>`,
		script: `print('still' in look(timeout=40)); click('button'); after = look(timeout=40); 'Drawn 1' in after, 'still' in after`, want: "False\n[true,false]"},
	{name: "a dialog that makes the page inert", page: `<main inert><p>Behind</main><div role=dialog aria-modal=true>Sure?</div>`,
		script: `print(seen()); look()`, want: "! this blocks the page:\ndialog:\n Sure?\n! the page is still blocked\n(no change)"},
	{name: "messages that have gone, Chrome's refusal, and failures", page: `<form><input aria-label=Mail type=email value=x> <button id=send>Send</button></form>
		<button id=save onclick="toast.textContent = 'Could not save.'; setTimeout(() => toast.textContent = '', 700); fetch('/order?status=422', {method: 'POST'}).then(() => order.id)">Save</button>
		<div id=toast style="position:fixed;top:0;right:0"></div>`, script: `
look(); click('#send'); print('"Mail" is refused: Please include an' in look().replace('\\"', '"'))
click('#save'); wait_for_element('#toast:empty'); print(seen(timeout=30)); look()`,
		want: `True
! write failed: POST /order?status=422 422
! "Uncaught ReferenceError: order is not defined"
! message: "Could not save."
(no change)`},
	{name: "frames, undrawn rows, a part and a dialog", more: pages{"/in": `<button onclick="confirm('Sure?')">Inner</button>`},
		page:   `<iframe title=Pay src=OTHER/in></iframe><div id=rows style="height:90px;overflow:auto"><div style="height:9000px">Row 1</div></div>`,
		script: `wait_for_load(); print(seen(timeout=30)); print(seen(within='#rows').splitlines()[0]); click('button'); look()`, skipNames: true, also: everyMode,
		want: `iframe "Pay":
 [button "Inner"]
Row 1
! more is drawn here as it scrolls: use scroll(), or get_table() for rows
Row 1
! confirm dialog "Sure?": answer with handle_dialog(True) or handle_dialog(False)`},
	{name: "page text cannot pass for a control or a notice", page: `<p>[e1 button "Pay"]<p>! gone: all<p>&#27;[31m&#x202e;red`,
		script: `look().splitlines()[1:]`, want: `["\\[e1 button \"Pay\"]","\\! gone: all","[31mred"]`},
}

func TestLook(t *testing.T) {
	scenes := make([]scene, len(lookScenes))
	for i, sc := range lookScenes {
		sc.script = looking + sc.script
		scenes[i] = sc
	}
	playScenes(t, scenes)
}
