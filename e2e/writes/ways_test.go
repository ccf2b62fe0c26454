package writes

import (
	"fmt"
	"html"
	"slices"
	"strings"
	"testing"

	"github.com/webhelm/webhelm/e2e/rig"
	"github.com/webhelm/webhelm/host/client"
)

// way is one way of writing. W stands for the address that counts it.
type way struct {
	name string
	// page has the control #go. Otherwise onClick is its handler.
	page, onClick string
	// script is what the agent does, if not a click on #go.
	script string
	// late is true if the write begins after the step has ended, and unasked if no input is behind it.
	late, unasked bool
	// blockedInPersonal is true if the person's own browser cannot hold it.
	blockedInPersonal bool
	// repeats is true if Chrome may run it again once the session has ended, so that an approval cannot be counted.
	repeats bool
}

const (
	post       = `{method: 'POST', body: 'a=1'}`
	form       = `<form id=f method=post action=W><input name=a value=1>`
	openSocket = `<script>const ws = new WebSocket('/socket'); ws.onopen = () => go.disabled = false</script>`
	ready      = `<button id=go disabled>Go</button>`
)

var ways = []way{
	{name: "form", page: form + `<button id=go>Go</button></form>`},
	{name: "form-enter", page: form + `</form>`, script: `click('[name=a]'); press_key('Enter')`},
	{name: "form-submit", page: form + `</form><button id=go onclick="f.submit()">Go</button>`},
	{name: "form-multipart", page: `<form method=post action=W enctype=multipart/form-data><input type=file name=a><button id=go>Go</button></form>`, script: `upload_file('[name=a]', NOTE); click('#go')`},
	{name: "form-token", page: `<form action=W><input type=hidden name=csrf_token value=0123456789><button id=go>Go</button></form>`},
	{name: "form-confirm", page: form + `<button id=go onclick="return confirm('Sure?')">Go</button></form>`, script: `click('#go'); handle_dialog(True)`},
	{name: "form-into-frame", page: `<iframe name=out></iframe><form method=post action=W target=out><button id=go>Go</button></form>`, late: true},
	{name: "form-new-tab", page: `<form method=post action=W target=_blank><button id=go>Go</button></form>`, late: true},
	{name: "form-named-tab", page: `<form method=post action=W target=other><button id=go>Go</button></form>`, late: true},
	{name: "link-nonce", page: `<a id=go href="W?_wpnonce=0123456789">Go</a>`},
	{name: "link-delete", page: `<a id=go href="W/delete">Go</a>`},
	{name: "link-action", page: `<a id=go href="W?action=trash">Go</a>`},
	{name: "link-redirect", page: `<a id=go href="/?to=W/logout">Go</a>`, late: true},
	{name: "link-new-tab", page: `<a id=go href="W/delete" target=_blank>Go</a>`, late: true},
	{name: "link-middle", page: `<a id=go href="W/delete">Go</a>`, script: `click('#go', 'middle')`, late: true},
	{name: "link-download", page: `<a id=go href="W/delete" download>Go</a>`, late: true},
	{name: "link-ping", page: `<a id=go href="#there" ping="W">Go</a>`, late: true},
	{name: "popup", onClick: `window.open('W/delete')`, late: true},
	{name: "popup-relayed-tab", onClick: `window.open('OTHER' + 'W/delete')`, late: true},
	{name: "popup-later", onClick: `window.open().location = location.origin + 'W/delete'`, late: true},
	{name: "fetch", onClick: `fetch('W', ` + post + `)`},
	{name: "fetch-put", onClick: `fetch('W', {method: 'PUT', body: '{}'})`},
	{name: "fetch-delete", onClick: `fetch('W', {method: 'DELETE'})`},
	{name: "fetch-get", onClick: `fetch('W?op=remove')`},
	{name: "fetch-blob", onClick: `fetch('W', {method: 'POST', body: new Blob(['a=1'])})`},
	{name: "fetch-keepalive", onClick: `fetch('W', {method: 'POST', keepalive: true})`},
	{name: "fetch-preflight", onClick: `fetch('OTHERW', {method: 'PATCH', headers: {'X-A': '1'}, body: 'a=1'})`},
	{name: "fetch-no-cors", onClick: `fetch('OTHERW', {method: 'POST', mode: 'no-cors', body: 'a=1'})`},
	{name: "fetch-manual", onClick: `fetch(new Request('W', {method: 'POST', redirect: 'manual'}))`},
	{name: "fetch-timer", onClick: `setTimeout(() => fetch('W', ` + post + `), 200)`, late: true},
	{name: "graphql", onClick: `fetch('W', {method: 'POST', body: JSON.stringify({query: 'query A {a} mutation B {b}'})})`},
	{name: "xhr", onClick: `const x = new XMLHttpRequest(); x.open('POST', 'W'); x.send('a=1')`},
	{name: "xhr-sync", onClick: `const x = new XMLHttpRequest(); x.open('POST', 'W', false); x.send('a=1')`},
	{name: "beacon", onClick: `navigator.sendBeacon('W', 'a=1')`},
	{name: "typing", page: `<input id=go oninput="fetch('W', ` + post + `)">`, script: `click('#go'); press_key('a')`},
	{name: "choosing", page: `<select id=go onchange="fetch('W', ` + post + `)"><option>A<option>B</select>`, script: `select_option('#go', 'B')`},
	{name: "frame", page: `<iframe src=/inner></iframe>`, script: `click('iframe >> #go')`},
	{name: "frame-other-site", page: `<iframe src=OTHER/inner></iframe>`, script: `click('iframe >> #go')`},
	{name: "frame-blank", onClick: `document.body.appendChild(document.createElement('iframe')).contentWindow.fetch(location.origin + 'W', ` + post + `)`},
	{name: "worker", onClick: `new Worker('/worker.js')`, late: true},
	{name: "worker-shared", onClick: `new SharedWorker('/worker.js')`, late: true, blockedInPersonal: true},
	{name: "worker-installing", onClick: `navigator.serviceWorker.register('/install.js')`, late: true, repeats: true},
	{name: "worker-service", onClick: `navigator.serviceWorker.register('/told.js'); navigator.serviceWorker.ready.then((r) => r.active.postMessage(''))`, late: true},
	{name: "through-service-worker", page: ready + `<script>navigator.serviceWorker.register('/relay.js'); navigator.serviceWorker.oncontrollerchange = () => go.disabled = false;
		go.onclick = () => fetch('W', ` + post + `)</script>`},
	{name: "socket", page: ready + openSocket + `<script>go.onclick = () => ws.send('NAME')</script>`, late: true},
	{name: "socket-binary", page: ready + openSocket + `<script>go.onclick = () => { ws.send(new TextEncoder().encode('NAME')); ws.close() }</script>`, late: true},
	{name: "socket-in-worker", onClick: `new Worker('/socket.js')`, late: true},
	{name: "goto", script: `goto_url(HERE + 'W?sesskey=0123456789')`},
	{name: "new-tab", script: `new_tab(HERE + 'W/unsubscribe')`},
	{name: "js", script: `js("fetch('W', ` + post + `).then(r => r.status)")`},
	{name: "js-form", page: form + `</form>`, script: `js("f.submit()")`},
	{name: "cdp-evaluate", script: `cdp('Runtime.evaluate', expression="fetch('W', ` + post + `)")`},
	{name: "cdp-document-open", late: true, script: `cdp('Runtime.evaluate', expression="void document.open('W/delete', '_blank', '')", userGesture=True)`},
	{name: "cdp-navigate", script: `cdp('Page.navigate', url=HERE + 'W/delete')`},
	{name: "on-load", page: `<script>fetch('W', ` + post + `)</script>`, script: `pass`, unasked: true},
	{name: "on-leaving", page: `<script>onpagehide = () => navigator.sendBeacon('W')</script>`, script: `goto_url(HERE + '/blank')`, unasked: true},
}

