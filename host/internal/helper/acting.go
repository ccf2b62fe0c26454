package helper

import (
	"context"
	"slices"

	"github.com/webhelm/webhelm/host/internal/page"
	"github.com/webhelm/webhelm/host/internal/page/act"
	"github.com/webhelm/webhelm/host/internal/page/keys"
	"github.com/webhelm/webhelm/host/internal/page/read"
	"github.com/webhelm/webhelm/host/internal/page/world"
)

type withButton struct {
	Button string `json:"button" default:"\"left\"" help:"left, right or middle"`
	Clicks int    `json:"clicks" default:"1" help:"2 for a double click"`
}

// withKeys comes after the timeout, which was released before it.
type withKeys struct {
	Modifiers stringList `json:"modifiers" default:"null" help:"keys held down: a name such as Shift, or a sum as for press_key"`
	Hold      Seconds    `json:"hold" default:"0" help:"seconds to keep the button down"`
}

func press(button withButton, held withKeys) (act.Press, error) {
	modifiers, err := keys.ParseModifiers(held.Modifiers)
	return act.Press{Button: button.Button, Clicks: button.Clicks, Modifiers: modifiers, Hold: held.Hold.Duration()}, err
}

type atPoint struct {
	X float64 `json:"x" obvious:"true" help:"CSS pixels from the window's left"`
	Y float64 `json:"y" obvious:"true" help:"CSS pixels from the window's top"`
}

type elementArgs struct {
	onElement
	actionTimeout
}

func acting() []*Helper {
	return slices.Concat(pointing(), typing(), secrets())
}

func pointing() []*Helper {
	return []*Helper{
		onTab("click", "Click an element once it is visible, enabled, still and on top.",
			func(ctx context.Context, tab *page.Tab, a struct {
				onElement
				withButton
				actionTimeout
				withKeys
			}) (act.Change, error) {
				how, err := press(a.withButton, a.withKeys)
				if err != nil {
					return act.Change{}, err
				}
				return act.Click(ctx, tab, a.Selector, how, a.Timeout.Duration())
			}).destructive().core().says("click/clicking/clicked", "{selector}"),

		onTab("click_at_xy", "Click whatever lies at a point of the window.",
			func(ctx context.Context, tab *page.Tab, a struct {
				atPoint
				withButton
				actionTimeout
				withKeys
			}) (act.Change, error) {
				how, err := press(a.withButton, a.withKeys)
				if err != nil {
					return act.Change{}, err
				}
				return act.ClickAt(ctx, tab, a.X, a.Y, how, a.Timeout.Duration())
			}).destructive().says("click/clicking/clicked", "a point of the page"),

		onTab("hover", "Move the pointer onto an element and leave it there.",
			func(ctx context.Context, tab *page.Tab, a elementArgs) (act.Change, error) {
				return act.Hover(ctx, tab, a.Selector, a.Timeout.Duration())
			}).says("point/pointing/pointed", "at {selector}"),

		onTab("select_option", "Choose in any <select>, dropdown or type-ahead field: opens it, searches, clicks the option and confirms.",
			func(ctx context.Context, tab *page.Tab, a struct {
				onElement
				Option stringList `json:"option" log:"chosen" help:"its label, a unique part of it, or its value; 'A / B' in a cascade; a list of all that a multiple select is to hold"`
				actionTimeout
			}) (act.Change, error) {
				return act.Select(ctx, tab, a.Selector, a.Option, a.Timeout.Duration())
			}).destructive().core().says("choose/choosing/chose", "{option|an option} in {selector}"),

		onTab("set_checked", "Tick or untick a checkbox, radio button or switch, and confirm its state.",
			func(ctx context.Context, tab *page.Tab, a struct {
				onElement
				Checked bool `json:"checked" log:"chosen" default:"true" obvious:"true" help:"the state wanted"`
				actionTimeout
			}) (act.Change, error) {
				return act.SetChecked(ctx, tab, a.Selector, a.Checked, a.Timeout.Duration())
			}).destructive().core().says("tick/ticking/ticked", "{selector}").saysUnless("checked", "untick/unticking/unticked", "{selector}"),

		onTab("drag", "Drag from one element or point to another. In a sortable list the item takes the target's place, and that is confirmed.",
			func(ctx context.Context, tab *page.Tab, a struct {
				Source place `json:"source" log:"selector" help:"a selector, or a point [x, y]"`
				Target place `json:"target" log:"selector" help:"a selector, or a point [x, y]"`
				actionTimeout
				Via points `json:"via" default:"null" help:"points [x, y] to pass on the way"`
			}) (act.Change, error) {
				return act.Drag(ctx, tab, act.Place(a.Source), act.Place(a.Target), a.Via, a.Timeout.Duration())
			}).destructive().says("drag/dragging/dragged", "{source|from a point} to {target|a point}"),

		onTab("get_box", "Return an element's {x, y, width, height} in the window. It does not scroll.",
			func(ctx context.Context, tab *page.Tab, a elementArgs) (world.Box, error) {
				return settledValue(ctx, tab, func() (world.Box, error) { return read.Box(ctx, tab, a.Selector, a.Timeout.Duration()) })
			}).readOnly().says("measure/measuring/measured", "{selector}"),

		onTab("scroll", "Turn the wheel at a point of the window.",
			func(ctx context.Context, tab *page.Tab, a struct {
				atPoint
				DY float64 `json:"dy" default:"-300" help:"pixels; positive scrolls down"`
				DX float64 `json:"dx" default:"0" help:"pixels; positive scrolls right"`
				actionTimeout
			}) (act.Change, error) {
				return act.Wheel(ctx, tab, a.X, a.Y, a.DX, a.DY, a.Timeout.Duration())
			}).says("scroll/scrolling/scrolled", "the page"),

		onTab("scroll_into_view", "Bring an element to the middle of the window. Other actions scroll by themselves.",
			func(ctx context.Context, tab *page.Tab, a elementArgs) (act.Change, error) {
				return act.ScrollIntoView(ctx, tab, a.Selector, a.Timeout.Duration())
			}).says("scroll/scrolling/scrolled", "to {selector}"),
	}
}

