package writes

import (
	"strings"
	"testing"

	"github.com/webhelm/webhelm/e2e/rig"
	"github.com/webhelm/webhelm/host/client"
)

var shop = map[string]string{
	"/": `<table><tr><td>Blue kettle<td><button id=delete onclick="confirm('Delete it for good?') && send('delete', {method: 'DELETE'})">Delete</button></table>
		<form method=post action="/w/form?then=/thanks%3Fcsrf%3D0123456789"><input id=note name=note><input id=pass name=word type=password>
			<input type=hidden name=csrf value=tok-0123456789><button id=submit>Send</button></form>
		<button id=save onclick="send('save', {method: 'POST', body: 'a=1'})">Save</button>
		<button id=both onclick="send('one', {method: 'POST'}); send('two', {method: 'POST'}).then(() => send('three', {method: 'POST'}))">Both</button>
		<button id=late onclick="setTimeout(() => send('late', {method: 'POST'}), 1000)">Late</button>
		<button id=query onclick="fetch('/graphql', {method: 'POST', body: JSON.stringify({query: '{a}'})}).then(() => out.textContent = 'read')">Query</button>
		<button id=quit onclick="window.quitter = new AbortController(); send('quit', {method: 'POST', signal: quitter.signal})">Quit</button>
		<p id=out></p>
		<script>const send = (name, options) => fetch('/w/' + name, options).then((r) => out.textContent = name + ' ' + r.status + ' ' + r.redirected, () => {})</script>`,
	"/thanks": `Thanks`,
	"/auto": `<input id=note><button id=save onclick="fetch('/w/save', {method: 'POST'})">Save</button><p id=out></p>
		<script>fetch('/w/grid', {method: 'POST', body: 'page=1'}).then(() => out.textContent = 'Loaded')</script>`,
}

var differing = rig.HeadlessAnd(rig.Personal)

func asking(t *testing.T, h *rig.Home, path string) (*site, *rig.Session) {
	h.Attend()
	site := serve(t, shop)
	return site, h.Start(site.URL+path, "--writes", "ask")
}

func TestThePromptSaysWhatWouldBeDone(t *testing.T) {
	t.Parallel()
	h := rig.Shared(t, rig.Headless)
	site, s := asking(t, h, "/")
	finished := s.InBackground(rig.Prelude + `click('#delete'); code(handle_dialog, True)`)
	request := s.AwaitRequest()
	asked := request.Approval
	if asked.Step != `Clicked "Delete"` || !strings.Contains(asked.Row, "Blue kettle") || asked.Confirmation != "Delete it for good?" ||
		!asked.Writes[0].Deletes || len(asked.Picture) == 0 || len(request.Choices) != 3 {
		t.Errorf("the prompt is %.600v", request)
	}
	s.Answer(request, client.Decline, "not that one")
	expectText(t, finished(), "declined")

	finished = s.InBackground(`fill_input('#note', 'Leave it outside'); fill_input('#pass', 'hunter-2222'); click('#submit')`)
	request = s.AwaitRequest()
	var fields []string
	for _, field := range request.Approval.Writes[0].Fields {
		fields = append(fields, field.Name+"="+field.Value)
	}
	if got := strings.Join(fields, " "); got != "note=Leave it outside then=/thanks?csrf=*** word=*** csrf=***" {
		t.Errorf("the fields are %s", got)
	}
	s.Answer(request, client.Decline, "too late")
	expectText(t, finished(), "declined", "POST "+site.Host+"/w/form", "too late")
	s.Expect(`js("note.value")`, "Leave it outside")
	site.expectOnly(t, h)
}

func TestAnApprovedWriteGoesOnAsIfNeverHeld(t *testing.T) {
	t.Parallel()
	rig.InModes(t, differing, func(t *testing.T, h *rig.Home) {
		site, s := asking(t, h, "/")
		approve := func(script string) string {
			finished := s.InBackground(script)
			s.Answer(s.AwaitRequest(), client.Approve, "")
			return finished()
		}
		expectText(t, approve(`click('#save'); look()`), "save 200 false")
		expectText(t, approve(`js("fetch('/w/moved?then=/thanks', {method: 'POST'}).then(r => r.redirected + ' ' + r.url)")`), "true "+site.URL+"/thanks")
		// One input has one prompt. What follows its answer waits for the agent to ask.
		expectText(t, approve(`click('#both'); look()`), "held in the background", "/w/three")
		expectText(t, approve(`import re; request_write(int(re.search(r'write (\d+), POST \S+three', look())[1])); look()`), "three 200")
		expectText(t, s.Exec(`click('#query'); look()`), "read")
		// Its redirect has a token too, and needs no second yes.
		expectText(t, approve(`click('#submit', timeout=60)`), "/thanks?csrf")
		site.expectOnly(t, h, "save", "moved", "one", "two", "three", "form")
	})
}

