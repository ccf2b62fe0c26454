package extension

import (
	"bytes"
	"net/url"
	"testing"

	"github.com/webhelm/webhelm/e2e/rig"
)

func TestPopup(t *testing.T) {
	inBothBrowsers(t, itShowsSessionsLiveAndAsText, pauseHoldsHelpersUntilResume, showAndStop, theKeyboardWorks, doneEndsARequest)
}

func itShowsSessionsLiveAndAsText(t *testing.T, d *desk) {
	const title = `<img src=x onerror=alert(1)><b>bold`
	s := d.Start(d.site + "/" + url.PathEscape(title))
	popup := d.browser.OpenPopup(t)
	popup.Shows("Connected", "Harness", "1 of 8 tabs", title)
	equal(t, popup.Eval(`document.querySelectorAll('main img, main b').length`), "0")

	s.Exec(`js("document.title = 'Renamed'"); hover("#count")`)
	popup.Shows("Renamed", "hover")

	background := func(scheme string) string {
		popup.Call("Emulation.setEmulatedMedia", map[string]any{"features": []any{map[string]string{"name": "prefers-color-scheme", "value": scheme}}})
		return popup.Eval(`getComputedStyle(document.body).backgroundColor`)
	}
	if light := background("light"); light == background("dark") {
		t.Errorf("both schemes are %s", light)
	}
}

// inBackground starts a script, and returns a function that waits for its output.
func (d *desk) inBackground(t *testing.T, s *rig.Session, script string) (wait func() string) {
	t.Helper()
	var output bytes.Buffer
	cmd := s.Command(script)
	cmd.Stdout, cmd.Stderr = &output, &output
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	return func() string {
		_ = cmd.Wait() // the output says more
		return output.String()
	}
}

func pauseHoldsHelpersUntilResume(t *testing.T, d *desk) {
	s, other := d.Start(d.site+"/a"), d.Start(d.site+"/b")
	popup := d.browser.OpenPopup(t)
	popup.Press(s.ID, "Pause")
	popup.Shows("Paused")
	failsWith(t, s.Try(`click("#count", timeout=0.3)`), "paused")
	other.Expect(`click("#count"); get_text("#count")`, "1")

	wait := d.inBackground(t, s, `click("#count", timeout=60); get_text("#count")`)
	popup.Press(s.ID, "Resume")
	equal(t, wait(), "1")
}

func showAndStop(t *testing.T, d *desk) {
	s, other := d.Start(d.site+"/a"), d.Start(d.site+"/b")
	popup := d.browser.OpenPopup(t)
	popup.Press(other.ID, "Stop")
	d.sees(t, groups, "Harness: a")
	rig.Eventually(t, "one session is left", func() bool { return d.sessionIDs() == s.ID })
	popup.Press(s.ID, "Show")
	d.sees(t, inFront, "a")
}

func theKeyboardWorks(t *testing.T, d *desk) {
	d.Start(d.site + "/a")
	popup := d.browser.OpenPopup(t)
	popup.Shows("Active")
	press := func(key string, code int, text string) {
		popup.Call("Input.dispatchKeyEvent", map[string]any{"type": "keyDown", "key": key, "windowsVirtualKeyCode": code, "text": text})
		popup.Call("Input.dispatchKeyEvent", map[string]any{"type": "keyUp", "key": key, "windowsVirtualKeyCode": code})
	}
	rig.Eventually(t, "Tab reaches Pause", func() bool {
		press("Tab", 9, "")
		return popup.Eval(`document.activeElement.textContent`) == "Pause"
	})
	press("Enter", 13, "\r")
	popup.Shows("Paused")
	press("Enter", 13, "\r") // the focus has survived the update
	popup.Shows("Active")
}

const notifications = `Object.keys(await chrome.notifications.getAll()).length`

func doneEndsARequest(t *testing.T, d *desk) {
	d.openOwnTab(t, "mine")
	s := d.Start(d.site + "/login")
	wait := d.inBackground(t, s, `request_human("Enter the <i>code</i>"); "answered"`)
	d.sees(t, inFront, "login")
	d.sees(t, notifications, "1")

	d.browser.StopWorker(t)
	popup := d.browser.OpenPopup(t)
	popup.Shows("Needs you", "Enter the <i>code</i>")
	popup.Press(s.ID, "Done")
	equal(t, wait(), "answered")
	d.sees(t, notifications, "0")

	failsWith(t, s.Try(`request_human("Anyone?", timeout=0.5)`), "timeout")
	d.sees(t, notifications, "0")
}
