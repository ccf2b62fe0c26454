package session

import (
	"context"
	"encoding/json"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/browser"
	"github.com/webhelm/webhelm/host/internal/settings"
	"github.com/webhelm/webhelm/host/internal/store"
)

func TestACallStaysOnItsTab(t *testing.T) {
	f := newFixture(t)
	f.seed(store.Session{ID: "a"}, "A", "B")
	f.seed(store.Session{ID: "other"}, "C")
	f.boot()
	s := f.session("a")
	named, err := s.CallOn(f.ctx, "B", "current_tab", object{})
	if err != nil || !strings.Contains(string(named), `"target_id":"B"`) || s.View().CurrentTab != "A" {
		t.Errorf("got %s, %v, and %s is current", named, err, s.View().CurrentTab)
	}
	_, err = s.CallOn(f.ctx, "C", "current_tab", object{})
	f.wantCode(err, fault.NotOwner)

	// switch_tab raises its tab and then describes it. Another caller switches in between.
	wire := f.chrome.Wire()
	wire.Hold("Target.activateTarget")
	answer := make(chan json.RawMessage)
	go func() {
		result, _ := s.Call(f.ctx, "switch_tab", object{"target": "B", "activate": true})
		answer <- result
	}()
	raise := wire.Await(t, "Target.activateTarget", 1)
	_, err = s.Call(f.ctx, "switch_tab", object{"target": "A"})
	f.must(err)
	raise.Reply(object{})
	if got := string(<-answer); !strings.Contains(got, `"target_id":"B"`) {
		t.Errorf("a switch redirected the call to %s", got)
	}
}

func TestTheLogNamesEachStepsTab(t *testing.T) {
	f := newFixture(t)
	f.seed(store.Session{ID: "a"}, "A", "B")
	f.boot()
	_, err := f.session("a").CallOn(f.ctx, "B", "current_tab", object{})
	f.must(err)
	_, err = f.session("a").Call(f.ctx, "close_tab", object{})
	f.must(err)
	steps, err := f.Activity(f.ctx, "a")
	if err != nil || len(steps) != 2 || steps[0].Tab != "B" || steps[1].Target != "A" {
		t.Errorf("logged %+v, %v", steps, err)
	}
}

func TestWorkNeedsACaller(t *testing.T) {
	f := newFixture(t)
	f.seed(store.Session{ID: "a"}, "A")
	f.boot()
	s, nobody := f.session("a"), t.Context()
	_, start := f.Start(nobody, Options{Browser: "personal:main"})
	_, call := s.Call(nobody, "list_tabs", object{})
	_, exec := s.Exec(nobody, Script{Source: "1"})
	_, drive := s.Drive(nobody, func(browser.Event) {})
	_, path := settings.From(nobody).Path("file")
	for i, err := range []error{start, call, exec, drive, path, s.CheckURL(nobody, "https://site.test/")} {
		if err == nil || !strings.Contains(err.Error(), "no caller") {
			t.Errorf("number %d: %v", i, err)
		}
	}
}

func TestABuiltinCallKeepsItsCallersLimits(t *testing.T) {
	f := newFixture(t)
	f.seed(store.Session{ID: "a"}, "A")
	f.boot()
	s, confined := f.session("a"), settings.With(f.ctx, settings.Caller{Roots: []string{t.TempDir()}})
	_, err := s.Call(confined, "cdp", object{"method": "Browser.getVersion"})
	f.wantCode(err, fault.NotAllowed)
	_, err = s.CallBuiltin(confined, "cdp", object{"method": "Browser.getVersion"})
	f.must(err)
	_, err = s.CallBuiltin(confined, "cdp", object{"method": "DOM.setFileInputFiles", "params": object{"files": []string{f.home}}})
	f.wantCode(err, fault.NotAllowed)
}

func TestRawCallsReachOnlyTheSessionsOwn(t *testing.T) {
	f := newFixture(t)
	f.seed(store.Session{ID: "a", Settings: store.SessionSettings{Jar: store.Jar{BrowserContextID: "mine"}}}, "A")
	f.seed(store.Session{ID: "b", Settings: store.SessionSettings{Jar: store.Jar{BrowserContextID: "theirs"}}}, "B")
	f.boot()
	client := f.session("a").cdp
	listed, err := client.Call(f.ctx, "", "Target.getTargets", nil)
	if err != nil || !strings.Contains(string(listed), `"A"`) || strings.Contains(string(listed), `"B"`) {
		t.Errorf("listed %s, %v", listed, err)
	}
	_, err = client.Call(f.ctx, "B/1", "Page.reload", nil)
	f.wantCode(err, fault.NotOwner)
	_, err = client.Call(f.ctx, "A/1", "Storage.getCookies", json.RawMessage(`{"browserContextId":"theirs"}`))
	f.wantCode(err, fault.NotOwner)
	_, err = client.Call(f.ctx, "A/1", "Storage.getCookies", json.RawMessage(`{"browserContextId":"mine"}`))
	f.must(err)
}

