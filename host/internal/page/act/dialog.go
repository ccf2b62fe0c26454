package act

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/browser"
	"github.com/webhelm/webhelm/host/internal/page"
	"github.com/webhelm/webhelm/host/internal/page/tab"
	"github.com/webhelm/webhelm/host/internal/page/trace"
	"github.com/webhelm/webhelm/internal/pause"
)

// HandleDialog answers the open dialog, and reports what the page did next.
func HandleDialog(ctx context.Context, t *page.Tab, accept bool, text *string, timeout time.Duration) (Change, error) {
	// A dialog that a timer or a request opens may be a moment behind the action that led to it.
	var dialog *tab.Dialog
	err := pause.Repeat(ctx, func(ctx context.Context) error {
		return t.AwaitFor(ctx, min(timeout, tab.AnnounceTimeout), func() bool {
			dialog = t.Dialogs.Open()
			return dialog != nil
		})
	})
	if errors.Is(err, context.DeadlineExceeded) {
		return Change{}, fault.New(fault.NoDialog, "the page shows no dialog").Then("for one drawn by the page itself, click its button")
	}
	if err != nil {
		return Change{}, browser.Explain(err)
	}
	defer t.Settle.NoteStep()()
	a := newAction(t, timeout)
	trace.From(ctx).NoteSending()
	tab.GateOf(ctx).NoteInput(t.Tab)
	if err := t.AnswerDialog(dialog, accept, *cmp.Or(text, &dialog.DefaultPrompt)).Wait(ctx, nil); err != nil {
		return Change{}, browser.Explain(browser.Cause(ctx, err))
	}
	err = t.Run(ctx, timeout, func(ctx context.Context) error {
		_, err := a.flushIn(ctx, t.Docs.Top())
		return err
	})
	if code := fault.CodeOf(err); err != nil && code != fault.DialogOpen && code != fault.TabGone {
		return Change{}, err
	}
	return a.follow(ctx, timeout)
}
