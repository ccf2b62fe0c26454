package page

import (
	"context"
	"strings"
	"time"
)

// Form sets the values of a tab's controls.
type Form struct{ tab *Tab }

// Form returns the tab's controls.
func (t *Tab) Form() Form { return Form{t} }

type fillPlan struct {
	element
	// Method is "value", "field", "rich" or "editor".
	Method             string
	Secret, Mac, Empty bool
}

// Fill puts text into a field, and fails unless the field then holds it.
func (f Form) Fill(ctx context.Context, selector, text string, clear bool, timeout time.Duration) (Change, error) {
	return f.tab.act(ctx, timeout, func(ctx context.Context, a *action) error {
		return a.fill(ctx, bySelector(selector), strings.ReplaceAll(text, "\r\n", "\n"), clear)
	})
}

func (a *action) fill(ctx context.Context, where locator, text string, clear bool) error {
	return retry(ctx, a.timeout, func() (err error) {
		var plan fillPlan
		request := args{"text": text, "clear": clear}
		if plan.doc, err = a.tab.finder.on(ctx, where, "beginFill", request, &plan); err != nil {
			return err
		}
		traceOf(ctx).Public = !plan.Secret
		a.tab.network.noteTyped(text, plan.Secret, !clear)
		var reformatted struct{ Value *string }
		request["held"] = plan.Held
		if plan.Method == "field" && text != "" {
			err = a.insertAndJudge(ctx, plan.doc, text, request, &reformatted)
		} else if err = a.enter(ctx, plan, text, clear); err == nil {
			err = a.callAfterInput(ctx, plan.doc, "endFill", request, &reformatted)
		}
		if mayPass(err) {
			a.sent = false
		}
		a.change.Value = reformatted.Value
		return ignoreGone(err)
	})
}

// keyUpDelay is how long after Chrome's acknowledgement the page may take to see the last key event.
const keyUpDelay = 20 * time.Millisecond

// insertAndJudge saves a round trip: the check goes out with the text, and waits in the page for its last key event.
func (a *action) insertAndJudge(ctx context.Context, doc *document, text string, request args, value any) error {
	request["awaitKeyUp"] = true
	doc.tookInput.Store(true)
	verdict := doc.send("endFill", request)
	err := a.input(ctx, insertion(text)...)
	// The page may keep that event to itself, or have moved the focus to another frame.
	nudge := time.AfterFunc(keyUpDelay, func() { doc.send("skipKeyUp", nil) })
	if err != nil {
		return err
	}
	defer nudge.Stop()
	ctx, done := a.tab.untilReplaced(ctx, doc)
	defer done()
	_, err = verdict.wait(ctx, value)
	return err
}

func (a *action) enter(ctx context.Context, plan fillPlan, text string, clear bool) error {
	if plan.Method == "value" {
		return a.script(ctx, plan.element, "setValue", args{"text": text}, nil)
	}
	selectAll, toEnd := "Control+a", "Control+End"
	if plan.Mac {
		selectAll, toEnd = "Meta+a", "Meta+ArrowDown"
	}
	// An editor's model may hold more than it draws, and only its own shortcut selects all that.
	var selection []inputEvent
	switch {
	case clear && plan.Method != "field":
		selection = mustKey(selectAll, plan.Mac)
	case plan.Method == "editor":
		selection = mustKey(toEnd, plan.Mac)
	}
	if selection != nil {
		if err := a.inputAndSettle(ctx, plan.doc, selection...); err != nil {
			return err
		}
	}
	if text == "" {
		if !clear || plan.Empty {
			return nil
		}
		return a.input(ctx, mustKey("Delete", plan.Mac)...)
	}
	if plan.Method == "editor" {
		var pasted bool
		if err := plan.doc.call(ctx, "paste", args{"text": text}, &pasted); err != nil || pasted {
			return err
		}
	}
	return a.input(ctx, insertion(text)...)
}
