package act

import (
	"context"
	"time"

	"github.com/webhelm/webhelm/host/internal/page"
	"github.com/webhelm/webhelm/host/internal/page/keys"
	"github.com/webhelm/webhelm/host/internal/page/settle"
	"github.com/webhelm/webhelm/host/internal/page/tab"
	"github.com/webhelm/webhelm/host/internal/page/trace"
	"github.com/webhelm/webhelm/host/internal/page/world"
)

// focus describes the element that has the keyboard.
type focus struct {
	doc *world.Document
	// Frame is set if the focus is inside a child frame.
	Frame string `json:",omitzero"`
	// ID tells the elements of one document apart, and Name is what the page calls this one.
	ID                    int
	Name                  string
	Editable, Secret, Mac bool
	// Room is how many more characters a field with a limit takes, and Full that it takes none.
	Room int `json:",omitzero"`
	Full bool
	// Line is true of an input of one line.
	Line bool
	// Opaque is true when the focus may really be inside a closed shadow root.
	Opaque bool
}

type focusArgs struct {
	// Typing starts to watch what the field makes of text.
	Typing bool `json:"typing"`
}

var describeFocus = world.Define[focusArgs, focus]("describeFocus", world.BeforeInput)

func (a *action) findFocus(ctx context.Context, typing bool) (focus, error) {
	if err := a.checkpoint(ctx); err != nil {
		return focus{}, err
	}
	found, err := a.followFocus(ctx, typing)
	if err == nil && found.Opaque {
		var more bool
		more, err = a.tab.Docs.FindClosedRoots(ctx)
		if more && err == nil {
			found, err = a.followFocus(ctx, typing)
		}
	}
	trace.From(ctx).Public = err == nil && !found.Secret
	trace.From(ctx).NoteName("", found.Name)
	return found, err
}

func (a *action) followFocus(ctx context.Context, typing bool) (focus, error) {
	for doc := a.tab.Docs.Top(); doc != nil; {
		var found focus
		_, err := doc.TellFrames(ctx)
		if err == nil {
			found, err = describeFocus.Call(ctx, doc, focusArgs{typing})
		}
		found.doc = doc
		if err != nil || found.Frame == "" {
			return found, err
		}
		doc = a.tab.Docs.Of(found.Frame)
	}
	return focus{}, tab.ErrDocumentGone
}

// PressKey presses a key or a chord where the focus is.
func PressKey(ctx context.Context, t *page.Tab, chord string, modifiers int, timeout time.Duration) (Change, error) {
	pressed, err := keys.Parse(chord, modifiers)
	if err != nil {
		return Change{}, err
	}
	return act(ctx, t, timeout, func(ctx context.Context, a *action) error {
		var at focus
		if err := world.Retry(ctx, timeout, func() (err error) {
			at, err = a.findFocus(ctx, false)
			return err
		}); err != nil {
			return err
		}
		if pressed.Text == "" || pressed.Name == "Enter" {
			trace.From(ctx).Public = true
		} else {
			a.tab.Typing.Note(pressed.Text, at.Secret, true)
		}
		pressed := pressed.On(at.Mac)
		if command := pressed.ClipboardCommand(at.Mac); command != keys.NoCommand {
			return a.pressClipboardKey(ctx, at, pressed, command)
		}
		if selection, selects := pressed.Selection(at.Editable, at.Line); selects && !at.Mac && t.Shims.HasWindow() {
			return a.pressSelectingKey(ctx, at, pressed, selection)
		}
		if pressed.Name == "Enter" {
			t.Notices.NoteEnter()
			return a.pressEnter(ctx, at.doc, pressed.Events(at.Mac))
		}
		return a.inputAndFlush(ctx, at.doc, pressed.Events(at.Mac)...)
	})
}

// pressEnter lets a form leave before the key comes up, as it does under a finger.
// A page that looks for unsaved changes at each key's release would otherwise ask "Leave site?".
func (a *action) pressEnter(ctx context.Context, doc *world.Document, downAndUp []keys.Event) error {
	if err := a.tab.Settle.CheckPress(ctx, doc, settle.Press{}); err != nil {
		return world.AsFault(err)
	}
	err := a.input(ctx, downAndUp[0])
	var report pointerReport
	if err == nil {
		report, err = a.flushIn(ctx, doc)
	}
	if err != nil || report.replaced {
		if a.sent {
			a.tab.Channel().Send(downAndUp[1]) // a dialog or a load may delay its answer, so that is not awaited
		}
		return err
	}
	if err := a.dispatch(ctx, downAndUp[1]); err != nil {
		return err
	}
	_, err = a.flushIn(ctx, doc)
	return err
}

type keyEvent struct {
	Event   string `json:"event"`
	Key     string `json:"key"`
	Code    string `json:"code"`
	KeyCode int    `json:"keyCode"`
}

var dispatchKey = world.DefineOnElement[keyEvent, struct{ Secret bool }]("dispatchKey")

// DispatchKey sends a synthetic keyboard event, for pages that listen for nothing else.
func DispatchKey(ctx context.Context, t *page.Tab, selector, name, event string, timeout time.Duration) (Change, error) {
	pressed, err := keys.Parse(name, 0)
	if err != nil {
		return Change{}, err
	}
	return act(ctx, t, timeout, func(ctx context.Context, a *action) error {
		target, err := a.find(ctx, selector)
		if err != nil {
			return err
		}
		field, err := sendByScript(ctx, a, dispatchKey, target, keyEvent{event, pressed.Name, pressed.Code, pressed.KeyCode})
		if err != nil {
			return world.IgnoreGone(err)
		}
		trace.From(ctx).Public = !field.Secret || pressed.Text == "" || pressed.Name == "Enter"
		_, err = a.flush(ctx, target)
		return err
	})
}
