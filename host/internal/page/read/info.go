// Package read gets text, tables, requests, pictures and PDFs from a tab, without giving it input.
package read

import (
	"context"
	"strings"
	"time"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/page"
	"github.com/webhelm/webhelm/host/internal/page/tab"
	"github.com/webhelm/webhelm/host/internal/page/world"
)

type none = world.None

// Clipboard returns what the session has copied in one media type, or "".
func Clipboard(ctx context.Context, t *page.Tab, mediaType string) string {
	return t.Shims.Clipboard.Read(ctx)[mediaType]
}

// Info returns a world.Info, or {dialog} while one is open.
func Info(ctx context.Context, t *page.Tab) (any, error) {
	window, err := windowOf(ctx, t)
	if dialog := t.Dialogs.Open(); fault.CodeOf(err) == fault.DialogOpen && dialog != nil {
		return map[string]*tab.Dialog{"dialog": dialog}, nil
	}
	return window.Info, err
}

// FrameByURL returns the id of a child frame whose address contains part, or "".
func FrameByURL(ctx context.Context, t *page.Tab, part string) (id string, err error) {
	err = t.Run(ctx, tab.DefaultTimeout, func(context.Context) error {
		if found := t.Frames.Matching(func(f *tab.Frame) bool { return f.ID != t.ID() && strings.Contains(f.URL, part) }); len(found) > 0 {
			id = found[0]
		}
		return nil
	})
	return id, err
}

func windowOf(ctx context.Context, t *page.Tab) (window world.Window, err error) {
	err = t.Poll(ctx, tab.DefaultTimeout, func(ctx context.Context) (err error) {
		window, err = world.PageInfo.Call(ctx, t.Docs.Top(), none{})
		return err
	})
	return window, err
}

// Box returns where an element is in the tab's window.
func Box(ctx context.Context, t *page.Tab, selector string, timeout time.Duration) (box world.Box, err error) {
	err = t.Poll(ctx, timeout, func(ctx context.Context) (err error) {
		box, err = world.BoxOf(ctx, t.Docs.Selector(selector))
		return err
	})
	return box, err
}
