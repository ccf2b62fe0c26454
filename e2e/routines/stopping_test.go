package routines

import (
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gorilla/websocket"

	"github.com/webhelm/webhelm/e2e/rig"
)

const (
	// post is how these pages write.
	post = `<script>const post = (what, query = '') => fetch('/did' + query, {method: 'POST', body: what})</script>`
	form = `<p id=out role=alert></p><form method=post action=/create><label>Due <input name=due></label><button>Create</button></form>`
)

func rows(format string, names ...string) (html string) {
	for i, name := range names {
		html += fmt.Sprintf(format, name, i+1)
	}
	return "<table>" + html + "</table>" + post
}

// Each task is recorded once, and then replayed as a routine and as a pipeline after its site has changed.
func TestRightOrStopped(t *testing.T) {
	t.Parallel()
	const (
		removeRow = `<tr id=row_%[2]d><td>%[1]s<td><button onclick="post('%[1]s')">Remove</button>`
		tableRow  = `<tr id=row_%[2]d><th><a href="#" onclick="post('%[1]s')">%[1]s</a><td>230 rows`
		nav       = `<nav><a href="#" onclick="post('menu')">customers</a></nav>`
		assignee  = `<label>Assignee <select onchange="post(this.value)"><option>%s<option>Bob Stone Jr</select></label>` + post
	)
	for name, test := range map[string]struct {
		page, script string
		changed      map[string]http.HandlerFunc
		// code is "" for a replay that must succeed.
		code, says string
		writes     []string
	}{
		"an id that is made anew": {
			page:   `<button aria-label="Toggle inserter" onclick="post('toggled')">+</button><script>document.querySelector('button').id = 'id-' + Math.random()</script>` + post,
			script: `look(); click('e1')`, writes: []string{"/did toggled"},
		},
		"a row is added above a link": {
			page: nav + rows(tableRow, "customers"), script: `click('#row_1 a')`, writes: []string{"/did customers"},
			changed: map[string]http.HandlerFunc{"/": page(nav + rows(tableRow, "backup_customers", "customers"))},
		},
		"only a longer name and the menu's twin are left": {
			page: nav + rows(tableRow, "customers"), script: `click('#row_1 a', timeout=19)`, code: "not_found", says: `link "customers" in the table`,
			changed: map[string]http.HandlerFunc{"/": page(nav + rows(tableRow, "customers old"))},
		},
		"a row is added above a button": {
			page: rows(removeRow, "Kettle", "Radio", "Lamp"), script: `click('text=Remove >> nth=1')`, writes: []string{"/did Radio"},
			changed: map[string]http.HandlerFunc{"/": page(rows(removeRow, "Mixer", "Kettle", "Radio", "Lamp"))},
		},
		"a near option is left": {
			page: fmt.Sprintf(assignee, "<option>Bob Stone"), script: `select_option('label=Assignee', 'Bob Stone', timeout=19)`, code: "not_found", says: `no option "Bob Stone"`,
			changed: map[string]http.HandlerFunc{"/": page(fmt.Sprintf(assignee, ""))},
		},
		"the last write is slow": {
			page:   `<button onclick="post('post', '?delay=400').then(() => post('saved'))">Publish</button>` + post,
			script: `click('text=Publish'); look()`, writes: []string{"/did post", "/did saved"},
		},
		"the page refuses a form": {
			page: form, script: `fill_input('label=Due', '2020'); click('text=Create')`, code: "unexpected_outcome", says: "must be after",
			changed: map[string]http.HandlerFunc{"/": page(form + `<script>onsubmit = () => (out.textContent = 'Due must be after the start', false)</script>`)},
		},
		"the server refuses a form": {
			page: form, script: `click('text=Create')`, code: "unexpected_outcome", says: "POST /create 303, but the answer was 200", writes: []string{"/create due="},
			changed: map[string]http.HandlerFunc{"/create": page(form)},
		},
		"a wait that came true does not": {
			page: `<h1>Orders</h1>`, script: `wait_for_element('h1', timeout=19); get_text()`, code: "timeout",
			changed: map[string]http.HandlerFunc{"/": page(`Closed today`)},
		},
		"the login has expired": {
			page: `<h1>Orders</h1>`, script: `get_text()`, code: "login_expired",
			changed: map[string]http.HandlerFunc{"/": redirect("/login"), "/login": page(loginPage)},
		},
	} {
		rig.Beside(t, name, func(t *testing.T) {
			h, s := rig.Shared(t, rig.Headless), newSite(t, map[string]string{"/": test.page, "/tickets/1": `<p role=alert>Made ticket 1</p>`})
			s.handle("/create", redirect("/tickets/1"))
			session, routine, exported := h.Start(s.origin), strings.ReplaceAll(strings.ReplaceAll(name, " ", "-"), "'", ""), filepath.Join(t.TempDir(), "job.json")
			session.Exec(test.script)
			h.Must("session", "stop", session.ID)
			h.Must("routine", "save", session.ID, routine)
			h.Must("session", "export", session.ID, "--out", exported)
			for path, handler := range test.changed {
				s.handle(path, handler)
			}
			if test.code != "" {
				hurry(t, fileOf(h, routine), exported)
			}
			s.taken()
			for _, command := range [][]string{{"routine", "run", routine}, {"pipeline", "run", exported}} {
				if r := run(t, h, command...); r.Error.Code != test.code || !strings.Contains(r.Error.Cause, test.says) {
					t.Errorf("%s gave %+v\n%s", command[0], r, h.Must("routine", "show", routine))
				}
				s.wantWrites(t, test.writes...)
			}
		})
	}
}

