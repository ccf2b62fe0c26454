package page

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/mafredri/cdp/protocol/input"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/browser"
)

const (
	// dragThreshold is past the distance at which Chrome and the usual libraries begin a drag.
	dragThreshold = 12
	dragSteps     = 6
	maxWaypoints  = 1000
)

// Place is an end of a drag: an element, or else a point of the window.
type Place struct {
	Selector string
	X, Y     float64
}

func (p Place) String() string {
	if p.Selector == "" {
		return fmt.Sprintf("(%g, %g)", p.X, p.Y)
	}
	return p.Selector
}

func held(kind string, at point) inputEvent {
	buttons := 1
	if kind == "mouseReleased" {
		buttons = 0
	}
	return mouse(kind, at).SetButton(input.MouseButtonLeft).SetButtons(buttons).SetClickCount(1).SetForce(0.5 * float64(buttons))
}

// drag is an action that presses at one place and lets go at another.
type drag struct {
	*action
	// via are the points that are still to be passed.
	via []point
	// at is where the pointer is, and native the data if Chrome's own drag and drop has begun.
	at     point
	native *input.DragData
}

// Drag presses on source, passes the points of via and lets go on target. It uses Chrome's own drag and drop
// where the page does, and pointer events where it does not. In a sortable list it confirms the item's new place.
func (m Mouse) Drag(ctx context.Context, source, target Place, via []Place, timeout time.Duration) (Change, error) {
	if len(via) > maxWaypoints {
		return Change{}, fault.New(fault.TooLarge, "via has %d points", len(via)).Then("give at most %d in one drag", maxWaypoints)
	}
	total := 2*timeout + maxMoves*2*confirmTimeout + time.Duration(len(via))*time.Second
	// leftAt is where a pause made the drag let go.
	var leftAt *point
	return m.tab.actFor(ctx, timeout, total, func(ctx context.Context, a *action) error {
		d := &drag{action: a}
		for _, place := range via {
			d.via = append(d.via, point{place.X, place.Y})
		}
		ends := make([]element, 2)
		for i, place := range append([]Place{source, target}, via...) {
			// Before anything is picked up: a target that is hidden may yet appear, but one that is missing will not.
			var err error
			if place.Selector == "" {
				err = a.checkInWindow(ctx, point{place.X, place.Y})
			} else {
				ends[i].doc, err = a.find(ctx, bySelector(place.Selector), "hold", nil, &ends[i])
			}
			if err != nil {
				return err
			}
		}
		a.tab.root.Send(input.NewSetInterceptDragsArgs(true))
		defer a.tab.root.Send(input.NewSetInterceptDragsArgs(false))
		var inList bool
		if doc := ends[0].doc; doc != nil && doc == ends[1].doc && len(via) == 0 {
			if err := doc.call(ctx, "planMove", args{"source": ends[0].Held, "target": ends[1].Held}, &inList); err != nil {
				return err
			}
		}
		if inList {
			return d.moveInList(ctx, ends[0], target)
		}
		a.restartable = true
		from := source
		if leftAt != nil {
			a.change.Note = "the person paused the session, so the drag was let go on the way and taken up again; check the effect"
			from = m.gripAfterPause(ctx, source, *leftAt)
		}
		err := d.moveFreely(ctx, from, target)
		// Chrome's own drag has been undone, and starts over. Any other goes on from where it got to.
		if errors.Is(err, errInterrupted) && a.sent && d.native == nil {
			leftAt, via = &d.at, via[len(via)-len(d.via):]
		}
		return err
	})
}

func (d *drag) moveFreely(ctx context.Context, source, target Place) error {
	to := aimed{element: element{doc: d.tab.frames.top()}, point: point{target.X, target.Y}}
	if target.Selector != "" {
		to, _ = d.aim(ctx, bySelector(target.Selector), args{}) // it may appear only once the drag has begun
	}
	towards := slices.Concat(d.via, []point{to.point})[0]
	from, err := aimed{point: point{source.X, source.Y}}, error(nil)
	if source.Selector != "" {
		from, err = d.pickUp(ctx, bySelector(source.Selector), towards)
	} else {
		err = d.pickUpAt(ctx, from.point, towards)
	}
	for err == nil && len(d.via) > 0 {
		if err = d.checkpoint(ctx); err == nil {
			err = d.travel(ctx, d.via[0])
			d.via = d.via[1:]
		}
	}
	if err == nil && target.Selector != "" {
		before := to
		err = retry(ctx, d.timeout, func() (err error) {
			to, err = d.aim(ctx, bySelector(target.Selector), args{})
			if mayPass(err) && before.Held != "" && !from.Scrolled {
				to, err = before, nil // the dragged element or its ghost now covers it
			}
			return err
		})
	}
	if err != nil {
		d.abandon()
		return err
	}
	report, err := d.letGo(ctx, to)
	return cmp.Or(err, d.judge(report, target))
}

// judge reports on a drag whose effect is not known in advance.
func (d *drag) judge(report pointerReport, target Place) error {
	switch {
	case report.replaced:
	case d.native != nil && !report.Dropped && !report.Moved:
		return fault.New(fault.InputRejected, "%s does not take that drop", target).Then("drop on the zone that the page offers")
	case d.native == nil && !report.Mutated && !report.OnCanvas:
		d.change.Note = "the pointer was dragged there, and nothing in the page's markup changed; check the effect"
	}
	return nil
}

// abandon lets go where the pointer is, which is all that can be done to put things back.
func (d *drag) abandon() {
	if d.sent {
		d.tab.root.Send(browser.InputCancelDragging)
		d.tab.root.Send(held("mouseReleased", d.at))
	}
}

