package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/gorilla/websocket"

	"github.com/webhelm/webhelm/e2e/rig"
)

// No script here looks or waits, unless that is its subject.

const pagedList = `<table id=t></table><button onclick="turn()">Next</button><script>
	let at = 0; const draw = () => t.innerHTML = '<tr><th>id' + [1, 2].map(i => '<tr><td>' + (at * 2 + i)).join(''), next = () => { at++; draw() }; draw()
	const turn = () => `

const readPages = `
ids = []
for _ in range(3):
    ids += [row[0] for row in get_table()[1:]]; click('text=Next')
' '.join(ids)`

const firstCause = `
def failure(helper, *args, **named):
    try:
        helper(*args, **named)
    except WebhelmError as error:
        return f'{error.code}: {str(error).split("; ")[0].removeprefix(error.code + ": ")}'
`

var some = pages{"/a.txt": "yes"}

var stepScenes = []scene{
	{name: "paging by a request", more: some, page: pagedList + `fetch('a.txt?delay=300').then(next)</script>`, script: readPages, want: "1 2 3 4 5 6", also: everyMode},
	{name: "paging by a timer, a request and another", more: some, script: readPages, want: "1 2 3 4 5 6",
		page: pagedList + `setTimeout(() => fetch('a.txt?delay=100').then(r => r.text()).then(() => fetch('a.txt?delay=200')).then(r => r.text()).then(next), 700)</script>`},
	{name: "paging by animation frames", page: pagedList + `requestAnimationFrame(() => requestAnimationFrame(next))</script>`, script: readPages, want: "1 2 3 4 5 6"},
	{name: "paging by a framework that draws in slices", script: readPages, want: "1 2 3 4 5 6", page: pagedList + `{
		const channel = new MessageChannel; let slices = 30
		channel.port1.onmessage = () => { for (const end = Date.now() + 5; Date.now() < end;); --slices ? channel.port2.postMessage(0) : next() }
		channel.port2.postMessage(0) }</script>`},
	{name: "a form that is drawn anew after a choice", more: some, page: `<form id=f onsubmit="note(new URLSearchParams(new FormData(f)) + ''); return false"></form><script>
		function draw(kind, subject) {
			f.innerHTML = '<label>Kind <select name=kind onchange="refresh()"><option>Bug<option>Task</select></label><label>Subject <input name=subject></label><button>Create</button>'
			f.kind.value = kind; f.subject.value = subject
		}
		const refresh = (sent = [f.kind.value, f.subject.value]) => fetch('a.txt?delay=400').then(() => draw(...sent)); draw('Bug', '')</script>`,
		script: `select_option('label=Kind', 'Task'); fill_input('label=Subject', 'Lamp'); click('text=Create'); truth(1)`, want: `["kind=Task&subject=Lamp"]`},
	{name: "code that is still loading", page: `<a href=/order>Order</a>`, script: `click('a'); click('text=Approve'); js('truth')`, want: `["approved"]`,
		more: pages{"/app.txt": "b.onclick = () => note('approved')", "/order": `<button id=b>Approve</button>
			<script>onload = () => document.head.append(Object.assign(document.createElement('script'), {src: 'app.txt?delay=600'}))</script>`}},
	{name: "a save is not cut off by leaving", more: some, page: `<button onclick="fetch('a.txt?delay=400').then(r => r.text()).then(text => sessionStorage.saved = text)">Save</button>`,
		script: `click('button'); reload(); js('sessionStorage.saved')`, want: "yes"},
	{name: "a shared worker's script is nothing to wait for", more: some, page: `<button onclick="new SharedWorker('a.txt')">Start</button>`,
		script: `click('button'); get_text(timeout=30)`, want: "Start"},
	{name: "a slow request holds up one step, which says so", more: some, page: `<button id=a onclick="fetch('a.txt?delay=60000')">Export</button><button id=b>Other</button>`,
		script: `click('#a'); print(click('#b', timeout=1)['note']); print(click('#b', timeout=50), get_text('#b', timeout=50))
click('#a'); print(get_text('#b', timeout=1)); print(get_text('#b', timeout=50)); click('#a'); print(js('1'), wait_for_text('Other')); failure(click, '#c', timeout=1)`,
		want: `after 1s, still going on: waiting for GET /a.txt?delay=60000
{} Other
Other
… after 1s, still going on: waiting for GET /a.txt?delay=60000
Other
1 True
not_found: nothing matches #c (waited 1s) (before that, after 1s, still going on: waiting for GET /a.txt?delay=60000)`},
	{name: "a switch that moves when the server has answered, and one that moves back", more: some, script: `print(set_checked('#a'), js('a.ariaChecked')); code(set_checked, '#b'), truth()`,
		page: `<button id=a role=switch aria-checked=false onclick="note(1); fetch('a.txt?delay=2000').then(() => a.ariaChecked = true)">Alerts</button>
		<input id=b type=checkbox onchange="fetch('a.txt?delay=300').then(() => b.checked = false)">`, want: "{} true\n[\"input_rejected\",[1]]"},
	{name: "a value that the page takes back stops the press that would send it, once", more: some, page: `<label>City <input id=city></label>
		<label>Land <select onchange="fetch('a.txt?delay=200').then(() => city.outerHTML = '<input id=city>')"><option>Peru<option>Chile</select></label>
		<label><input type=checkbox> Gift</label><button onclick="note(city.value)">Send</button>`,
		script: `fill_input('label=City', 'Lima'); select_option('label=Land', 'Chile'); click('label=Gift'); print(look().splitlines()[-1]); print(failure(click, 'text=Send'), truth()); click('text=Send'); truth()`,
		want: `! <input#city> "City" was "Lima", and the page has made it empty
input_rejected: <input#city> "City" was "Lima", and the page has made it empty []
[""]`},
	{name: "an amount that is reinterpreted stops Enter", page: `<form onsubmit="note(sum.value); return false"><input id=sum aria-label=Sum><input id=tax aria-label=Tax oninput="sum.value = sum.value.replace('.', '')"><button>Pay</button></form>`,
		script: `fill_input('#sum', '12.5'); fill_input('#tax', 'A'); failure(press_key, 'Enter'), truth()`, want: `["input_rejected: <input#sum> \"Sum\" was \"12.5\", and the page has made it \"125\"",[]]`},
	{name: "a field that is wiped after another button stops its form", more: some, page: `<form onsubmit="note(1); return false"><input id=who aria-label=Name>
		<button type=button onclick="fetch('a.txt?delay=200').then(() => who.value = '')">Add line</button><button>Save</button></form>`,
		script: `fill_input('#who', 'Ada'); click('text=Add line'); code(click, 'text=Save'), truth()`, want: `["input_rejected",[]]`},
	{name: "a value in a frame is checked before a press outside it", more: pages{"/card": `<input aria-label=Card><input aria-label=Code oninput="previousSibling.value = ''">`},
		page: `<iframe src=OTHER/card></iframe><button>Pay</button>`, script: `fill_input('label=Card', '4242'); fill_input('label=Code', '123'); code(click, 'text=Pay')`, want: "input_rejected"},
	{name: "what the agent changes itself is no news", more: some, page: `<form onsubmit="note(1); return false"><input id=q aria-label=Query>
		<input id=a type=radio name=r><input id=b type=radio name=r><input id=row type=checkbox><input id=all type=checkbox checked onclick="row.checked = checked">
		<button type=button id=clear onclick="q.value = ''">Clear</button><button id=go>Go</button></form>
		<input id=chat aria-label=Chat><button id=say onclick="fetch('a.txt').then(() => chat.value = '')">Say</button>`, script: `
fill_input('#q', 'kettle'); click('#clear'); click('#go')
fill_input('#q', 'kettle'); press_key('Backspace'); click('#go')
fill_input('#q', 'kettle'); js('q.value = "lamp"'); click('#go')
set_checked('#a'); set_checked('#b'); set_checked('#row'); set_checked('#all', False); click('#go')
fill_input('#chat', 'Hello'); click('#say'); click('#say'); click('#go'); len(truth())`, want: "5"},
	{name: "a short wait leaves the page's own long script alone", page: `<p>Sorting`, script: `
js('void setTimeout(() => { for (const end = Date.now() + 3000; Date.now() < end;); note("done") })')
code(wait_for_element, 'p', timeout=0); js('truth', timeout=60)`, want: `["done"]`},
	{name: "short waits end an endless one in turn", managedOnly: true, page: `<p>Stuck`, script: `
js('void setTimeout(() => { for (;;); }, 200)')
codes = []
while 'page_unresponsive' not in codes: codes.append(code(wait_for_text, 'Never', timeout=0))
codes[0], get_text('p')`, want: `["timeout","Stuck"]`},
	{name: "a notice in a shadow root that came and went", script: `look(); click('button'); wait_for_element('div[hidden]'); look()`, want: `! message: "The coupon has expired"`,
		page: `<button onclick="const n = document.body.appendChild(document.createElement('div')); n.attachShadow({mode: 'open'}).innerHTML = '<b>The coupon has expired</b>'; setTimeout(() => n.hidden = true, 900)">Apply</button>`},
}

