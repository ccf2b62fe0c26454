package extension

import (
	"strings"
	"testing"

	"github.com/webhelm/webhelm/e2e/rig"
)

// A real policy would bind every Chromium of this machine, so the test has the debugger refuse in Chrome's words.
func TestAPolicyThatRefusesTheDebuggerIsExplained(t *testing.T) {
	t.Parallel()
	h := rig.NewHome(t, rig.Personal)
	h.Personal.OpenPopup(t).Shows("their traffic and their cookies, which they may send to their model's provider")
	h.Personal.InWorker(t, `void (chrome.debugger.attach = () => Promise.reject(new Error('Host access is restricted by policy.')))`)
	if got := h.Run("session", "start", "--browser", "personal"); got.Exit == 0 || !strings.Contains(got.Stderr, "use the managed browser, or ask your administrator") {
		t.Errorf("%+v", got)
	}
}
