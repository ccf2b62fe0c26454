package page

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/mafredri/cdp/protocol/input"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/browser"
	"github.com/webhelm/webhelm/internal/pause"
)

// confirmTimeout is how long a page may take to show the effect of an input.
const confirmTimeout = 1500 * time.Millisecond

// action is one turn at the tab's input. One goroutine uses it.
type action struct {
	tab     *Tab
	timeout time.Duration
	before  loadState
	// sent is true once input has left, after which nothing is tried again.
	sent   bool
	change Change
	// mark is when the action last knew that it was not paused.
	mark pause.Mark
	// restartable is set by steps that can start over after some of their input has left.
	restartable bool
}

func (t *Tab) takeTurn(ctx context.Context) (release func(), err error) {
	if t.turn.Acquire(ctx, 1) != nil {
		return nil, context.Cause(ctx)
	}
	end := t.recent.noteAction()
	return func() {
		end()
		t.turn.Release(1)
	}, nil
}

// newAction forgets the effects of the last one.
func (t *Tab) newAction(timeout time.Duration) *action {
	t.effects.reset()
	return &action{tab: t, timeout: timeout, before: t.loads.mark()}
}

// act runs an action's steps, and then waits for what they set off.
func (t *Tab) act(ctx context.Context, timeout time.Duration, steps func(context.Context, *action) error) (Change, error) {
	return t.actFor(ctx, timeout, timeout, steps)
}

// actOnce is one attempt of actFor.
func actOnce(ctx context.Context, t *Tab, timeout, total time.Duration, steps func(context.Context, *action) error) (Change, error) {
	mark, err := pause.Wait(ctx)
	if err != nil {
		return Change{}, err
	}
	release, err := t.takeTurn(ctx)
	if err != nil {
		return Change{}, err
	}
	defer release()
	a := t.newAction(timeout)
	a.mark = mark
	err = t.read(ctx, total, func(ctx context.Context) error { return steps(ctx, a) })
	traceOf(ctx).reach(Preparing)
	if a.sent {
		traceOf(ctx).reach(Acted)
	}
	switch code := fault.CodeOf(err); {
	case !a.sent && err != nil:
		return Change{}, err
	case code == fault.TabGone:
		a.change.TabClosed = true
		return a.change, nil
	case code == fault.PageUnresponsive || code == fault.Timeout && t.loads.pendingURL() == "":
		failure := fault.From(err)
		return Change{}, fault.New(code, "the input was sent, and then %s", failure.Cause).Then("%s", failure.Next)
	case code == fault.Timeout:
		timeout = 0
	case err != nil && code != fault.DialogOpen:
		return Change{}, err
	}
	return a.follow(ctx, timeout)
}

// inputEvent is the arguments of one of the Input domain's commands.
type inputEvent any

// input is dispatch once no pause stands in the way. Its events leave no key or button down.
func (a *action) input(ctx context.Context, events ...inputEvent) error {
	if err := a.tab.links.beforeInput(ctx); err != nil {
		return err
	}
	if err := a.checkpoint(ctx); err != nil {
		return err
	}
	return a.dispatch(ctx, events...)
}

// dispatch sends events in order and waits until the page has handled them all.
func (a *action) dispatch(ctx context.Context, events ...inputEvent) error {
	a.sent = true
	a.tab.prompts.hold()
	a.tab.timers.hold()
	a.tab.clipboard.shim.hold()
	calls := make([]*browser.Pending, len(events))
	for i, event := range events {
		calls[i] = a.tab.root.Send(event)
		if key, isKey := event.(*input.DispatchKeyEventArgs); isKey {
			if slices.Contains([]string{"PageDown", "PageUp", "Home", "End"}, orZero(key.Key)) {
				a.tab.recent.noteScrolling()
			}
			a.tab.recent.noteTyping()
		}
	}
	return browser.WaitAll(ctx, calls...)
}

func (a *action) inputAndSettle(ctx context.Context, doc *document, events ...inputEvent) error {
	if err := a.input(ctx, events...); err != nil {
		return err
	}
	_, err := a.settle(ctx, element{doc: doc})
	return err
}

// find waits for an element to exist, runs an operation on it and decodes its value, which may be nil.
func (a *action) find(ctx context.Context, where locator, operation string, given args, value any) (doc *document, err error) {
	err = retry(ctx, a.timeout, func() (err error) {
		if err := a.checkpoint(ctx); err != nil {
			return err
		}
		doc, err = a.tab.finder.on(ctx, where, operation, given, value)
		return err
	})
	return doc, err
}

// script runs an operation that itself sends events to the page, and so counts as input.
func (a *action) script(ctx context.Context, target element, operation string, given args, value any) error {
	if err := a.checkpoint(ctx); err != nil {
		return err
	}
	a.sent = true
	a.tab.prompts.hold()
	a.tab.timers.hold()
	given["selector"] = target.Held
	return asFault(a.callAfterInput(ctx, target.doc, operation, given, value))
}

// callAfterInput is call for a document that the input may be replacing.
func (a *action) callAfterInput(ctx context.Context, doc *document, operation string, given args, value any) error {
	doc.tookInput.Store(true)
	ctx, done := a.tab.untilReplaced(ctx, doc)
	defer done()
	return doc.call(ctx, operation, given, value)
}

// untilReplaced ends with errDocumentGone as soon as a navigation has begun, since Chrome holds calls back during one.
func (t *Tab) untilReplaced(ctx context.Context, doc *document) (context.Context, func()) {
	racing, cancel := context.WithCancelCause(ctx)
	go func() {
		if t.changes.await(racing, func() bool { return t.loads.get().started || !doc.isCurrent() }) == nil {
			cancel(errDocumentGone)
		}
	}()
	return racing, func() { cancel(nil) }
}

// pointerReport is what the in-page pointer monitor saw.
type pointerReport struct {
	Pressed, PressedUnseen, Hovered, Unclicked, Downloads bool
	Missed                                                string
	// These are about a drag. Moved says that the dragged element went to another place in the document.
	DragStarted, TakesDrop, Dropped, Mutated, Moved, OnCanvas bool
	DroppedFiles                                              int
	// replaced is true when the input made the document go away.
	replaced bool
}

// settle lets the page run what the input queued, and accepts the element's new label.
func (a *action) settle(ctx context.Context, target element) (report pointerReport, err error) {
	err = a.callAfterInput(ctx, target.doc, "settle", args{"held": target.Held}, &report)
	if errors.Is(err, errDocumentGone) {
		return pointerReport{replaced: true}, nil
	}
	return report, err
}
