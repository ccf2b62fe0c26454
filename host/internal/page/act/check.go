package act

import (
	"context"
	"fmt"
	"time"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/page"
	"github.com/webhelm/webhelm/host/internal/page/world"
)

type checkArgs struct {
	Wanted bool `json:"wanted"`
	// Told is true once the page has been told of its custom elements' states.
	Told bool `json:"told"`
}

type checkState struct {
	// Custom asks for that, and leaves the other fields out.
	Custom         bool           `json:",omitzero"`
	Reached, Mixed bool           `json:",omitzero"`
	Box            world.HandleID `json:",omitzero"`
}

type expectCheckedArgs struct {
	Box    world.HandleID `json:"box"`
	Wanted bool           `json:"wanted"`
}

var (
	readChecked   = world.DefineOnElement[checkArgs, checkState]("readChecked", world.OnField)
	expectChecked = world.Define[expectCheckedArgs, none]("expectChecked")
)

// SetChecked clicks a checkbox, radio button or switch unless it is as wanted, and confirms that it then is.
func SetChecked(ctx context.Context, t *page.Tab, selector string, wanted bool, timeout time.Duration) (Change, error) {
	return actFor(ctx, t, timeout, 2*timeout+2*confirmTimeout, func(ctx context.Context, a *action) error {
		a.restartable = true
		state, control, err := waitAndCall(ctx, a, readChecked, t.Docs.Selector(selector), checkArgs{Wanted: wanted})
		custom := state.Custom
		if err == nil && custom {
			if err = control.Doc.TellInternals(ctx); err == nil {
				state, _, err = waitAndCall(ctx, a, readChecked, control, checkArgs{Wanted: wanted, Told: true})
			}
		}
		if err != nil {
			return err
		}
		if state.Reached {
			t.Settle.Confirm(control.Doc.Handle(state.Box), "")
			return nil
		}
		confirm := func(timeout time.Duration) error {
			return world.Retry(ctx, timeout, func() error {
				if custom {
					ctx, done := control.Doc.UntilReplaced(ctx)
					defer done()
					if err := control.Doc.TellInternals(ctx); err != nil {
						return world.IgnoreGone(err)
					}
				}
				return world.IgnoreGone(errorOf(expectChecked.AfterInput(ctx, control.Doc, expectCheckedArgs{state.Box, wanted})))
			})
		}
		if err := a.click(ctx, control, leftClick); err != nil {
			return err
		}
		if state.Mixed && confirm(0) != nil { // from the third state, the first click goes one way only
			if err := a.click(ctx, control, leftClick); err != nil {
				return err
			}
		}
		a.change.Note = ""
		// The page may move the control only once its server has agreed, or move it back if that does not.
		if t.Settle.AwaitsAnswer() {
			busy, err := t.Settle.WithinStep(ctx, timeout)
			if err != nil {
				return err
			}
			if busy != "" {
				a.change.Note = fmt.Sprintf("after %s, still going on: %s", timeout, busy)
			}
		}
		err = confirm(confirmTimeout)
		if err != nil && a.change.Note == "" && t.Settle.AwaitsAnswer() { // a request that a timer sent
			if _, err = t.Settle.WithinStep(ctx, timeout); err == nil {
				err = confirm(0)
			}
		}
		if err != nil && a.change.Note != "" {
			return fault.New(fault.OutcomeUnknown, "%s was clicked and has not changed yet; %s", selector, a.change.Note).Then("look() before you repeat it")
		}
		if err == nil {
			t.Settle.Confirm(control.Doc.Handle(state.Box), "")
		}
		return err
	})
}