func typing() []*Helper {
	return []*Helper{
		onTab("fill_input", "Give a value to a field, editor, date, slider or grid cell, and confirm that it took. If the page reformats it, the result has value.",
			func(ctx context.Context, tab *page.Tab, a struct {
				onElement
				Text       string `json:"text" log:"typed" obvious:"true" help:"dates as 2031-08-19, whatever the field shows"`
				ClearFirst bool   `json:"clear_first" default:"true" help:"false appends"`
				actionTimeout
			}) (act.Change, error) {
				return act.Fill(ctx, tab, a.Selector, a.Text, a.ClearFirst, a.Timeout.Duration())
			}).destructive().core().says("type/typing/typed", "into {selector}"),

		onTab("type_text", "Type text key by key at the caret of the focused field. Line breaks and tabs are inserted, not pressed.",
			func(ctx context.Context, tab *page.Tab, a struct {
				Text string `json:"text" log:"typed" obvious:"true" help:"the text"`
				actionTimeout
			}) (act.Change, error) {
				return act.TypeText(ctx, tab, a.Text, a.Timeout.Duration())
			}).destructive().says("type/typing/typed", "into {focus|a field}"),

		onTab("press_key", "Press a key at the focus.",
			func(ctx context.Context, tab *page.Tab, a struct {
				Key       string     `json:"key" log:"typed" help:"a character, a name (Enter) or a chord (Control+a)"`
				Modifiers stringList `json:"modifiers" default:"null" help:"names, or a sum of 1 Alt, 2 Ctrl, 4 Meta, 8 Shift"`
				actionTimeout
			}) (act.Change, error) {
				modifiers, err := keys.ParseModifiers(a.Modifiers)
				if err != nil {
					return act.Change{}, err
				}
				return act.PressKey(ctx, tab, a.Key, modifiers, a.Timeout.Duration())
			}).destructive().core().says("press/pressing/pressed", "{key|a key}"),

		onTab("dispatch_key", "Send an element a synthetic keyboard event, for pages that ignore press_key.",
			func(ctx context.Context, tab *page.Tab, a struct {
				onElement
				Key   string `json:"key" default:"\"Enter\"" log:"typed" help:"a character or a key's name"`
				Event string `json:"event" default:"\"keypress\"" help:"keydown, keypress or keyup"`
				actionTimeout
			}) (act.Change, error) {
				return act.DispatchKey(ctx, tab, a.Selector, a.Key, a.Event, a.Timeout.Duration())
			}).destructive().says("send/sending/sent", "{key|a key} to {selector}"),

		onTab("handle_dialog", "Answer the open alert, confirm, prompt or leave-page dialog.",
			func(ctx context.Context, tab *page.Tab, a struct {
				Accept bool    `json:"accept" default:"true" obvious:"true" help:"true for OK, false for Cancel"`
				Text   *string `json:"text" default:"null" log:"answer" obvious:"true" help:"the answer to a prompt"`
				actionTimeout
			}) (act.Change, error) {
				return act.HandleDialog(ctx, tab, a.Accept, a.Text, a.Timeout.Duration())
			}).destructive().core().says("press/pressing/pressed", "OK in the page's dialog").
			saysUnless("accept", "press/pressing/pressed", "Cancel in the page's dialog"),

		define("request_human", "Ask the person for a login, a second factor or a challenge, and return when they press Done. They may decline.",
			func(ctx context.Context, session Session, a struct {
				Message string  `json:"message" obvious:"true" help:"what they should do"`
				Timeout Seconds `json:"timeout" default:"600" obvious:"true" help:"seconds to wait"`
			}) (nothing, error) {
				return nil, session.AskHuman(ctx, a.Message, a.Timeout.Duration())
			}).asksForHelp().says("ask/asking/asked", "for help with {message|the page}"),

		define("request_write", "Ask the person to approve a held write that a look lists, and return once it is sent. They may decline.",
			func(ctx context.Context, session Session, a struct {
				Number  int     `json:"number" default:"0" help:"the write's; 0 waits again for the one that write_held named"`
				Timeout Seconds `json:"timeout" default:"600" obvious:"true" help:"seconds to wait"`
			}) (nothing, error) {
				return nil, session.AskWrite(ctx, a.Number, a.Timeout.Duration())
			}).destructive().says("ask/asking/asked", "for approval of a change"),
	}
}
