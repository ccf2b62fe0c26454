package page

import (
	"context"
	"time"
)

// Keyboard sends keys to wherever a tab has the focus.
type Keyboard struct{ tab *Tab }

// Keyboard returns the tab's keyboard.
func (t *Tab) Keyboard() Keyboard { return Keyboard{t} }

// focus describes the element that has the keyboard.
type focus struct {
	doc   *document
	Frame string
	// ID tells the elements of one document apart, and Name is what the page calls this one.
	ID                    int
	Name                  string
	Editable, Secret, Mac bool
	// Room is how many more characters a field with a limit takes, and Full that it takes none.
	Room int
	Full bool
	// Line is true of an input that holds one line.
	Line bool
	// Opaque is true when the focus may really be inside a closed shadow root.
	Opaque bool
}

func (a *action) findFocus(ctx context.Context, typing bool) (focus, error) {
	if err := a.checkpoint(ctx); err != nil {
		return focus{}, err
	}
	found, err := a.followFocus(ctx, typing)
	if err == nil && found.Opaque {
		var more bool
		more, err = a.tab.finder.findClosedRoots(ctx)
		if more && err == nil {
			found, err = a.followFocus(ctx, typing)
		}
	}
	traceOf(ctx).Public = err == nil && !found.Secret
	traceOf(ctx).noteName("", found.Name)
	return found, err
}

func (a *action) followFocus(ctx context.Context, typing bool) (focus, error) {
	for doc := a.tab.frames.top(); doc != nil; {
		found := focus{doc: doc}
		_, err := doc.tellFrames(ctx)
		if err == nil {
			err = doc.call(ctx, "focus", args{"typing": typing}, &found)
		}
		if err != nil || found.Frame == "" {
			return found, err
		}
		doc = a.tab.frames.document(found.Frame)
	}
	return focus{}, errDocumentGone
}

// CommandKey returns a key or a chord that types no character, such as Enter, and "" for any other text.
func CommandKey(chord string) string {
	if pressed, err := parseKey(chord, 0); err == nil && len(chord) > 1 && (pressed.text == "" || pressed.name == "Enter") {
		return chord
	}
	return ""
}

// PressKey presses a key or a chord where the focus is.
func (k Keyboard) PressKey(ctx context.Context, chord string, modifiers int, timeout time.Duration) (Change, error) {
	pressed, err := parseKey(chord, modifiers)
	if err != nil {
		return Change{}, err
	}
	return k.tab.act(ctx, timeout, func(ctx context.Context, a *action) error {
		var at focus
		if err := retry(ctx, timeout, func() (err error) {
			at, err = a.findFocus(ctx, false)
			return err
		}); err != nil {
			return err
		}
		if pressed.text == "" || pressed.name == "Enter" {
			traceOf(ctx).Public = true
		} else {
			a.tab.network.noteTyped(pressed.text, at.Secret, true)
		}
		pressed := pressed.on(at.Mac)
		if command := pressed.clipboardCommand(at.Mac); command != noCommand {
			return a.pressClipboardKey(ctx, at, pressed, command)
		}
		if pressed.name == "Enter" {
			return a.pressEnter(ctx, at.doc, pressed.events(at.Mac))
		}
		return a.inputAndSettle(ctx, at.doc, pressed.events(at.Mac)...)
	})
}

// pressEnter lets a form leave before the key comes up, as it does under a finger.
// A page that looks for unsaved changes at each key's release would otherwise ask "Leave site?".
func (a *action) pressEnter(ctx context.Context, doc *document, downAndUp []inputEvent) error {
	err := a.input(ctx, downAndUp[0])
	var report pointerReport
	if err == nil {
		report, err = a.settle(ctx, element{doc: doc})
	}
	if err != nil || report.replaced {
		if a.sent {
			a.tab.root.Send(downAndUp[1]) // a dialog or a load may hold its answer back
		}
		return err
	}
	if err := a.dispatch(ctx, downAndUp[1]); err != nil {
		return err
	}
	_, err = a.settle(ctx, element{doc: doc})
	return err
}

// DispatchKey sends a synthetic keyboard event, for pages that listen for nothing else.
func (k Keyboard) DispatchKey(ctx context.Context, selector, name, event string, timeout time.Duration) (Change, error) {
	pressed, err := parseKey(name, 0)
	if err != nil {
		return Change{}, err
	}
	return k.tab.act(ctx, timeout, func(ctx context.Context, a *action) error {
		var target element
		target.doc, err = a.find(ctx, bySelector(selector), "hold", nil, &target)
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
