package page

import (
	"context"
	"errors"
	"strings"
	"time"
	"unicode"

	"github.com/mafredri/cdp/protocol/input"

	"github.com/webhelm/webhelm/host/fault"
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
	progress fillProgress
	// checkOrigin is set when the text is a secret.
	checkOrigin func(origin string) error
}

type fillPlan struct {
	element
	fillProgress
	// Method is "value" for an input that no key types into, "line" or "text" for a field that
	// takes an insertion, and "steps" for anything else.
	Method             string
	Secret, Mac, Empty bool
}

// fillProgress is the next input that the page needs, or else the outcome.
type fillProgress struct {
	Step  *fillStep
	Value *string
	Note  string
}

// fillStep is one input. inpage/widget/fill/steps.js describes its fields.
type fillStep struct {
	Press                      []string
	Type, Insert, Click, Slide string
	Clicks                     int
	DX, DY                     float64
	Final                      bool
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
	for err == nil && f.progress.Step != nil {
		err = a.tab.Run(ctx, a.timeout+2*confirmTimeout, f.advance)
	}
	a.change.Value, a.change.Note = f.progress.Value, f.progress.Note
	return err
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
		f.progress = f.plan.fillProgress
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

// advance sends the input that the page asked for, and asks for the next.
func (f *filler) advance(ctx context.Context) error {
	step := f.progress.Step
	f.progress = fillProgress{}
	err := f.send(ctx, step)
	if err == nil {
		err = f.action.callAfterInput(ctx, f.plan.doc, "nextStep", args{"held": f.plan.Held}, &f.progress)
	}
	if errors.Is(err, errDocumentGone) && !step.Final {
		return fault.New(fault.OutcomeUnknown, "the page was replaced before the value was complete").
			Then("look with snapshot() before you repeat it")
	}
	return asFault(ignoreGone(err))
}

func (f *filler) send(ctx context.Context, step *fillStep) error {
	a := f.action
	switch {
	case step.Click != "":
		return a.click(ctx, element{f.plan.doc, step.Click}.locator(), Press{Button: "left", Clicks: step.Clicks})
	case step.Slide != "":
		return f.slide(ctx, step)
	case f.checkOrigin != nil && step.Insert+step.Type != "":
		return f.insertSecret(ctx, step.Insert+step.Type)
	case step.Insert != "":
		return a.input(ctx, insertion(step.Insert)...)
	}
	events := keystrokes(strokes(step.Type)...)
	for _, chord := range step.Press {
		events = append(events, mustKey(chord, f.plan.Mac)...)
	}
	return a.input(ctx, events...)
}

// slide drags a slider's thumb. Each move is awaited, since a slider may follow the pointer only once a frame.
func (f *filler) slide(ctx context.Context, step *fillStep) error {
	from, err := f.action.aim(ctx, element{f.plan.doc, step.Slide}.locator(), args{"enabled": true})
	if err == nil {
		err = f.action.checkpoint(ctx)
	}
	if err != nil {
		return err
	}
	halfway, to := point{from.X + step.DX/2, from.Y + step.DY/2}, point{from.X + step.DX, from.Y + step.DY}
	for _, event := range []inputEvent{
		mouse("mouseMoved", from.point), held("mousePressed", from.point),
		held("mouseMoved", halfway), held("mouseMoved", to), held("mouseReleased", to),
	} {
		if err := f.action.dispatch(ctx, event); err != nil {
			return err
		}
	}
	return nil
}
