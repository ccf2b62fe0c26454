package act

import (
	"context"
	"time"

	"github.com/webhelm/webhelm/host/internal/page"
	"github.com/webhelm/webhelm/host/internal/page/world"
)

type choiceArgs struct {
	Options []string `json:"options"`
	// Timeout bounds each wait, and Budget the search for all the options, in milliseconds.
	Timeout int64 `json:"timeout"`
	Budget  int64 `json:"budget"`
}

type choicePlan struct {
	// Native is a <select> that a person sees. It is missing for a scripted dropdown.
	Native world.HandleID `json:",omitzero"`
}

type nativeChoice struct {
	Value *string
	Note  string `json:",omitzero"`
}

var (
	planChoice   = world.DefineOnElement[choiceArgs, choicePlan]("planChoice", world.OnField)
	chooseNative = world.DefineOnElement[choiceArgs, nativeChoice]("chooseNative")
)

// Select chooses options by label or value, in a native select or a scripted dropdown.
func Select(ctx context.Context, t *page.Tab, selector string, options []string, timeout time.Duration) (Change, error) {
	// For each option a dropdown is opened, searched and scrolled through, and each of those may use the timeout.
	searching := time.Duration(max(len(options), 1)) * (5*timeout + 2*confirmTimeout)
	total := searching + 2*timeout + 4*confirmTimeout
	args := choiceArgs{append([]string{}, options...), timeout.Milliseconds(), searching.Milliseconds()}
	return actFor(ctx, t, timeout, total, func(ctx context.Context, a *action) error {
		a.restartable = true
		plan, widget, err := waitAndCall(ctx, a, planChoice, t.Docs.Selector(selector), args)
		if err != nil {
			return err
		}
		if plan.Native == 0 {
			return stepRunner{action: a, widget: widget, limit: total, helper: "select_option"}.start(ctx)
		}
		native := widget.Doc.Handle(plan.Native)
		chosen, err := sendByScript(ctx, a, chooseNative, native, args)
		if err == nil {
			t.Settle.Confirm(native, "")
		}
		a.change.Value, a.change.Note = chosen.Value, chosen.Note
		return world.IgnoreGone(err)
	})
}