func TestSteps(t *testing.T) {
	scenes := make([]scene, len(stepScenes))
	for i, sc := range stepScenes {
		sc.script = firstCause + sc.script
		scenes[i] = sc
	}
	playScenes(t, scenes)
}

// liveSite answers a question word by word, as a stream and over a WebSocket.
func liveSite(w http.ResponseWriter, r *http.Request) {
	words := strings.Fields("The refund is refused")
	switch r.URL.Path {
	case "/stream":
		w.Header().Set("Content-Type", "text/event-stream")
		for _, word := range words {
			fmt.Fprint(w, word+" ")
			w.(http.Flusher).Flush()
			time.Sleep(300 * time.Millisecond)
		}
	case "/socket":
		socket, err := (&websocket.Upgrader{}).Upgrade(w, r, nil)
		if err != nil {
			return
		}
		defer socket.Close()
		for _, _, err := socket.ReadMessage(); err == nil; _, _, err = socket.ReadMessage() {
			time.Sleep(400 * time.Millisecond)
			_ = socket.WriteMessage(websocket.TextMessage, []byte("Declined"))
		}
	case "/private":
		w.WriteHeader(http.StatusForbidden)
	default:
		fmt.Fprint(w, `<!doctype html><button id=ask>Ask</button><button id=charge>Charge</button><button id=spy>Spy</button><p id=out></p><script>
			const address = path => 'ws://' + location.host + path, socket = new WebSocket(address('/socket'))
			socket.onmessage = e => out.textContent = e.data
			charge.onclick = () => socket.send('charge')
			spy.onclick = () => new WebSocket(address('/private'))
			ask.onclick = async () => { for await (const text of (await fetch('/stream', {method: 'POST'})).body.pipeThrough(new TextDecoderStream)) out.append(text) }</script>`)
	}
}

