// Package routines records tasks, changes their pages, and runs them again.
package routines

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/webhelm/webhelm/e2e/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

// site serves pages that a test may replace, and keeps the writes that it gets.
type site struct {
	origin string

	mu       sync.Mutex
	handlers map[string]http.HandlerFunc
	writes   []string
}

func newSite(t *testing.T, pages map[string]string) *site {
	s := &site{handlers: map[string]http.HandlerFunc{}}
	for path, html := range pages {
		s.show(path, html)
	}
	s.origin = rig.Serve(t, rig.WithQueries(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		s.mu.Lock()
		handler := s.handlers[r.URL.Path]
		if r.Method == http.MethodPost {
			s.writes = append(s.writes, strings.TrimSpace(r.URL.Path+" "+string(body)))
		}
		s.mu.Unlock()
		if handler != nil {
			handler(w, r)
		}
	})))
	return s
}

func page(html string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		fmt.Fprint(w, "<!doctype html>", html)
	}
}

func redirect(to string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, to, http.StatusSeeOther) }
}

func (s *site) show(path, html string) { s.handle(path, page(html)) }

func (s *site) handle(path string, handler http.HandlerFunc) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.handlers[path] = handler
}

// taken returns the writes since it was last called.
func (s *site) taken() (writes []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	writes, s.writes = s.writes, nil
	return writes
}

func (s *site) wantWrites(t *testing.T, want ...string) {
	t.Helper()
	if got := s.taken(); !slices.Equal(got, want) {
		t.Errorf("the site got %q, want %q", got, want)
	}
}

type write struct {
	Step, Status int
	Words        string
	Sent         bool
	Fields       []struct{ Name, Value string }
}

type result struct {
	OK             bool
	Read           map[string]any
	Writes         []write
	MayHaveWritten bool   `json:"may_have_written"`
	StoppedAt      *write `json:"stopped_at"`
	Skipped        []int
	Error          struct {
		Step                                             int
		Code, Cause, Next, Expected, Came, Look, Picture string
	}
}

// run runs `routine run` or `pipeline run`.
func run(t *testing.T, h *rig.Home, args ...string) (r result) {
	t.Helper()
	done := h.Run(args...)
	if err := json.Unmarshal([]byte(done.Stdout), &r); err != nil || r.OK != (done.Exit == 0) {
		t.Fatalf("%v gave %+v", args, done)
	}
	return r
}

func fileOf(h *rig.Home, routine string) string {
	return filepath.Join(h.Dir, "routines", routine+".yaml")
}

// hurry shortens the steps that were recorded with timeout=19, which a loaded machine may need, for a replay that is to fail.
func hurry(t *testing.T, files ...string) {
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err == nil {
			err = os.WriteFile(file, bytes.ReplaceAll(text, []byte(": 19\n"), []byte(": 0.3\n")), 0o600)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
}

func wantAll(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in:\n%s", part, text)
		}
	}
}
