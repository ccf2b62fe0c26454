package page

import (
	"context"
	"encoding/json"
	"errors"
	"math"
	"time"

	"github.com/webhelm/webhelm/host/fault"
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
	return mouse(kind, at, map[string]any{"button": "left", "buttons": buttons, "clickCount": 1})
}

// Drag presses on source and lets go on target, by Chrome's own drag and drop
// where the page uses it, and by pointer events where it does not.
func (t *Tab) Drag(ctx context.Context, source, target string, timeout time.Duration) (Change, error) {
	return t.actFor(ctx, timeout, 2*timeout+confirmTimeout, func(ctx context.Context, a *action) error {
		var towards aimed
		// Before anything is picked up: a target that is hidden may yet appear, but one that is missing will not.
		if err := a.retry(ctx, timeout, func() (err error) {
			_, err = a.onElement(ctx, target, "hold", nil, nil)
			if err == nil {
				towards, _ = a.aim(ctx, target, args{})
			}
			return err
		}); err != nil {
			return err
		}
		a.root.SendNamed("Input.setInterceptDrags", map[string]bool{"enabled": true})
		defer a.root.SendNamed("Input.setInterceptDrags", map[string]bool{"enabled": false})
		from, native, err := a.pickUp(ctx, source, towards.point)
		if err != nil {
			return err
		}
		var to aimed
		if err = a.retry(ctx, timeout, func() (err error) {
			to, err = a.aimDrop(ctx, target, towards, from)
			return err
		}); err != nil {
			a.root.SendNamed("Input.cancelDragging", nil)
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
	to, err := a.aim(ctx, selector, args{})
	var blocked *obstacle
	if errors.As(err, &blocked) && !blocked.Final && before.Held != "" && !from.Scrolled {
		return before, nil
	}
	return to, err
}

// pickUp presses and moves a little. It returns the data if Chrome's own drag began.
func (a *action) pickUp(ctx context.Context, selector string, towards point) (from aimed, native json.RawMessage, err error) {
	var report pointerReport
	err = a.retry(ctx, a.timeout, func() (err error) {
		if from, err = a.aim(ctx, selector, args{"enabled": true, "guard": true, "dragging": true}); err != nil {
			return err
		}
		defer a.disarm(from)
		angle := math.Atan2(towards.Y-from.Y, towards.X-from.X)
		if err := a.input(ctx, mouse("mouseMoved", from.point, nil), held("mousePressed", from.point)); err != nil {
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
		a.unsend()
		return &obstacle{Code: fault.Unstable, Cause: selector + " moved from under the pointer", Next: "try again when the page has come to rest"}
	})
	if err == nil && report.DragStarted {
		err = a.await(ctx, func() bool { native = a.after.dragData; return native != nil })
	}
	return from, native, err
}

// drop offers data to the target, and lets go only if the page takes it there.
func (a *action) drop(ctx context.Context, selector string, to aimed, data json.RawMessage) error {
	event := func(kind string) inputEvent {
		return inputEvent{"Input.dispatchDragEvent", map[string]any{"type": kind, "x": to.X, "y": to.Y, "data": data}}
	}
	defer a.root.SendNamed("Input.dispatchMouseEvent", held("mouseReleased", to.point).params)
	defer a.disarm(to)
	if err := a.call(ctx, to.doc, "watchDrop", args{"held": to.Held}, nil); err != nil {
		return err
	}
	var report pointerReport
	for _, kind := range []string{"dragEnter", "dragOver", "dragOver"} {
		if err := a.input(ctx, event(kind)); err != nil {
			return err
		}
		if err := a.call(ctx, to.doc, "settle", args{"keep": true}, &report); err != nil {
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
	if err := a.call(ctx, to.doc, "watchDrop", args{"held": to.Held}, nil); err != nil {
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