// pickUp presses on an element and moves a little.
func (d *drag) pickUp(ctx context.Context, where locator, towards point) (from aimed, err error) {
	var report pointerReport
	err = retry(ctx, d.timeout, func() (err error) {
		from, err = d.aim(ctx, where, args{"enabled": true, "monitor": true, "dragging": true})
		if err != nil {
			return err
		}
		if err := d.confirmAim(from); err != nil {
			return err
		}
		defer d.disarm(from)
		if err := d.lift(ctx, from.point, towards); err != nil {
			return err
		}
		report, err = d.judgePress(ctx, from)
		if err != nil || report.Missed == "" {
			return err
		}
		d.abandon()
		d.sent = false
		return &obstacle{Code: fault.Unstable, Cause: "what was to be dragged moved from under the pointer", Next: "try again when the page has come to rest"}
	})
	if err != nil {
		return from, err
	}
	return from, d.awaitNative(ctx, report)
}

func (d *drag) pickUpAt(ctx context.Context, from, towards point) error {
	top := d.tab.frames.top()
	if err := top.call(ctx, "watchDrop", nil, nil); err != nil {
		return err
	}
	if err := d.checkpoint(ctx); err != nil {
		return err
	}
	if err := d.lift(ctx, from, towards); err != nil {
		return err
	}
	report, err := d.settle(ctx, element{doc: top})
	return cmp.Or(err, d.awaitNative(ctx, report))
}

func (d *drag) lift(ctx context.Context, from, towards point) error {
	d.at, d.native = from, nil
	d.tab.effects.update(func(e *effects) { e.dragData = nil })
	if err := d.dispatch(ctx, mouse("mouseMoved", from), held("mousePressed", from)); err != nil {
		return err
	}
	angle, distance := math.Atan2(towards.Y-from.Y, towards.X-from.X), math.Hypot(towards.Y-from.Y, towards.X-from.X)
	for _, step := range []float64{dragThreshold / 2, dragThreshold} {
		if distance > 0 {
			step = min(step, distance)
		}
		d.at = point{from.X + step*math.Cos(angle), from.Y + step*math.Sin(angle)}
		if err := d.dispatch(ctx, held("mouseMoved", d.at)); err != nil {
			return err
		}
	}
	return nil
}

func (d *drag) awaitNative(ctx context.Context, report pointerReport) (err error) {
	if report.DragStarted {
		err = d.tab.changes.await(ctx, func() bool { return d.tab.effects.get().dragData != nil })
	}
	d.native = d.tab.effects.get().dragData
	return err
}

// travel moves in steps, each of which waits for a frame, as libraries that measure as they go need.
func (d *drag) travel(ctx context.Context, to point) error {
	from := d.at
	if d.native != nil {
		d.at = to
		return d.dispatch(ctx, input.NewDispatchDragEventArgs("dragEnter", to.X, to.Y, *d.native), input.NewDispatchDragEventArgs("dragOver", to.X, to.Y, *d.native))
	}
	steps := min(dragSteps, math.Ceil(math.Hypot(to.X-from.X, to.Y-from.Y)/dragThreshold))
	for step := 1.0; step <= steps; step++ {
		d.at = point{from.X + (to.X-from.X)*step/steps, from.Y + (to.Y-from.Y)*step/steps}
		if err := d.dispatch(ctx, held("mouseMoved", d.at)); err != nil {
			return err
		}
	}
	return nil
}

func (d *drag) letGo(ctx context.Context, to aimed) (report pointerReport, err error) {
	if d.native != nil {
		return dropData(ctx, d.action, to, d.native)
	}
	defer d.disarm(to)
	err = to.doc.call(ctx, "watchDrop", args{"held": to.Held}, nil)
	if err == nil {
		err = d.travel(ctx, to.point)
	}
	// Some libraries look at the pointer on a timer, and some move their items only when the last move has ended.
	for range 2 {
		if err == nil {
			err = cmp.Or(d.dispatch(ctx, held("mouseMoved", to.point)), to.doc.call(ctx, "awaitStill", nil, nil))
		}
	}
	if err != nil {
		d.abandon()
		return report, err
	}
	if err := d.dispatch(ctx, held("mouseReleased", to.point)); err != nil {
		return report, err
	}
	return d.settle(ctx, to.element)
}

// dropData offers data at a point, and lets go only if the page takes it there.
func dropData(ctx context.Context, a *action, to aimed, data *input.DragData) (report pointerReport, err error) {
	event := func(kind string) inputEvent { return input.NewDispatchDragEventArgs(kind, to.X, to.Y, *data) }
	defer a.tab.root.Send(held("mouseReleased", to.point))
	defer a.disarm(to)
	if err := to.doc.call(ctx, "watchDrop", args{"held": to.Held}, nil); err != nil {
		return report, err
	}
	for _, kind := range []string{"dragEnter", "dragOver", "dragOver"} {
		if err := a.dispatch(ctx, event(kind)); err != nil {
			return report, err
		}
		if err := to.doc.call(ctx, "awaitStill", nil, &report); err != nil {
			return report, err
		}
	}
	if !report.TakesDrop {
		err = a.dispatch(ctx, event("dragCancel"))
	} else if err = a.dispatch(ctx, event("drop")); err == nil {
		err = ignoreGone(a.callAfterInput(ctx, to.doc, "awaitDrop", nil, nil))
	}
	if err != nil {
		return report, err
	}
	report, err = a.settle(ctx, to.element)
	report.Dropped = report.Dropped || report.replaced
	return report, err
}
