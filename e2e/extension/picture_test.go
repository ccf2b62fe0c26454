package extension

import (
	"bytes"
	"flag"
	"os/exec"
	"testing"

	"github.com/webhelm/webhelm/e2e/rig"
)

var picture = flag.String("picture", "", "write the popup's screenshot to this file, with ImageMagick")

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

	d.browser.InWorker(t, `await Promise.all([
		...Object.keys(await chrome.notifications.getAll()).map((id) => chrome.notifications.clear(id)),
		chrome.windows.update(chrome.windows.WINDOW_ID_CURRENT, { left: 0, top: 0, width: 1280, height: 800 }),
		chrome.tabs.remove((await chrome.tabs.query({ groupId: -1 })).map((tab) => tab.id)),
	])`)
	popup := d.browser.OpenPopup(t)
	popup.Press(wiki.ID, "Pause")
	popup.Shows("Paused", "Needs you", "2 of 4 tabs", "1 of 3 tabs")
	if *picture != "" {
		popup.Call("Input.dispatchMouseEvent", map[string]any{"type": "mouseMoved", "x": 1, "y": 1})
		popup.Eval(`await new Promise((resolve) => setTimeout(resolve, 2000))`) // Chrome's own animations announce no end
		grab := exec.Command("convert", "x:root", "-crop", "1280x800+0+0", "+repage", "-strip", *picture)
		grab.Env = d.Env()
		if output, err := grab.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, output)
		}
	}
	popup.Press(billing.ID, "Done")
	equal(t, wait(), "")
}

// TestThePromptsPicture stages the scene of docs/images/prompt.png.
func TestThePromptsPicture(t *testing.T) {
	t.Parallel()
	d, site := newDesk(t, rig.Headed), rig.ServeInvoices(t)
	s := d.Start(site.URL, "--name", "bookkeeper", "--writes", "ask")
	wait := s.InBackground(`set_viewport(900, 500); ` + rig.PayInvoice)
	popup := d.browser.OpenPopup(t)
	popup.Shows("bookkeeper wants to make a change")
	rig.Eventually(t, "Approve can be pressed", func() bool { return popup.Eval(`document.querySelector('.approve').disabled`) == "false" })
	if *picture != "" {
		shrink := exec.Command("convert", "png:-", "-strip", "+dither", "-colors", "255", "PNG8:"+*picture)
		shrink.Stdin = bytes.NewReader(popup.PictureDownTo("#prompts"))
		if output, err := shrink.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, output)
		}
	}
	popup.Press(s.ID, "Approve")
	equal(t, wait(), "sent")
}
