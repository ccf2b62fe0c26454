package page

import (
	"cmp"
	"context"
	"strconv"
	"strings"
	"time"

	"github.com/mafredri/cdp/protocol/input"

	"github.com/webhelm/webhelm/host/fault"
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
}

var leftClick = Press{Button: "left", Clicks: 1}

var buttonMasks = map[string]int{"left": 1, "right": 2, "middle": 4}

// ParseModifiers adds up names such as "Shift" or "Control+Alt", and sums of their bits.
func ParseModifiers(words []string) (bits int, err error) {
	for word := range strings.FieldsFuncSeq(strings.Join(words, "+"), func(char rune) bool { return strings.ContainsRune("+, ", char) }) {
		more, notNumber := strconv.Atoi(word)
		if notNumber != nil {
			named, _ := lookUpKey(word, false)
			more = cmp.Or(named.modifiers, -1)
		}
		if more < 0 || more > alt|control|meta|shift {
			return 0, fault.New(fault.InvalidArgument, "%.40q is no modifier", word).Then("name Alt, Control, Meta or Shift, or add up 1, 2, 4 and 8")
		}
		bits |= more
	}
	return bits, nil
}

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
func (p Press) events(at point) (down, up []inputEvent) {
	pressed := 0
	for _, name := range []string{"Control", "Alt", "Shift", "Meta"} {
		if modifier, _ := lookUpKey(name, false); p.Modifiers&modifier.modifiers != 0 {
			event := func(kind string) inputEvent {
				return input.NewDispatchKeyEventArgs(kind).SetKey(name).SetCode(modifier.code).SetWindowsVirtualKeyCode(modifier.keyCode).SetModifiers(pressed)
			}
			up = append([]inputEvent{event("keyUp")}, up...)
			pressed |= modifier.modifiers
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
	return down, append([]inputEvent{button("mouseReleased", p.Clicks)}, up...)
}

// send moves the pointer and presses. Sent together the events need no frame, where an awaited move waits for one.
func (p Press) send(ctx context.Context, a *action, at point) error {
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
