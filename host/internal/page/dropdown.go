package page

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/webhelm/webhelm/host/fault"
)

// dropdown works a scripted select. inpage/widget/choose watches the widget and asks for one input after another.
type dropdown struct {
	action *action
	doc    *document
}

// choiceStep is one input, or the end.
type choiceStep struct {
	// Do is "click", "hover", "type", "press" or "finish".
	Do, Target, Text string
	// Optional is true if the page has another way, should the target be out of reach.
	Optional bool
	// Last is true for the click that completes the choice, which may leave the page.
	Last  bool
	Value *string
	Note  string
}

// optionalTimeout is how long an optional step waits for its target.
const optionalTimeout = 700 * time.Millisecond

func (d dropdown) run(ctx context.Context) error {
	a := d.action
	var missed, complete bool
	for {
		var step choiceStep
		err := a.callAfterInput(ctx, d.doc, "nextChoiceStep", args{"missed": missed}, &step)
		if errors.Is(err, errDocumentGone) && !complete {
			return fault.New(fault.OutcomeUnknown, "the page was left before the choice was complete").Then("look() before you repeat it")
		}
		if err != nil {
			return asFault(ignoreGone(err))
		}
		if step.Do == "finish" {
			a.change.Value, a.change.Note = step.Value, step.Note
			return nil
		}
		if step.Last {
			a.change.Value = step.Value
		}
		sent := a.sent
		err = d.perform(ctx, step)
		a.sent = a.sent || sent
		missed = step.Optional && ctx.Err() == nil && isOutOfReach(err)
		complete = complete || step.Last && !missed
		// A dialog may end the action at any step.
		a.change.Note = "the choice is not complete; call select_option() again once the dialog is answered"
		if complete {
			a.change.Note = ""
		}
		if err != nil && !missed {
			return err
		}
	}
}

func isOutOfReach(err error) bool {
	return slices.Contains([]fault.Code{fault.NotFound, fault.NotVisible, fault.Covered, fault.Unstable}, fault.CodeOf(err))
}

func (d dropdown) perform(ctx context.Context, step choiceStep) error {
	a := d.action
	if step.Optional {
		defer func(timeout time.Duration) { a.timeout = timeout }(a.timeout)
		a.timeout = optionalTimeout
	}
	target := element{d.doc, step.Target}.locator()
	switch step.Do {
	case "click":
		return a.click(ctx, target, leftClick)
	case "hover":
		return retry(ctx, a.timeout, func() error {
			at, err := a.aim(ctx, target, args{})
			if err != nil {
				return err
			}
			return a.input(ctx, mouse("mouseMoved", at.point))
		})
	case "type":
		return a.input(ctx, insertion(step.Text)...)
	default:
		return a.input(ctx, mustKey(step.Text, false)...)
	}
}
