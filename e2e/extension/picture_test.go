package extension

import (
	"flag"
	"os/exec"
	"slices"
	"testing"

	"github.com/webhelm/webhelm/e2e/rig"
)

var picture = flag.String("picture", "", "write a test's screenshot to this file, with ImageMagick")

// TestThePopupsPicture stages the scene of docs/images/popup.png.
func TestThePopupsPicture(t *testing.T) {
	t.Parallel()
	at := rig.ServeDemo(t)

	d := newDesk(t, rig.Headed)
	d.ensureWorkspace(t, "Back office", 4)
	d.ensureWorkspace(t, "Research", 3)
	d.Start(at("shop"), "--name", "orders", "--workspace", "Back office").Exec(`click('role=button[name="Export CSV"]')`)
	billing := d.Start(at("billing"), "--name", "invoices", "--workspace", "Back office")
	billing.Exec(`click("#code")`)
	wiki := d.Start(at("wiki"), "--name", "rates", "--workspace", "Research")
	wiki.Exec(`snapshot()`)
	wait := billing.InBackground(`request_human("Please enter the code from your authenticator app.")`)
	d.sees(t, groups, "Back office: Open orders, Two-step sign-in; Research: Shipping rates")
	d.browser.InWorker(t, `await chrome.tabs.update(%s, { active: true })`, tab("Two-step sign-in"))
	d.sees(t, notifications, "1")

	d.clearTheDesk(t, 1280, 800)
	popup := d.browser.OpenPopup(t)
	popup.Press(wiki.ID, "Pause")
	popup.Shows("Paused", "Needs you", "2 of 4 tabs", "1 of 3 tabs")
	popup.Eval(`scrollTo(0, 0)`)
	d.takePicture(t, popup, "1280x800")
	popup.Press(billing.ID, "Done")
	equal(t, wait(), "")
}

// TestThePromptsPicture stages the scene of docs/images/prompt.png.
func TestThePromptsPicture(t *testing.T) {
	t.Parallel()
	d, site := newDesk(t, rig.Headed), rig.ServeInvoices(t)
	s := d.Start(site.URL, "--name", "bookkeeper", "--writes", "ask")
	d.sees(t, groups, "Harness: Invoices")
	d.browser.InWorker(t, `await chrome.tabs.update(%s, { active: true })`, tab("Invoices"))
	d.clearTheDesk(t, 1100, 600)
	wait := s.InBackground(rig.PayInvoice)
	d.sees(t, notifications, "1")
	d.clearTheDesk(t, 1100, 600)
	popup := d.browser.OpenPopup(t)
	popup.Shows("bookkeeper wants to make a change")
	d.takePicture(t, popup, "1100x560", "+dither", "-colors", "255", "-depth", "8", "-define", "png:format=png8")
	popup.Press(s.ID, "Approve")
	equal(t, wait(), "sent")
}

// clearTheDesk leaves only the agents' tabs, in a window of that size.
func (d *desk) clearTheDesk(t *testing.T, width, height int) {
	d.browser.InWorker(t, `await Promise.all([
		...Object.keys(await chrome.notifications.getAll()).map((id) => chrome.notifications.clear(id)),
		chrome.windows.update(chrome.windows.WINDOW_ID_CURRENT, { left: 0, top: 0, width: %d, height: %d }),
		chrome.tabs.remove((await chrome.tabs.query({ groupId: -1 })).map((tab) => tab.id)),
	])`, width, height)
}

// takePicture writes the screen's top left corner to the file of -picture, if there is one.
func (d *desk) takePicture(t *testing.T, popup *rig.Popup, size string, options ...string) {
	if *picture == "" {
		return
	}
	d.ParkPointer()
	popup.Call("Input.dispatchMouseEvent", map[string]any{"type": "mouseMoved", "x": 1, "y": 1})
	popup.Eval(`await new Promise((resolve) => setTimeout(resolve, 2000))`) // Chrome's own animations announce no end
	grab := exec.Command("convert", slices.Concat([]string{"x:root", "-crop", size + "+0+0", "+repage", "-strip"}, options, []string{*picture})...)
	grab.Env = d.Env()
	if output, err := grab.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
}
