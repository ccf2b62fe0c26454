package page

import (
	"context"
	"errors"
	"time"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/internal/pause"
)

var (
	// errInterrupted ends an action that starts over after the person's pause.
	errInterrupted = errors.New("the action was paused")
	// errAimAgain repeats an attempt whose aim is older than a pause.
	errAimAgain = errors.New("the action was paused after it had aimed")
)

// actFor is act for steps that together may take up to total. The steps start over after a pause, since
// the person may have changed the page. Meanwhile the tab is theirs: its dialogs and choosers open as usual.
func (t *Tab) actFor(ctx context.Context, timeout, total time.Duration, steps func(context.Context, *action) error) (Change, error) {
	sent := false
	for {
		change, err := actOnce(ctx, t, timeout, total, func(ctx context.Context, a *action) error {
			defer func() { sent = sent || a.sent }()
			return steps(ctx, a)
		})
		if errors.Is(err, errInterrupted) {
			if _, err = pause.Wait(ctx); err == nil {
				continue
			}
		}
		if sent && fault.CodeOf(err) == fault.Paused {
			err = fault.New(fault.Paused, "the person paused this session after some or all of the input was sent").
				Then("when they have pressed Resume, look() before you repeat it")
		}
		return change, err
	}
}

// checkpoint comes before each input, and before each search that may scroll or move the focus.
// After a pause the action starts over. If that would send input twice, it waits here and goes on.
func (a *action) checkpoint(ctx context.Context) (err error) {
	switch {
	case !a.mark.Interrupted():
		a.tab.links.hold()
		a.tab.clipboard.shim.hold()
		return context.Cause(ctx)
	case !a.sent || a.restartable:
		return errInterrupted
	}
	if a.mark, err = pause.Wait(ctx); err == nil {
		a.tab.links.hold()
		a.tab.clipboard.shim.hold()
	}
	return err
}

// confirmAim comes between aiming and pressing. A monitor that stayed armed would swallow the person's clicks.
func (a *action) confirmAim(target aimed) error {
	if !a.mark.Interrupted() {
		return nil
	}
	a.disarm(target)
	return errAimAgain
}

// watch is read for a wait, which leaves the tab alone during a pause and starts again after it.
func (w Waiter) watch(ctx context.Context, timeout time.Duration, work func(context.Context) error) error {
	return pause.Repeat(ctx, func(ctx context.Context) error { return w.tab.read(ctx, timeout, work) })
}

// gripAfterPause is where a drag is taken up again: at the point where it was let go, unless
// its element is no longer there, as one that has sprung back is not.
func (m Mouse) gripAfterPause(ctx context.Context, source Place, at point) Place {
	if source.Selector != "" {
		box, err := m.WindowBox(ctx, source.Selector, 0)
		if err != nil || at.X < box.X || at.Y < box.Y || at.X > box.X+box.Width || at.Y > box.Y+box.Height {
			return source
		}
	}
	return Place{X: at.X, Y: at.Y}
}
