// Package look shows an agent a page with refs for its controls: as a person sees it, or as a snapshot.
package look

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/webhelm/webhelm/host/internal/browser"
	"github.com/webhelm/webhelm/host/internal/page"
	"github.com/webhelm/webhelm/host/internal/page/tab"
	"github.com/webhelm/webhelm/host/internal/page/view"
	"github.com/webhelm/webhelm/host/internal/page/world"
)

// walkTimeout bounds the walk of a page that is known to answer, however large.
const walkTimeout = 2 * time.Minute

// maxWalks is how often a walk begins again because its document was replaced.
const maxWalks = 4

// walker walks one tab's documents.
type walker struct {
	*world.Walk
	tab *page.Tab
}

// walk has visit walk from an element, a frame or else the top document. It returns the top document that it saw.
func walk(ctx context.Context, t *page.Tab, within, frameID string, visit func(context.Context, walker, world.Scope) error) (top *world.Document, err error) {
	for range maxWalks {
		var scope world.Scope
		err = t.Run(ctx, tab.DefaultTimeout, func(ctx context.Context) error {
			return world.Retry(ctx, tab.DefaultTimeout/2, func() (err error) {
				t.AwaitParsed(ctx)
				top = t.Docs.Top()
				start := world.Handle{Doc: cmp.Or(t.Docs.Of(frameID), top)}
				if within != "" {
					_, start, err = world.FindElement.Call(ctx, t.Docs.Selector(within), world.None{})
				}
				if err == nil {
					scope, err = world.NewScope(ctx, start)
				}
				return err
			})
		})
		if err != nil {
			return nil, err
		}
		replaced := false
		err = t.Run(ctx, walkTimeout, func(ctx context.Context) error {
			return t.Docs.Walk(ctx, func(w *world.Walk) error {
				err := visit(ctx, walker{w, t}, scope)
				replaced = errors.Is(err, tab.ErrDocumentGone)
				return world.AsFault(err)
			})
		})
		if !replaced {
			break
		}
	}
	return top, err
}

// blotLines takes secrets out, before lines are searched or cut.
func blotLines(t *page.Tab, lines []view.Line) {
	blotter := t.Typed.ForPage()
	for i, line := range lines {
		lines[i].Text = blotter.Blot(line.Text)
	}
}

// spliceFrames puts the lines that read gives for each frame under the frame's own line.
// If there are none, that line ends with what whyEmpty says, or is left out if it says nothing.
// Frames are read one after another, since they draw their refs from one counter.
func (w walker) spliceFrames(ctx context.Context, lines []view.Line, read func(world.Scope) ([]view.Line, error), whyEmpty func(frameID string, err error) string) ([]view.Line, error) {
	all := make([]view.Line, 0, len(lines))
	for _, line := range lines {
		if line.Frame == "" {
			all = append(all, line)
			continue
		}
		var inner []view.Line
		scope, err := w.enter(ctx, line.Frame)
		if err == nil {
			inner, err = read(scope)
		}
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		if len(inner) == 0 {
			why := whyEmpty(line.Frame, err)
			if why == "" {
				continue
			}
			line.Text += " " + why
		}
		all = append(all, line)
		for _, innerLine := range inner {
			innerLine.Depth += line.Depth + 1
			innerLine.InWindow = innerLine.InWindow && line.InWindow
			all = append(all, innerLine)
		}
	}
	return all, nil
}

// enter prepares the walk of a child frame.
func (w walker) enter(ctx context.Context, frameID string) (world.Scope, error) {
	doc := w.tab.Docs.Of(frameID)
	if doc == nil {
		return world.Scope{}, browser.ErrDetached
	}
	ctx, cancel := context.WithTimeout(ctx, tab.FrameTimeout)
	defer cancel()
	return world.NewScope(ctx, world.Handle{Doc: doc})
}
