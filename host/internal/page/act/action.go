// Package act sends a tab input. An action waits until its element can take the input, sends it,
// confirms the effect and reports what followed, or else fails with the cause.
package act

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/mafredri/cdp/protocol/input"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/browser"
	"github.com/webhelm/webhelm/host/internal/page"
	"github.com/webhelm/webhelm/host/internal/page/keys"
	"github.com/webhelm/webhelm/host/internal/page/settle"
	"github.com/webhelm/webhelm/host/internal/page/tab"
	"github.com/webhelm/webhelm/host/internal/page/trace"
	"github.com/webhelm/webhelm/host/internal/page/world"
	"github.com/webhelm/webhelm/internal/pause"
)

// confirmTimeout is how long a page may take to show the effect of an input.
const confirmTimeout = 1500 * time.Millisecond

// action is one turn at the tab's input. One goroutine uses it.
type action struct {
	tab     *page.Tab
	timeout time.Duration
	before  tab.Load
	// sent is true once input has left, after which nothing is tried again.
	sent   bool
	change Change
	// mark is when the action last knew that it was not paused.
	mark pause.Mark
	// restartable is set by steps that can start over after some of their input has left.
	restartable bool
}

// newAction forgets the effects of the last one.
func newAction(t *page.Tab, timeout time.Duration) *action {
	t.Effects.Reset()
	return &action{tab: t, timeout: timeout, before: t.Loads.Mark()}
}

// act runs an action's steps, and then waits for what they set off.
func act(ctx context.Context, t *page.Tab, timeout time.Duration, steps func(context.Context, *action) error) (Change, error) {
	return actFor(ctx, t, timeout, timeout, steps)
}

// actOnce is one attempt of actFor.
func actOnce(ctx context.Context, t *page.Tab, timeout, total time.Duration, steps func(context.Context, *action) error) (change Change, err error) {
	mark, err := pause.Wait(ctx)
	if err != nil {
		return Change{}, err
	}
	release, err := t.TakeTurn(ctx)
	if err != nil {
		return Change{}, err
	}
	defer release()
	trace.From(ctx).Reach(trace.Preparing)
	unfinished, err := t.Settle.BeforeStep(ctx, timeout)
	if err != nil {
		return Change{}, err
	}
	end := t.Settle.NoteAttempt()
	a := newAction(t, timeout)
	defer func() { end(a.sent || err == nil) }()
	a.mark = mark
	change, err = a.run(ctx, total, steps)
	change.addNote(unfinished)
	return change, settle.Explain(err, unfinished)
}

func (a *action) run(ctx context.Context, total time.Duration, steps func(context.Context, *action) error) (Change, error) {
	t, timeout := a.tab, a.timeout
	err := t.Run(ctx, total, func(ctx context.Context) error { return steps(ctx, a) })
	if a.sent && fault.CodeOf(err) == fault.Timeout {
		err = cmp.Or(t.OutlastScript(ctx), err)
	}
	if a.sent {
		trace.From(ctx).Reach(trace.Acted)
	}
	switch code := fault.CodeOf(err); {
	case !a.sent && err != nil:
		return Change{}, err
	case code == fault.TabGone:
		a.change.TabClosed = true
		return a.change, nil
	case code == fault.PageUnresponsive || code == fault.Timeout && t.Loads.PendingURL() == "":
		failure := fault.From(err)
		return Change{}, fault.New(code, "the input was sent, and then %s", failure.Cause).Then("%s", failure.Next)
	case code == fault.Timeout:
		timeout = 0
	case err != nil && code != fault.DialogOpen:
		return Change{}, err
	}
	return a.follow(ctx, timeout)
}

// input waits out any pause, and then sends events. They must leave no key or button down.
func (a *action) input(ctx context.Context, events ...keys.Event) error {
	if err := a.checkpoint(ctx); err != nil {
		return err
	}
	a.tab.Shims.AwaitArmed(ctx)
	if err := a.checkpoint(ctx); err != nil { // the person may have paused during that wait
		return err
	}
	return a.dispatch(ctx, events...)
}