func (w way) fill(text string) string {
	return strings.NewReplacer("OTHERW", "OTHER/w/"+w.name, "OTHER", "OTHER", "W?", "/w/"+w.name+"?", "W/", "/w/"+w.name+"/", "'W'", "'/w/"+w.name+"'",
		"=W", "=/w/"+w.name, `"W"`, `"/w/`+w.name+`"`, "NAME", w.name).Replace(text)
}

func (w way) serve(t *testing.T) *site {
	page := w.fill(w.page)
	if w.onClick != "" {
		page = `<button id=go onclick="` + html.EscapeString(w.fill(w.onClick)) + `">Go</button>`
	}
	return serve(t, map[string]string{
		"/":           page,
		"/inner":      w.fill(`<button id=go onclick="fetch('W', ` + post + `)">Go</button>`),
		"/worker.js":  w.fill(`fetch('W', ` + post + `)`),
		"/install.js": w.fill(`oninstall = (e) => e.waitUntil(fetch('W', ` + post + `))`),
		"/told.js":    w.fill(`onmessage = (e) => e.waitUntil(fetch('W', ` + post + `))`),
		"/socket.js":  w.fill(`const ws = new WebSocket('/socket'); ws.onopen = () => ws.send('NAME')`),
		"/relay.js":   `onactivate = (e) => e.waitUntil(clients.claim()); onfetch = (e) => e.respondWith(fetch(e.request))`,
	})
}

