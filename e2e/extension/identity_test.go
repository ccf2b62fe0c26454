package extension

import (
	"testing"

	"github.com/webhelm/webhelm/e2e/rig"
)

func TestAnIdentityOnTheDesktop(t *testing.T) {
	t.Parallel()
	w := newWorkplace(t, rig.Headed)
	var named, isolated *rig.Session
	w.terminal.Activate(t)
	w.keepsKeys(t, w.inTerminal, func() {
		named, isolated = w.startAgent("--identity", "work"), w.Start(w.site+"/closes", "--isolated")
		w.opens(t, named, openings[0].script, openings[0].request)
	})
	w.sees(t, groups, "")
	w.window.Activate(t)
	popup := w.browser.OpenPopup(t)
	popup.Shows("Isolated")
	equal(t, popup.Eval(`[...document.querySelectorAll('.keep')].map((keep) => keep.checkVisibility()).join()`), "false")
	w.stop(isolated)

	own := &desk{Home: w.Home, browser: rig.DialDevTools(t, w.IdentityEndpoint("work")), site: w.site}
	own.sees(t, groups, "Harness: opening")
	named.Exec(`activate_tab(current_tab())`)
	w.Window("opening").Activate(t)
	asking := named.Command(`request_human('Sign in')`)
	answered := make(chan rig.Result, 1)
	go func() { answered <- rig.Finish(asking) }()
	popup = own.browser.OpenPopup(t)
	popup.Shows("As work", "Sign in")
	popup.Press(named.ID, "Done")
	if result := <-answered; result.Exit != 0 {
		t.Errorf("the request ended with %+v", result)
	}
	popup.Press(named.ID, "Keep")
	rig.Eventually(t, "the session has lost its tab", func() bool { return named.Exec(`len(list_tabs())`) == "0" })
	w.stop(named)
	if own.browser.Target("/agent") == "" {
		t.Error("the kept tab has closed")
	}
}
