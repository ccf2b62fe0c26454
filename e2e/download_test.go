package e2e

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/webhelm/webhelm/e2e/rig"
)

func TestADownloadOutlastsTheDaemon(t *testing.T) {
	t.Parallel()
	finish := make(chan struct{})
	origin := rig.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !strings.HasSuffix(r.URL.Path, ".csv") {
			_, _ = io.WriteString(w, `<!doctype html><a id=quick href=/quick.csv>Quick</a> <a id=slow href=/slow.csv>Slow</a>`)
			return
		}
		w.Header().Set("Content-Disposition", "attachment")
		_, _ = io.WriteString(w, strings.Repeat("x", 40_000))
		if r.URL.Path == "/slow.csv" {
			w.(http.Flusher).Flush()
			select {
			case <-finish:
			case <-r.Context().Done():
			}
			_, _ = io.WriteString(w, strings.Repeat("x", 40_000))
		}
	}))
	h := rig.NewHome(t, rig.Headless)
	s := h.Start(origin)
	s.Exec("click('#quick'); click('#slow')")
	h.Must("daemon", "stop")
	const next = "file = wait_for_download(timeout=20); file['filename'], len(open(file['path']).read())"
	s.Expect(next, `["quick.csv",40000]`)
	if failure := s.Fails("wait_for_download(timeout=0.2)", "timeout"); !strings.Contains(failure, "still downloading") {
		t.Errorf("while it is under way: %s", failure)
	}
	h.KillDaemon()
	close(finish)
	s.Expect(next, `["slow.csv",80000]`)
	s.Fails("wait_for_download(timeout=0.2)", "timeout")
}
