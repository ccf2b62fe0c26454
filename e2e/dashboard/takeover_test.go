package dashboard

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/webhelm/webhelm/e2e/rig"
)

func TestOneSignInLetsThreeHeadlessAgentsGoOn(t *testing.T) {
	t.Parallel()
	h, site := rig.NewHome(t, rig.Headless), rig.Serve(t, http.HandlerFunc(serveSite))
	first := h.Start(site, "--name", "first")
	if told := first.Fails(`request_human("Anyone?")`, "unsupported"); !strings.Contains(told, "webhelm dashboard") {
		t.Errorf("the command is not named: %s", told)
	}
	viewer := openDashboard(t, h)
	var waits []func() string
	for i, s := range []*rig.Session{first, h.Start(site), h.Start(site)} {
		waits = append(waits, s.InBackground(fmt.Sprintf(`request_human("Sign in <i>%d</i>"); goto_url(%q); get_text("body")`, i, site)))
	}
	elsewhere := h.Start(strings.Replace(site, "127.0.0.1", "localhost", 1)).InBackground(`request_human("Another site")`)

	viewer.Exec(fmt.Sprintf(`
for text in ["3 agents need you", "Sign in <i>0</i>", "Sign in <i>2</i>", "Another site"]:
    reads(text)
press_on('[data-session="%s"] .open')
press_part(0)
type_text("adax"); press_key("Backspace"); press_key("Tab")
type_text("Wr0ng-guess"); press_key("Control+a"); type_text("Tr0ub4dor")
js("navigator.clipboard.writeText(' & ü3')"); press_key("Control+v")
press_key("Enter")
has('#strip [title=Home]')
press("All done")`, first.ID))
	for _, wait := range waits {
		if got := wait(); got != "Welcome, ada" {
			t.Errorf("an agent got %q", got)
		}
	}
	shown := first.Exec(`print(drain_events(), [network_request(each['id']) for each in network_requests()], go_back(), page_info())`)
	if !strings.Contains(shown, "word=***") || !strings.Contains(shown, "/rate?w=***") || strings.Contains(shown, "Tr0u") || strings.Contains(shown, "Wr0n") {
		t.Errorf("the agent should see the requests without what the person typed: %s", shown)
	}
	viewer.Exec(`press("Decline"); type_text("Not today"); press_key("Enter")`)
	if got := elsewhere(); !strings.Contains(got, "declined: the person declined: Not today") {
		t.Errorf("the other site's agent got %q", got)
	}
	viewer.Expect(`js("document.cookie + localStorage.length + sessionStorage.length")`, "00")

	h.Must("daemon", "stop")
	viewer.Exec(`reads("This page has lost webhelm")`)
	stored := fmt.Sprint(h.Stored())
	if !strings.Contains(stored, "/session?user=") || strings.Contains(stored, "Tr0u") {
		t.Error("the state folder should hold the form's address without its password")
	}
}

func TestThePersonWatchesAndWorksATab(t *testing.T) {
	t.Parallel()
	for _, mode := range rig.Modes {
		rig.Beside(t, mode.Name, func(t *testing.T) {
			h, site := rig.NewHome(t, mode), rig.Serve(t, http.HandlerFunc(serveSite))
			s, viewer := h.Start(site+"/colour", "--name", "painter"), openDashboard(t, h)
			viewer.Exec(`shows_colour('.thumbnail img', 0); reads("<b>colour")`)
			s.Exec(`click("button")`)
			viewer.Exec(`shows_colour('.thumbnail img', 2); click('role=link[name="Watch painter"]'); shows_colour('#picture', 2)`)
			s.Exec(`reload()`)
			s.Fails(`click("text=Save", timeout=0.1)`, "not_found")
			viewer.Exec(`shows_colour('#picture', 0)`)

			s.Exec(fmt.Sprintf(`goto_url(%q)`, site+"/form"))
			viewer.Exec(`press("Take over"); reads("You are in control")`)
			s.Fails(`click("button", timeout=0.1)`, "paused")
			viewer.Exec(`
press_part(3)
reads("Code?"); type_text("4711"); press_key("Enter")
has('#strip [title="*** 4"]')
press_part(4)
has('#strip [title=Consent][aria-pressed=true]')
press_part(2)
has('#strip [title=consented][aria-pressed=true]')
until('!picture.hidden')
box = get_box('#picture')
cdp('Input.dispatchMouseEvent', type='mouseWheel', x=box['x'] + 50, y=box['y'] + 50, deltaX=0, deltaY=240)
now = time.time()
for kind in ['rawKeyDown', 'keyUp'] * 2:
    cdp('Input.dispatchKeyEvent', type=kind, key='Escape', code='Escape', windowsVirtualKeyCode=27, timestamp=now)
press_key("Enter")
until("!hint.textContent")`)
			rig.Eventually(t, "the wheel has scrolled the page", func() bool { return s.Exec(`js("scrollY")`) == "240" })

			viewer.Exec(`press("Stop"); reads("This session has ended."); reload()`)
			viewer.Expect(`has(".step.failed"); js("document.querySelector('.step.failed .words').textContent")`, "Was paused while clicking the element button")
			viewer.Exec(`click("#back"); reads("Past sessions"); reads("painter")`)
		})
	}
}
