package extension

import (
	"strings"
	"testing"

	"github.com/webhelm/webhelm/e2e/rig"
)

const (
	badge      = `await chrome.action.getBadgeText({})`
	badgeTitle = `await chrome.action.getTitle({})`
)

func nothingMovesUnderThePointer(t *testing.T, d *desk) {
	first, second, third := d.Start(d.site+"/a"), d.Start(d.site+"/b"), d.Start(d.site+"/c")
	popup := d.browser.OpenPopup(t)
	x, y := popup.PointAt(second.ID, "Stop")
	ending := d.Command("session", "stop", first.ID)
	if err := ending.Start(); err != nil {
		t.Fatal(err)
	}
	defer ending.Wait() //nolint:errcheck // the popup shows its effect
	asking := third.InBackground(`request_human("Sign in")`)
	tremor := 1.0 // a pointer that rests for long lets the page go on
	rig.Eventually(t, "the header has the news", func() bool {
		tremor = -tremor
		popup.Call("Input.dispatchMouseEvent", map[string]any{"type": "mouseMoved", "x": x + tremor, "y": y})
		return strings.HasPrefix(popup.Eval(`summary.textContent`), "1 waiting for you · 2 agents")
	})
	popup.ClickAt(x, y)
	rig.Eventually(t, "the one that was pointed at is stopped", func() bool { return d.sessionIDs() == third.ID })
	popup.Press(third.ID, "Done")
	equal(t, asking(), "")
}

func aButtonThatHasJustMovedTakesNoClick(t *testing.T, d *desk) {
	s := d.Start(d.site + "/a")
	popup := d.browser.OpenPopup(t)
	x, y := popup.PointAt(s.ID, "Stop")
	// It moves as the button comes up, since no test can be sure to click within half a second.
	popup.Eval(`addEventListener('mouseup', () => {
		document.querySelector('main').style.paddingTop = '20px';
		setTimeout(() => (globalThis.shown = getComputedStyle(document.querySelector('.stop')).opacity));
	}, { once: true })`)
	popup.ClickAt(x, y)
	popup.Press(s.ID, "Pause")
	popup.Shows("Paused")
	equal(t, popup.Eval(`shown`), "0.45")
	equal(t, d.sessionIDs(), s.ID)
}

func aTabIsNotLentInPlaceOfAnEndedBorrower(t *testing.T, d *desk) {
	meant, other := d.Start(d.site+"/a", "--name", "meant"), d.Start(d.site+"/b", "--name", "other")
	d.openOwnTab(t, "mine")
	popup := d.browser.OpenPopup(t)
	popup.Shows("Lend this tab", "2 agents")
	choose := func(letter string) {
		rig.Eventually(t, "the borrower is chosen", func() bool {
			popup.Eval(`document.querySelector('#lending select').focus()`)
			popup.Call("Input.dispatchKeyEvent", map[string]any{"type": "char", "text": letter})
			return popup.Eval(`document.querySelector('#lending option:checked').text[0]`) == letter
		})
	}
	choose("m")
	d.stop(meant)
	rig.Eventually(t, "the choice says that it has ended", func() bool {
		return popup.Eval(`document.querySelector('#lending option:checked').text`) == "meant (has ended)"
	})
	popup.Press("", "Lend this tab")
	popup.Shows("the tab was not lent")
	other.Expect(`len(offered_tabs())`, "0")

	choose("o")
	popup.Press("", "Lend this tab")
	popup.Shows("Offered to other")
}

func anAgentInTroubleComesFirstAndCounts(t *testing.T, d *desk) {
	d.Start(d.site+"/a", "--name", "healthy")
	s := d.Start(d.site+"/b", "--name", "stuck")
	d.sees(t, badgeTitle, "webhelm: 2 sessions")
	s.Exec(`js("void setTimeout(() => confirm('Really?'), 300)")`) // no call of the agent's announces it
	d.sees(t, badgeTitle, "webhelm: an agent is in trouble")
	d.sees(t, badge, "1")
	popup := d.browser.OpenPopup(t)
	popup.Shows("1 in trouble", "Waits at a dialog: “Really?”")
	equal(t, popup.Eval(`document.elementFromPoint(200, 130).closest('.session').dataset.id`), s.ID)
	s.Exec(`handle_dialog(True)`)
	d.sees(t, badgeTitle, "webhelm: 2 sessions")
}

func aFullWorkspaceGetsMoreRoom(t *testing.T, d *desk) {
	d.Resize(1)
	defer d.Resize(8)
	d.Start(d.site + "/a")
	failsWith(t, d.Run("session", "start"), "workspace_full", "raise the limit")
	popup := d.browser.OpenPopup(t)
	popup.Shows("Full: 1 of 1 tab")
	popup.Press("Harness", "Raise limit")
	popup.Press("Harness", "Save")
	popup.Shows("1 of 5 tabs")
	d.Start(d.site + "/b")
}

func TestThePopupTellsOfADaemonThatIsSuspendedOrKilled(t *testing.T) {
	t.Parallel()
	d := newDesk(t, rig.Headed)
	s := d.Start(d.site + "/a")
	script := s.InBackground(`import time; hover("#count"); time.sleep(600)`)
	popup := d.browser.OpenPopup(t)
	popup.Shows("1 working", "Pointed at")
	x, y := popup.PointAt(s.ID, "Stop")
	resume := d.SuspendDaemon()
	popup.ClickAt(x, y)
	popup.Shows("Not answering", "nothing that you press is done")
	says(t, popup.Eval(`document.body.innerText`), "!1 working", "!Working", "!1 of 8")
	d.sees(t, badge, "?")
	resume()
	popup.Shows("so nothing was done", "Connected", "1 working")
	equal(t, d.sessionIDs(), s.ID)

	d.KillDaemon()
	script()
	popup.Shows("cut off any script", "1 in trouble")
	s.Exec(`page_info()`)
	d.sees(t, badgeTitle, "webhelm: 1 session")
}
