package tab

import (
	"context"
	"errors"
	"time"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/browser"
	"github.com/webhelm/webhelm/internal/pause"
)

const (
	// DefaultTimeout bounds a helper that has no timeout of its own.
	DefaultTimeout = 10 * time.Second
	// FrameTimeout is how long a frame may keep the rest of its page waiting.
	FrameTimeout = 3 * time.Second
	// answerGrace is how long past its timeout a call may still be answered.
	answerGrace = time.Second
)

// ErrDocumentGone means that a navigation, or the frame's removal, overtook a call.
var ErrDocumentGone = errors.New("the document is gone")

// errNoAnswer ends an operation whose page stopped answering.
var errNoAnswer = errors.New("the page did not answer")

// Run gives work a page that is awake, is not blocked and has told of its frames.
// Work gets a little longer than timeout to hear from the page.
func (t *Tab) Run(ctx context.Context, timeout time.Duration, work func(context.Context) error) error {
	return t.run(ctx, timeout, func() time.Duration { return MaxBusy }, t.withFrames(work))
}

// RunScript is Run for a caller's own script, which is terminated at its timeout however short that is.
// If the page was busy before, the script never began, and the page's own gets its time.
func (t *Tab) RunScript(ctx context.Context, timeout time.Duration, work func(context.Context) error) error {
	if timeout >= MaxBusy {
		return t.Run(ctx, timeout, work)
	}
	before := t.probeRenderers()[t.root]
	return t.run(ctx, timeout, func() time.Duration {
		if IsSilent(ctx, before.call, 0) {
			return MaxBusy
		}
		return 0
	}, t.withFrames(work))
}

func (t *Tab) withFrames(work func(context.Context) error) func(context.Context) error {
	return func(ctx context.Context) error {
		if err := browser.WaitAll(ctx, t.setup...); err != nil && browser.AsCDPError(err) == nil {
			return err
		}
		return work(ctx)
	}
}

// RunRaw is Run for a raw CDP call. It does not wait for the frames, since the call may be what frees a stuck page.
func (t *Tab) RunRaw(ctx context.Context, timeout time.Duration, work func(context.Context) error) error {
	return t.run(ctx, timeout, func() time.Duration { return MaxBusy }, work)
}

// run asks maxBusy, if the page falls silent, how long its script may have gone on before it is terminated.
func (t *Tab) run(ctx context.Context, timeout time.Duration, maxBusy func() time.Duration, work func(context.Context) error) error {
	if err := GateOf(ctx).Blocker(t); err != nil {
		return err
	}
	ctx, done := t.Dialogs.WhileUsable(ctx)
	defer done()
	if ctx.Err() != nil {
		return browser.Explain(context.Cause(ctx))
	}
	defer t.KeepAwake()()
	limited, cancel := pause.WithLimit(ctx, 0, timeout+answerGrace, errNoAnswer)
	defer cancel()
	defer t.keepProbing(limited)()
	err := work(limited)
	switch {
	case err == nil:
		return nil
	case errors.Is(context.Cause(limited), errNoAnswer) && (errors.Is(err, errNoAnswer) || errors.Is(err, context.DeadlineExceeded)):
		return t.explainSilence(ctx, timeout, maxBusy())
	case ctx.Err() != nil:
		err = context.Cause(ctx)
	case errors.Is(err, ErrDocumentGone):
		err = fault.New(fault.NotFound, "the page was replaced during the call").Then("try again")
	}
	return browser.Explain(err)
}

// Watch is Run for work that sends no input. It leaves the tab alone during a pause, and starts again after it.
func (t *Tab) Watch(ctx context.Context, timeout time.Duration, work func(context.Context) error) error {
	return pause.Repeat(ctx, func(ctx context.Context) error { return t.Run(ctx, timeout, work) })
}

// Await checks condition after each change to any part of the tab, until it is true or the tab is detached.
func (t *Tab) Await(ctx context.Context, condition func() bool) error {
	return t.changes.await(ctx, condition)
}

// AwaitFor is Await that fails with context.DeadlineExceeded after timeout.
func (t *Tab) AwaitFor(ctx context.Context, timeout time.Duration, condition func() bool) error {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	return t.Await(ctx, condition)
}
