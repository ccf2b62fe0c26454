package site

import (
	"context"
	"encoding/json"
	"strings"
	"time"

	"github.com/webhelm/webhelm/host/fault"
)

const (
	pollInterval = 100 * time.Millisecond
	// evalTimeout bounds one look at a page whose script may never yield.
	evalTimeout = 20 * time.Second
)

// Tab drives the visit's current tab with a site's in-page functions, which
// run in an isolated world. It is for one goroutine.
type Tab struct {
	Visit
	script string
	world  int // the execution context that holds the script, or 0
}

// NewTab returns a tab whose Eval calls the functions that a site's inpage.bundle.js exports.
func NewTab(visit Visit, bundle string) *Tab {
	return &Tab{Visit: visit, script: "globalThis.site = (" + bundle + ")(); true"}
}

// Do calls a helper for its effect.
func (t *Tab) Do(ctx context.Context, helper string, args map[string]any) error {
	_, err := t.Page.Call(ctx, helper, args)
	return err
}

// Goto loads a URL.
func (t *Tab) Goto(ctx context.Context, url string) error {
	t.world = 0
	return t.Do(ctx, "goto_url", map[string]any{"url": url})
}

// Click clicks an element once, with trusted input.
func (t *Tab) Click(ctx context.Context, selector string) error {
	return t.Do(ctx, "click", map[string]any{"selector": selector})
}

// CDP makes a DevTools call on the tab.
func (t *Tab) CDP(ctx context.Context, method string, params map[string]any, result any) error {
	reply, err := t.Page.Call(ctx, "cdp", map[string]any{"method": method, "params": params})
	if err != nil || result == nil {
		return err
	}
	return json.Unmarshal(reply, result)
}

// Eval calls an in-page function and decodes what it returns into result. A
// call that a navigation cuts off is made again in the new document.
func (t *Tab) Eval(ctx context.Context, result any, function string, args ...any) error {
	ctx, cancel := WithTimeout(ctx, evalTimeout)
	defer cancel()
	encoded, err := json.Marshal(append([]any{}, args...))
	if err != nil {
		return err
	}
	expression := "site." + function + "(..." + string(encoded) + ")"
	for attempt := 1; ; attempt++ {
		err = t.enter(ctx)
		if err == nil {
			err = t.evaluate(ctx, expression, result)
		}
		if code := fault.CodeOf(err); attempt == 10 || code != fault.CDPError && code != fault.JSError {
			return err
		}
		t.world = 0
		if Pause(ctx, time.Duration(attempt-1)*pollInterval) != nil {
			return err
		}
	}
}

func (t *Tab) enter(ctx context.Context) error {
	if t.world != 0 {
		return nil
	}
	var frames struct {
		FrameTree struct{ Frame struct{ ID string } }
	}
	if err := t.CDP(ctx, "Page.getFrameTree", map[string]any{}, &frames); err != nil {
		return err
	}
	var world struct{ ExecutionContextID int }
	params := map[string]any{"frameId": frames.FrameTree.Frame.ID, "worldName": "webhelm-platform"}
	if err := t.CDP(ctx, "Page.createIsolatedWorld", params, &world); err != nil {
		return err
	}
	t.world = world.ExecutionContextID
	return t.evaluate(ctx, t.script, nil)
}

func (t *Tab) evaluate(ctx context.Context, expression string, result any) error {
	var reply struct {
		Result           struct{ Value json.RawMessage }
		ExceptionDetails *struct {
			Exception struct{ Description string }
		}
	}
	params := map[string]any{"expression": expression, "contextId": t.world, "returnByValue": true}
	if err := t.CDP(ctx, "Runtime.evaluate", params, &reply); err != nil {
		return err
	}
	if reply.ExceptionDetails != nil {
		summary, _, _ := strings.Cut(reply.ExceptionDetails.Exception.Description, "\n")
		return fault.New(fault.JSError, "reading the page failed: %s", summary)
	}
	if result == nil || reply.Result.Value == nil {
		return nil
	}
	return json.Unmarshal(reply.Result.Value, result)
}

// Find waits for an in-page function to name an element, and returns its
// selector, or "" if the time passes first.
func (t *Tab) Find(ctx context.Context, limit time.Duration, function string, args ...any) (string, error) {
	var selector string
	_, err := Poll(ctx, limit, func() (bool, error) {
		err := t.Eval(ctx, &selector, function, args...)
		return selector != "", err
	})
	return selector, err
}

// Unrecognised reports markup that a site's table does not describe.
func Unrecognised(format string, args ...any) *fault.Error {
	return fault.New(fault.UnrecognisedMarkup, format, args...).Then("the site may have changed")
}

// WithScreenshot adds a picture of the page to a failure.
func (v Visit) WithScreenshot(ctx context.Context, err error) *fault.Error {
	failure := fault.From(err)
	if path := v.Screenshot(ctx); path != "" {
		return failure.Then("%s", strings.TrimPrefix(failure.Next+"; see the screenshot "+path, "; "))
	}
	return failure
}

// Poll asks check until it is satisfied or fails. It reports false if the
// limit passes first. Sites hydrate without any event that says they are done.
func Poll(ctx context.Context, limit time.Duration, check func() (bool, error)) (bool, error) {
	start := Now(ctx)
	for {
		if done, err := check(); done || err != nil {
			return done && err == nil, err
		}
		waited := Now(ctx).Sub(start)
		if waited >= limit {
			return false, nil
		}
		// Long waits, for an answer or an upload, slow down to once a second.
		if err := Pause(ctx, min(max(pollInterval, waited/50), time.Second)); err != nil {
			return false, err
		}
	}
}

// Pause waits for the duration, or until ctx ends.
func Pause(ctx context.Context, duration time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(duration):
		return nil
	}
}

// Streak measures how long a value has stayed the same.
type Streak[T comparable] struct {
	value T
	since time.Time
}

// Of notes the current value and returns for how long it has held.
func (s *Streak[T]) Of(value T) time.Duration {
	if s.since.IsZero() || s.value != value {
		s.value, s.since = value, time.Now()
	}
	return time.Since(s.since)
}