func TestStreamsAndSockets(t *testing.T) {
	t.Parallel()
	origin := rig.Serve(t, http.HandlerFunc(liveSite))
	s := rig.Shared(t, rig.Headless).Start(origin)
	s.Expect(`click('#ask'); get_text('#out')`, "The refund is refused")
	s.Expect(`click('#charge'); get_text('#out')`, "Declined")
	s.Expect(`look(); click('#spy'); look(timeout=30)`, "! request failed: GET ws"+strings.TrimPrefix(origin, "http")+"/private 403")
	s.Expect(`[(r['url'].split('/')[-1], r['status'], 'pending' in r) for r in network_requests() if r['type'] == 'WebSocket']`, `[["socket",101,true],["private",403,false]]`)
}

func TestAStopWaitsForTheLastSave(t *testing.T) {
	t.Parallel()
	h := rig.Shared(t, rig.Headless)
	origin := serve(t, pages{"/a.txt": "yes", "/": `<button onclick="setTimeout(() => fetch('a.txt?delay=400').then(r => r.text()).then(text => localStorage[location.search] = text), 400)">Save</button>`})
	reader, stopped, closed := h.Start(origin), h.Start(origin+"/?stopped"), h.Start(origin+"/?closed")
	stopped.Exec(`click('button')`)
	h.Must("session", "stop", stopped.ID)
	closed.Exec(`click('button'); close_tab()`)
	rig.Eventually(t, "both saves have arrived", func() bool {
		return reader.Exec(`js('localStorage["?stopped"] + localStorage["?closed"]')`) == "yesyes"
	})
}
