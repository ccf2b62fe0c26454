package page

import (
	"context"
	"fmt"
	"time"

	"github.com/mafredri/cdp/protocol/input"

	"github.com/webhelm/webhelm/host/fault"
)

// Mouse is a tab's pointer.
type Mouse struct{ tab *Tab }

// Mouse returns the tab's pointer.
func (t *Tab) Mouse() Mouse { return Mouse{t} }

func mouse(kind string, at point) *input.DispatchMouseEventArgs {
	return input.NewDispatchMouseEventArgs(kind, at.X, at.Y)
}

// Click presses on an element once it can take the press.
func (m Mouse) Click(ctx context.Context, selector string, press Press, timeout time.Duration) (Change, error) {
	if err := press.check(); err != nil {
		return Change{}, err
	}
	return m.tab.actFor(ctx, timeout, timeout+press.Hold, func(ctx context.Context, a *action) error { return a.click(ctx, bySelector(selector), press) })
}

// maxSlips bounds how often an element that moves when pressed is pressed again.
const maxSlips = 2

func (a *action) click(ctx context.Context, where locator, press Press) error {
	slips := 0
	return retry(ctx, a.timeout, func() error {
		target, err := a.aim(ctx, where, args{"enabled": true, "monitor": true, "dragging": press.Hold > 0})
		if err != nil {
			return err
		}
		if err := a.confirmAim(target); err != nil {
			return err
		}
		defer func() {
			if ctx.Err() != nil || len(target.around) > 0 {
				a.disarm(target)
			}
		}()
		if err := press.send(ctx, a, target.point); err != nil {
			return err
		}
		report, err := a.judgePress(ctx, target)
		if report.Missed != "" {
			a.sent = false
			if report.Pressed {
				slips++
			}
			return &obstacle{
				Code: fault.Unstable, Final: slips > maxSlips, Next: "try again when the page has come to rest",
				Cause: fmt.Sprintf("the element moved from under the pointer, and the press on %s was withheld", report.Missed),
			}
		}
		if report.Downloads {
			a.tab.effects.update(func(e *effects) { e.downloadAsked = true })
		}
		if report.Unclicked && press == leftClick {
			a.change.Note = "the element was pressed, and changed before the release, so it got no click event; check the effect"
		}
		return err
	})
}

// judgePress asks the monitors where a press landed.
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
	a.tab.SuspectPrompt()
	return report, fault.New(fault.OutcomeUnknown, "the press was sent, and the element did not see it").
		Then("look() before you repeat it. %s", a.tab.prompts.blocking())
}

// ClickAt presses at a point of the window.
func (m Mouse) ClickAt(ctx context.Context, x, y float64, press Press, timeout time.Duration) (Change, error) {
	if err := press.check(); err != nil {
		return Change{}, err
	}
	return m.tab.actFor(ctx, timeout, timeout+press.Hold, func(ctx context.Context, a *action) error {
		if err := a.checkInWindow(ctx, point{x, y}); err != nil {
			return err
		}
		if err := a.checkpoint(ctx); err != nil {
			return err
		}
		top := a.tab.frames.top()
		if err := press.send(ctx, a, point{x, y}); err != nil {
			return err
		}
		_, err := a.settle(ctx, element{doc: top})
		return err
	})
}

func (a *action) checkInWindow(ctx context.Context, at point) error {
	var window Info
	if err := retry(ctx, a.timeout, func() error { return a.tab.frames.top().call(ctx, "pageInfo", nil, &window) }); err != nil {
		return err
	}
	if at.X < 0 || at.Y < 0 || at.X >= window.W || at.Y >= window.H {
		return fault.New(fault.NotVisible, "(%g, %g) lies outside the window, which is %g by %g", at.X, at.Y, window.W, window.H).
			Then("scroll first; coordinates are CSS pixels from the window's corner")
	}
	return nil
}

// Hover moves the pointer onto an element and leaves it there.
func (m Mouse) Hover(ctx context.Context, selector string, timeout time.Duration) (Change, error) {
	return m.tab.act(ctx, timeout, func(ctx context.Context, a *action) error {
		return retry(ctx, timeout, func() error {
			target, err := a.aim(ctx, bySelector(selector), args{"monitor": true})
			if err != nil {
				return err
			}
			defer a.disarm(target)
			if err := a.input(ctx, mouse("mouseMoved", target.point)); err != nil {
				return err
			}
			report, err := a.settle(ctx, target.element)
			if err != nil || report.Hovered || report.replaced {
				return err
			}
			a.sent = false
			return &obstacle{Code: fault.Unstable, Cause: selector + " moves from under the pointer", Next: "hover over what holds it"}
		})
	})
}

// ScrollIntoView brings an element to the middle of the window.
func (m Mouse) ScrollIntoView(ctx context.Context, selector string, timeout time.Duration) (Change, error) {
	return m.tab.act(ctx, timeout, func(ctx context.Context, a *action) error {
		m.tab.recent.noteScrolling()
		_, err := a.find(ctx, bySelector(selector), "reveal", nil, nil)
		return err
	})
}

// Wheel turns the wheel at a point, and waits for the scrolling to end.
func (m Mouse) Wheel(ctx context.Context, x, y, dx, dy float64, timeout time.Duration) (Change, error) {
	return m.tab.act(ctx, timeout, func(ctx context.Context, a *action) error {
		m.tab.recent.noteScrolling()
		at := point{x, y}
		if err := a.checkInWindow(ctx, at); err != nil {
			return err
		}
		if err := a.input(ctx, mouse("mouseMoved", at), mouse("mouseWheel", at).SetDeltaX(dx).SetDeltaY(dy)); err != nil {
			return err
		}
		return ignoreGone(a.callAfterInput(ctx, a.tab.frames.top(), "scrollEnd", nil, nil))
	})
}