// noteSending comes just before input leaves.
func (a *action) noteSending(ctx context.Context) {
	a.sent = true
	trace.From(ctx).NoteSending()
	tab.GateOf(ctx).NoteInput(a.tab.Tab)
}

// dispatch sends events in order and waits until the page has handled them all.
func (a *action) dispatch(ctx context.Context, events ...keys.Event) error {
	a.noteSending(ctx)
	a.tab.Shims.Arm()
	calls := make([]*browser.Pending, len(events))
	for i, event := range events {
		calls[i] = a.tab.Channel().Send(event)
		if key, isKey := event.(*input.DispatchKeyEventArgs); isKey {
			if slices.Contains([]string{"PageDown", "PageUp", "Home", "End"}, browser.OrZero(key.Key)) {
				a.tab.Settle.NoteScrolling()
			}
			a.tab.Settle.NoteTyping()
		}
	}
	return browser.WaitAll(ctx, calls...)
}

func (a *action) inputAndFlush(ctx context.Context, doc *world.Document, events ...keys.Event) error {
	if err := a.input(ctx, events...); err != nil {
		return err
	}
	return errorOf(a.flushIn(ctx, doc))
}

// errorOf drops a result that is not needed.
func errorOf[R any](_ R, err error) error { return err }

// waitAndCall waits until an operation on an element meets no obstacle.
func waitAndCall[A, R any](ctx context.Context, a *action, op world.ElementOperation[A, R], where world.Locator, args A) (result R, found world.Handle, err error) {
	err = world.Retry(ctx, a.timeout, func() (err error) {
		if err := a.checkpoint(ctx); err != nil {
			return err
		}
		result, found, err = op.Call(ctx, where, args)
		return err
	})
	return result, found, err
}

// find waits for an element to exist.
func (a *action) find(ctx context.Context, selector string) (world.Handle, error) {
	_, found, err := waitAndCall(ctx, a, world.FindElement, a.tab.Docs.Selector(selector), none{})
	return found, err
}

// sendByScript runs an operation that itself sends events to the page, and so counts as input.
func sendByScript[A, R any](ctx context.Context, a *action, op world.ElementOperation[A, R], target world.Handle, args A) (result R, err error) {
	if err := a.checkpoint(ctx); err != nil {
		return result, err
	}
	if err := target.Check(); err != nil {
		return result, world.AsFault(err)
	}
	a.noteSending(ctx)
	target.Doc.NoteInput()
	ctx, done := target.Doc.UntilReplaced(ctx)
	defer done()
	if result, _, err = op.Call(ctx, target, args); errors.Is(err, tab.ErrDocumentGone) {
		return result, tab.ErrDocumentGone // which may be the effect of those events
	}
	return result, world.AsFault(err)
}

// pointerReport is what the in-page pointer monitor saw.
type pointerReport struct {
	Pressed, PressedUnseen, Hovered, Unclicked, Downloads bool
	// Missed describes the wrong element on which a press landed.
	Missed string
	// These are about a drag. Moved says that the dragged element went to another place in the document.
	DragStarted, TakesDrop, Dropped, Mutated, Moved, OnCanvas bool
	DroppedFiles                                              int
	// replaced is true when the input made the document go away.
	replaced bool
}

type none = world.None

type handleArgs struct {
	Handle world.HandleID `json:"handle"`
}

var flush = world.Define[handleArgs, *pointerReport]("flush")

// flush lets the page run what the input queued, and accepts the element's new label.
func (a *action) flush(ctx context.Context, target world.Handle) (pointerReport, error) {
	report, err := flush.AfterInput(ctx, target.Doc, handleArgs{target.ID})
	if errors.Is(err, tab.ErrDocumentGone) {
		return pointerReport{replaced: true}, nil
	}
	return browser.OrZero(report), err
}

// flushIn is flush for input that was aimed at no one element.
func (a *action) flushIn(ctx context.Context, doc *world.Document) (pointerReport, error) {
	return a.flush(ctx, world.Handle{Doc: doc})
}
