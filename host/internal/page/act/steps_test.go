package act

import (
	"context"
	"encoding/json"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/mafredri/cdp/protocol/input"

	"github.com/webhelm/webhelm/host/internal/browser/browsertest"
	"github.com/webhelm/webhelm/host/internal/page"
	"github.com/webhelm/webhelm/host/internal/page/world"
)

func TestACancelledSlideReleasesTheButton(t *testing.T) {
	const method = "Input.dispatchMouseEvent"
	// The events are a move to the thumb, the press, and two moves. The call is cancelled while one has no answer.
	for unanswered, wantX := range map[int]float64{2: 10, 3: 60, 4: 110} {
		onScriptedTab(t, nil, func(t *testing.T, chrome *browsertest.Browser, attached *page.Tab) {
			chrome.Hold(method)
			ctx, cancel := context.WithCancel(t.Context())
			result := make(chan error)
			go func() { result <- newAction(attached, time.Second).slideBy(ctx, world.Point{X: 10, Y: 20}, 100, 0) }()
			for nth := 1; nth < unanswered; nth++ {
				chrome.Await(t, method, nth).Reply(object{})
			}
			chrome.Await(t, method, unanswered)
			cancel()
			if err := <-result; !errors.Is(err, context.Canceled) {
				t.Errorf("got %v", err)
			}
			synctest.Wait()
			calls := chrome.Calls(method)
			var last input.DispatchMouseEventArgs
			if err := json.Unmarshal(calls[len(calls)-1].Params, &last); err != nil {
				t.Fatal(err)
			}
			if len(calls) != unanswered+1 || last.Type != "mouseReleased" || last.X != wantX {
				t.Errorf("cancelled at event %d, the last of %d events was %s at x=%g", unanswered, len(calls), last.Type, last.X)
			}
		})
	}
}
