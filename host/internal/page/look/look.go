package look

import (
	"context"
	"fmt"
	"time"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/page"
	"github.com/webhelm/webhelm/host/internal/page/tab"
	"github.com/webhelm/webhelm/host/internal/page/trace"
	"github.com/webhelm/webhelm/host/internal/page/view"
	"github.com/webhelm/webhelm/host/internal/page/world"
	"github.com/webhelm/webhelm/internal/bounded"
)

// Options narrow a look.
type Options struct {
	Find, Within string
	// All shows the whole page again, and spends the whole budget on it.
	All      bool
	MaxChars int
	Timeout  time.Duration
}

// sight is what the in-page code saw of one document.
type sight struct {
	Lines    []view.Line
	Messages []string
	// Alerts are for the record of the step before.
	Alerts []string `json:",omitzero"`
	// Gone has the start of each part that earlier looks passed over, and that has left the page.
	Gone  []string `json:",omitzero"`
	Title string
	// Blocked is true when the lines are only those of a dialog or an overlay. Covered is true under one that shows nothing.
	Blocked, Covered bool `json:",omitzero"`
}

// Look waits for what the last actions began, and returns what a person would see now.
// After the first look at a document it gives only what differs.
func Look(ctx context.Context, t *page.Tab, options Options) (string, error) {
	busy, err := t.Settle.BeforeLook(ctx, options.Timeout)
	var seen sight
	var top *world.Document
	if err == nil && t.Loads.PendingURL() != "" { // Chrome answers no call until the document comes
		return fmt.Sprintf("! still %s after %s; look() again", busy, options.Timeout), nil
	}
	if err == nil {
		top, err = walk(ctx, t, options.Within, "", func(ctx context.Context, w walker, scope world.Scope) (err error) {
			given := lookArgs{Whole: options.Find != ""}
			if options.Find == "" && options.Within == "" {
				t.History.Lock()
				given.Room, given.Fresh = options.MaxChars, options.All || t.History.Of(scope.Start.Doc.Number).Page == nil
				t.History.Unlock()
			}
			seen, err = w.look(ctx, scope, given)
			return err
		})
	}
	if dialog := t.Dialogs.Open(); fault.CodeOf(err) == fault.DialogOpen && dialog != nil {
		return fmt.Sprintf("! %s dialog %q: answer with handle_dialog(True) or handle_dialog(False)", dialog.Type, bounded.Text(dialog.Message, 300)), nil
	}
	if err != nil {
		return "", err
	}
	trace.From(ctx).NotePage(seen.Alerts)
	blotLines(t, seen.Lines)
	report := lookReport{tab: t, options: options, seen: seen, top: top}
	if busy != "" {
		report.notice("after %s, still going on: %s", options.Timeout, busy)
	}
	for _, note := range append(t.Settle.TakeBroken(ctx), tab.GateOf(ctx).Notes(t.Tab)...) {
		report.notice("%s", note)
	}
	t.History.Lock()
	defer t.History.Unlock()
	report.addFailures(t.History.LookedAt)
	text := report.write(&t.History)
	t.History.LookedAt = time.Now()
	return text, nil
}

type lookArgs struct {
	// Whole is for a search. It also lays out text that the page cuts short, and what lies behind a dialog.
	Whole bool `json:"whole"`
	// Room is the budget in characters, and Fresh says that there is no earlier look to compare with.
	Room  int  `json:"room,omitzero"`
	Fresh bool `json:"fresh"`
}

var lookAtDocument = world.DefineWalk[lookArgs, sight]("look")

// look returns the lines of one document, with those of its frames spliced in.
func (w walker) look(ctx context.Context, scope world.Scope, given lookArgs) (sight, error) {
	seen, err := lookAtDocument.Call(ctx, w.Walk, scope, given)
	if err != nil {
		return sight{}, err
	}
	read := func(scope world.Scope) ([]view.Line, error) {
		inner, err := w.look(ctx, scope, lookArgs{Whole: given.Whole})
		seen.Messages = append(seen.Messages, inner.Messages...)
		return inner.Lines, err
	}
	seen.Lines, err = w.spliceFrames(ctx, seen.Lines, read, func(frameID string, err error) string {
		switch {
		case w.tab.Frames.Frame(frameID).URL == "":
			return "not loaded; scroll_into_view() it"
		case err != nil:
			return "not readable now"
		}
		return "empty"
	})
	return seen, err
}
