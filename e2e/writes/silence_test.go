package writes

import (
	"context"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/webhelm/webhelm/e2e/rig"
)

// heldPages hold one write of each kind that can outlive its page, and try more for as long as they live.
var heldPages = map[string]string{
	"/": `<iframe src=OTHER/inner></iframe>
		<button id=go onclick="fetch('/w/fetch', {method: 'POST'}); fetch('/w/keepalive', {method: 'POST', keepalive: true}); navigator.sendBeacon('/w/beacon')">Go</button>
		<script>onpagehide = () => navigator.sendBeacon('/w/leaving'); fetch('/w/background', {method: 'POST', keepalive: true})</script>`,
	"/inner": `<script>fetch('/w/frame', {method: 'POST', keepalive: true})</script>`,
	"/form":  `<form method=post action=/w/form><button id=go>Go</button></form>`,
	"/restless": `<script>let tries = 0; setInterval(() => { tries++; fetch('/w/restless', {method: 'POST'}); fetch('/w/restless/delete') }, 100);
		new Worker('/restless.js')</script>`,
	"/restless.js": `setInterval(() => fetch('/w/worker', {method: 'POST'}), 100)`,
}

// hold starts a session with held writes in two tabs, of which the second is current.
func hold(t *testing.T, h *rig.Home) (*site, *rig.Session) {
	site := serve(t, heldPages)
	s := h.Start(site.URL, "--writes", "ask")
	s.Fails(`click('#go', timeout=1)`, "write_held")
	s.Exec(`new_tab('` + site.URL + `/form')`)
	s.Fails(`click('#go', timeout=1)`, "write_held")
	return site, s
}

func TestSilenceIsNeverAYes(t *testing.T) {
	t.Parallel()
	ends := map[string]func(t *testing.T, h *rig.Home, site *site, s *rig.Session){
		"stop": func(_ *testing.T, h *rig.Home, _ *site, s *rig.Session) { h.Must("session", "stop", s.ID) },
		"close_tab": func(_ *testing.T, _ *rig.Home, _ *site, s *rig.Session) {
			s.Exec(`for tab in list_tabs(): close_tab(tab)`)
		},
		"closed by the person": func(t *testing.T, h *rig.Home, _ *site, s *rig.Session) {
			var ids []string
			s.Decode(`[tab['targetId'] for tab in list_tabs()]`, &ids)
			for _, id := range ids {
				if err := personAt(t, h).Call("", "Target.closeTarget", map[string]any{"targetId": id}, nil); err != nil {
					t.Fatal(err)
				}
			}
			rig.Eventually(t, "the tabs have closed", func() bool { return s.Exec(`len(list_tabs())`) == "0" })
		},
		"daemon killed": func(t *testing.T, h *rig.Home, site *site, s *rig.Session) { outlast(t, h, site, s, h.KillDaemon) },
		"daemon stopped": func(t *testing.T, h *rig.Home, site *site, s *rig.Session) {
			outlast(t, h, site, s, func() { h.Must("daemon", "stop") })
		},
		"browser closed": func(_ *testing.T, h *rig.Home, _ *site, _ *rig.Session) {
			if h.Personal == nil {
				h.Must("daemon", "stop", "--browser")
			} else {
				h.Personal.Restart(h)
			}
		},
	}
	for _, mode := range rig.HeadlessAnd(rig.Personal) {
		rig.Beside(t, mode.Name, func(t *testing.T) {
			h := rig.NewHome(t, mode)
			for _, name := range []string{"stop", "close_tab", "closed by the person", "daemon killed", "daemon stopped", "browser closed"} {
				t.Run(name, func(t *testing.T) {
					h := h.For(t)
					site, s := hold(t, h)
					ends[name](t, h, site, s)
					site.expectOnly(t, h)
					if left := s.Inbox().Requests; len(left) > 0 {
						t.Errorf("the inbox still has %v", left)
					}
				})
			}
		})
	}
}

