package act

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/browser"
	"github.com/webhelm/webhelm/host/internal/page/keys"
	"github.com/webhelm/webhelm/host/internal/page/tab"
	"github.com/webhelm/webhelm/host/internal/page/world"
)

// optionalTimeout is how long an optional step waits for its target.
const optionalTimeout = 700 * time.Millisecond

// step is one input that a widget needs. inpage/widget/steps.js describes its fields.
type step struct {
	Click, Hover, Slide  world.HandleID `json:",omitzero"`
	Clicks               int            `json:",omitzero"`
	DX, DY               float64        `json:",omitzero"`
	Press                []string       `json:",omitzero"`
	Type, Insert         string         `json:",omitzero"`
	Mac, Optional, Final bool           `json:",omitzero"`
	Value                *string
}

// progress is the next input that a widget needs, or else the outcome.
type progress struct {
	Step  *step
	Value *string
	Note  string `json:",omitzero"`
	// Uncommitted is true if the note is about text that Enter would commit, as it does a tag.
	Uncommitted bool `json:",omitzero"`
}

type nextStepArgs struct {
	Handle world.HandleID `json:"handle"`
	// Missed is true if the last step's element was out of reach.
	Missed bool `json:"missed"`
}

var nextStep = world.Define[nextStepArgs, progress]("nextStep")

// stepRunner works a widget that needs several inputs. The page asks for each one, and the runner sends it.
type stepRunner struct {
	action *action
	widget world.Handle
	// text is what the widget should show, unless it is a secret.
	text string
	// limit bounds one step together with the page's answer to it.
	limit time.Duration
	// helper is what the caller must call again if a dialog interrupts the steps.
	helper string
	// insertSecret, if set, enters all text in place of Chrome's input.
	insertSecret func(ctx context.Context, text string) error
}

// start asks for the first step of a widget that the page has prepared, and runs them all.
func (r stepRunner) start(ctx context.Context) error { return r.run(ctx, progress{Step: &step{}}) }

// run sends steps until the page gives the outcome, which becomes the action's value and note.
func (r stepRunner) run(ctx context.Context, now progress) error {
	a := r.action
	for now.Step != nil {
		next := *now.Step
		err := a.tab.Run(ctx, r.limit, func(ctx context.Context) (err error) {
			now, err = r.advance(ctx, next)
			return err
		})
		if err != nil {
			a.change.Value, a.change.Note = next.Value, ""
			if fault.CodeOf(err) == fault.DialogOpen && !next.Final {
				a.change.Note = "the value may not be complete; call " + r.helper + "() again once the dialog is answered"
			}
			return err
		}
	}
	a.change.Value, a.change.Note = now.Value, now.Note
	a.tab.Settle.Confirm(r.widget, cmp.Or(browser.OrZero(now.Value), r.text))
	if !now.Uncommitted {
		now.Note = ""
	}
	a.tab.Notices.ExpireOnEnter(now.Note)
	return nil
}

// advance sends a step, and asks for the next.
func (r stepRunner) advance(ctx context.Context, next step) (now progress, err error) {
	a := r.action
	sent := a.sent
	err = r.send(ctx, next)
	a.sent = a.sent || sent // a click that misses clears it, but the earlier steps did arrive
	missed := next.Optional && ctx.Err() == nil && isOutOfReach(err)
	if err == nil || missed {
		now, err = nextStep.AfterInput(ctx, r.widget.Doc, nextStepArgs{r.widget.ID, missed})
	}
	switch {
	case !errors.Is(err, tab.ErrDocumentGone):
		return now, world.AsFault(err)
	case next.Final && !missed:
		return progress{Value: next.Value}, nil
	}
	return now, fault.New(fault.OutcomeUnknown, "the page was replaced before the value was complete").Then("look() before you repeat it")
}

func isOutOfReach(err error) bool {
	return slices.Contains([]fault.Code{fault.NotFound, fault.NotVisible, fault.Covered, fault.Unstable}, fault.CodeOf(err))
}

// send sends nothing for an empty step.
func (r stepRunner) send(ctx context.Context, next step) error {
	a := r.action
	if next.Optional {
		defer func(timeout time.Duration) { a.timeout = timeout }(a.timeout)
		a.timeout = optionalTimeout
	}
	switch {
	case next.Click != 0:
		return a.click(ctx, r.widget.Doc.Handle(next.Click), Press{Button: "left", Clicks: max(next.Clicks, 1)})
	case next.Hover != 0:
		return r.hover(ctx, next)
	case next.Slide != 0:
		return r.slide(ctx, next)
	case r.insertSecret != nil && next.Insert+next.Type != "":
		return r.insertSecret(ctx, next.Insert+next.Type)
	case next.Insert != "":
		return a.input(ctx, keys.Insertion(next.Insert)...)
	}
	events := keys.Type(keys.Strokes(next.Type)...)
	for _, chord := range next.Press {
		if pressed, _ := keys.Parse(chord, 0); len(next.Press) == 1 && len(events) == 0 && pressed.SelectsAll() && a.tab.Shims.HasWindow() {
			return a.pressSelectingKey(ctx, focus{doc: r.widget.Doc}, pressed, keys.Selection{})
		}
		events = append(events, keys.MustPress(chord, next.Mac)...)
	}
	if len(events) == 0 {
		return nil
	}
	return a.input(ctx, events...)
}

func (r stepRunner) hover(ctx context.Context, next step) error {
	a := r.action
	return world.Retry(ctx, a.timeout, func() error {
		at, err := a.aim(ctx, r.widget.Doc.Handle(next.Hover), aimArgs{})
		if err != nil {
			return err
		}
		return a.input(ctx, mouse("mouseMoved", at.Point))
	})
}

func (r stepRunner) slide(ctx context.Context, next step) error {
	a := r.action
	from, err := a.aim(ctx, r.widget.Doc.Handle(next.Slide), aimArgs{Enabled: true})
	if err == nil {
		err = a.checkpoint(ctx)
	}
	if err != nil {
		return err
	}
	return a.slideBy(ctx, from.Point, next.DX, next.DY)
}

// slideBy drags from a point. Each move is awaited, since a slider may follow the pointer only once a frame.
// The button is released even if the call ends on the way.
func (a *action) slideBy(ctx context.Context, from world.Point, dx, dy float64) error {
	if err := a.dispatch(ctx, mouse("mouseMoved", from)); err != nil {
		return err
	}
	at := from
	err := a.dispatch(ctx, leftButton("mousePressed", at))
	for _, share := range []float64{0.5, 1} {
		if err == nil {
			at = world.Point{X: from.X + share*dx, Y: from.Y + share*dy}
			err = a.dispatch(ctx, leftButton("mouseMoved", at))
		}
	}
	return cmp.Or(err, a.dispatch(ctx, leftButton("mouseReleased", at)))
}
