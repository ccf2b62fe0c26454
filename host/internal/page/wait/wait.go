// Package wait waits for what a caller names: a text, an element, an address, a load or an idle network.
package wait

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/page"
	"github.com/webhelm/webhelm/host/internal/page/tab"
	"github.com/webhelm/webhelm/host/internal/page/trace"
	"github.com/webhelm/webhelm/host/internal/page/world"
	"github.com/webhelm/webhelm/internal/bounded"
	"github.com/webhelm/webhelm/internal/pause"
)

type textArgs struct {
	Text string `json:"text"`
}

type selectorArgs struct {
	Selector string `json:"selector"`
	Visible  bool   `json:"visible"`
}

var (
	expectText    = world.Define[textArgs, world.None]("expectText")
	expectElement = world.Define[selectorArgs, world.None]("expectElement", world.Repeatable)
	expectLoaded  = world.Define[world.None, world.None]("expectLoaded")
	refName       = world.Define[selectorArgs, string]("refName")
)

// Text waits until the page shows text, however its white space falls.
func Text(ctx context.Context, t *page.Tab, text string, timeout time.Duration) error {
	return t.Poll(ctx, timeout, func(ctx context.Context) error {
		return t.Docs.Anywhere(ctx, ":root", func(ctx context.Context, doc *world.Document, _ string) error {
			_, err := expectText.Call(ctx, doc, textArgs{text})
			return err
		})
	})
}

// Element waits until something matches selector.
func Element(ctx context.Context, t *page.Tab, selector string, visible bool, timeout time.Duration) error {
	return t.Poll(ctx, timeout, func(ctx context.Context) error {
		if traced := trace.From(ctx); traced.Names[selector] == "" && world.IsRef(selector) {
			name, _ := refName.Call(ctx, t.Docs.Top(), selectorArgs{Selector: selector}) // the check below meets any failure again
			traced.NoteName(selector, name)
		}
		return t.Docs.Anywhere(ctx, selector, func(ctx context.Context, doc *world.Document, selector string) error {
			_, err := expectElement.Call(ctx, doc, selectorArgs{selector, visible})
			return err
		})
	})
}

// until waits for a condition on the tab's loads.
func until(ctx context.Context, t *page.Tab, timeout time.Duration, unmet func() error, condition func(tab.Load) bool) error {
	return t.Watch(ctx, timeout, func(ctx context.Context) error {
		err := t.AwaitFor(ctx, timeout, func() bool { return condition(t.Loads.Get()) })
		if errors.Is(err, context.DeadlineExceeded) {
			return unmet()
		}
		return err
	})
}

// URL waits until the address matches and its document is parsed, and returns the address.
func URL(ctx context.Context, t *page.Tab, pattern string, timeout time.Duration) (url string, err error) {
	err = until(ctx, t, timeout, func() error {
		return fault.New(fault.Timeout, "after %s the address is %s, which does not match %q", timeout, bounded.Text(url, 200), pattern).
			Then("give a part of the address, or a pattern with *")
	}, func(load tab.Load) bool {
		url = load.URL
		return matchesURL(url, pattern) && load.Stage >= tab.Parsed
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
func Load(ctx context.Context, t *page.Tab, timeout time.Duration) error {
	return pause.Repeat(ctx, func(ctx context.Context) error { return load(ctx, t, timeout) })
}

func load(ctx context.Context, t *page.Tab, timeout time.Duration) error {
	began := time.Now()
	unmet := func() error { return fault.New(fault.Timeout, "the page is still loading after %s", timeout) }
	if err := until(ctx, t, timeout, unmet, func(load tab.Load) bool { return !load.Started }); err != nil {
		return err
	}
	// The page is asked, because a popup's load may have begun before the tab was attached.
	return t.Poll(ctx, max(timeout-time.Since(began), 0), func(ctx context.Context) error {
		_, err := expectLoaded.Call(ctx, t.Docs.Top(), world.None{})
		return err
	})
}

// NetworkIdle waits until no request has been under way for quiet, counted from the call.
func NetworkIdle(ctx context.Context, t *page.Tab, quiet, timeout time.Duration) error {
	return t.Watch(ctx, timeout, func(ctx context.Context) error {
		limited, cancel := context.WithTimeout(ctx, timeout)
		defer cancel()
		var since time.Time
		idle := func() bool {
			since = t.Network.Get().LastActivity
			return len(t.Network.Matching((*tab.Request).Awaited)) == 0
		}
		for limited.Err() == nil && t.Await(limited, idle) == nil {
			err := t.AwaitFor(limited, quiet, func() bool { return t.Network.Get().LastActivity != since })
			if errors.Is(err, context.DeadlineExceeded) && limited.Err() == nil {
				return nil
			}
		}
		return fault.New(fault.Timeout, "the network was not idle within %s", timeout)
	})
}