func personAt(t *testing.T, h *rig.Home) *rig.DevTools {
	if h.Personal != nil {
		return h.Personal.DevTools
	}
	return rig.DialDevTools(t, h.Endpoint())
}

// outlast ends the daemon under a page that keeps writing, and has the next one take the session up.
func outlast(t *testing.T, h *rig.Home, site *site, s *rig.Session, end func()) {
	s.Exec(`new_tab('` + site.URL + `/restless')`)
	person := personAt(t, h)
	end()
	var attached struct{ SessionID string }
	if err := person.Call("", "Target.attachToTarget", map[string]any{"targetId": person.Target("/restless"), "flatten": true}, &attached); err != nil {
		t.Fatal(err)
	}
	const tenMore = `new Promise((done) => { const from = tries; setInterval(() => tries > from + 10 && done(), 50) })`
	if err := person.Call(attached.SessionID, "Runtime.evaluate", map[string]any{"expression": tenMore, "awaitPromise": true}, nil); err != nil {
		t.Fatal(err)
	}
	rig.Eventually(t, "the next daemon holds the page's writes", func() bool { return s.Try(`assert 'held in the background' in look()`).Exit == 0 })
	s.Expect(`goto_url('`+site.URL+`/blank'); js("fetch('/blank').then(r => r.status)")`, "200")
}

// Chrome pauses a write only after its preflight, and by then the daemon may be another.
func TestAWriteThatAwaitsItsPreflightIsNotSent(t *testing.T) {
	t.Parallel()
	h := rig.NewHome(t, rig.Personal)
	var asked, written atomic.Bool
	answering, answer := context.WithCancel(t.Context())
	defer answer()
	api := rig.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Access-Control-Allow-Origin", "*")
		w.Header().Set("Access-Control-Allow-Methods", "*")
		if r.Method != http.MethodOptions {
			written.Store(true)
			return
		}
		asked.Store(true)
		<-answering.Done()
	}))
	site := serve(t, map[string]string{"/": `<script>fetch('` + api + `', {method: 'PUT'}).catch(() => {}).then(() => document.title = 'over')</script>`})
	s := h.Start(site.URL, "--writes", "ask")
	rig.Eventually(t, "the preflight has arrived", asked.Load)
	h.KillDaemon()
	rig.Eventually(t, "the next daemon has the tab", func() bool { return s.Try(`js('1')`).Exit == 0 })
	answer()
	rig.Eventually(t, "the write is over", func() bool { return s.Exec(`js('document.title')`) == "over" })
	if written.Load() {
		t.Error("it arrived with no yes")
	}
}

// Cancel on Chrome's debugging bar detaches at once, with no word to the extension before.
func TestCancellingTheBarSendsNothing(t *testing.T) {
	t.Parallel()
	h := rig.NewHome(t, rig.Personal)
	site, _ := hold(t, h)
	h.Personal.CancelDebugging(h)
	h.Personal.Allow(h) // Cancel has turned the switch off
	site.expectOnly(t, h)
}

// A remote browser has nothing that outlasts the connection, so Chrome would send what is merely paused.
func TestALostConnectionSendsNothingThatWasHeld(t *testing.T) {
	t.Parallel()
	h := rig.NewHome(t, rig.Remote)
	site := serve(t, map[string]string{
		"/":          strings.Replace(heldPages["/"], "onpagehide =", "new SharedWorker('/shared.js'); const unused =", 1),
		"/shared.js": `fetch('/w/shared', {method: 'POST'})`,
		"/inner":     heldPages["/inner"],
		"/form":      heldPages["/form"],
	})
	s := h.Start(site.URL, "--writes", "ask")
	s.Fails(`click('#go', timeout=1)`, "write_held")
	rig.Eventually(t, "the shared worker's write is held", func() bool { return strings.Contains(s.Exec(`look()`), "/w/shared") })
	s.Exec(`new_tab('` + site.URL + `/form')`)
	s.Fails(`click('#go', timeout=1)`, "write_held")
	h.KillDaemon()
	site.expectOnly(t, h)
}