func TestAWriteOutlastsItsCall(t *testing.T) {
	t.Parallel()
	rig.InModes(t, differing, func(t *testing.T, h *rig.Home) {
		site, s := asking(t, h, "/")
		s.Fails(`click('#save', timeout=1)`, "write_held")
		first := s.AwaitRequest()
		s.Fails(`click('#save', timeout=1)`, "write_held")
		if waiting := s.Inbox().Requests; len(waiting) != 1 || waiting[0].ID == first.ID {
			t.Fatalf("after a retry, the inbox has %v", waiting)
		}
		expectText(t, s.Exec(`look()`), "write_held: write 2")
		s.Answer(s.AwaitRequest(), client.Approve, "")
		expectText(t, s.Exec(`look()`), "was approved and sent", "save 200")

		s.Fails(`click('#quit', timeout=1)`, "write_held")
		s.Exec(`js("quitter.abort()")`)
		rig.Eventually(t, "the prompt is withdrawn", func() bool { return len(s.Inbox().Requests) == 0 })
		expectText(t, s.Exec(`look()`), "gave it up")

		expectText(t, s.Try(`click('#submit')`, "--timeout", "3").Stderr, "write_held")
		s.Expect(rig.Prelude+`code(look), code(js, '1'), code(click, '#save'), len(list_tabs())`, `["write_held","write_held","write_held",1]`)
		s.Answer(s.AwaitRequest(), client.Decline, "no")
		expectText(t, s.Exec(`look()`), "declined: write 4", ": no")
		site.expectOnly(t, h, "save")
	})
}

func TestWithNobodyToAsk(t *testing.T) {
	t.Parallel()
	h := rig.NewHome(t, rig.Headless)
	site := serve(t, shop)
	s := h.Start(site.URL, "--writes", "ask")
	expectText(t, s.Fails(`js("fetch('/w/js', {method: 'POST'})")`, "write_held"), "nobody is there to ask", "/w/js")
	expectText(t, s.Fails(`click('#submit')`, "write_held"), "/w/form")
	s.Answer(s.Inbox().Requests[1], client.Approve, "")
	expectText(t, s.Exec(`look()`), "Thanks", "approved and sent")
	if result := h.Run("session", "start", "--writes", "deny", "--url", site.URL+"/w/start/delete"); result.Code() != "write_denied" {
		t.Errorf("a start at a write: %v", result)
	}
	site.expectOnly(t, h, "form")
}

func TestALateWriteFailsTheNextStep(t *testing.T) {
	t.Parallel()
	h := rig.Shared(t, rig.Headless)
	site := serve(t, shop)
	s := h.Start(site.URL, "--writes", "deny")
	s.Exec(`click('#late')`)
	rig.Eventually(t, "the write is refused", func() bool { return len(s.Inbox().Refusals) == 1 })
	expectText(t, s.Fails(`click('#query')`, "write_denied"), "after an earlier step", "/w/late")
	s.Expect(`js("out.textContent")`, "")
	expectText(t, s.Exec(`click('#late'); look()`), "write_denied: POST")
	s.Exec(`click('#query')`)
	site.expectOnly(t, h)
}

func TestBackgroundWritesWaitForAGrant(t *testing.T) {
	t.Parallel()
	h := rig.Shared(t, rig.Headless)
	site := serve(t, shop)
	s := h.Start(site.URL+"/auto", "--writes", "deny")
	look := s.Exec(`look(timeout=120)`)
	if expectText(t, look, "held in the background: write 1, POST "+site.Host+"/w/grid"); strings.Contains(look, "still going on") {
		t.Errorf("the look waited for the write:\n%s", look)
	}
	s.Fails(`request_write(1)`, "write_denied")
	s.Answer(s.Inbox().Refusals[0], client.GrantReads, "")
	s.Exec(`wait_for_text('Loaded')`)
	// The grant has one shape.
	s.Expect(rig.Prelude+`[code(js, "fetch('/w/grid', {method: 'POST', body: '%s'})" % body) for body in ('page=1&empty_trash=1', 'action=delete')]`, `["write_denied","write_denied"]`)
	site.expectOnly(t, h, "grid")
}

func TestRawCallsAreGatedToo(t *testing.T) {
	t.Parallel()
	h := rig.Shared(t, rig.Headless)
	site := serve(t, shop)
	s := h.Start(site.URL, "--writes", "deny")
	s.Exec(rig.Prelude + `HERE = '` + site.URL + `'; cdp('Fetch.disable')`)
	s.Expect(`[code(http_get, HERE + '/w/get/unsubscribe'), code(http_get, HERE + '/?to=/w/get/delete'), code(http_get, HERE),
		code(cdp, 'Network.setBypassServiceWorker', bypass=False), code(cdp, 'Fetch.continueRequest', requestId='1', postData=''),
		code(cdp, 'Network.loadNetworkResource', url=HERE + '/w/load/delete', options={}), code(click, '#save')]`,
		`["write_denied","write_denied","ok","not_allowed","not_allowed","not_allowed","write_denied"]`)
	site.expectOnly(t, h)
}

