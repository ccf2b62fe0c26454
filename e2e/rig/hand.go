package rig

import (
	"fmt"
	"strings"
	"testing"
)

// Hand works a tab with the real pointer and keys of a home WithDesktop.
type Hand struct {
	t       testing.TB
	home    *Home
	browser *DevTools
	session string
}

// Hand waits for the tab whose address ends with suffix.
func (h *Home) Hand(browser *DevTools, suffix string) Hand {
	h.T.Helper()
	return Hand{h.T, h, browser, browser.attach(h.T, suffix, "document.body.id")}
}

// Await waits until an expression is true in the page.
func (h Hand) Await(expression string) {
	h.t.Helper()
	Eventually(h.t, expression, func() bool {
		value, _ := h.browser.evaluate(h.session, "Boolean("+expression+")") // the page may be on its way
		return value == "true"
	})
}

// AwaitRecording waits until the page has loaded, and says that it is being recorded or that it is not.
func (h Hand) AwaitRecording(is bool) {
	h.t.Helper()
	h.Await(fmt.Sprintf(`document.readyState === 'complete' && getComputedStyle(document.documentElement, '::after').content.includes('recording') === %t`, is))
}

// PointAt moves the pointer until it is on an element.
func (h Hand) PointAt(css string) {
	h.t.Helper()
	Eventually(h.t, "the pointer is on "+css, func() bool {
		at, _ := h.browser.evaluate(h.session, fmt.Sprintf(`((element) => {
			element.scrollIntoView({ block: 'nearest' });
			// Only an event tells where the page is on the screen, below Chrome's bars.
			window.onpointermove = (event) => (window.corner = [event.screenX - event.clientX, event.screenY - event.clientY]);
			const { x, y, width, height } = element.getBoundingClientRect();
			const [left, top] = window.corner ?? [screenX + outerWidth / 2 - x - width / 2, screenY + outerHeight / 2 - y - height / 2];
			return [left + x + width / 2, top + y + height / 2].map(Math.round).join(' ');
		})(document.querySelector(%q))`, css))
		if at == "" {
			return false
		}
		h.Do("mousemove " + at + " mousemove_relative 1 0")
		// A page does not hear of the pointer over another site's frame.
		on, _ := h.browser.evaluate(h.session, fmt.Sprintf(`document.querySelector(%q).matches(':not(html):hover, iframe') && 'corner' in window`, css))
		return on == "true"
	})
}

// Click presses an element.
func (h Hand) Click(css string) {
	h.t.Helper()
	h.PointAt(css)
	h.Do("click 1")
}

// ClickAndAccept also answers the dialog that follows. That takes no real key, since nothing tells when Chrome would accept one.
func (h Hand) ClickAndAccept(css string) {
	h.t.Helper()
	if err := h.browser.Call(h.session, "Page.enable", nil, nil); err != nil {
		h.t.Fatal(err)
	}
	h.Click(css)
	Eventually(h.t, "a dialog is open", func() bool {
		return h.browser.Call(h.session, "Page.handleJavaScriptDialog", map[string]any{"accept": true}, nil) == nil
	})
}

// Type presses the keys of a text.
func (h Hand) Type(text string) { h.home.onDisplay("xdotool", "type", "--delay", "15", text) }

// Do runs xdotool's commands, as in "key ctrl+a BackSpace".
func (h Hand) Do(commands string) { h.home.onDisplay("xdotool", strings.Fields(commands)...) }
