package page

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/webhelm/webhelm/host/fault"
)

type point struct{ X, Y float64 }

// aimed is an element and where the pointer reaches it, in the top window.
type aimed struct {
	element
	point
	Scrolled bool
	// around are the documents through which the pointer passes, each with a guard if one was asked for.
	around []*document
}

// aim waits for nothing: it fails with the obstacle that it meets.
func (a *action) aim(ctx context.Context, selector string, needs args) (aimed, error) {
	target, err := a.aimOnce(ctx, selector, needs)
	var blocked *obstacle
	if errors.As(err, &blocked) && !blocked.Final && target.doc != nil && blocked.doc != target.doc {
		// Clear in its own frame and not in the page around it: scrolling moves them all.
		needs["recentre"] = true
		defer delete(needs, "recentre")
		return a.aimOnce(ctx, selector, needs)
	}
	return target, err
}

func (a *action) aimOnce(ctx context.Context, selector string, needs args) (target aimed, err error) {
	if target.doc, err = a.onElement(ctx, selector, "aim", needs, &target); err != nil {
		return target, err
	}
	for inner := target.doc; inner.frameID != a.id; {
		outer := a.parentOf(inner)
		if outer == nil {
			return target, errDocumentGone
		}
		through := args{"frame": inner.frameID, "x": target.X, "y": target.Y, "guard": needs["guard"], "scrolled": target.Scrolled}
		if err := a.call(ctx, outer, "throughFrame", through, &target.point); err != nil {
			a.disarm(target)
			return target, err
		}
		target.around, inner = append(target.around, outer), outer
	}
	return target, nil
}

// disarm removes the guards, also behind a dialog, since nobody waits for it.
func (a *action) disarm(target aimed) {
	for _, doc := range append(target.around, target.doc) {
		a.send(doc, "disarm", nil)
	}
}

func mouse(kind string, at point, extra map[string]any) inputEvent {
	params := map[string]any{"type": kind, "x": at.X, "y": at.Y}
	for key, value := range extra {
		params[key] = value
	}
	return inputEvent{"Input.dispatchMouseEvent", params}
}

// Press says how to click.
type Press struct {
	Button string
	Clicks int
}

const maxClicks = 100

// events moves the pointer and presses. Sent together they need no frame, where an awaited move waits for one.
func (p Press) events(at point) ([]inputEvent, error) {
	mask, known := map[string]int{"left": 1, "right": 2, "middle": 4}[p.Button]
	if !known || p.Clicks < 1 || p.Clicks > maxClicks {
		return nil, fault.New(fault.InvalidArgument, "cannot click %d time(s) with the button %q", p.Clicks, p.Button).
			Then("use left, right or middle, 1 to %d times", maxClicks)
	}
	events := []inputEvent{mouse("mouseMoved", at, nil)}
	for count := 1; count <= p.Clicks; count++ {
		events = append(events,
			mouse("mousePressed", at, map[string]any{"button": p.Button, "buttons": mask, "clickCount": count, "force": 0.5}),
			mouse("mouseReleased", at, map[string]any{"button": p.Button, "buttons": 0, "clickCount": count}))
	}
	return events, nil
}

var leftClick = Press{"left", 1}

// Click presses on an element once it can take the press.
func (t *Tab) Click(ctx context.Context, selector string, press Press, timeout time.Duration) (Change, error) {
	if _, err := press.events(point{}); err != nil {
		return Change{}, err
	}
	return t.act(ctx, timeout, func(ctx context.Context, a *action) error { return a.click(ctx, selector, press) })
}

// maxSlips bounds how often an element that moves when pressed is pressed again.
const maxSlips = 2

func (a *action) click(ctx context.Context, selector string, press Press) error {
	slips := 0
	return a.retry(ctx, a.timeout, func() error {
		target, err := a.aim(ctx, selector, args{"enabled": true, "guard": true})
		if err != nil {
			return err
		}
		defer func() {
			if ctx.Err() != nil || len(target.around) > 0 {
				a.disarm(target)
			}
		}()
		events, _ := press.events(target.point)
		if err := a.input(ctx, events...); err != nil {
			return err
		}
		report, err := a.judgePress(ctx, target)
		if report.Missed != "" {
			a.unsend()
			if report.Pressed {
				slips++
			}
			return &obstacle{
				Code: fault.Unstable, Final: slips > maxSlips, Next: "try again when the page has come to rest",
				Cause: fmt.Sprintf("the element moved from under the pointer, and the press on %s was withheld", report.Missed),
			}
		}
		if report.Downloads {
			a.update(func() { a.after.downloadAsked = true })
		}
		if report.Unclicked && press == leftClick {
			a.change.Note = "the element was pressed, and changed before the release, so it got no click event; check the effect"
		}
		if report.Application != "" {
			a.change.Note = fmt.Sprintf("the page asked to open %.200q in another application, which was not done", report.Application)
		}
		return err
	})
}