func TestWhatThePersonSendsIsNeverHeld(t *testing.T) {
	t.Parallel()
	rig.InModes(t, differing, func(t *testing.T, h *rig.Home) {
		h.Attend()
		site := serve(t, shop)
		s := h.Start(site.URL+"/auto", "--writes", "deny")
		finished := s.InBackground(`request_human('Please save')`)
		request, person := s.AwaitRequest(), personAt(t, h)
		var attached struct{ SessionID string }
		call := func(session, method string, params map[string]any) {
			if err := person.Call(session, method, params, &attached); err != nil {
				t.Fatal(err)
			}
		}
		call("", "Target.attachToTarget", map[string]any{"targetId": request.TargetID, "flatten": true})
		// Until they press something, a write is the page's own.
		call(attached.SessionID, "Runtime.evaluate", map[string]any{"expression": `fetch('/w/autosave', {method: 'POST'}); save.focus()`})
		rig.Eventually(t, "the page's write is held", func() bool { return len(s.Inbox().Refusals) == 2 })
		call(attached.SessionID, "Input.dispatchKeyEvent", map[string]any{"type": "keyDown", "key": "Enter", "text": "\r", "windowsVirtualKeyCode": 13})
		site.await(t, "save")
		s.Answer(request, client.Done, "")
		finished()
		s.Fails(`click('#save')`, "write_denied")
		site.expectOnly(t, h, "save")
	})
}

func TestACDPClientIsGatedToo(t *testing.T) {
	t.Parallel()
	rig.InModes(t, differing, func(t *testing.T, h *rig.Home) {
		site, s := asking(t, h, "/")
		var endpoint struct {
			URL string `json:"ws_url"`
		}
		h.JSON(&endpoint, "session", "endpoint", s.ID)
		driver := rig.DialDevTools(t, endpoint.URL)
		var attached struct{ SessionID string }
		if err := driver.Call("", "Target.attachToTarget", map[string]any{"targetId": s.TargetID, "flatten": true}, &attached); err != nil {
			t.Fatal(err)
		}
		for script, choice := range map[string]client.Choice{`save.click()`: client.Approve, `open('/w/popup/delete')`: client.Decline} {
			if err := driver.Call(attached.SessionID, "Runtime.evaluate", map[string]any{"expression": script + "; 0", "userGesture": true}, nil); err != nil {
				t.Fatal(err)
			}
			s.Answer(s.AwaitRequest(), choice, "")
		}
		site.await(t, "save")
		h.Must("session", "stop", s.ID)
		rig.Eventually(t, "the log has the client's writes under a step of its own", func() bool {
			_, after, _ := strings.Cut(h.Must("session", "log", s.ID, "--text"), "Was driven by a CDP client")
			return strings.Contains(after, "/w/save")
		})
		site.expectOnly(t, h, "save")
	})
}

func TestATabThatIsKeptIsNoLongerGated(t *testing.T) {
	t.Parallel()
	rig.InModes(t, []rig.Mode{rig.Headed, rig.Personal}, func(t *testing.T, h *rig.Home) {
		site := serve(t, map[string]string{"/kept": `<script>fetch('/w/held', {method: 'POST'}); const ws = new WebSocket('/socket')</script>`})
		s := h.Start(site.URL+"/kept", "--writes", "deny")
		rig.Eventually(t, "the write is held", func() bool { return len(s.Inbox().Refusals) == 1 })
		s.Exec(`keep_tab()`)
		person := personAt(t, h)
		var attached struct{ SessionID string }
		if err := person.Call("", "Target.attachToTarget", map[string]any{"targetId": s.TargetID, "flatten": true}, &attached); err != nil {
			t.Fatal(err)
		}
		const write = `(async () => {
			while (globalThis[Symbol.for('webhelm.gate')].settings.on || !await fetch('/w/theirs', {method: 'POST'}).catch(() => false)) await new Promise((r) => setTimeout(r, 50));
			ws.send('message')
		})()`
		if err := person.Call(attached.SessionID, "Runtime.evaluate", map[string]any{"expression": write}, nil); err != nil {
			t.Fatal(err)
		}
		site.await(t, "message")
		site.expectOnly(t, h, "theirs", "message")
		_ = person.Call("", "Target.closeTarget", map[string]any{"targetId": s.TargetID}, nil) // the browser's exit closes it too
	})
}
