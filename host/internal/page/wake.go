package page

import (
	"encoding/json"
	"time"

	"github.com/webhelm/webhelm/host/internal/browser"
)

// stayAwake is how long a tab keeps painting after a call, so that the page
// finishes what the call began. Painting tabs that animate are costly.
const stayAwake = 2 * time.Second

type wakeState struct {
	users int
	awake bool
	timer *time.Timer
	// The caller has taken these over through raw CDP.
	callerCasts, callerIntercepts bool
}

// KeepAwake makes a background tab paint, as input and animations need, until
// a little after release is called. A tiny screencast is what makes Chrome do so.
func (t *Tab) KeepAwake() (release func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.waking.users++
	t.setAwake(true)
	return func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.waking.users--
		if t.waking.timer == nil {
			t.waking.timer = time.AfterFunc(stayAwake, t.Doze)
		} else {
			t.waking.timer.Reset(stayAwake)
		}
	}
}

// Doze stops painting a tab that nobody is using, and gives its file chooser back to the person.
func (t *Tab) Doze() {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.waking.users == 0 {
		t.setAwake(false)
	}
}

func (t *Tab) setAwake(awake bool) {
	if t.waking.awake == awake {
		return
	}
	t.waking.awake = awake
	switch {
	case t.waking.callerCasts:
	case awake:
		t.root.SendRaw("Page.startScreencast",
			map[string]any{"format": "jpeg", "quality": 1, "maxWidth": 16, "maxHeight": 16, "everyNthFrame": 1000}, t.wakeAgainIfRefused)
	default:
		t.root.SendNamed("Page.stopScreencast", nil)
	}
	for _, channel := range t.renderersLocked() {
		interceptChooser(channel, awake || t.waking.callerIntercepts)
	}
}

// interceptChooser keeps an agent's click from opening a file dialog on the person's screen.
func interceptChooser(channel *browser.Channel, enabled bool) {
	channel.SendNamed("Page.setInterceptFileChooserDialog", map[string]bool{"enabled": enabled})
}

func (t *Tab) callerCasts() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.waking.callerCasts
}

// Yield hands over what a raw CDP call on the tab's own session is about to
// take. It reports whether the call would turn off something that the tab needs.
func (t *Tab) Yield(method string, _ json.RawMessage) (needed bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	switch method {
	case "Page.startScreencast":
		t.root.SendNamed("Page.stopScreencast", nil)
		t.waking.callerCasts = true
	case "Page.stopScreencast":
		t.waking.callerCasts, t.waking.awake = false, false
	case "Page.setInterceptFileChooserDialog":
		t.waking.callerIntercepts = true
	case "Page.disable", "Runtime.disable", "Network.disable", "DOM.disable", "Accessibility.disable", "Target.setAutoAttach",
		"Emulation.setFocusEmulationEnabled":
		return true
	}
	return false
}

// wakeAgainIfRefused has the next call try again: a tab between two documents has nothing to cast.
func (t *Tab) wakeAgainIfRefused(_ json.RawMessage, refusal *browser.CDPError) {
	if refusal != nil {
		t.update(func() { t.setAwake(false) })
	}
}
