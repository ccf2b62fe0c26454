package act

import (
	"context"
	"strings"
	"time"

	"github.com/mafredri/cdp/protocol/input"

	"github.com/webhelm/webhelm/host/internal/page"
	"github.com/webhelm/webhelm/host/internal/page/keys"
	"github.com/webhelm/webhelm/host/internal/page/trace"
	"github.com/webhelm/webhelm/host/internal/page/world"
)

const (
	// maxStepsTime bounds all the inputs that one widget needs, such as the turns of a calendar.
	maxStepsTime = 2 * time.Minute
	// keyUpDelay is how long after Chrome's acknowledgement the page may take to see the last key event.
	keyUpDelay = 20 * time.Millisecond
)

// Fill gives an element a value, and fails unless it then has that value.
func Fill(ctx context.Context, t *page.Tab, selector, text string, clear bool, timeout time.Duration) (Change, error) {
	return actFor(ctx, t, timeout, timeout+maxStepsTime, func(ctx context.Context, a *action) error {
		a.restartable = clear
		filling := filler{action: a, text: strings.ReplaceAll(text, "\r\n", "\n"), clear: clear}
		return filling.run(ctx, t.Docs.Selector(selector))
	})
}

// filler is one filling of an element. The page decides which inputs that takes; see inpage/widget/fill.js.
type filler struct {
	action   *action
	text     string
	clear    bool
	field    world.Handle
	plan     fillPlan
	progress progress
	// checkOrigin is set when the text is a secret.
	checkOrigin func(origin string) error
}

type fillPlan struct {
	progress
	// Method is "value" for an input that no key types into, "line" or "text" for a field that
	// takes an insertion, and "steps" for anything else.
	Method             string
	Secret, Mac, Empty bool `json:",omitzero"`
}

type fillArgs struct {
	Text   string `json:"text"`
	Clear  bool   `json:"clear"`
	Secret bool   `json:"secret"`
}

type endFillArgs struct {
	fillArgs
	Handle world.HandleID `json:"handle"`
	// KeyUps is how many key releases the page must see first.
	KeyUps int `json:"keyUps"`
}

var (
	beginFill = world.DefineOnElement[fillArgs, fillPlan]("beginFill", world.OnField, world.BeforeInput)
	setValue  = world.DefineOnElement[textArgs, none]("setValue")
	endFill   = world.Define[endFillArgs, progress]("endFill")
	skipKeyUp = world.Define[none, none]("skipKeyUp")
)

func (f *filler) args() fillArgs { return fillArgs{f.text, f.clear, f.checkOrigin != nil} }

// run gives the page the timeout for each input, so that one which stops answering is noticed as soon as ever.
func (f *filler) run(ctx context.Context, where world.Locator) error {
	a := f.action
	err := a.tab.Run(ctx, a.timeout, func(ctx context.Context) error {
		return world.Retry(ctx, a.timeout, func() error { return f.begin(ctx, where) })
	})
	if err != nil {
		return err
	}
	runner := stepRunner{action: a, widget: f.field, limit: a.timeout + 2*confirmTimeout, helper: "fill_input", text: f.text}
	if f.checkOrigin != nil {
		runner.helper, runner.text, runner.insertSecret = "fill_secret", "", f.insertSecret
	}
	return runner.run(ctx, f.progress)
}

// begin readies the element, and is all that a plain field needs.
func (f *filler) begin(ctx context.Context, where world.Locator) (err error) {
	a := f.action
	if err := a.checkpoint(ctx); err != nil {
		return err
	}
	if f.checkOrigin != nil {
		if where, err = f.checkField(ctx, where); err != nil {
			return err
		}
	}
	if f.plan, f.field, err = beginFill.Call(ctx, where, f.args()); err != nil {
		return err
	}
	trace.From(ctx).Public = !f.plan.Secret
	a.tab.Typing.Note(f.text, f.plan.Secret, !f.clear)
	switch {
	case f.plan.Method == "steps":
		f.progress = f.plan.progress
		return nil
	case f.plan.Method == "value":
		_, err = sendByScript(ctx, a, setValue, f.field, textArgs{f.text})
	case f.checkOrigin != nil:
		err = f.insertSecret(ctx, f.text)
	case f.text != "":
		err = f.insertAndJudge(ctx)
	case f.clear && !f.plan.Empty:
		err = a.input(ctx, keys.MustPress("Delete", f.plan.Mac)...)
	}
	if err == nil && (f.plan.Method == "value" || f.text == "" || f.checkOrigin != nil) {
		f.progress, err = endFill.AfterInput(ctx, f.field.Doc, endFillArgs{f.args(), f.field.ID, 0})
	}
	if world.MayPass(err) {
		a.sent = false
	}
	return world.IgnoreGone(err)
}

// insertAndJudge saves a round trip: the check goes out with the text, and waits in the page for its last key event.
func (f *filler) insertAndJudge(ctx context.Context) error {
	if err := f.action.checkpoint(ctx); err != nil {
		return err
	}
	doc := f.field.Doc
	events := keys.Insertion(f.text)
	if f.plan.Method == "line" {
		events = keys.Line(f.text)
	}
	doc.NoteInput()
	verdict := endFill.Send(doc, endFillArgs{f.args(), f.field.ID, countKeyUps(events)})
	err := f.action.dispatch(ctx, events...)
	// The page may keep that event to itself, or have moved the focus to another frame.
	nudge := time.AfterFunc(keyUpDelay, func() { skipKeyUp.Send(doc, none{}) })
	if err != nil {
		return err
	}
	defer nudge.Stop()
	ctx, done := doc.UntilReplaced(ctx)
	defer done()
	f.progress, err = verdict.Wait(ctx)
	return err
}

func countKeyUps(events []keys.Event) (count int) {
	for _, event := range events {
		if key, ok := event.(*input.DispatchKeyEventArgs); ok && key.Type == "keyUp" {
			count++
		}
	}
	return count
}
