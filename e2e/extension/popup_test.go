package extension

import (
	"net/url"
	"strings"
	"testing"

	"github.com/webhelm/webhelm/e2e/rig"
)

func TestPopup(t *testing.T) {
	t.Parallel()
	inBrowsers(t, plan{
		managed: scenes{
			itShowsSessionsLiveAndAsText, pauseHoldsHelpersUntilResume, showAndStop, theKeyboardWorks,
			aRequestRaisesNothingUntilAsked, aRequestCanBeDeclined, aRequestEndsWithItsTab, aDoubleClickPressesOneButton,
			nothingMovesUnderThePointer, aButtonThatHasJustMovedTakesNoClick, aTabIsNotLentInPlaceOfAnEndedBorrower,
			anAgentInTroubleComesFirstAndCounts, aFullWorkspaceGetsMoreRoom,
		},
	})
}

func itShowsSessionsLiveAndAsText(t *testing.T, d *desk) {
	const title = `<img src=x onerror=alert(1)><b>bold`
	s := d.Start(d.site + "/" + url.PathEscape(title))
	popup := d.browser.OpenPopup(t)
	popup.Shows("Connected", "Harness", "1 of 8 tabs", title)
	equal(t, popup.Eval(`document.querySelectorAll('main img, main b').length`), "0")

	s.Exec(`js("document.title = 'Renamed'"); hover("#count")`)
	popup.Shows("Renamed", "Pointed at")

	background := func(scheme string) string {
		popup.Call("Emulation.setEmulatedMedia", map[string]any{"features": []any{map[string]string{"name": "prefers-color-scheme", "value": scheme}}})
		return popup.Eval(`getComputedStyle(document.body).backgroundColor`)
	}
	if light := background("light"); light == background("dark") {
		t.Errorf("both schemes are %s", light)
	}
}

func pauseHoldsHelpersUntilResume(t *testing.T, d *desk) {
	s, other := d.Start(d.site+"/a"), d.Start(d.site+"/b")
	popup := d.browser.OpenPopup(t)
	popup.Press(s.ID, "Pause")
	popup.Shows("Paused")
	failsWith(t, s.Try(`click("#count", timeout=0.3)`), "paused")
	other.Expect(`click("#count"); get_text("#count")`, "1")

	wait := s.InBackground(`click("#count", timeout=60); get_text("#count")`)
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
	popup.Shows("Idle")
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
	popup.Shows("Idle")
}

const notifications = `Object.keys(await chrome.notifications.getAll()).length`

func aRequestRaisesNothingUntilAsked(t *testing.T, d *desk) {
	d.openOwnTab(t, "mine")
	s := d.Start(d.site + "/login")
	wait := s.InBackground(`request_human("Enter the <i>code</i>"); "answered"`)
	d.sees(t, notifications, "1")

	d.browser.StopWorker(t)
	popup := d.browser.OpenPopup(t)
	popup.Shows("Needs you", "Enter the <i>code</i>")
	equal(t, d.browser.InWorker(t, inFront), "mine")
	popup.Press(s.ID, "Show")
	d.sees(t, inFront, "login")
	popup.Close()
	d.browser.OpenPopup(t).Press(s.ID, "Done")
	equal(t, wait(), "answered")
	d.sees(t, notifications, "0")

	failsWith(t, s.Try(`request_human("Anyone?", timeout=0.5)`), "timeout")
	d.sees(t, notifications, "0")
}

func aRequestCanBeDeclined(t *testing.T, d *desk) {
	s := d.Start(d.site + "/login")
	wait := s.InBackground(`request_human("Sign in")`)
	popup := d.browser.OpenPopup(t)
	popup.Press(s.ID, "Decline")
	rig.Eventually(t, "the reason has the focus", func() bool { return popup.Eval(`document.activeElement.localName`) == "input" })
	popup.Call("Input.insertText", map[string]any{"text": "I lost my phone"})
	popup.Press(s.ID, "Send")
	if output := wait(); !strings.Contains(output, "webhelm: declined: the person declined: I lost my phone") {
		t.Errorf("the agent got: %s", output)
	}
}

