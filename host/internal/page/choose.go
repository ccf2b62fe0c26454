package page

import (
	"context"
	"time"
)

// Select chooses options by label or value, in a native select or a scripted dropdown.
func (f Form) Select(ctx context.Context, selector string, options []string, timeout time.Duration) (Change, error) {
	// For each option a dropdown is opened, searched and scrolled through, and each of those may use the timeout.
	searching := time.Duration(max(len(options), 1)) * (5*timeout + 2*confirmTimeout)
	total := searching + 2*timeout + 4*confirmTimeout
	return f.tab.actFor(ctx, timeout, total, func(ctx context.Context, a *action) (err error) {
		a.restartable = true
		var plan struct {
			element
			Scripted bool
		}
		request := args{"options": append([]string{}, options...), "timeout": timeout.Milliseconds(), "budget": searching.Milliseconds()}
		plan.doc, err = a.find(ctx, bySelector(selector), "planChoice", request, &plan)
		if err != nil {
			return err
		}
		if plan.Scripted {
			return stepRunner{action: a, widget: plan.element, limit: total, helper: "select_option"}.start(ctx)
		}
		var chosen struct{ Value *string }
		err = a.script(ctx, plan.element, "chooseNative", request, &chosen)
		a.change.Value = chosen.Value
		return ignoreGone(err)
	})
}

// SetChecked clicks a checkbox, radio button or switch unless it is as wanted, and confirms that it then is.
func (f Form) SetChecked(ctx context.Context, selector string, wanted bool, timeout time.Duration) (Change, error) {
	return f.tab.actFor(ctx, timeout, timeout+confirmTimeout, func(ctx context.Context, a *action) error {
		a.restartable = true
		var state struct {
			element
			Reached, Mixed, Custom bool
			Box                    string
		}
		var err error
		state.doc, err = a.find(ctx, bySelector(selector), "checked", args{"wanted": wanted}, &state)
		if err == nil && state.Custom {
			if err = state.doc.tellInternals(ctx); err == nil {
				_, err = a.find(ctx, state.locator(), "checked", args{"wanted": wanted, "told": true}, &state)
			}
		}
		if err != nil || state.Reached {
			return err
		}
		confirm := func(timeout time.Duration) error {
			return retry(ctx, timeout, func() error {
				if state.Custom {
					ctx, done := a.tab.untilReplaced(ctx, state.doc)
					defer done()
					if err := state.doc.tellInternals(ctx); err != nil {
						return ignoreGone(err)
					}
				}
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
