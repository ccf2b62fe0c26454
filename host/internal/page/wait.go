package page

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/internal/pause"
)

// Waiter waits for conditions in a tab.
type Waiter struct{ tab *Tab }

// WaitFor returns the conditions that can be waited for.
func (t *Tab) WaitFor() Waiter { return Waiter{t} }

// Text waits until the page shows text, however its white space falls.
func (w Waiter) Text(ctx context.Context, text string, timeout time.Duration) error {
	return w.expect(ctx, timeout, "expectText", args{"text": text})
}

// Element waits until something matches selector.
func (w Waiter) Element(ctx context.Context, selector string, visible bool, timeout time.Duration) error {
	return w.expect(ctx, timeout, "expectElement", args{"selector": selector, "visible": visible, "tellName": true})
}

// expect waits until an operation meets no obstacle in some frame that is shown.
func (w Waiter) expect(ctx context.Context, timeout time.Duration, operation string, given args) error {
	return w.tab.poll(ctx, timeout, func(ctx context.Context) error {
		unmet := expectIn(ctx, w.tab.frames.top(), operation, given)
		if !mayPass(unmet) {
			return unmet
		}
		found, err := w.tab.finder.findClosedRoots(ctx)
		if err != nil || !found {
			return cmp.Or(err, unmet)
		}
		return expectIn(ctx, w.tab.frames.top(), operation, given)
	})
}

func expectIn(ctx context.Context, doc *document, operation string, given args) error {
	if err := doc.install(ctx); err != nil {
		return err
	}
	selector, _ := given["selector"].(string)
	told, unmet := doc.send(operation, given).wait(ctx, nil)
	if doc == doc.frames.top() { // the other frames are asked side by side
		traceOf(ctx).noteName(selector, told.Name)
	}
	if !mayPass(unmet) {
		return unmet
	}
	children, err := doc.tellFrames(ctx)
	if err != nil || len(children) == 0 {
		return cmp.Or(err, unmet)
	}
	own := surveyed{selector: cmp.Or(selector, ":root")}
	if err := doc.call(ctx, "survey", args{"selector": own.selector, "frames": children}, &own); err != nil {
		return err
	}
	met, err := inFrames(ctx, doc.frames, own.ShownFrames, func(ctx context.Context, child *document) (bool, error) {
		inner := maps.Clone(given)
		inner["selector"] = own.selectorFor(child.frameID)
		return expectIn(ctx, child, operation, inner) == nil, nil
	})
	if err != nil || slices.Contains(met, true) {
		return err
	}
	return unmet
}

// until waits for a condition on the tab's loads.
func (w Waiter) until(ctx context.Context, timeout time.Duration, unmet func() error, holds func(loadState) bool) error {
	return w.watch(ctx, timeout, func(ctx context.Context) error {
		err := w.tab.awaitFor(ctx, timeout, func() bool { return holds(w.tab.loads.get()) })
		if errors.Is(err, context.DeadlineExceeded) {
			return unmet()
		}
		return err
	})
}

// URL waits until the address matches and its document is parsed, and returns the address.
func (w Waiter) URL(ctx context.Context, pattern string, timeout time.Duration) (url string, err error) {
	err = w.until(ctx, timeout, func() error {
		return fault.New(fault.Timeout, "after %s the address is %.200s, which does not match %q", timeout, url, pattern).
			Then("give a part of the address, or a pattern with *")
	}, func(load loadState) bool {
		url = load.url
		return matchesURL(url, pattern) && load.stage >= parsed
	})
	return url, err
}

// matchesURL takes a pattern with no * for a part of the address, and one with * for its end.
func matchesURL(url, pattern string) bool {
	parts := strings.Split(pattern, "*")
	if len(parts) == 1 {
		return strings.Contains(url, pattern)
	}
	for _, part := range parts[:len(parts)-1] {
		var found bool
		_, url, found = strings.Cut(url, part)
		if !found {
			return false
		}
	}
	return strings.HasSuffix(url, parts[len(parts)-1])
}

// Load waits until the document and its subresources have loaded.
func (w Waiter) Load(ctx context.Context, timeout time.Duration) error {
	return pause.Repeat(ctx, func(ctx context.Context) error { return w.load(ctx, timeout) })
}

func (w Waiter) load(ctx context.Context, timeout time.Duration) error {
	began := time.Now()
	unmet := func() error { return fault.New(fault.Timeout, "the page is still loading after %s", timeout) }
	if err := w.until(ctx, timeout, unmet, func(load loadState) bool { return !load.started }); err != nil {
		return err
	}
	// The page is asked, because a popup's load may have begun before the tab was attached.
	return w.tab.poll(ctx, max(timeout-time.Since(began), 0), func(ctx context.Context) error {
		return w.tab.frames.top().call(ctx, "expectLoaded", nil, nil)
	})
}

// NetworkIdle waits until no request has been under way for quiet, counted from the call.
func (w Waiter) NetworkIdle(ctx context.Context, quiet, timeout time.Duration) error {
	t := w.tab
	return w.watch(ctx, timeout, func(ctx context.Context) error {
		limited, cancel := context.WithTimeout(ctx, timeout)
		defer cancel()
		var since time.Time
		idle := func() bool {
			since = t.network.get().lastActivity
			return len(t.network.matching((*Request).awaited)) == 0
		}
		for limited.Err() == nil && t.changes.await(limited, idle) == nil {
			err := t.awaitFor(limited, quiet, func() bool { return t.network.get().lastActivity != since })
			if errors.Is(err, context.DeadlineExceeded) && limited.Err() == nil {
				return nil
			}
		}
		return fault.New(fault.Timeout, "the network was not idle within %s", timeout)
	})
}
