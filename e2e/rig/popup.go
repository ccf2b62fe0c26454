package rig

import (
	"encoding/json"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"
)

// Popup is the extension's toolbar popup, open.
type Popup struct {
	t       testing.TB
	browser *DevTools
	session string
	closed  bool
	// releasing is done once Chrome has handled the last press.
	releasing sync.WaitGroup
}

// OpenPopup opens the real popup, until Close or the end of the test.
func (d *DevTools) OpenPopup(t testing.TB) *Popup {
	t.Helper()
	Eventually(t, "the popup is open", func() bool {
		return d.InWorker(t, `await chrome.action.openPopup().then(() => "open", String)`) == "open"
	})
	return d.AwaitPopup(t)
}

// AwaitPopup is OpenPopup for a popup that something else opens.
func (d *DevTools) AwaitPopup(t testing.TB) *Popup {
	t.Helper()
	const page = extensionOrigin + "/extension/popup/popup.html"
	p := &Popup{t: t, browser: d, session: d.attach(t, page, "chrome.tabs.TAB_ID_NONE")}
	t.Cleanup(p.Close)
	Eventually(t, "the popup has drawn", func() bool { return p.Eval("Boolean(document.body?.dataset.phase)") == "true" })
	return p
}

// Close closes the popup, if Chrome has not.
func (p *Popup) Close() {
	if p.closed {
		return
	}
	p.closed = true
	p.releasing.Wait() // or the last press may never become a click
	_, _ = p.browser.evaluate(p.session, "void setTimeout(close)")
	Eventually(p.t, "the popup is closed", func() bool { return p.browser.Target("/popup.html") == "" })
}

// Eval evaluates an expression in the popup.
func (p *Popup) Eval(format string, args ...any) string {
	p.t.Helper()
	value, err := p.browser.evaluate(p.session, fmt.Sprintf(format, args...))
	if err != nil {
		p.t.Fatal(err)
	}
	return value
}

// Call runs a DevTools command on the popup.
func (p *Popup) Call(method string, params map[string]any) {
	p.t.Helper()
	if err := p.browser.Call(p.session, method, params, nil); err != nil {
		p.t.Fatal(err)
	}
}

// Shows waits until the popup's visible text holds each of texts.
func (p *Popup) Shows(texts ...string) {
	p.t.Helper()
	for _, text := range texts {
		Eventually(p.t, fmt.Sprintf("the popup shows %q", text), func() bool {
			return strings.Contains(p.Eval("document.body.innerText"), text)
		})
	}
}

// Chosen waits until, of the options in the part with that id, the one with that label is chosen. "" stands for none.
func (p *Popup) Chosen(id, label string) {
	p.t.Helper()
	Eventually(p.t, fmt.Sprintf("%s is set to %q", id, label), func() bool {
		return p.Eval(`document.querySelector('[data-id="%s"] [aria-pressed=true]')?.textContent ?? ''`, id) == label
	})
}

// PointAt moves the mouse onto the control with that label in a session's row, or with "" in the whole popup.
// It returns where, once the control is enabled.
func (p *Popup) PointAt(sessionID, label string) (x, y float64) {
	p.t.Helper()
	p.releasing.Wait()
	var at struct {
		X, Y  float64
		Ready bool
	}
	Eventually(p.t, "there is an enabled control labelled "+label, func() bool {
		// Chrome resizes the popup after it has drawn, so the control must stay in place for a frame.
		found := p.Eval(`(async (row, label) => {
			const scope = row ? ':is([data-id="' + row + '"], [data-session="' + row + '"]) ' : '';
			const named = [...document.querySelectorAll(scope + ':is(button, label, summary > h2, .fold > summary)')]
				.find((e) => e.checkVisibility() && (e.querySelector('.label, .words') ?? e).innerText.trim() === label);
			const control = globalThis.aimedAt = named?.control ?? named;
			if (!control?.checkVisibility()) return '';
			control.scrollIntoView({ block: 'nearest' });
			const box = control.getBoundingClientRect();
			const [x, y] = [box.x + box.width / 2, box.y + box.height / 2];
			await new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve)));
			return { x, y, ready: !control.matches(%q) && control.contains(document.elementFromPoint(x, y)) };
		})(%q, %q)`, disabled, sessionID, label)
		return json.Unmarshal([]byte(found), &at) == nil && at.Ready
	})
	p.Call("Input.dispatchMouseEvent", map[string]any{"type": "mouseMoved", "x": at.X, "y": at.Y})
	return at.X, at.Y
}

const disabled = ":disabled, [aria-disabled=true]"

// Press clicks what PointAt finds, and returns where. Like a person, it aims again if the control has moved meanwhile.
func (p *Popup) Press(sessionID, label string) (x, y float64) {
	p.t.Helper()
	Eventually(p.t, label+" is pressed", func() bool {
		x, y = p.PointAt(sessionID, label)
		p.Call("Input.dispatchMouseEvent", leftButton("mousePressed", x, y))
		hit := p.Eval(`aimedAt.contains(document.elementFromPoint(%v, %v)) && !aimedAt.matches(%q)`, x, y, disabled) == "true"
		if !hit {
			p.Call("Input.dispatchMouseEvent", leftButton("mouseReleased", 1, 1))
		}
		return hit
	})
	// The click may close the popup before Chrome answers. The caller checks the effect.
	p.releasing.Go(func() {
		_ = p.browser.callWithin(5*time.Second, p.session, "Input.dispatchMouseEvent", leftButton("mouseReleased", x, y), nil)
	})
	return x, y
}

// ClickAt clicks whatever is there now.
func (p *Popup) ClickAt(x, y float64) {
	p.t.Helper()
	p.Call("Input.dispatchMouseEvent", leftButton("mousePressed", x, y))
	p.Call("Input.dispatchMouseEvent", leftButton("mouseReleased", x, y))
}

func leftButton(event string, x, y float64) map[string]any {
	return map[string]any{"type": event, "x": x, "y": y, "button": "left", "clickCount": 1}
}

// Type replaces what the field that a selector names holds.
func (p *Popup) Type(css, text string) {
	p.t.Helper()
	p.Eval(`((field) => (field.focus(), field.select()))(document.querySelector(%q))`, css)
	p.Call("Input.insertText", map[string]any{"text": text})
}
