package page

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/webhelm/webhelm/host/fault"
)

// Info is the page's address, title, window, scroll position and size.
type Info struct {
	URL   string  `json:"url"`
	Title string  `json:"title"`
	W     float64 `json:"w"`
	H     float64 `json:"h"`
	SX    float64 `json:"sx"`
	SY    float64 `json:"sy"`
	PW    float64 `json:"pw"`
	PH    float64 `json:"ph"`
}

// Info returns an Info, or {dialog} while one is open.
func (t *Tab) Info(ctx context.Context) (any, error) {
	var info Info
	err := t.poll(ctx, readTimeout, func(ctx context.Context) error { return t.call(ctx, t.top(), "pageInfo", nil, &info) })
	if dialog := t.openDialog(); fault.CodeOf(err) == fault.DialogOpen && dialog != nil {
		return map[string]*Dialog{"dialog": dialog}, nil
	}
	return info, err
}

// poll is read and retry together.
func (t *Tab) poll(ctx context.Context, timeout time.Duration, attempt func(context.Context) error) error {
	return t.read(ctx, timeout, func(ctx context.Context) error {
		return t.retry(ctx, timeout, func() error { return attempt(ctx) })
	})
}

// Text returns an element's visible text, that of its shadow roots and frames included.
func (t *Tab) Text(ctx context.Context, selector string, timeout time.Duration) (text string, err error) {
	err = t.poll(ctx, timeout, func(ctx context.Context) error {
		if _, err := t.findClosedRoots(ctx); err != nil {
			return err
		}
		doc, err := t.documentFor(ctx, selector)
		if err == nil {
			_, err = t.tellFrames(ctx, doc)
		}
		var found struct{ Text string }
		if err == nil {
			_, err = t.onVisibleElement(ctx, selector, "text", nil, &found)
		}
		if err == nil {
			text, err = t.spliceText(ctx, found.Text)
		}
		return err
	})
	return text, err
}

// spliceText replaces each frame's id, which stands between two marks, with the frame's text.
func (t *Tab) spliceText(ctx context.Context, text string) (string, error) {
	parts := strings.Split(text, frameMark)
	var frames []string
	for i := 1; i < len(parts); i += 2 {
		frames = append(frames, parts[i])
	}
	texts, err := inFrames(ctx, t, frames, func(ctx context.Context, doc *document) (string, error) {
		var found struct{ Text string }
		_, err := t.tellFrames(ctx, doc)
		if err == nil {
			err = t.call(ctx, doc, "pageText", nil, &found)
		}
		if err != nil {
			return "", err
		}
		return t.spliceText(ctx, found.Text)
	})
	for i, inner := range texts {
		parts[2*i+1] = inner
	}
	return strings.Join(parts, ""), err
}

// expect waits until an operation meets no obstacle in some frame that is shown.
func (t *Tab) expect(ctx context.Context, timeout time.Duration, operation string, given args) error {
	return t.poll(ctx, timeout, func(ctx context.Context) error {
		err := t.expectIn(ctx, t.top(), operation, given)
		var blocked *obstacle
		if !errors.As(err, &blocked) || blocked.Final {
			return err
		}
		if found, censusErr := t.findClosedRoots(ctx); censusErr != nil {
			return censusErr
		} else if found {
			return t.expectIn(ctx, t.top(), operation, given)
		}
		return err
	})
}

func (t *Tab) expectIn(ctx context.Context, doc *document, operation string, given args) error {
	unmet := t.call(ctx, doc, operation, given, nil)
	var blocked *obstacle
	if !errors.As(unmet, &blocked) || blocked.Final {
		return unmet
	}
	children, err := t.tellFrames(ctx, doc)
	if err != nil || len(children) == 0 {
		return cmp.Or(err, unmet)
	}
	var own surveyed
	if err := t.call(ctx, doc, "survey", args{"selector": ":root", "frames": children}, &own); err != nil {
		return err
	}
	met, err := inFrames(ctx, t, own.ShownFrames, func(ctx context.Context, child *document) (bool, error) {
		return t.expectIn(ctx, child, operation, given) == nil, nil
	})
	if err != nil || slices.Contains(met, true) {
		return err
	}
	return unmet
}

// WaitForText waits until the page shows text, however its white space falls.
func (t *Tab) WaitForText(ctx context.Context, text string, timeout time.Duration) error {
	return t.expect(ctx, timeout, "expectText", args{"text": text})
}

// WaitForElement waits until something matches selector.
func (t *Tab) WaitForElement(ctx context.Context, selector string, visible bool, timeout time.Duration) error {
	return t.expect(ctx, timeout, "expectElement", args{"selector": selector, "visible": visible})
}

// waitUntil waits for a condition on the tab's state, which holds checks under its lock.
func (t *Tab) waitUntil(ctx context.Context, timeout time.Duration, unmet func() error, holds func() bool) error {
	return t.read(ctx, timeout, func(ctx context.Context) error {
		patience, cancel := context.WithTimeout(ctx, timeout)
		defer cancel()
		if err := t.await(patience, holds); !errors.Is(err, context.DeadlineExceeded) {
			return err
		}
		return unmet()
	})
}

// WaitForURL waits until the address matches and its document is parsed, and returns the address.
func (t *Tab) WaitForURL(ctx context.Context, pattern string, timeout time.Duration) (url string, err error) {
	err = t.waitUntil(ctx, timeout, func() error {
		return fault.New(fault.Timeout, "after %s the address is %.200s, which does not match %q", timeout, url, pattern).
			Then("give a part of the address, or a pattern with *")
	}, func() bool {
		url = t.frames[t.id].url
		return matchesURL(url, pattern) && t.load.stage >= parsed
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
		if _, url, found = strings.Cut(url, part); !found {
			return false
		}
	}
	return strings.HasSuffix(url, parts[len(parts)-1])
}

// WaitForLoad waits until the document and its subresources have loaded.
func (t *Tab) WaitForLoad(ctx context.Context, timeout time.Duration) error {
	began := time.Now()
	unmet := func() error { return fault.New(fault.Timeout, "the page is still loading after %s", timeout) }
	if err := t.waitUntil(ctx, timeout, unmet, func() bool { return !t.load.started }); err != nil {
		return err
	}
	// The page is asked, because a popup's load may have begun before the tab was attached.
	return t.poll(ctx, max(timeout-time.Since(began), 0), func(ctx context.Context) error {
		return t.call(ctx, t.top(), "expectLoaded", nil, nil)
	})
}

// FrameByURL returns the id of a child frame whose address holds part, or "".
func (t *Tab) FrameByURL(ctx context.Context, part string) (id string, err error) {
	err = t.read(ctx, readTimeout, func(context.Context) error {
		t.mu.Lock()
		defer t.mu.Unlock()
		for _, child := range t.frames {
			if child.id != t.id && strings.Contains(child.url, part) && (id == "" || child.id < id) {
				id = child.id
			}
		}
		return nil
	})
	return id, err
}