func aRequestEndsWithItsTab(t *testing.T, d *desk) {
	wait := d.Start(d.site + "/doomed").InBackground(`request_human("Sign in")`)
	d.sees(t, notifications, "1")
	d.browser.InWorker(t, `await chrome.tabs.remove(%s)`, tab("doomed"))
	if output := wait(); !strings.Contains(output, "webhelm: tab_gone: ") {
		t.Errorf("the agent got: %s", output)
	}
	d.sees(t, notifications, "0")
}

func aDoubleClickPressesOneButton(t *testing.T, d *desk) {
	first, second := d.Start(d.site+"/a"), d.Start(d.site+"/b")
	popup := d.browser.OpenPopup(t)
	x, y := popup.Press(first.ID, "Stop")
	rig.Eventually(t, "the other Stop is under the pointer", func() bool {
		return popup.Eval(`document.elementFromPoint(%v, %v)?.closest('.stop')?.closest('.session').dataset.id ?? ''`, x, y) == second.ID
	})
	for _, kind := range []string{"mousePressed", "mouseReleased"} {
		popup.Call("Input.dispatchMouseEvent", map[string]any{"type": kind, "x": x, "y": y, "button": "left", "clickCount": 2})
	}
	popup.Press(second.ID, "Pause") // commands arrive in order, so a second Stop would have come before
	popup.Shows("Paused")
	equal(t, d.sessionIDs(), second.ID)
}

func TestThePersonNamesTheirBrowser(t *testing.T) {
	t.Parallel()
	d := newDesk(t, rig.Personal)
	before := d.Start(d.site + "/before")
	popup := d.browser.OpenPopup(t)
	popup.Shows("Pin webhelm")
	popup.Press("", "Got it")
	popup.Press("", d.Personal.Key)
	rig.Eventually(t, "the name has the focus", func() bool { return popup.Eval(`document.activeElement.id`) == "label" })
	popup.Call("Input.insertText", map[string]any{"text": "My Work"})
	popup.Press("", "Save")
	popup.Shows("personal:my-work")
	if text := popup.Eval(`document.body.innerText`); strings.Contains(text, "Pin webhelm") {
		t.Errorf("the advice stays: %s", text)
	}
	popup.Close()

	d.browser.StopWorker(t)
	rig.Eventually(t, "status has the name", func() bool {
		browsers := d.Status().PersonalBrowsers
		return len(browsers) == 1 && browsers[0].Browser == "personal:my-work"
	})
	d.StartFlags = nil
	for _, name := range []string{"personal:my-work", d.Personal.Key} {
		d.Start(d.site+"/after", "--browser", name).Expect(`js("document.title")`, "after")
	}
	before.Expect(`js("document.title")`, "before")
}

func TestSessionsWhoseBrowserQuitLookEndedAndCanStartAgain(t *testing.T) {
	t.Parallel()
	d := newDesk(t, rig.Headed)
	var lost []*rig.Session
	for _, name := range []string{"early", "again", "third", "fourth"} {
		lost = append(lost, d.Start("about:blank", "--name", name))
	}
	_ = d.browser.Call("", "Browser.close", nil, nil) // it may hang up before it answers
	rig.Eventually(t, "the sessions are lost", func() bool { return strings.Count(d.Must("session", "list"), `"lost"`) == len(lost) })
	says(t, lost[1].Fails(`page_info()`, "browser_gone"), "start a new session")
	running := d.Start(d.site+"/b", "--name", "again")
	d.browser = rig.DialDevTools(t, d.Endpoint())
	popup := d.browser.OpenPopup(t)
	popup.Shows("early", "Ended", "Its browser was closed", "starting a new session", "1 agent")
	equal(t, popup.Eval(`[...document.querySelectorAll('.agent')].map((e) => e.textContent).join()`), "again,early,third,fourth")
	d.sees(t, badge, "1")

	popup.Press(lost[0].ID, "Remove")
	rig.Eventually(t, "two are left to remove", func() bool { return popup.Eval(`document.querySelectorAll('.ended li').length`) == "2" })
	popup.Press("", "Remove all")
	rig.Eventually(t, "one session is left", func() bool { return d.sessionIDs() == running.ID })
	for _, s := range lost {
		says(t, s.Fails(`page_info()`, "unknown_session"), "its browser exited", "!the person")
	}
}
