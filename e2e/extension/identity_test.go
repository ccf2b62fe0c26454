package extension

import (
	"testing"

	"github.com/webhelm/webhelm/e2e/rig"
)

func TestAnIdentityOnTheDesktop(t *testing.T) {
	t.Parallel()
	w := newWorkplace(t, rig.Headed)
	first := w.Start(w.site+"/echo?stored", "--identity", "work")
	first.Exec(`js('localStorage.token = 1')`)
	w.stop(first)
	w.pages.take()

	var named, isolated *rig.Session
	w.terminal.Activate(t)
	w.keepsKeys(t, w.inTerminal, func() {
		named, isolated = w.startAgent("--identity", "work"), w.Start(w.site+"/closes", "--isolated")
		w.opens(t, named, openings[0].script, openings[0].request)
	})
	w.sees(t, groups, "")

	w.window.Activate(t)
	asking := named.Command(`request_human('Sign in')`)
	answered := make(chan rig.Result, 1)
	go func() { answered <- rig.Finish(asking) }()
	popup := w.browser.OpenPopup(t)
	popup.Shows("As work", "Isolated", "Sign in")
	equal(t, popup.Eval(`[...document.querySelectorAll('.keep')].map((keep) => keep.checkVisibility()).join()`), "true,false")
	popup.Press(named.ID, "Show")
	window := w.Window("opening")
	rig.Eventually(t, "the identity's window is in front", window.Active)

	w.window.Activate(t)
	popup = w.browser.OpenPopup(t)
	popup.Press(named.ID, "Done")
	if result := <-answered; result.Exit != 0 {
		t.Errorf("the request ended with %+v", result)
	}
	popup.Press(named.ID, "Keep")
	rig.Eventually(t, "the session has lost its tab", func() bool { return named.Exec(`len(list_tabs())`) == "0" })
	w.stop(named)
	w.stop(isolated)
	if w.browser.Target("/agent") == "" {
		t.Error("the kept tab has closed")
	}
}
