package dashboard

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/webhelm/webhelm/e2e/rig"
)

// TestTheOverview runs its scenes one after another, since each counts all the agents of the home.
func TestTheOverview(t *testing.T) {
	t.Parallel()
	h, site := rig.NewHome(t, rig.Headless), rig.Serve(t, http.HandlerFunc(serveSite))
	for _, scene := range []struct {
		name string
		play func(t *testing.T, h *rig.Home, site string, viewer *rig.Session)
	}{
		{"nothing moves under the pointer", nothingMovesUnderThePointer},
		{"a take-over outlasts the page", aTakeOverOutlastsThePage},
		{"trouble stands out", troubleStandsOut},
		{"on a phone", onAPhone},
		{"a suspended or killed daemon", aSuspendedOrKilledDaemon},
	} {
		t.Run(scene.name, func(t *testing.T) { scene.play(t, h.For(t), site, openDashboard(t, h.For(t))) })
	}
}

// aiming adds to person. A pointer that rests for long lets the page go on, so the hand trembles while it waits.
const aiming = `
def point_at(selector):
    until(f'document.querySelector({selector!r})?.ariaDisabled === null')
    box = get_box(selector)
    at = box['x'] + box['width'] / 2, box['y'] + box['height'] / 2
    cdp('Input.dispatchMouseEvent', type='mouseMoved', x=at[0], y=at[1])
    return at
def tremble_until(at, expression):
    for turn in range(600):
        cdp('Input.dispatchMouseEvent', type='mouseMoved', x=at[0] + turn % 2, y=at[1])
        if js(expression):
            return
        time.sleep(0.1)
    raise TimeoutError(expression)
`

func stopOf(s *rig.Session) string { return fmt.Sprintf(`[data-id="%s"] .stop`, s.ID) }

func nothingMovesUnderThePointer(t *testing.T, h *rig.Home, site string, viewer *rig.Session) {
	first, second, third := h.Start(site), h.Start(site), h.Start(site)
	viewer.Exec(aiming + `set_viewport(1400, 900); reads("3 agents")`)
	pressed := viewer.InBackground(fmt.Sprintf(`at = point_at(%q); js("void (window.aimed = true)")
tremble_until(at, "summary.textContent === '2 agents'"); click_at_xy(*at); reads("1 agent"); "pressed"`, stopOf(second)))
	rig.Eventually(t, "the person points", func() bool { return strings.Contains(viewer.Call("js", "window.aimed").Stdout, "true") })
	h.Must("session", "stop", first.ID)
	if got := pressed(); got != "pressed" {
		t.Fatal(got)
	}
	if told := second.Fails(`page_info()`, "unknown_session"); !strings.Contains(told, "the person stopped it") {
		t.Errorf("the agent that was pointed at got: %s", told)
	}
	third.Exec(`page_info()`)
}

func aTakeOverOutlastsThePage(t *testing.T, h *rig.Home, site string, viewer *rig.Session) {
	first, second, paused := h.Start(site), h.Start(site), h.Start(site)
	const ask = `request_human("Sign in"); page_info(); "went on"`
	waits := []func() string{first.InBackground(ask), second.InBackground(ask)}
	pausedAsked := paused.InBackground(`request_human("Sign in")`)
	viewer.Exec(fmt.Sprintf(`reads("3 agents need you"); reads("with the shared login")
press_on('[data-id="%s"] .pause'); reads("1 paused")
press_on('[data-session="%s"] .open'); reads("You are in control")
reload(); reads("You are in control"); reads("Taken over")
press_on('[data-session="%s"] .open'); reads("3 paused")
press("All done"); reads("1 paused")`, paused.ID, first.ID, second.ID))
	for _, wait := range waits {
		if got := wait(); got != "went on" {
			t.Errorf("an agent got %q", got)
		}
	}
	pausedAsked()
	paused.Fails(`click("button", timeout=0.1)`, "paused")
}

