package sharing

import (
	"slices"
	"testing"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/browser/browsertest"
	"github.com/webhelm/webhelm/workspace"
)

func TestAStopOvertakesATabsCreation(t *testing.T) {
	f := newFixture(t)
	a := f.join("main", nil, "A")
	f.join("main", nil, "B")
	wire := f.chrome.Wire()
	wire.Hold("Target.createTarget")
	failed := make(chan error)
	go func() {
		_, err := a.Open(f.ctx, "about:blank", 0)
		failed <- err
	}()
	create := wire.Await(t, "Target.createTarget", 1)
	f.background.Go(func() { f.stop(a) })
	wire.Await(t, "Target.closeTarget", 1)
	f.chrome.Open("LATE", object{"url": create.Param("url")})
	create.Reply(object{"targetId": "LATE"})
	f.wantCode(<-failed, fault.UnknownSession)
	f.eventually("the late tab has closed", func() bool { return slices.Equal(f.chrome.IDs(), []string{"B"}) })
}

func TestADroppedCloseIsRepeated(t *testing.T) {
	f := newFixture(t)
	a := f.join("main", nil, "A")
	wire := f.chrome.Wire()
	wire.Handle("Target.closeTarget", func(*browsertest.Call) {
		if len(wire.Calls("Target.closeTarget")) > 1 {
			f.chrome.Close("A")
		}
	})
	if closed := f.stop(a); closed != 1 {
		t.Errorf("closed %d tabs", closed)
	}
}

func TestADroppedConnectionIsReconciled(t *testing.T) {
	f := newFixture(t)
	a := f.join("main", nil, "A", "GONE")
	wire := f.chrome.Wire()
	wire.Hold("Target.activateTarget")
	failed := make(chan error)
	go func() { failed <- a.Activate(f.ctx, "A") }()
	wire.Await(t, "Target.activateTarget", 1)
	f.chrome.Drop(func() {
		f.chrome.Close("GONE")
		f.chrome.Open("P1", object{"openerId": "A"})
		f.chrome.Open("P2", object{"openerId": "P1"})
		f.chrome.Open("PERSONS", nil)
	})
	f.wantCode(<-failed, fault.BrowserUnreachable)
	f.wantTabs(a, "A", "P1", "P2")
}

func TestAReaderNeedsNeitherThePoolNorAnotherBrowser(t *testing.T) {
	f := newFixture(t)
	f.chromes["other"] = browsertest.NewChrome()
	a, b := f.join("main", nil, "A"), f.join("other", nil, "B")
	f.pool.mu.Lock()
	defer f.pool.mu.Unlock()
	b.browser.mu.Lock()
	defer b.browser.mu.Unlock()
	f.chrome.Open("POPUP", object{"openerId": "A"})
	f.wantTabs(a, "A", "POPUP")
}

// A new attachment inherits the isolated worlds, and so the refs, of the page that the tab had before.
func TestAFailedAttachKeepsTheEarlierPage(t *testing.T) {
	f := newFixture(t)
	a := f.join("main", nil, "A")
	earlier, err := a.Page(f.ctx, "A")
	f.must(err)
	wire := f.chrome.Wire()
	wire.Handle("Target.attachToTarget", func(call *browsertest.Call) { call.Refuse("Cannot attach to this target.") })
	wire.Emit("", "Target.detachedFromTarget", object{"sessionId": "A/1"})
	<-earlier.Channel().Context().Done()
	if attached, err := a.Page(f.ctx, "A"); attached != nil || err == nil {
		t.Fatalf("got %v, %v", attached, err)
	}
	a.browser.update(func() {
		if a.owned["A"].page != earlier {
			t.Error("the next attachment has no page to inherit from")
		}
	})
}

// Each start replaces the browser's provider under its lock. An attachment that read it would race with that.
func TestAttachingNeedsNoProvider(t *testing.T) {
	f := newFixture(t)
	a := f.join("main", nil, "A")
	source := a.browser.currentProvider()
	a.browser.setProvider(nil)
	defer a.browser.setProvider(source)
	f.chrome.Open("POPUP", object{"openerId": "A"})
	f.wantTabs(a, "A", "POPUP")
	_, err := a.Page(f.ctx, "POPUP")
	f.must(err)
}

func TestATabWithNoOpenerIsPairedInEitherOrder(t *testing.T) {
	f := newFixture(t)
	a := f.join("main", nil, "A")
	ctrlClick := func(url string) {
		f.chrome.Wire().Emit("A/1", "Page.frameRequestedNavigation", object{"frameId": "A", "url": url, "disposition": "newTab"})
	}
	ctrlClick("https://site.test/AFTER")
	f.chrome.Open("IN-ANOTHER-JAR", object{"url": "https://site.test/AFTER", "browserContextId": "other"})
	f.chrome.Open("AFTER", nil)
	f.chrome.Open("BEFORE", nil)
	ctrlClick("https://site.test/BEFORE")
	f.chrome.Open("PERSONS", nil)
	f.wantTabs(a, "A", "AFTER", "BEFORE")
}

func TestTheFence(t *testing.T) {
	hosts, _ := workspace.ParseHosts([]string{"site.test"})

	t.Run("judges frames, and forgets them with their tab", func(t *testing.T) {
		f := newFixture(t)
		a := f.join("main", hosts, "A", "B")
		wire := f.chrome.Wire()
		wire.Emit("A/1", "Target.attachedToTarget", object{"sessionId": "frame", "targetInfo": object{"type": "iframe"}})
		wire.Emit("frame", "Target.attachedToTarget", object{"sessionId": "inner", "targetInfo": object{"type": "iframe"}})
		wire.Emit("inner", "Fetch.requestPaused", object{"requestId": "in", "frameId": "F", "resourceType": "Document", "request": object{"url": "https://site.test/"}})
		wire.Emit("inner", "Fetch.requestPaused", object{"requestId": "out", "frameId": "F", "resourceType": "Document", "request": object{"url": "https://elsewhere.test/"}})
		passed, failed := wire.Await(t, "Fetch.continueRequest", 1), wire.Await(t, "Fetch.failRequest", 1)
		if passed.Param("requestId") != "in" || failed.Param("requestId") != "out" {
			t.Errorf("passed %s, failed %s", passed.Params, failed.Params)
		}
		connection, _ := a.browser.latest()
		inner := connection.Conn.Channel("inner")
		wire.Emit("", "Target.detachedFromTarget", object{"sessionId": "A/1"})
		f.eventually("the innermost frame's channel has ended", func() bool { return inner.Context().Err() != nil })
	})

	t.Run("a tab that cannot be fenced is never handed out", func(t *testing.T) {
		f := newFixture(t)
		f.chrome.Script = func(wire *browsertest.Browser) {
			wire.Handle("Fetch.enable", func(call *browsertest.Call) {
				if call.SessionID == "" {
					call.Reply(object{})
				} else {
					call.Refuse("not supported")
				}
			})
		}
		a := f.join("main", hosts, "A")
		_, err := a.Page(f.ctx, "A")
		f.wantCode(err, fault.Unsupported)
	})

	t.Run("is lowered with the last list", func(t *testing.T) {
		f := newFixture(t)
		a := f.join("main", hosts, "A")
		f.join("main", nil, "B")
		f.stop(a)
		// The first two are the browser's and the tab's.
		if lowered := f.chrome.Wire().Await(t, "Fetch.enable", 3); lowered.SessionID != "" || string(lowered.Params) != `{"handleAuthRequests":false,"patterns":[]}` {
			t.Errorf("the browser got %s", lowered.Params)
		}
	})
}
