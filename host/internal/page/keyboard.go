package page

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"github.com/webhelm/webhelm/host/fault"
)

// focus describes the element that has the keyboard.
type focus struct {
	doc                   *document
	Frame                 string
	Editable, Secret, Mac bool
	// Room is how many more characters a field with a limit takes, and Full that it takes none.
	Room int
	Full bool
	// Opaque is true when the focus may really be inside a closed shadow root.
	Opaque bool
}

func (a *action) findFocus(ctx context.Context, typing bool) (focus, error) {
	found, err := a.followFocus(ctx, typing)
	if err == nil && found.Opaque {
		var more bool
		if more, err = a.findClosedRoots(ctx); more && err == nil {
			found, err = a.followFocus(ctx, typing)
		}
	}
	traceOf(ctx).Public = err == nil && !found.Secret
	return found, err
}

func (a *action) followFocus(ctx context.Context, typing bool) (focus, error) {
	for doc := a.top(); doc != nil; {
		found := focus{doc: doc}
		_, err := a.tellFrames(ctx, doc)
		if err == nil {
			err = a.call(ctx, doc, "focus", args{"typing": typing}, &found)
		}
		if err != nil || found.Frame == "" {
			return found, err
		}
		doc = a.documentOf(found.Frame)
	}
	return focus{}, errDocumentGone
}

// PressKey presses a key or a chord where the focus is.
func (t *Tab) PressKey(ctx context.Context, chord string, modifiers int, timeout time.Duration) (Change, error) {
	pressed, err := parseKey(chord, modifiers)
	if err != nil {
		return Change{}, err
	}
	return t.act(ctx, timeout, func(ctx context.Context, a *action) error {
		var at focus
		if err := a.retry(ctx, timeout, func() (err error) {
			at, err = a.findFocus(ctx, false)
			return err
		}); err != nil {
			return err
		}
		if trace := traceOf(ctx); pressed.text == "" || pressed.name == "Enter" {
			trace.Public = true
		}
		return a.inputAndSettle(ctx, at.doc, pressed.events(at.Mac)...)
	})
}

// DispatchKey sends a synthetic keyboard event, for pages that listen for nothing else.
func (t *Tab) DispatchKey(ctx context.Context, selector, name, event string, timeout time.Duration) (Change, error) {
	pressed, err := parseKey(name, 0)
	if err != nil {
		return Change{}, err
	}
	return t.act(ctx, timeout, func(ctx context.Context, a *action) error {
		target, err := a.find(ctx, selector)
		if err != nil {
			return err
		}
		var field struct{ Secret bool }
		given := args{"key": pressed.name, "code": pressed.code, "keyCode": pressed.keyCode, "event": event}
		if err := a.script(ctx, target, "dispatchKey", given, &field); err != nil {
			return ignoreGone(err)
		}
		traceOf(ctx).Public = !field.Secret || pressed.text == "" || pressed.name == "Enter"
		_, err = a.settle(ctx, target)
		return err
	})
}

// find waits for an element to exist.
func (a *action) find(ctx context.Context, selector string) (target element, err error) {
	err = a.retry(ctx, a.timeout, func() (err error) {
		target.doc, err = a.onElement(ctx, selector, "hold", nil, &target)
		return err
	})
	return target, err
}

// script runs an operation that itself sends events to the page, and so counts as input.
func (a *action) script(ctx context.Context, target element, operation string, given args, value any) error {
	a.update(func() { a.after.sent = true })
	given["selector"] = target.Held
	return asFault(a.callAfterInput(ctx, target.doc, operation, given, value))
}

// asFault reports an obstacle that is not going to be waited out.
func asFault(err error) error {
	var blocked *obstacle
	if errors.As(err, &blocked) {
		return fault.New(blocked.Code, "%s", blocked.Cause).Then("%s", blocked.Next)
	}
	return err
}

// insertion enters text as a phone's keyboard does: whole, between two
// nameless key events, which is what pages that search as one types listen for.
func insertion(text string) []inputEvent {
	keys := key{name: "Unidentified", keyCode: 229}.events(false)
	return []inputEvent{keys[0], {"Input.insertText", map[string]any{"text": text}}, keys[1]}
}

