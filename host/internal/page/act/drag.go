package act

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
	"github.com/webhelm/webhelm/host/internal/page"
	"github.com/webhelm/webhelm/host/internal/page/keys"
	"github.com/webhelm/webhelm/host/internal/page/tab"
	"github.com/webhelm/webhelm/host/internal/page/world"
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

// leftButton is a press, a release, or a move with the button down.
func leftButton(kind string, at world.Point) keys.Event {
	buttons := 1
	if kind == "mouseReleased" {
		buttons = 0
	}
	return mouse(kind, at).SetButton(input.MouseButtonLeft).SetButtons(buttons).SetClickCount(1).SetForce(0.5 * float64(buttons))
}

var (
	watchDrop  = world.Define[handleArgs, none]("watchDrop")
	awaitStill = world.Define[none, *pointerReport]("awaitStill")
	awaitDrop  = world.Define[none, none]("awaitDrop")
)

// drag is an action that presses at one place and lets go at another.
type drag struct {
	*action
	// via are the points that are still to be passed.
	via []world.Point
	// at is where the pointer is, and native the data if Chrome's own drag and drop has begun.
	at     world.Point
	native *input.DragData
}

// Drag presses on source, passes the points of via and lets go on target. It uses Chrome's own drag and drop
// where the page does, and pointer events where it does not. In a sortable list it confirms the item's new place.
func Drag(ctx context.Context, t *page.Tab, source, target Place, via []Place, timeout time.Duration) (Change, error) {
	if len(via) > maxWaypoints {
		return Change{}, fault.New(fault.TooLarge, "via has %d points", len(via)).Then("give at most %d in one drag", maxWaypoints)
	}
	total := 2*timeout + maxMoves*2*confirmTimeout + time.Duration(len(via))*time.Second
	// leftAt is where a pause made the drag let go.
	var leftAt *world.Point
	return actFor(ctx, t, timeout, total, func(ctx context.Context, a *action) error {
		d := &drag{action: a}
		for _, place := range via {
			d.via = append(d.via, world.Point{X: place.X, Y: place.Y})
		}
		ends := make([]world.Handle, 2)
		for i, place := range append([]Place{source, target}, via...) {
			// Before anything is picked up: a target that is hidden may yet appear, but one that is missing will not.
			var err error
			if place.Selector == "" {
				err = a.checkInWindow(ctx, world.Point{X: place.X, Y: place.Y})
			} else {
				ends[i], err = a.find(ctx, place.Selector)
			}
			if err != nil {
				return err
			}
		}
		a.tab.Channel().Send(input.NewSetInterceptDragsArgs(true))
		defer a.tab.Channel().Send(input.NewSetInterceptDragsArgs(false))
		var inList bool
		if doc := ends[0].Doc; doc != nil && doc == ends[1].Doc && len(via) == 0 {
			var err error
			if inList, err = planMove.Call(ctx, doc, moveArgs{ends[0].ID, ends[1].ID}); err != nil {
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
			from = gripAfterPause(ctx, t, source, *leftAt)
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
	to := aimed{Handle: world.Handle{Doc: d.tab.Docs.Top()}, Point: world.Point{X: target.X, Y: target.Y}}
	if target.Selector != "" {
		to, _ = d.aim(ctx, d.tab.Docs.Selector(target.Selector), aimArgs{}) // it may appear only once the drag has begun
	}
	towards := slices.Concat(d.via, []world.Point{to.Point})[0]
	from, err := aimed{Point: world.Point{X: source.X, Y: source.Y}}, error(nil)
	if source.Selector != "" {
		from, err = d.pickUp(ctx, d.tab.Docs.Selector(source.Selector), towards)
	} else {
		err = d.pickUpAt(ctx, from.Point, towards)
	}
	for err == nil && len(d.via) > 0 {
		if err = d.checkpoint(ctx); err == nil {
			err = d.travel(ctx, d.via[0])
			d.via = d.via[1:]
		}
	}
	if err == nil && target.Selector != "" {
		before := to
		err = world.Retry(ctx, d.timeout, func() (err error) {
			to, err = d.aim(ctx, d.tab.Docs.Selector(target.Selector), aimArgs{})
			if world.MayPass(err) && before.ID != 0 && !from.scrolled {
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
		d.tab.Channel().Send(browser.InputCancelDragging)
		d.tab.Channel().Send(leftButton("mouseReleased", d.at))
	}
}

// pickUp presses on an element and moves a little.
func (d *drag) pickUp(ctx context.Context, where world.Locator, towards world.Point) (from aimed, err error) {
	var report pointerReport
	err = world.Retry(ctx, d.timeout, func() (err error) {
		from, err = d.aim(ctx, where, aimArgs{Enabled: true, Monitor: true, Dragging: true})
		if err != nil {
			return err
		}
		if err := d.confirmAim(from); err != nil {
			return err
		}
		defer from.disarm()
		if err := d.lift(ctx, from.Point, towards); err != nil {
			return err
		}
		report, err = d.judgePress(ctx, from)
		if err != nil || report.Missed == "" {
			return err
		}
		d.abandon()
		d.sent = false
		return &world.Obstacle{Code: fault.Unstable, Cause: "what was to be dragged moved from under the pointer", Next: "try again when the page has come to rest"}
	})
	if err != nil {
		return from, err
	}
	return from, d.awaitNative(ctx, report)
}

func (d *drag) pickUpAt(ctx context.Context, from, towards world.Point) error {
	top := d.tab.Docs.Top()
	if _, err := watchDrop.Call(ctx, top, handleArgs{}); err != nil {
		return err
	}
	if err := d.checkpoint(ctx); err != nil {
		return err
	}
	if err := d.lift(ctx, from, towards); err != nil {
		return err
	}
	report, err := d.flushIn(ctx, top)
	return cmp.Or(err, d.awaitNative(ctx, report))
}

func (d *drag) lift(ctx context.Context, from, towards world.Point) error {
	d.at, d.native = from, nil
	d.tab.Effects.Update(func(e *tab.Effects) { e.DragData = nil })
	if err := d.dispatch(ctx, mouse("mouseMoved", from), leftButton("mousePressed", from)); err != nil {
		return err
	}
	angle, distance := math.Atan2(towards.Y-from.Y, towards.X-from.X), math.Hypot(towards.Y-from.Y, towards.X-from.X)
	for _, step := range []float64{dragThreshold / 2, dragThreshold} {
		if distance > 0 {
			step = min(step, distance)
		}
		d.at = world.Point{X: from.X + step*math.Cos(angle), Y: from.Y + step*math.Sin(angle)}
		if err := d.dispatch(ctx, leftButton("mouseMoved", d.at)); err != nil {
			return err
		}
	}
	return nil
}

func (d *drag) awaitNative(ctx context.Context, report pointerReport) (err error) {
	if report.DragStarted {
		err = d.tab.Await(ctx, func() bool { return d.tab.Effects.Get().DragData != nil })
	}
	d.native = d.tab.Effects.Get().DragData
	return err
}

// travel moves in steps, each of which waits for a frame, as libraries that measure as they go need.
func (d *drag) travel(ctx context.Context, to world.Point) error {
	from := d.at
	if d.native != nil {
		d.at = to
		return d.dispatch(ctx, input.NewDispatchDragEventArgs("dragEnter", to.X, to.Y, *d.native), input.NewDispatchDragEventArgs("dragOver", to.X, to.Y, *d.native))
	}
	steps := min(dragSteps, math.Ceil(math.Hypot(to.X-from.X, to.Y-from.Y)/dragThreshold))
	for step := 1.0; step <= steps; step++ {
		d.at = world.Point{X: from.X + (to.X-from.X)*step/steps, Y: from.Y + (to.Y-from.Y)*step/steps}
		if err := d.dispatch(ctx, leftButton("mouseMoved", d.at)); err != nil {
			return err
		}
	}
	return nil
}

func (d *drag) letGo(ctx context.Context, to aimed) (report pointerReport, err error) {
	if d.native != nil {
		return dropData(ctx, d.action, to, d.native)
	}
	defer to.disarm()
	_, err = watchDrop.Call(ctx, to.Doc, handleArgs{to.ID})
	if err == nil {
		err = d.travel(ctx, to.Point)
	}
	// Some libraries look at the pointer on a timer, and some move their items only when the last move has ended.
	for range 2 {
		if err == nil {
			err = cmp.Or(d.dispatch(ctx, leftButton("mouseMoved", to.Point)), errorOf(awaitStill.Call(ctx, to.Doc, none{})))
		}
	}
	if err != nil {
		d.abandon()
		return report, err
	}
	if err := d.dispatch(ctx, leftButton("mouseReleased", to.Point)); err != nil {
		return report, err
	}
	return d.flush(ctx, to.Handle)
}

// dropData offers data at a point, and lets go only if the page takes it there.
func dropData(ctx context.Context, a *action, to aimed, data *input.DragData) (report pointerReport, err error) {
	event := func(kind string) keys.Event { return input.NewDispatchDragEventArgs(kind, to.X, to.Y, *data) }
	defer a.tab.Channel().Send(leftButton("mouseReleased", to.Point))
	defer to.disarm()
	if _, err := watchDrop.Call(ctx, to.Doc, handleArgs{to.ID}); err != nil {
		return report, err
	}
	for _, kind := range []string{"dragEnter", "dragOver", "dragOver"} {
		if err := a.dispatch(ctx, event(kind)); err != nil {
			return report, err
		}
		seen, err := awaitStill.Call(ctx, to.Doc, none{})
		if err != nil {
			return report, err
		}
		report = browser.OrZero(seen)
	}
	if !report.TakesDrop {
		err = a.dispatch(ctx, event("dragCancel"))
	} else if err = a.dispatch(ctx, event("drop")); err == nil {
		err = world.IgnoreGone(errorOf(awaitDrop.AfterInput(ctx, to.Doc, none{})))
	}
	if err != nil {
		return report, err
	}
	report, err = a.flush(ctx, to.Handle)
	report.Dropped = report.Dropped || report.replaced
	return report, err
}