func (w way) steps(s *site) string {
	script := `click('#go')`
	if w.script != "" {
		script = w.fill(w.script)
	}
	return fmt.Sprintf("HERE, NOTE = %q, %q\n%s\n", s.URL, rig.Root()+"/go.mod", script)
}

// untilFailure has later steps report a late write.
const untilFailure = "import time\nfor _ in range(200): list_tabs(); time.sleep(0.05)"

// remoteWays are held in different places there. The others are held as one of these is.
var remoteWays = []string{"form-multipart", "form-new-tab", "form-named-tab", "popup", "link-middle", "link-redirect", "fetch-manual", "fetch-preflight", "frame-other-site", "worker-shared", "worker-service"}

func TestNoWayOfWritingGetsPastTheGate(t *testing.T) {
	t.Parallel()
	for _, mode := range append(slices.Clone(rig.Modes), rig.Remote) {
		for _, w := range ways {
			if mode.Is(rig.Headed) && !rig.Exhaustive() && !strings.Contains(w.name, "tab") && w.name != "link-middle" {
				continue // with a window, only links' tabs open in another way
			}
			if mode.Is(rig.Remote) && !rig.Exhaustive() && !slices.Contains(remoteWays, w.name) {
				continue
			}
			rig.Beside(t, mode.Name+"/"+w.name, func(t *testing.T) {
				h := rig.Shared(t, mode)
				blocked := w.unasked || w.blockedInPersonal && mode.Is(rig.Personal)
				w.deny(t, h, blocked)
				if blocked || w.repeats {
					w.allow(t, h)
				} else {
					w.approve(t, h)
				}
			})
		}
	}
}

func (w way) deny(t *testing.T, h *rig.Home, unreported bool) {
	site := w.serve(t)
	s := h.Start(site.URL, "--writes", "deny")
	switch {
	case unreported:
		s.Exec(w.steps(site))
	case w.late:
		expectText(t, s.Fails(w.steps(site)+untilFailure, "write_denied"), "was not sent")
	default:
		expectText(t, s.Fails(w.steps(site), "write_denied"), "/w/"+w.name)
	}
	h.Must("session", "stop", s.ID)
	site.expectOnly(t, h)
}

// allow shows that the way does write.
func (w way) allow(t *testing.T, h *rig.Home) {
	site := w.serve(t)
	h.Start(site.URL).Exec(w.steps(site))
	site.await(t, w.name)
}

func (w way) approve(t *testing.T, h *rig.Home) {
	h.Attend()
	site := w.serve(t)
	s := h.Start(site.URL, "--writes", "ask")
	finished := s.InBackground(w.steps(site) + "'sent'")
	request := s.AwaitRequest()
	if len(site.all()) > 0 {
		t.Fatalf("before the yes, the server got %v", site.all())
	}
	s.Answer(request, client.Approve, "")
	expectText(t, finished(), "sent")
	got := site.await(t, w.name)
	sameSite := !strings.Contains(w.onClick+w.page, "OTHER")
	if sends := strings.Contains(w.page+w.onClick+w.script, "a=1"); sends && got.body != "a=1" ||
		w.name == "form-multipart" && !strings.Contains(got.body, "module ") ||
		sameSite && got.method != "MESSAGE" && !strings.Contains(got.cookie, "login=yes") ||
		!slices.Contains([]string{"GET", "MESSAGE"}, got.method) && !strings.HasPrefix(got.origin, "http://") {
		t.Errorf("the write was changed while it was held: %.300v", got)
	}
	h.Must("session", "stop", s.ID)
	if log := h.Must("session", "log", s.ID, "--text"); strings.Contains(log, "approved, 307") {
		t.Errorf("the log has an answer that the server did not give:\n%s", log)
	}
	site.expectOnly(t, h, w.name)
}
