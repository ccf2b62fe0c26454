package page

import (
	"context"
	"strings"
	"time"
	"unicode"

	"github.com/mafredri/cdp/protocol/input"
)

// Form sets the values of a tab's controls.
type Form struct{ tab *Tab }

// Form returns the tab's controls.
func (t *Tab) Form() Form { return Form{t} }

const (
	// maxStepsTime bounds all the inputs that one widget needs, such as the turns of a calendar.
	maxStepsTime = 2 * time.Minute
	// keyUpDelay is how long after Chrome's acknowledgement the page may take to see the last key event.
	keyUpDelay = 20 * time.Millisecond
)

// Fill gives an element a value, and fails unless it then holds it.
func (f Form) Fill(ctx context.Context, selector, text string, clear bool, timeout time.Duration) (Change, error) {
	return f.tab.actFor(ctx, timeout, timeout+maxStepsTime, func(ctx context.Context, a *action) error {
		a.restartable = clear
		filling := filler{action: a, text: strings.ReplaceAll(text, "\r\n", "\n"), clear: clear}
		return filling.run(ctx, bySelector(selector))
	})
}

// filler is one filling of an element. The page decides which inputs that takes; see inpage/widget/fill.js.
type filler struct {
	action   *action
	text     string
	clear    bool
	plan     fillPlan
	progress progress
	// checkOrigin is set when the text is a secret.
	checkOrigin func(origin string) error
}

type fillPlan struct {
	element
	progress
	// Method is "value" for an input that no key types into, "line" or "text" for a field that
	// takes an insertion, and "steps" for anything else.
	Method             string
	Secret, Mac, Empty bool
}

func (f *filler) request() args {
	return args{"text": f.text, "clear": f.clear, "held": f.plan.Held, "secret": f.checkOrigin != nil}
}

// run gives the page the timeout for each input, so that one which stops answering is noticed as soon as ever.
func (f *filler) run(ctx context.Context, where locator) error {
	a := f.action
	err := a.tab.Run(ctx, a.timeout, func(ctx context.Context) error {
		return retry(ctx, a.timeout, func() error { return f.begin(ctx, where) })
	})
	if err != nil {
		return err
	}
	runner := stepRunner{action: a, widget: f.plan.element, limit: a.timeout + 2*confirmTimeout, helper: "fill_input"}
	if f.checkOrigin != nil {
		runner.helper, runner.insertSecret = "fill_secret", f.insertSecret
	}
	return runner.run(ctx, f.progress)
}

// begin readies the element, and is all that a plain field needs.
func (f *filler) begin(ctx context.Context, where locator) (err error) {
	a := f.action
	f.plan = fillPlan{}
	if err := a.checkpoint(ctx); err != nil {
		return err
	}
	if f.checkOrigin != nil {
		f.plan.doc, err = f.planSecret(ctx, where)
	} else {
		f.plan.doc, err = a.tab.finder.on(ctx, where, "beginFill", f.request(), &f.plan)
	}
	if err != nil {
		return err
	}
	traceOf(ctx).Public = !f.plan.Secret
	a.tab.network.noteTyped(f.text, f.plan.Secret, !f.clear)
	switch {
	case f.plan.Method == "steps":
		f.progress = f.plan.progress
		return nil
	case f.plan.Method == "value":
		err = a.script(ctx, f.plan.element, "setValue", args{"text": f.text}, nil)
	case f.checkOrigin != nil:
		err = f.insertSecret(ctx, f.text)
	case f.text != "":
		err = f.insertAndJudge(ctx)
	case f.clear && !f.plan.Empty:
		err = a.input(ctx, mustKey("Delete", f.plan.Mac)...)
	}
	if err == nil && (f.plan.Method == "value" || f.text == "" || f.checkOrigin != nil) {
		err = a.callAfterInput(ctx, f.plan.doc, "endFill", f.request(), &f.progress)
	}
	if mayPass(err) {
		a.sent = false
	}
	return ignoreGone(err)
}

// insertAndJudge saves a round trip: the check goes out with the text, and waits in the page for its last key event.
func (f *filler) insertAndJudge(ctx context.Context) error {
	if err := f.action.checkpoint(ctx); err != nil {
		return err
	}
	doc, request := f.plan.doc, f.request()
	events := insertion(f.text)
	if f.plan.Method == "line" {
		events = lineEvents(f.text)
	}
	request["keyUps"] = countKeyUps(events)
	doc.tookInput.Store(true)
	verdict := doc.send("endFill", request)
	err := f.action.dispatch(ctx, events...)
	// The page may keep that event to itself, or have moved the focus to another frame.
	nudge := time.AfterFunc(keyUpDelay, func() { doc.send("skipKeyUp", nil) })
	if err != nil {
		return err
	}
	defer nudge.Stop()
	ctx, done := f.action.tab.untilReplaced(ctx, doc)
	defer done()
	_, err = verdict.wait(ctx, &f.progress)
	return err
}

// maxEntries is the most entries of a list whose separators are pressed as keys.
const maxEntries = 50

// lineEvents inserts a line while the key of its first letter or digit is down. A page that searches on
// a key hears one. A page that handles the key itself has had the right one, and gets the rest as keys.
// Other first keys are not pressed, because "+" or "/" may open something.
// A field of tags ends each at the key of a comma or a semicolon, so those are pressed, unless the text is a number.
func lineEvents(text string) (events []inputEvent) {
	var pieces []string
	for rest := text; rest != ""; rest = rest[len(pieces[len(pieces)-1]):] {
		end := strings.IndexAny(rest, ",;")
		if end < 0 {
			end = len(rest)
		}
		pieces = append(pieces, rest[:max(end, 1)])
	}
	if len(pieces) > 2*maxEntries || !strings.ContainsFunc(text, unicode.IsLetter) {
		pieces = []string{text}
	}
	for i, piece := range pieces {
		switch first := []rune(piece)[0]; {
		case i == 0 && first <= unicode.MaxASCII && unicode.In(first, unicode.Letter, unicode.Digit):
			events = insertionUnder(typedKey(first), piece)
		case piece == "," || piece == ";":
			events = append(events, keystrokes(piece)...)
		default:
			events = append(events, insertion(piece)...)
		}
	}
	return events
}

func countKeyUps(events []inputEvent) (count int) {
	for _, event := range events {
		if key, ok := event.(*input.DispatchKeyEventArgs); ok && key.Type == "keyUp" {
			count++
		}
	}
	return count
}
