package dashboard

import (
	"cmp"
	"context"
	"strings"

	"github.com/mafredri/cdp/protocol/input"

	"github.com/webhelm/webhelm/host/internal/browser"
	"github.com/webhelm/webhelm/host/internal/page"
	"github.com/webhelm/webhelm/host/internal/page/keys"
)

// The person's input goes straight to the page, in order: nothing is waited for, checked or recorded.

// screenInfo is what must be known of the tab to pass input on.
type screenInfo struct {
	// Zoom is how many of a picture's units make one CSS pixel.
	Zoom float64
	Mac  bool
}

// measureScreen asks the browser and the page.
func measureScreen(ctx context.Context, t *page.Tab) (screenInfo, error) {
	version, err := t.Channel().Conn().Browser().Typed().Browser.GetVersion(ctx)
	if err != nil {
		return screenInfo{}, err
	}
	metrics, err := t.Channel().Typed().Page.GetLayoutMetrics(ctx)
	if err != nil {
		return screenInfo{}, err
	}
	return screenInfo{Zoom: cmp.Or(browser.OrZero(metrics.CSSVisualViewport.Zoom), 1), Mac: strings.Contains(version.UserAgent, "Macintosh")}, nil
}

// pointerInput is a move, press, release or turn of the wheel, in a picture's units.
type pointerInput struct {
	// Type is CDP's: mouseMoved, mousePressed, mouseReleased or mouseWheel.
	Type                       string
	X, Y, DeltaX, DeltaY       float64
	Button                     input.MouseButton
	Buttons, Clicks, Modifiers int
}

// point passes the mouse on.
func point(t *page.Tab, screen screenInfo, in pointerInput) *browser.Pending {
	event := input.NewDispatchMouseEventArgs(in.Type, in.X/screen.Zoom, in.Y/screen.Zoom).
		SetButton(in.Button).SetButtons(in.Buttons).SetClickCount(in.Clicks).SetModifiers(in.Modifiers)
	if in.Type == "mousePressed" {
		t.Shims.Release() // a Copy button that they press is not the session's
	}
	if in.Type == "mouseWheel" {
		event.SetDeltaX(in.DeltaX).SetDeltaY(in.DeltaY)
	}
	return t.Channel().Send(event)
}

// keyInput is a key going down or up, as the person's own browser saw it.
type keyInput struct {
	Up                 bool
	Key, Code, Text    string
	KeyCode, Modifiers int
}

// press passes a key on.
func press(t *page.Tab, screen screenInfo, in keyInput) *browser.Pending {
	pressed := keys.Key{Name: in.Key, Code: in.Code, Text: in.Text, KeyCode: in.KeyCode, Modifiers: in.Modifiers}
	// The two computers may disagree about which key makes a shortcut.
	if shortcut := pressed.Modifiers & (keys.Control | keys.Meta); strings.HasPrefix(in.Code, "Key") && shortcut != 0 {
		pressed.Modifiers = pressed.Modifiers&^shortcut | keys.Control
		if screen.Mac {
			pressed.Modifiers ^= keys.Control | keys.Meta
		}
	}
	downAndUp := pressed.Events(screen.Mac)
	if in.Up {
		return t.Channel().Send(downAndUp[1])
	}
	return t.Channel().Send(downAndUp[0])
}