func TestADriverHearsChromesOrder(t *testing.T) {
	f := newFixture(t)
	f.seed(store.Session{ID: "a"}, "A")
	f.boot()
	heard, wire := make(chan string, 10), f.chrome.Wire()
	driver, err := f.session("a").Drive(f.ctx, func(event browser.Event) { heard <- event.Method })
	f.must(err)
	defer driver.Close()
	send := func(sessionID, method, params string) {
		driver.Send(sessionID, method, json.RawMessage(params), func(_ json.RawMessage, err error) {
			heard <- method + " " + string(fault.CodeOf(browser.Explain(err)))
		})
	}
	send("", "Target.attachToTarget", `{"targetId":"A","flatten":true}`)
	<-heard
	wire.Hold("CSS.enable")
	wire.Hold("Log.enable")
	send("A/2", "CSS.enable", `{}`)
	send("A/2", "Log.enable", `{}`)
	wire.Await(t, "Log.enable", 1).Refuse("no")
	wire.Emit("A/2", "CSS.fontsUpdated", object{})
	wire.Await(t, "CSS.enable", 1).Reply(object{})
	got := []string{<-heard, <-heard, <-heard}
	if want := []string{"Log.enable cdp_error", "CSS.fontsUpdated", "CSS.enable "}; !slices.Equal(got, want) {
		t.Errorf("heard %q, want %q", got, want)
	}
	wire.Close()
	<-driver.Done()
}

func TestEachListenerHears(t *testing.T) {
	f := newFixture(t)
	f.seed(store.Session{ID: "a"}, "A")
	f.boot()
	s := f.session("a")
	var changes, steps, events, attached [3]atomic.Int32
	for i := range 3 {
		stops := []func(){
			f.OnChange(func() { changes[i].Add(1) }),
			f.OnActivity(func(store.Step) { steps[i].Add(1) }),
			s.Watch(func(browser.Event) { events[i].Add(1) }),
			s.OnAttach(func(Attached) { attached[i].Add(1) }),
		}
		for _, stop := range stops {
			if i == 2 {
				stop()
			}
		}
	}
	f.chrome.Open("POPUP", object{"openerId": "A"})
	f.chrome.Wire().Emit("A/1", "Target.attachedToTarget", object{"sessionId": "F/1", "targetInfo": object{"targetId": "F", "type": "iframe"}})
	_, err := s.Call(f.ctx, "list_tabs", object{})
	f.must(err)
	f.eventually("the popup and the frame have attached", func() bool { return attached[0].Load() == 2 && attached[1].Load() == 2 })
	for name, counts := range map[string]*[3]atomic.Int32{"changes": &changes, "steps": &steps, "events": &events, "attachments": &attached} {
		if counts[0].Load() == 0 || counts[1].Load() == 0 || name != "changes" && counts[2].Load() != 0 {
			t.Errorf("%s: heard %d, %d and, after its stop, %d", name, counts[0].Load(), counts[1].Load(), counts[2].Load())
		}
	}
}

func TestDrivingHoldsASessionAndWatchingDoesNot(t *testing.T) {
	f := newFixture(t)
	f.seed(store.Session{ID: "driven", Settings: store.SessionSettings{IdleSeconds: 0.05}}, "A")
	f.seed(store.Session{ID: "watched", Settings: store.SessionSettings{IdleSeconds: 0.3}}, "B")
	var err error
	f.Manager, err = NewManager(f.ctx, Config{Home: f.home, DB: f.db, Extension: extension{f.chromes, f.taken}})
	f.must(err)
	driven, watched := f.session("driven"), f.session("watched")
	driver, err := driven.Drive(f.ctx, func(browser.Event) {})
	f.must(err)
	defer watched.Watch(func(browser.Event) {})()
	f.Recover(f.ctx)
	<-watched.Done()
	f.must(context.Cause(driven.ctx))
	driver.Close()
	<-driven.Done()
}

func TestADownloadWaitsForItsSessionAcrossDaemons(t *testing.T) {
	f := newFixture(t)
	f.seed(store.Session{ID: "a"}, "A")
	f.seed(store.Session{ID: "b"}, "B")
	f.boot()
	f.chrome.Wire().Emit("", "Browser.downloadWillBegin", object{"guid": "g", "frameId": "A", "suggestedFilename": "report.csv"})
	f.settle(f.session("a"))
	f.boot()
	f.chrome.Wire().Emit("", "Browser.downloadProgress", object{"guid": "g", "state": "completed", "filePath": "/saved/report.csv"})
	f.settle(f.session("a"))
	f.boot()
	_, err := f.session("b").Call(f.ctx, "wait_for_download", object{"timeout": 0.01})
	f.wantCode(err, fault.Timeout)
	got, err := f.session("a").Call(f.ctx, "wait_for_download", object{})
	if err != nil || !strings.Contains(string(got), "/saved/report.csv") {
		t.Errorf("got %s, %v", got, err)
	}
	f.boot()
	_, err = f.session("a").Call(f.ctx, "wait_for_download", object{"timeout": 0.01})
	f.wantCode(err, fault.Timeout)
}

func TestAStoreFailureDoesNotDenyWhatWasDone(t *testing.T) {
	f := newFixture(t)
	f.seed(store.Session{ID: "a"}, "A", "B")
	f.boot()
	s := f.session("a")
	f.db.Close()
	if _, err := s.Call(f.ctx, "close_tab", object{}); err != nil || s.View().CurrentTab != "B" {
		t.Errorf("closing a tab gave %v, and %s is current", err, s.View().CurrentTab)
	}
	var printed strings.Builder
	ctx := settings.With(f.ctx, settings.Caller{Cwd: f.home, Env: os.Environ()})
	result, err := s.Exec(ctx, Script{Source: "import os; print('ran', flush=True); os._exit(1)", Stdout: &printed})
	if err != nil || result.Error == nil || printed.String() != "ran\n" {
		t.Errorf("a script that ended Python printed %q, and gave %+v, %v", printed.String(), result, err)
	}
}