func troubleStandsOut(t *testing.T, h *rig.Home, site string, viewer *rig.Session) {
	const disable = `js("void (document.querySelector('button').disabled = true)"); `
	h.Start(site+"/colour", "--name", "healthy")
	trying := h.Start(site+"/colour", "--name", "trying")
	tried := trying.InBackground(disable + `click("button", timeout=240); "clicked"`)
	failing := h.Start(site+"/colour", "--name", "failing")
	failing.Exec(rig.Prelude + disable + `[(code(click, "button", timeout=0.1), look()) for _ in range(3)]`)
	late := h.Start(site+"/colour", "--name", "late")
	if got := late.Try(`import time; time.sleep(600)`, "--timeout", "1"); got.Code() != "timeout" {
		t.Fatalf("%+v", got)
	}
	asked := h.Start(site+"/colour", "--name", "asked")
	asked.Exec(`js("void setTimeout(() => confirm('Pay <b>now?'), 300)")`)
	crashed := h.Start(strings.Replace(site, "127.0.0.1", "localhost", 1)+"/colour", "--name", "crashed")
	crashed.Try(`cdp("Page.crash")`)

	viewer.Exec(`
for text in ["Keeps trying: Clicking", "Keeps failing: ", "Its script timed out", "Waits at a dialog: “Pay <b>now?”", "Its tab has crashed", "5 in trouble"]:
    reads(text)`)
	viewer.Expect(`js("[document.title, ...[...document.querySelectorAll('#workspaces .agent')].map((e) => e.textContent)].join()")`,
		"(5) In trouble · webhelm,trying,failing,late,asked,crashed,healthy")

	const enable = `void (document.querySelector('button').disabled = false)`
	trying.Call("js", enable)
	if got := tried(); got != "clicked" {
		t.Errorf("the agent that kept trying got %q", got)
	}
	failing.Exec(fmt.Sprintf(`js(%q); click("button")`, enable))
	late.Exec(`page_info()`)
	asked.Exec(`handle_dialog(False)`)
	crashed.Exec(`reload()`)
	viewer.Exec(`until("document.title === 'webhelm' && !document.querySelector('.troubled li')")`)
}

func onAPhone(t *testing.T, h *rig.Home, _ string, viewer *rig.Session) {
	site := rig.ServeInvoices(t)
	h.Resize(3)
	defer h.Resize(8)
	var asks []func() string
	for range 2 {
		asks = append(asks, h.Start(site.URL, "--identity", "accounts-payable").InBackground(`request_human("Sign in")`))
	}
	paid := h.Start(site.URL, "--writes", "ask").InBackground(rig.PayInvoice)
	viewer.Exec(fmt.Sprintf(`set_viewport(360, 740)
for text in ["2 agents need you", "on %s, as accounts-payable", "wants to make a change"]:
    reads(text)
press("Raise limit"); has(".resizing input")`, site.Host))
	viewer.Expect(`js('''[...document.querySelectorAll('button, a, summary, input, select')].filter((e) => e.checkVisibility()).filter((e) => {
		const { width, height, right } = e.getBoundingClientRect();
		return width < 44 || height < 44 || right > innerWidth;
	}).map((e) => e.outerHTML).join() || 'none too small' ''')`, "none too small")
	viewer.Expect(`js("[...document.querySelectorAll('main, .summary, .where')].some((e) => e.scrollWidth > e.clientWidth)")`, "false")
	viewer.Exec(`fill_input(".resizing input", "10"); press("Save"); reads("3 of 10 tabs"); press("Approve"); until("!prompts.firstChild"); press("All done")`)
	if got := paid() + asks[0]() + asks[1](); got != "sent" {
		t.Errorf("the agents got %q", got)
	}
}

func aSuspendedOrKilledDaemon(t *testing.T, h *rig.Home, site string, viewer *rig.Session) {
	s := h.Start(site)
	script := s.InBackground(`import time; time.sleep(600)`)
	viewer.Exec(aiming + fmt.Sprintf(`reads("1 working"); at = point_at(%q)`, stopOf(s)))
	const claims = `js("[document.title, /1 working|Working|1 of 8/.test(document.body.innerText)].join()")`
	resume := h.SuspendDaemon()
	viewer.Exec(`click_at_xy(*at); reads("webhelm is not answering")`)
	viewer.Expect(claims, "Not answering · webhelm,false")
	resume()
	viewer.Exec(`reads("so nothing was done"); reads("Live"); reads("1 working")`)

	h.KillDaemon()
	if got := script(); strings.Contains(got, "the person stopped it") {
		t.Errorf("the late Stop was carried out: %s", got)
	}
	viewer.Exec(`reads("any script that was running has been cut off")`)
	viewer.Expect(claims, "Not connected · webhelm,false")
	viewer.Exec(fmt.Sprintf(`goto_url(%q); reads("webhelm restarted, which cut off")`, address(h)))
}
