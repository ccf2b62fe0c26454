package session

import (
	"slices"
	"testing"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/browser/browsertest"
	"github.com/webhelm/webhelm/host/internal/page/tab"
	"github.com/webhelm/webhelm/host/internal/store"
	"github.com/webhelm/webhelm/workspace"
)

func TestARefusedStartLeavesNothing(t *testing.T) {
	f := newFixture(t)
	f.chrome.Script = func(wire *browsertest.Browser) {
		wire.Handle("Target.createTarget", func(call *browsertest.Call) { call.Refuse("Failed to open a new tab") })
	}
	f.boot()
	_, err := f.Start(f.ctx, Options{Browser: "personal:main"})
	f.wantCode(err, fault.CDPError)
	if views := f.Overview(); views[0].Tabs != 0 || len(views[0].Sessions) != 0 {
		t.Errorf("left %+v", views)
	}
}

func TestAnExitLosesOnlyThatBrowsersSessions(t *testing.T) {
	f := newFixture(t)
	f.chromes["other"] = browsertest.NewChrome()
	f.seed(store.Session{ID: "a"}, "A")
	f.seed(store.Session{ID: "b", Browser: "personal:other"}, "B")
	f.boot()
	f.chrome.Exit()
	<-f.session("a").Done()
	_, err := f.session("a").Call(f.ctx, "list_tabs", object{})
	f.wantCode(err, fault.BrowserGone)
	f.wantTabs(f.session("b"), "B")
	f.eventually("its place is free", func() bool { return f.Overview()[0].Tabs == 1 })
}

func TestATabThatThePersonTookStaysTheirs(t *testing.T) {
	f := newFixture(t)
	f.seed(store.Session{ID: "a"}, "A")
	f.boot()
	f.chrome.Open("POPUP", object{"openerId": "A"})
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
	if open := f.chrome.IDs(); !slices.Equal(open, []string{"KEPT"}) {
		t.Errorf("the open tabs are %v", open)
	}
}

func TestTheNextDaemonFinishesWhatACrashInterrupted(t *testing.T) {
	f := newFixture(t)
	f.seed(store.Session{ID: "kept", Settings: store.SessionSettings{Jar: store.Jar{BrowserContextID: "named"}}}, "K")
	f.seed(store.Session{ID: "stopped", State: store.SessionStopped, Settings: store.SessionSettings{Jar: store.Jar{BrowserContextID: "own", Disposable: true}}}, "S")
	f.seed(store.Session{ID: "starting", State: store.SessionStarting, Settings: store.SessionSettings{Jar: store.Jar{BrowserContextID: "named"}}}, "T")
	f.must(f.db.PutTab(f.ctx, store.Tab{Tab: workspace.Tab{Nonce: "unbound", Session: "kept"}}))
	f.chrome.Open("UNBOUND", object{"url": tab.BlankPrefix + "unbound"})
	f.chrome.Open("POPUP", object{"openerId": "S"})
	f.boot()
	f.eventually("only the kept session's tab is open", func() bool { return slices.Equal(f.chrome.IDs(), []string{"K"}) })
	for method, want := range map[string][]string{"Target.disposeBrowserContext": {"own"}, "Browser.setDownloadBehavior": {"", "named"}} {
		var jars []string
		for _, call := range f.chrome.Wire().Calls(method) {
			jars = append(jars, call.Param("browserContextId"))
		}
		slices.Sort(jars)
		if !slices.Equal(slices.Compact(jars), want) {
			t.Errorf("%s went to %q, want %q", method, jars, want)
		}
	}
}
