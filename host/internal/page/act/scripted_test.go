package act

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/mafredri/cdp/protocol/dom"
	"go.uber.org/goleak"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/browser"
	"github.com/webhelm/webhelm/host/internal/browser/browsertest"
	"github.com/webhelm/webhelm/host/internal/page"
	"github.com/webhelm/webhelm/host/internal/page/tab"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

type object = map[string]any

// onScriptedTab runs test on a fake clock. Prepare may script the browser before the tab is attached.
func onScriptedTab(t *testing.T, prepare func(*browsertest.Browser), test func(*testing.T, *browsertest.Browser, *page.Tab)) {
	synctest.Test(t, func(t *testing.T) {
		chrome := browsertest.New()
		chrome.Handle("Target.attachToTarget", func(call *browsertest.Call) { call.Reply(object{"sessionId": "root"}) })
		chrome.Handle("Page.getFrameTree", func(call *browsertest.Call) {
			call.Reply(object{"frameTree": object{"frame": object{"id": "tab", "url": "https://shop.test/"}}})
		})
		if prepare != nil {
			prepare(chrome)
		}
		conn := browser.NewConn(chrome, func(err error) error { return err })
		defer conn.Close(errors.New("the test ended"))
		attached, err := page.Attach(t.Context(), conn, "tab", page.Config{Config: tab.Config{OnEvent: func(browser.Event) {}}})
		if err != nil {
			t.Fatal(err)
		}
		defer attached.Detach(errors.New("the test ended"))
		synctest.Wait()
		test(t, chrome, attached)
	})
}

func TestABlockedLoadFailsOnlyItsOwnNavigation(t *testing.T) {
	notAllowed := fault.New(fault.HostNotAllowed, "elsewhere.test is not allowed")
	for blocked, want := range map[string]fault.Code{"earlier": "", "own": fault.HostNotAllowed} {
		onScriptedTab(t, nil, func(t *testing.T, chrome *browsertest.Browser, attached *page.Tab) {
			chrome.Hold("Page.reload")
			result := make(chan error)
			go func() {
				_, err := Reload(t.Context(), attached, false, time.Minute)
				result <- err
			}()
			reload := chrome.Await(t, "Page.reload", 1)
			for _, load := range [][2]string{{"earlier", "differentDocument"}, {"own", "reload"}} {
				chrome.Emit("root", "Page.frameStartedNavigating", object{"frameId": "tab", "loaderId": load[0], "navigationType": load[1]})
				synctest.Wait()
				if load[0] == blocked {
					attached.NoteBlocked(tab.BlockedLoad{Err: notAllowed, LoaderID: blocked})
				}
			}
			reload.Reply(object{})
			synctest.Wait()
			chrome.Emit("root", "Page.frameNavigated", object{"frame": object{"id": "tab", "loaderId": "own", "url": "https://shop.test/"}})
			chrome.Emit("root", "Page.loadEventFired", object{})
			if err := <-result; fault.CodeOf(err) != want {
				t.Errorf("with the %s load blocked, reload gave %v", blocked, err)
			}
		})
	}
}

func TestSilenceIsBlamedOnItsCause(t *testing.T) {
	for want, unanswered := range map[string][]string{
		"browser_unreachable: the browser itself": {"Runtime.evaluate", "Browser.getVersion"},
		"a dialog in another tab":                 {"Runtime.evaluate"},
		"a dialog from before the daemon started": {"Runtime.evaluate", "Page.enable"},
	} {
		onScriptedTab(t, func(chrome *browsertest.Browser) {
			for _, method := range unanswered {
				chrome.Hold(method)
			}
		}, func(t *testing.T, chrome *browsertest.Browser, attached *page.Tab) {
			_, err := Evaluate(t.Context(), attached, "1", "", tab.MaxBusy)
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("want %q, got %v", want, err)
			}
			if fault.CodeOf(err) == fault.BrowserUnreachable && len(chrome.Calls("Runtime.terminateExecution")) > 0 {
				t.Error("a script would be terminated when the browser resumes")
			}
		})
	}
}

func TestRawCDPCanGiveTheFileChooserBack(t *testing.T) {
	const method = "Page.setInterceptFileChooserDialog"
	onScriptedTab(t, nil, func(t *testing.T, chrome *browsertest.Browser, attached *page.Tab) {
		intercepts := func() bool {
			synctest.Wait()
			calls := chrome.Calls(method)
			return strings.Contains(string(calls[len(calls)-1].Params), "true")
		}
		attached.Yield(method, json.RawMessage(`{"enabled":true}`))
		attached.KeepAwake()()
		time.Sleep(time.Minute)
		if !intercepts() {
			t.Error("dozing took away the caller's interception")
		}
		release := attached.KeepAwake()
		if swallowed := attached.Yield(method, json.RawMessage(`{"enabled":false}`)); !swallowed || !intercepts() {
			t.Error("an agent's click could open a chooser on the person's screen")
		}
		release()
		time.Sleep(time.Minute)
		if intercepts() {
			t.Error("the person never got the chooser back")
		}
	})
}

func TestASlowResolveKeepsNobodyElsePastTheirDeadline(t *testing.T) {
	onScriptedTab(t, nil, func(t *testing.T, chrome *browsertest.Browser, attached *page.Tab) {
		chrome.Hold("DOM.resolveNode")
		nodes := []dom.BackendNodeID{7}
		go func() { _, _, _ = attached.Docs.Top().Resolve(t.Context(), nodes) }()
		chrome.Await(t, "DOM.resolveNode", 1)
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		if _, _, err := attached.Docs.Top().Resolve(ctx, nodes); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("got %v", err)
		}
	})
}

func TestAFrameTakesThoseBelowItAlong(t *testing.T) {
	onScriptedTab(t, nil, func(t *testing.T, chrome *browsertest.Browser, attached *page.Tab) {
		pending := func() bool { return len(attached.Network.Matching((*tab.Request).Awaited)) > 0 }
		attach := func(on, session, id, parent string) {
			chrome.Emit(on, "Target.attachedToTarget", object{"sessionId": session, "targetInfo": object{"targetId": id, "type": "iframe", "parentFrameId": parent}})
		}
		attach("root", "outer", "A", "tab")
		attach("outer", "inner", "B", "A")
		chrome.Emit("inner", "Network.requestWillBeSent", object{"requestId": "1", "request": object{"url": "https://ads.test/"}})
		synctest.Wait()
		if !attached.HasTarget("B") || attached.Docs.Of("B").Parent().FrameID != "A" || !pending() {
			t.Fatal("the inner frame was not followed")
		}
		chrome.Emit("root", "Target.detachedFromTarget", object{"sessionId": "outer"})
		synctest.Wait()
		if attached.HasTarget("B") || attached.HasChannel("inner") || pending() {
			t.Error("the inner frame, or its request, outlived the outer")
		}
	})
}

func TestOneStringCanBeTooLarge(t *testing.T) {
	_, err := valueOf(deepValue{Type: "string", Value: json.RawMessage(`"` + strings.Repeat("x", maxValueBytes) + `"`)})
	if fault.CodeOf(err) != fault.TooLarge {
		t.Errorf("got %v", err)
	}
}
