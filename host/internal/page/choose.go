package page

import (
	"context"
	"time"

	"github.com/webhelm/webhelm/host/fault"
)

// Select chooses options by label or value, in a native select or a scripted dropdown.
func (f Form) Select(ctx context.Context, selector string, options []string, timeout time.Duration) (Change, error) {
	// A scripted dropdown takes several steps, each of which may use the timeout.
	return f.tab.actFor(ctx, timeout, 3*timeout+2*confirmTimeout, func(ctx context.Context, a *action) (err error) {
		var plan struct {
			element
			Scripted, Open, Typeable bool
		}
		plan.doc, err = a.find(ctx, bySelector(selector), "planChoice", args{"options": options}, &plan)
		if err != nil {
			return err
		}
		if !plan.Scripted {
			return ignoreGone(a.script(ctx, plan.element, "chooseNative", args{"options": options}, nil))
		}
		if !plan.Open {
			if err := a.click(ctx, plan.locator(), leftClick); err != nil {
				return err
			}
		}
		return a.chooseScripted(ctx, plan.element, options[0], plan.Typeable, !plan.Open)
	})
}

func (a *action) chooseScripted(ctx context.Context, dropdown element, wanted string, typeable, opened bool) error {
	var found struct{ Option, Label string }
	look := func(timeout time.Duration) error {
		return retry(ctx, timeout, func() error {
			return dropdown.doc.call(ctx, "findOption", args{"held": dropdown.Held, "option": wanted}, &found)
		})
	}
	firstTry := a.timeout
	if typeable {
		firstTry = min(firstTry, confirmTimeout/3)
	}
	err := look(firstTry)
	if typeable && fault.CodeOf(err) == fault.NotFound { // it may list only what matches the typed text
		if err = a.fill(ctx, dropdown.locator(), wanted, true); err == nil {
			err = look(a.timeout)
		}
	}
	if err != nil {
		if opened && ctx.Err() == nil {
			_ = a.input(ctx, mustKey("Escape", false)...) // leaving it as it was found is a courtesy
		}
		return err
	}
	if err := a.click(ctx, element{dropdown.doc, found.Option}.locator(), leftClick); err != nil {
		return err
	}
	a.change.Note, a.change.Value = "", nil
	return retry(ctx, confirmTimeout, func() error {
		given := args{"held": dropdown.Held, "option": found.Option, "label": found.Label}
		return ignoreGone(a.callAfterInput(ctx, dropdown.doc, "confirmChoice", given, nil))
	})
}

// SetChecked clicks a checkbox, radio button or switch unless it is as wanted, and confirms that it then is.
func (f Form) SetChecked(ctx context.Context, selector string, wanted bool, timeout time.Duration) (Change, error) {
	return f.tab.actFor(ctx, timeout, timeout+confirmTimeout, func(ctx context.Context, a *action) error {
		var state struct {
			element
			Reached, Mixed bool
			Box            string
		}
		var err error
		state.doc, err = a.find(ctx, bySelector(selector), "checked", args{"wanted": wanted}, &state)
		if err != nil || state.Reached {
			return err
		}
		confirm := func(timeout time.Duration) error {
			return retry(ctx, timeout, func() error {
				return ignoreGone(a.callAfterInput(ctx, state.doc, "expectChecked", args{"box": state.Box, "wanted": wanted}, nil))
			})
		}
		if err := a.click(ctx, state.locator(), leftClick); err != nil {
			return err
		}
		if state.Mixed && confirm(0) != nil { // from the third state, the first click goes one way only
			if err := a.click(ctx, state.locator(), leftClick); err != nil {
				return err
			}
		}
		a.change.Note = ""
		return confirm(confirmTimeout)
	})
}
