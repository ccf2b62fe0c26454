//go:build grid

// Package grid tests sessions on a real Selenium Grid.
package grid

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/webhelm/webhelm/e2e/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

// They include an upload and a download.
func TestHardPages(t *testing.T) {
	rig.PlayHardPages(t, rig.Shared(t, onGrid))
	if count, _ := lent(); count != 0 {
		t.Errorf("%d Grid sessions were left behind", count)
	}
}

func TestBrowsersAreKeptAndGivenBack(t *testing.T) {
	h := rig.Shared(t, onGrid)
	site := rig.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<title>kept</title>") }))
	expectLent := func(want int) {
		t.Helper()
		if got, _ := lent(); got != want {
			t.Fatalf("the Grid has lent %d browsers, want %d", got, want)
		}
	}
	allBack := func() {
		t.Helper()
		rig.Eventually(t, "the Grid has its browsers back", func() bool { count, _ := lent(); return count == 0 })
	}

	s := h.Start(site)
	expectLent(1)
	s.Expect(fmt.Sprintf(`wait(%d); page_info()["title"]`, 2*sessionTimeout), "kept")
	h.Must("session", "stop", s.ID)
	expectLent(0)

	if result := h.Run("session", "start", "--browser", "grid", "--url", "http://127.0.0.1:1/"); result.Exit == 0 {
		t.Errorf("got %+v", result)
	}
	expectLent(0)

	h.Setenv("BROWSER_WORKSPACE_SESSION_IDLE_TTL_SECONDS", "1")
	h.Start(site)
	h.Setenv("BROWSER_WORKSPACE_SESSION_IDLE_TTL_SECONDS", "")
	allBack() // the daemon keeps it alive until it gives it back

	h.Start(site)
	h.Must("daemon", "stop")
	expectLent(0)

	s = h.Start(site)
	h.KillDaemon()
	s.Fails(`page_info()`, "unknown_session")
	allBack()
	if h.Status().Browser.Running {
		t.Error("the managed Chrome was launched")
	}
}
