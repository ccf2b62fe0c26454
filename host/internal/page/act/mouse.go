package act

import (
	"context"
	"fmt"
	"time"

	"github.com/mafredri/cdp/protocol/input"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/page"
	"github.com/webhelm/webhelm/host/internal/page/settle"
	"github.com/webhelm/webhelm/host/internal/page/tab"
	"github.com/webhelm/webhelm/host/internal/page/world"
)

func mouse(kind string, at world.Point) *input.DispatchMouseEventArgs {
	return input.NewDispatchMouseEventArgs(kind, at.X, at.Y)
}

// Click presses on an element once it can take the press.
func Click(ctx context.Context, t *page.Tab, selector string, press Press, timeout time.Duration) (Change, error) {
	if err := press.check(); err != nil {
		return Change{}, err
	}
	press.byCaller = true
	return actFor(ctx, t, timeout, timeout+press.Hold, func(ctx context.Context, a *action) error { return a.click(ctx, t.Docs.Selector(selector), press) })
}

// maxSlips bounds how often an element that moves when pressed is pressed again.
const maxSlips = 2

func (a *action) click(ctx context.Context, where world.Locator, press Press) error {
	slips := 0
	return world.Retry(ctx, a.timeout, func() error {
		target, err := a.aimRevealing(ctx, where, aimArgs{Enabled: true, Monitor: true, Press: true, Dragging: press.Hold > 0})
		if err != nil {
			return err
		}
		if press.byCaller {
			if err := a.tab.Settle.CheckPress(ctx, target.Doc, settle.Press{Handle: target.ID}); err != nil {
				target.disarm()
				return err
			}
		}
		if target.tooSmall {
			a.change.Note = "it is too small for the pointer, and was pressed as a screen reader does"
			return world.IgnoreGone(errorOf(sendByScript(ctx, a, activate, target.Handle, none{})))
		}
		if err := a.confirmAim(target); err != nil {
			return err
		}
		defer func() {
			if ctx.Err() != nil || len(target.around) > 0 {
				target.disarm()
			}
		}()
		if err := press.send(ctx, a, target.Point); err != nil {
			return err
		}
		report, err := a.judgePress(ctx, target)
		if report.Missed != "" {
			a.sent = false
			if report.Pressed {
				slips++
			}
			return &world.Obstacle{
				Code: fault.Unstable, Final: slips > maxSlips, Next: "try again when the page has come to rest",
				Cause: fmt.Sprintf("the element moved or changed under the pointer, and the press on %s was withheld", report.Missed),
			}
		}
		if report.Downloads {
			a.tab.Effects.Update(func(e *tab.Effects) { e.DownloadAsked = true })
		}
		if report.Unclicked && press == (Press{Button: "left", Clicks: 1, byCaller: press.byCaller}) {
			a.change.Note = "the element was pressed, and changed before the release, so it got no click event; check the effect"
		}
		return err
	})
}

// judgePress asks the monitors where a press landed.
func (a *action) judgePress(ctx context.Context, target aimed) (pointerReport, error) {
	report, err := a.flush(ctx, target.Handle)
	if err != nil || report.replaced || report.Pressed || report.Missed != "" {
		return report, err
	}
	for _, doc := range target.around {
		if outer, err := a.flushIn(ctx, doc); err != nil || outer.Missed != "" {
			return outer, err
		}
	}
	if report.PressedUnseen {
		return report, nil
	}
	a.tab.Shims.Prompts.Suspect()
	return report, fault.New(fault.OutcomeUnknown, "the press was sent, and the element did not see it").
		Then("look() before you repeat it. %s", a.tab.Shims.Prompts.Blocking())
}

// ClickAt presses at a point of the window.
func ClickAt(ctx context.Context, t *page.Tab, x, y float64, press Press, timeout time.Duration) (Change, error) {
	if err := press.check(); err != nil {
		return Change{}, err
	}
	return actFor(ctx, t, timeout, timeout+press.Hold, func(ctx context.Context, a *action) error {
		if err := a.checkInWindow(ctx, world.Point{X: x, Y: y}); err != nil {
			return err
		}
		top := a.tab.Docs.Top()
		if err := t.Settle.CheckPress(ctx, top, settle.Press{Point: &world.Point{X: x, Y: y}}); err != nil {
			return world.AsFault(err)
		}
		if err := a.checkpoint(ctx); err != nil {
			return err
		}
		if err := press.send(ctx, a, world.Point{X: x, Y: y}); err != nil {
			return err
		}
		_, err := a.flushIn(ctx, top)
		return err
	})
}

func (a *action) checkInWindow(ctx context.Context, at world.Point) error {
	var window world.Window
	err := world.Retry(ctx, a.timeout, func() (err error) {
		window, err = world.PageInfo.Call(ctx, a.tab.Docs.Top(), none{})
		return err
	})
	if err != nil {
		return err
	}
	if at.X < 0 || at.Y < 0 || at.X >= window.W || at.Y >= window.H {
		return fault.New(fault.NotVisible, "(%g, %g) lies outside the window, which is %g by %g", at.X, at.Y, window.W, window.H).
			Then("scroll first; coordinates are CSS pixels from the window's corner")
	}
	return nil
}

// Hover moves the pointer onto an element and leaves it there.
func Hover(ctx context.Context, t *page.Tab, selector string, timeout time.Duration) (Change, error) {
	return act(ctx, t, timeout, func(ctx context.Context, a *action) error {
		return world.Retry(ctx, timeout, func() error {
			target, err := a.aimRevealing(ctx, t.Docs.Selector(selector), aimArgs{Monitor: true})
			if err != nil {
				return err
			}
			defer target.disarm()
			if err := a.input(ctx, mouse("mouseMoved", target.Point)); err != nil {
				return err
			}
			report, err := a.flush(ctx, target.Handle)
			if err != nil || report.Hovered || report.replaced {
				return err
			}
			a.sent = false
			return &world.Obstacle{Code: fault.Unstable, Cause: selector + " moves from under the pointer", Next: "hover over what contains it"}
		})
	})
}

var (
	reveal         = world.DefineOnElement[none, none]("reveal")
	awaitScrollEnd = world.Define[none, none]("awaitScrollEnd")
)

// ScrollIntoView brings an element to the middle of the window.
func ScrollIntoView(ctx context.Context, t *page.Tab, selector string, timeout time.Duration) (Change, error) {
	return act(ctx, t, timeout, func(ctx context.Context, a *action) error {
		t.Settle.NoteScrolling()
		_, _, err := waitAndCall(ctx, a, reveal, t.Docs.Selector(selector), none{})
		return err
	})
}

// Wheel turns the wheel at a point, and waits for the scrolling to end.
func Wheel(ctx context.Context, t *page.Tab, x, y, dx, dy float64, timeout time.Duration) (Change, error) {
	return act(ctx, t, timeout, func(ctx context.Context, a *action) error {
		t.Settle.NoteScrolling()
		at := world.Point{X: x, Y: y}
		if err := a.checkInWindow(ctx, at); err != nil {
			return err
		}
		if err := a.input(ctx, mouse("mouseMoved", at), mouse("mouseWheel", at).SetDeltaX(dx).SetDeltaY(dy)); err != nil {
			return err
		}
		return world.IgnoreGone(errorOf(awaitScrollEnd.AfterInput(ctx, t.Docs.Top(), none{})))
	})
}
