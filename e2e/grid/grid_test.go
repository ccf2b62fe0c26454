//go:build grid

// Package grid tests sessions on a real Selenium Grid.
package grid

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/webhelm/webhelm/e2e/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

// They include an upload and a download.
func TestHardPages(t *testing.T) {
	rig.PlayHardPages(t, rig.Shared(t, onGrid))
	expectLent(t, 0)
}

// expectLent waits for the Grid's status, which lags behind its replies, but not until the Grid would end a session itself.
func expectLent(t *testing.T, want int) {
	t.Helper()
	rig.Within(t, sessionTimeout*time.Second/2, fmt.Sprintf("the Grid has lent %d browsers", want), func() bool { got, _ := lent(); return got == want })
}

func TestBrowsersAreKeptAndGivenBack(t *testing.T) {
	h := rig.Shared(t, onGrid)
	site := rig.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<title>kept</title>") }))
	allBack := func() {
		t.Helper()
		rig.Eventually(t, "the Grid has its browsers back", func() bool { count, _ := lent(); return count == 0 })
	}

	s := h.Start(site)
	expectLent(t, 1)
	s.Expect(fmt.Sprintf(`wait(%d); page_info()["title"]`, 2*sessionTimeout), "kept")
	h.Must("session", "stop", s.ID)
	expectLent(t, 0)

	if result := h.Run("session", "start", "--browser", "grid", "--url", "http://127.0.0.1:1/"); result.Exit == 0 {
		t.Errorf("got %+v", result)
	}
	expectLent(t, 0)

	h.Setenv("BROWSER_WORKSPACE_SESSION_IDLE_TTL_SECONDS", "1")
	h.Start(site)
	h.Setenv("BROWSER_WORKSPACE_SESSION_IDLE_TTL_SECONDS", "")
	allBack() // the daemon keeps it alive until it gives it back

	h.Start(site)
	h.Must("daemon", "stop")
	expectLent(t, 0)

	s = h.Start(site)
	h.KillDaemon()
	s.Fails(`page_info()`, "unknown_session")
	allBack()
	if h.Status().Browser.Running {
		t.Error("the managed Chrome was launched")
	}
}