// judgePress asks the guards where a press landed.
func (a *action) judgePress(ctx context.Context, target aimed) (pointerReport, error) {
	report, err := a.settle(ctx, target.element)
	if err != nil || report.replaced || report.Pressed || report.Missed != "" {
		return report, err
	}
	for _, doc := range target.around {
		if outer, err := a.settle(ctx, element{doc: doc}); err != nil || outer.Missed != "" {
			return outer, err
		}
	}
	if report.PressedUnseen {
		return report, nil
	}
	return report, fault.New(fault.OutcomeUnknown, "the press was sent, and the element did not see it").
		Then("look with snapshot() before you repeat it; if a prompt of Chrome's own blocks the tab, go on in a new_tab()")
}

// ClickAt presses at a point of the window.
func (t *Tab) ClickAt(ctx context.Context, x, y float64, press Press, timeout time.Duration) (Change, error) {
	events, err := press.events(point{x, y})
	if err != nil {
		return Change{}, err
	}
	return t.act(ctx, timeout, func(ctx context.Context, a *action) error {
		if err := a.checkInWindow(ctx, point{x, y}); err != nil {
			return err
		}
		return a.inputAndSettle(ctx, a.top(), events...)
	})
}

func (a *action) inputAndSettle(ctx context.Context, doc *document, events ...inputEvent) error {
	if err := a.input(ctx, events...); err != nil {
		return err
	}
	_, err := a.settle(ctx, element{doc: doc})
	return err
}

func (a *action) checkInWindow(ctx context.Context, at point) error {
	var window Info
	if err := a.retry(ctx, a.timeout, func() error { return a.call(ctx, a.top(), "pageInfo", nil, &window) }); err != nil {
		return err
	}
	if at.X < 0 || at.Y < 0 || at.X >= window.W || at.Y >= window.H {
		return fault.New(fault.NotVisible, "(%g, %g) lies outside the window, which is %g by %g", at.X, at.Y, window.W, window.H).
			Then("scroll first; coordinates are CSS pixels from the window's corner")
	}
	return nil
}

// Hover moves the pointer onto an element and leaves it there.
func (t *Tab) Hover(ctx context.Context, selector string, timeout time.Duration) (Change, error) {
	return t.act(ctx, timeout, func(ctx context.Context, a *action) error {
		return a.retry(ctx, timeout, func() error {
			target, err := a.aim(ctx, selector, args{"guard": true})
			if err != nil {
				return err
			}
			defer a.disarm(target)
			if err := a.input(ctx, mouse("mouseMoved", target.point, nil)); err != nil {
				return err
			}
			report, err := a.settle(ctx, target.element)
			if err != nil || report.Hovered || report.replaced {
				return err
			}
			a.unsend()
			return &obstacle{Code: fault.Unstable, Cause: selector + " moves from under the pointer", Next: "hover over what holds it"}
		})
	})
}

// ScrollIntoView brings an element to the middle of the window.
func (t *Tab) ScrollIntoView(ctx context.Context, selector string, timeout time.Duration) (Change, error) {
	return t.act(ctx, timeout, func(ctx context.Context, a *action) error {
		return a.retry(ctx, timeout, func() error {
			_, err := a.onElement(ctx, selector, "reveal", nil, nil)
			return err
		})
	})
}

// Wheel turns the wheel at a point, and waits for the scrolling to end.
func (t *Tab) Wheel(ctx context.Context, x, y, dx, dy float64, timeout time.Duration) (Change, error) {
	return t.act(ctx, timeout, func(ctx context.Context, a *action) error {
		at := point{x, y}
		if err := a.checkInWindow(ctx, at); err != nil {
			return err
		}
		if err := a.input(ctx, mouse("mouseMoved", at, nil), mouse("mouseWheel", at, map[string]any{"deltaX": dx, "deltaY": dy})); err != nil {
			return err
		}
		return ignoreGone(a.callAfterInput(ctx, a.top(), "scrollEnd", nil, nil))
	})
}

// ignoreGone accepts a navigation as the effect of the input before it.
func ignoreGone(err error) error {
	if errors.Is(err, errDocumentGone) {
		return nil
	}
	return err
}
