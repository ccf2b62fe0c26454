package session

import (
	"slices"
	"testing"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/browser/browsertest"
	"github.com/webhelm/webhelm/host/internal/page"
	"github.com/webhelm/webhelm/host/internal/store"
	"github.com/webhelm/webhelm/workspace"
)

func TestARefusedStartLeavesNothing(t *testing.T) {
	f := newFixture(t)
	f.chrome.script = func(wire *browsertest.Browser) {
		wire.Handle("Target.createTarget", func(call *browsertest.Call) { call.Refuse("Failed to open a new tab") })
	}
	f.boot()
	_, err := f.Start(f.ctx, Options{Browser: "personal:main"})
	f.wantCode(err, fault.CDPError)
	if views := f.Overview(); views[0].Tabs != 0 || len(views[0].Sessions) != 0 {
		t.Errorf("left %+v", views)
	}
}

func TestAStopOvertakesATabsCreation(t *testing.T) {
	f := newFixture(t)
	f.seed(store.Session{ID: "a"}, "A")
	f.seed(store.Session{ID: "b"}, "B")
	f.boot()
	s, wire := f.session("a"), f.chrome.line()
	wire.Hold("Target.createTarget")
	failed := make(chan error)
	go func() {
		_, err := s.Call(f.ctx, "new_tab", object{})
		failed <- err
	}()
	create := wire.Await(t, "Target.createTarget", 1)
	go func() { _, _ = f.Stop(f.ctx, "a") }()
	wire.Await(t, "Target.closeTarget", 1)
	f.chrome.open("LATE", object{"url": param(create, "url")})
	create.Reply(object{"targetId": "LATE"})
	f.wantCode(<-failed, fault.UnknownSession)
	f.eventually("the late tab has closed", func() bool { return slices.Equal(f.chrome.ids(), []string{"B"}) })
	<-s.finished
}

func TestADroppedCloseIsRepeated(t *testing.T) {
	f := newFixture(t)
	f.seed(store.Session{ID: "a"}, "A")
	f.boot()
	wire := f.chrome.line()
	wire.Handle("Target.closeTarget", func(*browsertest.Call) {
		if len(wire.Calls("Target.closeTarget")) > 1 {
			f.chrome.close("A")
		}
	})
	if closed, err := f.Stop(f.ctx, "a"); closed != 1 || err != nil {
		t.Errorf("closed %d tabs: %v", closed, err)
	}
}

func TestADroppedConnectionIsReconciled(t *testing.T) {
	f := newFixture(t)
	f.seed(store.Session{ID: "a"}, "A", "GONE")
	f.boot()
	s, wire := f.session("a"), f.chrome.line()
	wire.Hold("Target.activateTarget")
	failed := make(chan error)
	go func() { failed <- f.Show(f.ctx, "a") }()
	wire.Await(t, "Target.activateTarget", 1)

	f.chrome.mu.Lock()
	delete(f.chrome.tabs, "GONE")
	f.chrome.tabs["P1"] = object{"targetId": "P1", "type": "page", "openerId": "A"}
	f.chrome.tabs["P2"] = object{"targetId": "P2", "type": "page", "openerId": "P1"}
	f.chrome.tabs["PERSONS"] = object{"targetId": "PERSONS", "type": "page"}
	f.chrome.mu.Unlock()
	wire.Close()
	f.wantCode(<-failed, fault.BrowserUnreachable)
	f.wantTabs(s, "A", "P1", "P2")
}

func TestAnExitLosesOnlyThatBrowsersSessions(t *testing.T) {
	f := newFixture(t)
	f.chromes["other"] = &chrome{tabs: map[string]object{}}
	f.seed(store.Session{ID: "a"}, "A")
	f.seed(store.Session{ID: "b", Browser: "personal:other"}, "B")
	f.boot()
	f.chrome.mu.Lock()
	f.chrome.exited = true
	f.chrome.mu.Unlock()
	f.chrome.line().Close()
	<-f.session("a").Done()
	_, err := f.session("a").Call(f.ctx, "list_tabs", object{})
	f.wantCode(err, fault.BrowserGone)
	f.wantTabs(f.session("b"), "B")
	f.eventually("its place is free", func() bool { return f.Overview()[0].Tabs == 1 })
}

func TestAReaderNeedsNeitherTheRegistryNorAnotherBrowser(t *testing.T) {
	f := newFixture(t)
	f.chromes["other"] = &chrome{tabs: map[string]object{}}
	f.seed(store.Session{ID: "a"}, "A")
	f.seed(store.Session{ID: "b", Browser: "personal:other"}, "B")
	f.boot()
	a, b := f.session("a"), f.session("b")
	f.mu.Lock()
	defer f.mu.Unlock()
	b.browser.mu.Lock()
	defer b.browser.mu.Unlock()
	f.chrome.open("POPUP", object{"openerId": "A"})
	f.wantTabs(a, "A", "POPUP")
}

func TestATabWithNoOpenerIsPairedInEitherOrder(t *testing.T) {
	f := newFixture(t)
	f.seed(store.Session{ID: "a"}, "A")
	f.boot()
	ctrlClick := func(url string) {
		f.chrome.line().Emit("A/1", "Page.frameRequestedNavigation", object{"frameId": "A", "url": url, "disposition": "newTab"})
	}
	ctrlClick("https://site.test/AFTER")
	f.chrome.open("IN-ANOTHER-JAR", object{"url": "https://site.test/AFTER", "browserContextId": "other"})
	f.chrome.open("AFTER", nil)
	f.chrome.open("BEFORE", nil)
	ctrlClick("https://site.test/BEFORE")
	f.chrome.open("PERSONS", nil)
	f.wantTabs(f.session("a"), "A", "AFTER", "BEFORE")
}

