package page

import (
	"cmp"
	"context"
	"strings"

	"github.com/mafredri/cdp/protocol/input"
	cdppage "github.com/mafredri/cdp/protocol/page"

	"github.com/webhelm/webhelm/host/internal/browser"
)

// Person is the tab as someone at the dashboard uses it. Their input goes
// straight to the page, in order: nothing is waited for, checked or recorded.
type Person struct{ tab *Tab }

// Person returns the tab's side for the dashboard.
func (t *Tab) Person() Person { return Person{t} }

// Watch calls see with each picture of the tab, at most side pixels long, until stop is called. See must not block.
func (p Person) Watch(side int, see func(Picture)) (stop func()) {
	return p.tab.waking.screencast.watch(side, see)
}

// KeepWatching starts the pictures again, if Chrome refused them or raw CDP has stopped them.
func (p Person) KeepWatching() { p.tab.waking.screencast.retry() }

// Screen is what must be known of the tab to pass input on.
type Screen struct {
	// Zoom is how many of a picture's units make one CSS pixel.
	Zoom float64
	Mac  bool
}

// Screen asks the browser and the page.
func (p Person) Screen(ctx context.Context) (Screen, error) {
	version, err := p.tab.root.Conn().Browser().Typed().Browser.GetVersion(ctx)
	if err != nil {
		return Screen{}, err
	}
	metrics, err := p.tab.root.Typed().Page.GetLayoutMetrics(ctx)
	if err != nil {
		return Screen{}, err
	}
	return Screen{Zoom: cmp.Or(orZero(metrics.CSSVisualViewport.Zoom), 1), Mac: strings.Contains(version.UserAgent, "Macintosh")}, nil
}

// PointerInput is a move, press, release or turn of the wheel, in a picture's units.
type PointerInput struct {
	// Type is CDP's: mouseMoved, mousePressed, mouseReleased or mouseWheel.
	Type                       string
	X, Y, DeltaX, DeltaY       float64
	Button                     input.MouseButton
	Buttons, Clicks, Modifiers int
}

// Point passes the mouse on.
func (p Person) Point(screen Screen, in PointerInput) {
	event := input.NewDispatchMouseEventArgs(in.Type, in.X/screen.Zoom, in.Y/screen.Zoom).
		SetButton(in.Button).SetButtons(in.Buttons).SetClickCount(in.Clicks).SetModifiers(in.Modifiers)
	if in.Type == "mousePressed" {
		p.tab.clipboard.shim.release() // a Copy button that they press is not the session's
	}
	if in.Type == "mouseWheel" {
		event.SetDeltaX(in.DeltaX).SetDeltaY(in.DeltaY)
	}
	p.tab.root.Send(event)
}

// KeyInput is a key going down or up, as the person's own browser saw it.
type KeyInput struct {
	Up                 bool
	Key, Code, Text    string
	KeyCode, Modifiers int
}

// Press passes a key on.
func (p Person) Press(screen Screen, in KeyInput) {
	pressed := key{name: in.Key, code: in.Code, text: in.Text, keyCode: in.KeyCode, modifiers: in.Modifiers}
	// The two computers may disagree about which key makes a shortcut.
	if shortcut := pressed.modifiers & (control | meta); strings.HasPrefix(in.Code, "Key") && shortcut != 0 {
		pressed.modifiers = pressed.modifiers&^shortcut | control
		if screen.Mac {
			pressed.modifiers ^= control | meta
		}
	}
	downAndUp := pressed.events(screen.Mac)
	if in.Up {
		p.tab.root.Send(downAndUp[1])
	} else {
		p.tab.root.Send(downAndUp[0])
	}
}

// Insert passes on what was pasted, or composed with an input method.
func (p Person) Insert(text string) { p.tab.root.Send(input.NewInsertTextArgs(text)) }

// Dialog returns the one that awaits an answer, or nil.
func (p Person) Dialog() *Dialog { return p.tab.dialogs.open() }

// AnswerDialog does nothing if the dialog has gone.
func (p Person) AnswerDialog(accept bool, text string) {
	dialog := p.Dialog()
	if dialog == nil {
		return
	}
	browser.Then(dialog.channel, cdppage.NewHandleJavaScriptDialogArgs(accept).SetPromptText(text), func(_ *struct{}, err error) {
		if err == nil && dialog.Type == "beforeunload" && !accept {
			p.tab.loads.abandon()
		}
	})
}
