package browser_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/mafredri/cdp/protocol/input"
	"github.com/mafredri/cdp/protocol/page"
	"github.com/mafredri/cdp/protocol/runtime"
	"github.com/mafredri/cdp/protocol/target"
	"go.uber.org/goleak"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/browser"
	"github.com/webhelm/webhelm/host/internal/browser/browsertest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

var errDropped = errors.New("the line dropped")

func connect(t *testing.T) (*browsertest.Browser, *browser.Conn) {
	chrome := browsertest.New()
	conn := browser.NewConn(chrome, func(error) error { return errDropped })
	t.Cleanup(func() { conn.Close(errors.New("the test ended")) })
	return chrome, conn
}

// drain returns once the reader has handled all that Chrome sent before.
func drain(t *testing.T, conn *browser.Conn) {
	t.Helper()
	if err := conn.Browser().Send(browser.BrowserGetVersion).Wait(t.Context(), nil); err != nil {
		t.Fatal(err)
	}
}

func TestPipelinedCallsLeaveInOrder(t *testing.T) {
	chrome, conn := connect(t)
	var calls []*browser.Pending
	for i := range 200 {
		calls = append(calls, conn.Channel("tab").Send(input.NewInsertTextArgs(fmt.Sprint(i))))
	}
	if err := browser.WaitAll(t.Context(), calls...); err != nil {
		t.Fatal(err)
	}
	for i := range calls {
		call := chrome.Await(t, "Input.insertText", i+1)
		if want := fmt.Sprintf(`{"text":"%d"}`, i); string(call.Params) != want || call.SessionID != "tab" {
			t.Fatalf("call %d was %s on %q", i, call.Params, call.SessionID)
		}
	}
}

func TestReorderedRepliesReachTheirCallers(t *testing.T) {
	chrome, conn := connect(t)
	chrome.Hold("Runtime.evaluate")
	first := conn.Channel("a").Send(runtime.NewEvaluateArgs("1"))
	chrome.Await(t, "Runtime.evaluate", 1)
	second := make(chan string)
	go func() {
		reply, _ := conn.Channel("b").Typed().Runtime.Evaluate(t.Context(), runtime.NewEvaluateArgs("2"))
		second <- reply.Result.Type
	}()
	chrome.Await(t, "Runtime.evaluate", 2).Reply(runtime.EvaluateReply{Result: runtime.RemoteObject{Type: "second"}})
	if got := <-second; got != "second" {
		t.Errorf("the typed call got %q", got)
	}
	chrome.Await(t, "Runtime.evaluate", 1).Reply(runtime.EvaluateReply{Result: runtime.RemoteObject{Type: "first"}})
	var reply runtime.EvaluateReply
	if err := first.Wait(t.Context(), &reply); err != nil || reply.Result.Type != "first" {
		t.Errorf("the pipelined call got %+v, %v", reply, err)
	}
}

// eachWay makes the same call through the typed client and through Send.
func eachWay(t *testing.T, test func(*testing.T, func(context.Context, *browser.Channel) error)) {
	t.Run("typed", func(t *testing.T) {
		test(t, func(ctx context.Context, ch *browser.Channel) error {
			return browser.Cause(ctx, ch.Typed().Page.Reload(ctx, page.NewReloadArgs()))
		})
	})
	t.Run("pipelined", func(t *testing.T) {
		test(t, func(ctx context.Context, ch *browser.Channel) error {
			return ch.Send(page.NewReloadArgs()).Wait(ctx, nil)
		})
	})
}

func TestARefusalNamesItsMethod(t *testing.T) {
	eachWay(t, func(t *testing.T, reload func(context.Context, *browser.Channel) error) {
		chrome, conn := connect(t)
		chrome.Handle("Page.reload", func(call *browsertest.Call) { call.Refuse("Not now") })
		if got := browser.Explain(reload(t.Context(), conn.Channel("tab"))).Error(); got != "cdp_error: Page.reload: Not now" {
			t.Errorf("got %q", got)
		}
	})
}

func TestAnUnansweredCallEndsWithItsReason(t *testing.T) {
	errLeft := errors.New("the caller left")
	for name, want := range map[string]error{"drop": errDropped, "detach": browser.ErrDetached, "cancel": errLeft} {
		t.Run(name, func(t *testing.T) {
			eachWay(t, func(t *testing.T, reload func(context.Context, *browser.Channel) error) {
				chrome, conn := connect(t)
				ctx, cancel := context.WithCancelCause(t.Context())
				defer cancel(nil)
				chrome.Handle("Page.reload", func(*browsertest.Call) {
					switch name {
					case "drop":
						chrome.Close()
					case "detach":
						chrome.Emit("", "Target.detachedFromTarget", map[string]string{"sessionId": "tab"})
					default:
						cancel(errLeft)
					}
				})
				channel := conn.Channel("tab")
				for _, when := range []string{"pending", "later"} {
					if err := reload(ctx, channel); !errors.Is(err, want) {
						t.Errorf("the %s call got %v", when, err)
					}
				}
			})
		})
	}
	if code := fault.CodeOf(browser.Explain(browser.ErrDetached)); code != fault.TabGone {
		t.Errorf("a detachment is %s", code)
	}
}

func TestListenersHearEventsInOrderWithReplies(t *testing.T) {
	chrome, conn := connect(t)
	tab := conn.Channel("tab")
	var heard []string
	tab.Listen(func(browser.Event) { panic("a faulty listener") })
	stop := browser.On(tab, func(event *page.NavigatedWithinDocumentReply) { heard = append(heard, event.URL) })
	tab.Listen(func(event browser.Event) { heard = append(heard, event.Method) })
	chrome.Handle("Page.reload", func(call *browsertest.Call) {
		chrome.Emit("tab", "Page.navigatedWithinDocument", map[string]string{"url": "#before"})
		chrome.Emit("another", "Page.navigatedWithinDocument", map[string]string{"url": "#foreign"})
		call.Reply(struct{}{})
		chrome.Emit("tab", "Page.navigatedWithinDocument", map[string]string{"url": "#stopped"})
	})
	browser.Then(tab, page.NewReloadArgs(), func(*struct{}, error) {
		heard = append(heard, "reply")
		stop()
	})
	drain(t, conn)
	if want := []string{"#before", "Page.navigatedWithinDocument", "reply", "Page.navigatedWithinDocument"}; !slices.Equal(heard, want) {
		t.Errorf("heard %q", heard)
	}
}

func TestAFieldOfAnotherTypeSparesTheRestOfAnEventAndFailsAReply(t *testing.T) {
	chrome, conn := connect(t)
	var created target.Info
	browser.On(conn.Browser(), func(event *target.CreatedReply) { created = event.TargetInfo })
	chrome.Emit("", "Target.targetCreated", map[string]any{"targetInfo": map[string]any{"attached": "perhaps", "url": "about:blank"}})
	chrome.Handle("Target.createTarget", func(call *browsertest.Call) { call.Reply(map[string]int{"targetId": 7}) })
	err := conn.Browser().Send(target.NewCreateTargetArgs("")).Wait(t.Context(), &target.CreateTargetReply{})
	if err == nil || created.URL != "about:blank" {
		t.Errorf("the reply gave %v, and the event %+v", err, created)
	}
}