func TestATabThatThePersonTookStaysTheirs(t *testing.T) {
	f := newFixture(t)
	f.seed(store.Session{ID: "a"}, "A")
	f.boot()
	f.chrome.open("POPUP", object{"openerId": "A"})
	f.settle(f.session("a"))
	_, err := f.session("a").Tab(f.ctx, "POPUP")
	f.must(err)
	f.ReleaseTab("personal:main", "POPUP")
	f.boot()
	f.wantTabs(f.session("a"), "A")
}

func TestAStopSparesATabThatWasKeptWithoutADaemon(t *testing.T) {
	f := newFixture(t)
	f.seed(store.Session{ID: "a"}, "A", "KEPT")
	f.taken = func() []string {
		// The extension forgets a tab that no running session lists.
		if f.session("a").snapshot().State == store.SessionStopped {
			return nil
		}
		return []string{"KEPT"}
	}
	f.boot()
	_, err := f.Stop(f.ctx, "a")
	f.must(err)
	if open := f.chrome.ids(); !slices.Equal(open, []string{"KEPT"}) {
		t.Errorf("the open tabs are %v", open)
	}
}

func TestTheNextDaemonFinishesWhatACrashInterrupted(t *testing.T) {
	f := newFixture(t)
	f.seed(store.Session{ID: "kept", Settings: store.SessionSettings{Jar: store.Jar{BrowserContextID: "named"}}}, "K")
	f.seed(store.Session{ID: "stopped", State: store.SessionStopped, Settings: store.SessionSettings{Jar: store.Jar{BrowserContextID: "own", Disposable: true}}}, "S")
	f.seed(store.Session{ID: "starting", State: store.SessionStarting, Settings: store.SessionSettings{Jar: store.Jar{BrowserContextID: "named"}}}, "T")
	f.must(f.db.PutTab(f.ctx, store.Tab{Tab: workspace.Tab{Nonce: "unbound", Session: "kept"}}))
	f.chrome.open("UNBOUND", object{"url": page.BlankPrefix + "unbound"})
	f.chrome.open("POPUP", object{"openerId": "S"})
	f.boot()
	f.eventually("only the kept session's tab is open", func() bool { return slices.Equal(f.chrome.ids(), []string{"K"}) })
	for method, want := range map[string][]string{"Target.disposeBrowserContext": {"own"}, "Browser.setDownloadBehavior": {"", "named"}} {
		var jars []string
		for _, call := range f.chrome.line().Calls(method) {
			jars = append(jars, param(call, "browserContextId"))
		}
		slices.Sort(jars)
		if !slices.Equal(slices.Compact(jars), want) {
			t.Errorf("%s went to %q, want %q", method, jars, want)
		}
	}
}

func TestTheFence(t *testing.T) {
	hosts, _ := workspace.ParseHosts([]string{"site.test"})
	fenced := store.Session{ID: "a", Settings: store.SessionSettings{Allow: hosts}}

	t.Run("judges frames, and forgets them with their tab", func(t *testing.T) {
		f := newFixture(t)
		f.seed(fenced, "A", "B")
		f.boot()
		s, wire := f.session("a"), f.chrome.line()
		wire.Emit("A/1", "Target.attachedToTarget", object{"sessionId": "frame", "targetInfo": object{"type": "iframe"}})
		wire.Emit("frame", "Target.attachedToTarget", object{"sessionId": "inner", "targetInfo": object{"type": "iframe"}})
		wire.Emit("inner", "Fetch.requestPaused", object{"requestId": "in", "frameId": "F", "request": object{"url": "https://site.test/"}})
		wire.Emit("inner", "Fetch.requestPaused", object{"requestId": "out", "frameId": "F", "request": object{"url": "https://elsewhere.test/"}})
		passed, failed := wire.Await(t, "Fetch.continueRequest", 1), wire.Await(t, "Fetch.failRequest", 1)
		if param(passed, "requestId") != "in" || param(failed, "requestId") != "out" {
			t.Errorf("passed %s, failed %s", passed.Params, failed.Params)
		}
		connection, _ := s.browser.latest()
		inner := connection.Conn.Channel("inner")
		wire.Emit("", "Target.detachedFromTarget", object{"sessionId": "A/1"})
		f.eventually("the innermost frame's channel has ended", func() bool { return inner.Context().Err() != nil })
	})

	t.Run("a tab that cannot be fenced is never handed out", func(t *testing.T) {
		f := newFixture(t)
		f.chrome.script = func(wire *browsertest.Browser) {
			wire.Handle("Fetch.enable", func(call *browsertest.Call) {
				if call.SessionID == "" {
					call.Reply(object{})
				} else {
					call.Refuse("not supported")
				}
			})
		}
		f.seed(fenced, "A")
		f.boot()
		_, err := f.session("a").Tab(f.ctx, "A")
		f.wantCode(err, fault.Unsupported)
	})

	t.Run("is lowered with the last list", func(t *testing.T) {
		f := newFixture(t)
		f.seed(fenced, "A")
		f.seed(store.Session{ID: "b"}, "B")
		f.boot()
		_, err := f.Stop(f.ctx, "a")
		f.must(err)
		f.chrome.line().Await(t, "Fetch.disable", 1)
	})
}
