package act

import (
	"context"
	"errors"
	"time"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/page"
	"github.com/webhelm/webhelm/host/internal/page/world"
	"github.com/webhelm/webhelm/internal/pause"
)

// errInterrupted ends an action that starts over after the person's pause.
var errInterrupted = errors.New("the action was paused")

// actFor is act for steps that together may take up to total. The steps start over after a pause, since
// the person may have changed the page. Meanwhile the tab is theirs: its dialogs and choosers open as usual.
func actFor(ctx context.Context, t *page.Tab, timeout, total time.Duration, steps func(context.Context, *action) error) (Change, error) {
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
		a.tab.Shims.Arm()
		return context.Cause(ctx)
	case !a.sent || a.restartable:
		return errInterrupted
	}
	if a.mark, err = pause.Wait(ctx); err == nil {
		a.tab.Shims.Arm()
	}
	return err
}

// confirmAim comes between aiming and pressing. A monitor that stayed armed would swallow the person's clicks.
func (a *action) confirmAim(target aimed) error {
	if !a.mark.Interrupted() {
		return nil
	}
	target.disarm()
	return world.ErrTryAgain
}

// gripAfterPause is where a drag is taken up again: at the point where it was let go, unless
// its element is no longer there, as one that has sprung back is not.
func gripAfterPause(ctx context.Context, t *page.Tab, source Place, at world.Point) Place {
	if source.Selector != "" {
		box, err := world.BoxOf(ctx, t.Docs.Selector(source.Selector))
		if err != nil || !box.Contains(at) {
			return source
		}
	}
	return Place{X: at.X, Y: at.Y}
}
