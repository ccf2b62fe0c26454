package act

import (
	"cmp"
	"context"
	"time"

	"github.com/mafredri/cdp/protocol/input"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/page/keys"
	"github.com/webhelm/webhelm/host/internal/page/world"
)

const (
	maxClicks = 100
	maxHold   = time.Minute
)

// Press says how to click.
type Press struct {
	Button string
	Clicks int
	// Modifiers are the bits of the keys that are down meanwhile.
	Modifiers int
	// Hold is how long the button stays down the last time.
	Hold time.Duration
	// byCaller is false for a press that works a widget, and so sends nothing.
	byCaller bool
}

var leftClick = Press{Button: "left", Clicks: 1}

var buttonMasks = map[string]int{"left": 1, "right": 2, "middle": 4}

func (p Press) check() error {
	if buttonMasks[p.Button] == 0 || p.Clicks < 1 || p.Clicks > maxClicks {
		return fault.New(fault.InvalidArgument, "cannot click %d time(s) with the button %q", p.Clicks, p.Button).
			Then("use left, right or middle, 1 to %d times", maxClicks)
	}
	if p.Hold > maxHold {
		return fault.New(fault.InvalidArgument, "cannot hold a button for %s", p.Hold).Then("give at most %g seconds", maxHold.Seconds())
	}
	return nil
}

// events returns what leads up to the last press, and what follows it. The modifiers'
// own keys go down and up too, since some pages follow those and not the pointer's flags.
func (p Press) events(at world.Point) (down, up []keys.Event) {
	pressed := 0
	for _, name := range []string{"Control", "Alt", "Shift", "Meta"} {
		if modifier, _ := keys.LookUp(name, false); p.Modifiers&modifier.Modifiers != 0 {
			event := func(kind string) keys.Event {
				return input.NewDispatchKeyEventArgs(kind).SetKey(name).SetCode(modifier.Code).SetWindowsVirtualKeyCode(modifier.KeyCode).SetModifiers(pressed)
			}
			up = append([]keys.Event{event("keyUp")}, up...)
			pressed |= modifier.Modifiers
			down = append(down, event("rawKeyDown"))
		}
	}
	button := func(kind string, count int) *input.DispatchMouseEventArgs {
		return mouse(kind, at).SetButton(input.MouseButton(p.Button)).SetClickCount(count).SetModifiers(p.Modifiers).SetButtons(0)
	}
	down = append(down, mouse("mouseMoved", at).SetModifiers(p.Modifiers))
	for count := 1; count <= p.Clicks; count++ {
		if count > 1 {
			down = append(down, button("mouseReleased", count-1))
		}
		down = append(down, button("mousePressed", count).SetButtons(buttonMasks[p.Button]).SetForce(0.5))
	}
	return down, append([]keys.Event{button("mouseReleased", p.Clicks)}, up...)
}

// send moves the pointer and presses. Sent together the events need no frame, where an awaited move waits for one.
func (p Press) send(ctx context.Context, a *action, at world.Point) error {
	down, up := p.events(at)
	if p.Hold == 0 {
		return a.dispatch(ctx, append(down, up...)...)
	}
	err := a.dispatch(ctx, down...)
	if err == nil {
		unpaused, cancel := a.mark.Until(ctx)
		defer cancel()
		select {
		case <-time.After(p.Hold):
		case <-unpaused.Done():
			a.change.Note = "the person paused the session, so the button was let go early; check the effect"
		}
	}
	return cmp.Or(err, a.dispatch(ctx, up...)) // the button is let go even if the call has ended
}
