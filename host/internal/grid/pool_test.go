package grid

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/settings"
)

// These tests stage what a real Grid does only by chance. `make test-grid` runs a real one.

// stagedGrid answers POST /session with what it is sent, and reports each DELETE.
func stagedGrid(t *testing.T) (address string, queued chan chan string, deleted chan string) {
	queued, deleted = make(chan chan string), make(chan string, 10)
	mux := http.NewServeMux()
	mux.HandleFunc("POST /session", func(w http.ResponseWriter, _ *http.Request) {
		answer := make(chan string)
		queued <- answer
		value := <-answer
		if strings.Contains(value, `"error"`) {
			w.WriteHeader(http.StatusInternalServerError)
		}
		_, _ = io.WriteString(w, `{"value":`+value+`}`)
	})
	mux.HandleFunc("DELETE /session/{id}", func(w http.ResponseWriter, r *http.Request) {
		deleted <- r.PathValue("id")
		_, _ = io.WriteString(w, `{"value":null}`)
	})
	mux.HandleFunc("GET /status", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `{"value":{"nodes":[{"slots":[{"session":null},
			{"session":{"sessionId":"theirs","capabilities":{}}},
			{"session":{"sessionId":"unheard","capabilities":{"se:name":"webhelm-b"}}}]}]}}`)
	})
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	return server.URL, queued, deleted
}

func withGrid(ctx context.Context, address string) context.Context {
	return settings.With(ctx, settings.Caller{Env: []string{"SELENIUM_REMOTE_URL=" + address}})
}

func TestABrowserThatComesAfterItsCallerLeftIsGivenBack(t *testing.T) {
	address, queued, deleted := stagedGrid(t)
	dir := t.TempDir()
	pool := Open(dir)
	ctx, giveUp := context.WithCancel(withGrid(t.Context(), strings.Replace(address, "//", "//ada:secret@", 1)))
	failed := make(chan error)
	go func() { _, err := pool.Acquire(ctx); failed <- err }()
	answer := <-queued
	records, _ := filepath.Glob(filepath.Join(dir, "*"))
	if content, _ := os.ReadFile(records[0]); !strings.Contains(string(content), address) || strings.Contains(string(content), "secret") {
		t.Errorf("the record is %s", content)
	}
	giveUp()
	if err := <-failed; fault.CodeOf(err) != fault.Cancelled {
		t.Errorf("got %v", err)
	}
	answer <- `{"sessionId":"late","capabilities":{"se:cdp":"ws://10.0.0.2/session/late/se/cdp"}}`
	id := <-deleted
	pool.Close()
	if left, _ := os.ReadDir(dir); id != "late" || len(left) > 0 {
		t.Errorf("deleted %s, and %d records are left", id, len(left))
	}
}

func TestTheNextPoolGivesBackWhatACrashLeft(t *testing.T) {
	address, _, deleted := stagedGrid(t)
	dir := t.TempDir()
	_ = os.WriteFile(filepath.Join(dir, "webhelm-a"), []byte(`{"grid":"`+address+`","session_id":"known"}`), 0o600)
	_ = os.WriteFile(filepath.Join(dir, "webhelm-b"), []byte(`{"grid":"`+address+`"}`), 0o600)
	defer Open(dir).Close()
	if got := <-deleted + " " + <-deleted; got != "known unheard" {
		t.Errorf("deleted %s", got)
	}
}

func TestFailuresNameTheirCause(t *testing.T) {
	address, queued, _ := stagedGrid(t)
	pool := Open(t.TempDir())
	defer pool.Close()
	for _, tc := range []struct{ address, answer, want string }{
		{"", "", "invalid_argument: --browser grid needs SELENIUM_REMOTE_URL"},
		{"localhost:4444", "", "invalid_argument"},
		{address + "/elsewhere", "", "browser_unreachable: no Grid answers"},
		{address, `{"error":"session not created","message":"No nodes\nBuild info"}`, "gave no browser: No nodes;"},
		{address, `{"sessionId":"plain","capabilities":{}}`, "unsupported"},
	} {
		if tc.answer != "" {
			go func() { <-queued <- tc.answer }()
		}
		if _, err := pool.Acquire(withGrid(t.Context(), tc.address)); err == nil || !strings.Contains(err.Error(), tc.want) {
			t.Errorf("%s: got %v, want %s", tc.address, err, tc.want)
		}
	}
}