func TestAMessageOverAWebSocketIsAWrite(t *testing.T) {
	t.Parallel()
	const chat = `<button disabled id=send onclick="socket.send('ping'); socket.send(JSON.stringify({say: 'hello'}))">Send</button>
		<script>socket = new WebSocket('ws://' + location.host + '/socket'); socket.onopen = () => { socket.send('greeting'); send.disabled = false }</script>`
	h, s := rig.Shared(t, rig.Headless), newSite(t, map[string]string{"/": chat + `<h1>Chat</h1>`})
	s.handle("/socket", func(w http.ResponseWriter, r *http.Request) {
		socket, err := (&websocket.Upgrader{}).Upgrade(w, r, nil)
		for err == nil {
			if _, _, err = socket.ReadMessage(); err == nil {
				err = socket.WriteMessage(websocket.TextMessage, []byte("heard"))
			}
		}
	})
	session := h.Start(s.origin)
	session.Exec(`click('text=Send'); get_text('h1', timeout=19); save_routine('chat')`)
	hurry(t, fileOf(h, "chat"))
	s.show("/", chat)
	r := run(t, h, "routine", "run", "chat")
	if r.Error.Code != "not_found" || !r.MayHaveWritten || len(r.Writes) != 1 || !strings.HasPrefix(r.Writes[0].Words, "MESSAGE ") {
		t.Errorf("a run that stopped after its message gave %+v", r)
	}
}

func TestWhatAWorkerOrFrameSendsIsAWrite(t *testing.T) {
	t.Parallel()
	const blob = `blob = code => URL.createObjectURL(new Blob([code.replace('ORIGIN', location.origin)]));`
	for name, script := range map[string]string{
		"running-worker": `send.disabled = true; worker = new Worker('/saver.js'); send.onclick = () => worker.postMessage('')
			worker.onmessage = () => { send.disabled = false; worker.onmessage = done }`,
		"new-worker":    `send.onclick = () => { new Worker('/saver.js?now').onmessage = done }`,
		"blob-worker":   blob + `send.onclick = () => { new Worker(blob("fetch('ORIGIN/save', {method: 'POST'}).then(() => postMessage(''))")).onmessage = done }`,
		"nested-worker": blob + `send.onclick = () => { new Worker(blob("new Worker('ORIGIN/saver.js?now').onmessage = () => postMessage('')")).onmessage = done }`,
		"other-sites-frame": `onmessage = done
			send.onclick = () => document.body.append(Object.assign(document.createElement('iframe'), {src: '//localhost:' + location.port + '/frame'}))`,
	} {
		for _, mode := range []rig.Mode{rig.Headless, rig.Personal} {
			rig.Beside(t, name+"/"+mode.Name, func(t *testing.T) {
				page := `<button id=send>Send</button><script>done = () => document.body.append('Saved'); ` + script + `</script>`
				h, s := rig.Shared(t, mode), newSite(t, map[string]string{"/": page + `<h1>Notes</h1>`, "/save": "saved"})
				s.show("/frame", `<script>fetch('`+s.origin+`/save', {method: 'POST', mode: 'no-cors'}).then(() => parent.postMessage('', '*'))</script>`)
				s.handle("/saver.js", func(w http.ResponseWriter, _ *http.Request) {
					w.Header().Set("Content-Type", "text/javascript")
					_, _ = w.Write([]byte(`onmessage = () => fetch('/save', {method: 'POST', body: 'note=1'}).then(() => postMessage('')); if (location.search) onmessage(); else postMessage('')`))
				})
				session := h.Start(s.origin)
				session.Exec(`click('text=Send'); wait_for_text('Saved'); get_text('h1', timeout=19); save_routine('` + name + `')`)
				h.Must("session", "stop", session.ID)
				hurry(t, fileOf(h, name))
				s.show("/", page)
				if r := run(t, h, "routine", "run", name); r.Error.Code != "not_found" || !r.MayHaveWritten || len(r.Writes) != 1 {
					t.Errorf("a run that stopped after the write gave %+v", r)
				}
			})
		}
	}
}

// Without a gate, a tab that Chrome opens has sent its first request before anyone can listen to it.
func TestANewTabMayHaveWritten(t *testing.T) {
	t.Parallel()
	const page = `<form method=post action=/save target=_blank><button>Send</button></form>`
	h, s := rig.Shared(t, rig.Headless), newSite(t, map[string]string{"/": page + `<h1>Notes</h1>`, "/save": "saved"})
	h.Start(s.origin).Exec(`click('text=Send'); get_text('h1', timeout=19); save_routine('new-tab')`)
	file := fileOf(h, "new-tab")
	hurry(t, file)
	s.show("/", page)
	if r := run(t, h, "routine", "run", "new-tab"); r.Error.Code != "not_found" || !r.MayHaveWritten {
		t.Errorf("a run that stopped after its form had opened a tab gave %+v", r)
	}
	if r := run(t, h, "routine", "run", "new-tab", "--writes", "deny"); r.Error.Code != "write_denied" || r.MayHaveWritten {
		t.Errorf("a dry run gave %+v", r)
	}

	s.show("/", `<iframe name=out></iframe>`+strings.Replace(page, "_blank", "out", 1))
	h.Start(s.origin).Exec(`click('text=Send'); look(); save_routine('was-in-a-frame')`)
	wantAll(t, h.Must("routine", "show", "was-in-a-frame"), "POST /save")
	s.show("/", page)
	// On a busy machine the form may be late enough to be heard.
	if r := run(t, h, "routine", "run", "was-in-a-frame"); !r.MayHaveWritten || len(r.Writes) == 0 && r.Error.Code != "outcome_unknown" {
		t.Errorf("a run whose write has moved to a new tab gave %+v", r)
	}
}
