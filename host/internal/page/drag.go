package page

import (
	"context"
	"math"
	"time"

	"github.com/mafredri/cdp/protocol/input"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/browser"
)

const (
	// dragThreshold is past the distance at which Chrome and the usual libraries begin a drag.
	dragThreshold = 12
	dragSteps     = 6
)

func held(kind string, at point) inputEvent {
	buttons := 1
	if kind == "mouseReleased" {
		buttons = 0
	}
	return mouse(kind, at).SetButton(input.MouseButtonLeft).SetButtons(buttons).SetClickCount(1)
}

// Drag presses on source and lets go on target, by Chrome's own drag and drop
// where the page uses it, and by pointer events where it does not.
func (m Mouse) Drag(ctx context.Context, source, target string, timeout time.Duration) (Change, error) {
	return m.tab.actFor(ctx, timeout, 2*timeout+confirmTimeout, func(ctx context.Context, a *action) error {
		var towards aimed
		// Before anything is picked up: a target that is hidden may yet appear, but one that is missing will not.
		if err := retry(ctx, timeout, func() (err error) {
			_, err = a.tab.finder.on(ctx, bySelector(target), "hold", nil, nil)
			if err == nil {
				towards, _ = a.aim(ctx, bySelector(target), args{})
			}
			return err
		}); err != nil {
			return err
		}
		a.tab.root.Send(input.NewSetInterceptDragsArgs(true))
		defer a.tab.root.Send(input.NewSetInterceptDragsArgs(false))
		from, native, err := a.pickUp(ctx, source, towards.point)
		if err != nil {
			return err
		}
		var to aimed
		if err = retry(ctx, timeout, func() (err error) {
			to, err = a.aimDrop(ctx, target, towards, from)
			return err
		}); err != nil {
			a.tab.root.Send(browser.InputCancelDragging)
			_ = a.input(ctx, held("mouseReleased", from.point)) // putting it back is all that can be done
			return err
		}
		if native != nil {
			return a.drop(ctx, target, to, native)
		}
		return a.carry(ctx, from, to)
	})
}

// aimDrop falls back on where the target was, since the dragged element or its ghost may now cover it.
func (a *action) aimDrop(ctx context.Context, selector string, before, from aimed) (aimed, error) {
	to, err := a.aim(ctx, bySelector(selector), args{})
	if mayPass(err) && before.Held != "" && !from.Scrolled {
		return before, nil
	}
	return to, err
}

// pickUp presses and moves a little. It returns the data if Chrome's own drag began.
func (a *action) pickUp(ctx context.Context, selector string, towards point) (from aimed, native *input.DragData, err error) {
	var report pointerReport
	err = retry(ctx, a.timeout, func() (err error) {
		if from, err = a.aim(ctx, bySelector(selector), args{"enabled": true, "monitor": true, "dragging": true}); err != nil {
			return err
		}
		defer a.disarm(from)
		angle := math.Atan2(towards.Y-from.Y, towards.X-from.X)
		if err := a.input(ctx, mouse("mouseMoved", from.point), held("mousePressed", from.point)); err != nil {
			return err
		}
		for _, distance := range []float64{dragThreshold / 2, dragThreshold} {
			if err := a.input(ctx, held("mouseMoved", point{from.X + distance*math.Cos(angle), from.Y + distance*math.Sin(angle)})); err != nil {
				return err
			}
		}
		if report, err = a.judgePress(ctx, from); err != nil || report.Missed == "" {
			return err
		}
		_ = a.input(ctx, held("mouseReleased", from.point)) // the next attempt meets any failure again
		a.sent = false
		return &obstacle{Code: fault.Unstable, Cause: selector + " moved from under the pointer", Next: "try again when the page has come to rest"}
	})
	if err == nil && report.DragStarted {
		err = a.tab.changes.await(ctx, func() bool { return a.tab.effects.get().dragData != nil })
		native = a.tab.effects.get().dragData
	}
	return from, native, err
}

// drop offers data to the target, and lets go only if the page takes it there.
func (a *action) drop(ctx context.Context, selector string, to aimed, data *input.DragData) error {
	event := func(kind string) inputEvent { return input.NewDispatchDragEventArgs(kind, to.X, to.Y, *data) }
	defer a.tab.root.Send(held("mouseReleased", to.point))
	defer a.disarm(to)
	if err := to.doc.call(ctx, "watchDrop", args{"held": to.Held}, nil); err != nil {
		return err
	}
	var report pointerReport
	for _, kind := range []string{"dragEnter", "dragOver", "dragOver"} {
		if err := a.input(ctx, event(kind)); err != nil {
			return err
		}
		if err := to.doc.call(ctx, "settle", args{"keep": true}, &report); err != nil {
			return err
		}
	}
	if report.TakesDrop {
		if err := a.input(ctx, event("drop")); err != nil {
			return err
		}
		if err := a.callAfterInput(ctx, to.doc, "awaitDrop", nil, &report); err != nil || report.Dropped {
			return ignoreGone(err)
		}
	} else if err := a.input(ctx, event("dragCancel")); err != nil {
		return err
	}
	return fault.New(fault.InputRejected, "%s does not take that drop", selector).Then("drop on the zone that the page offers")
}

// carry moves in steps, each of which waits for a frame, as libraries that measure as they go need.
func (a *action) carry(ctx context.Context, from, to aimed) error {
	if err := to.doc.call(ctx, "watchDrop", args{"held": to.Held}, nil); err != nil {
		return err
	}
	defer a.disarm(to)
	for step := 1.0; step <= dragSteps+1; step++ {
		share := min(step/dragSteps, 1)
		if err := a.input(ctx, held("mouseMoved", point{from.X + (to.X-from.X)*share, from.Y + (to.Y-from.Y)*share})); err != nil {
			return err
		}
	}
	if err := a.input(ctx, held("mouseReleased", to.point)); err != nil {
		return err
	}
	var report struct{ Mutated bool }
	err := a.callAfterInput(ctx, to.doc, "settle", nil, &report)
	if err == nil && !report.Mutated {
		a.change.Note = "the pointer was dragged there, and nothing in the page's markup changed; check the effect"
	}
	return ignoreGone(err)
}