// TypeText inserts text at the caret. Where the page moves on from a full field, as a row of
// boxes for a code does, the rest follows the focus.
func (t *Tab) TypeText(ctx context.Context, text string, timeout time.Duration) (Change, error) {
	return t.act(ctx, timeout, func(ctx context.Context, a *action) error {
		var at focus
		err := a.retry(ctx, timeout, func() (err error) {
			if at, err = a.findFocus(ctx, true); err != nil || at.Editable {
				return err
			}
			return a.call(ctx, at.doc, "expectFocus", nil, nil)
		})
		for rest := []rune(text); err == nil && len(rest) > 0; {
			fitting := min(cmp.Or(at.Room, len(rest)), len(rest))
			piece := string(rest[:fitting])
			err = asFault(a.insertAndJudge(ctx, at.doc, piece, args{"text": piece, "typed": true}, nil))
			if rest = rest[fitting:]; len(rest) == 0 {
				return ignoreGone(err)
			}
			if err == nil {
				at, err = a.awaitRoom(ctx, len(rest))
			}
		}
		return err
	})
}

func (a *action) awaitRoom(ctx context.Context, left int) (at focus, err error) {
	trace := traceOf(ctx)
	public := trace.Public
	defer func() { trace.Public = trace.Public && public }()
	err = a.retry(ctx, min(a.timeout, confirmTimeout), func() (err error) {
		if at, err = a.findFocus(ctx, true); err != nil || at.Editable && !at.Full {
			return err
		}
		return a.call(ctx, at.doc, "expectRoom", args{"left": left}, nil)
	})
	return at, err
}

type fillPlan struct {
	element
	// Method is "value", "field", "rich" or "editor".
	Method             string
	Secret, Mac, Empty bool
}

// Fill puts text into a field, and fails unless the field then holds it.
func (t *Tab) Fill(ctx context.Context, selector, text string, clear bool, timeout time.Duration) (Change, error) {
	return t.act(ctx, timeout, func(ctx context.Context, a *action) error {
		return a.fill(ctx, selector, strings.ReplaceAll(text, "\r\n", "\n"), clear)
	})
}

func (a *action) fill(ctx context.Context, selector, text string, clear bool) error {
	return a.retry(ctx, a.timeout, func() (err error) {
		var plan fillPlan
		request := args{"text": text, "clear": clear}
		if plan.doc, err = a.onElement(ctx, selector, "beginFill", request, &plan); err != nil {
			return err
		}
		traceOf(ctx).Public = !plan.Secret
		var reformatted struct{ Value *string }
		request["held"] = plan.Held
		if plan.Method == "field" && text != "" {
			err = a.insertAndJudge(ctx, plan.doc, text, request, &reformatted)
		} else if err = a.enter(ctx, plan, text, clear); err == nil {
			err = a.callAfterInput(ctx, plan.doc, "endFill", request, &reformatted)
		}
		if blocked := (*obstacle)(nil); errors.As(err, &blocked) && !blocked.Final {
			a.unsend()
		}
		a.change.Value = reformatted.Value
		return ignoreGone(err)
	})
}

// keyUpPatience is how long after Chrome's acknowledgement the page may take to see the last key event.
const keyUpPatience = 20 * time.Millisecond

// insertAndJudge saves a round trip: the check goes out with the text, and waits in the page for its last key event.
func (a *action) insertAndJudge(ctx context.Context, doc *document, text string, request args, value any) error {
	request["awaitKeyUp"] = true
	verdict := a.send(doc, "endFill", request)
	err := a.input(ctx, insertion(text)...)
	// The page may keep that event to itself, or have moved the focus to another frame.
	nudge := time.AfterFunc(keyUpPatience, func() { a.send(doc, "skipKeyUp", nil) })
	if err != nil {
		return err
	}
	defer nudge.Stop()
	ctx, done := a.untilReplaced(ctx, doc)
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
		if err := a.call(ctx, plan.doc, "paste", args{"text": text}, &pasted); err != nil || pasted {
			return err
		}
	}
	return a.input(ctx, insertion(text)...)
}
