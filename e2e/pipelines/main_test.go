package pipelines

import (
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
	. "github.com/webhelm/webhelm/internal/pipelinetest"
)

func TestMain(m *testing.M) { rig.Main(m) }

// site serves fixed pages, and records each request but for icons.
type site struct {
	origin string
	mux    *http.ServeMux

	mu   sync.Mutex
	seen []string
}

func newSite(t *testing.T, pages map[string]string) *site {
	s := &site{mux: http.NewServeMux()}
	for path, html := range pages {
		s.mux.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) { writePage(w, html) })
	}
	s.origin = rig.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if r.URL.Path != "/favicon.ico" {
			s.mu.Lock()
			s.seen = append(s.seen, strings.TrimSpace(fmt.Sprintf("%s %s %s", r.Method, r.URL, body)))
			s.mu.Unlock()
		}
		s.mux.ServeHTTP(w, r)
	}))
	return s
}

func writePage(w http.ResponseWriter, html string) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	_, _ = io.WriteString(w, "<!doctype html>"+html)
}

// requests returns those that start with prefix.
func (s *site) requests(prefix string) []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(s.seen), func(line string) bool { return !strings.HasPrefix(line, prefix) })
}

func file(t *testing.T, content []byte) string {
	path := filepath.Join(t.TempDir(), "pipeline.json")
	if err := os.WriteFile(path, content, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// inPage is a chain that opens url first. Its page is "@p.page".
func inPage(url string, nodes ...*Node) json.RawMessage {
	return Chain(append([]*Node{
		N("b", "browser::create").Out("browser"), N("p", "browser::createPage", "browser", "@b.browser").Out("page"),
		on("open", "page::goto", "url", url, "waitUntil", "load"),
	}, nodes...)...)
}

func on(name, nodeType string, inputs ...any) *Node {
	return N(name, nodeType, append([]any{"page", "@p.page"}, inputs...)...)
}

type report struct {
	OK      bool
	Outputs map[string]map[string]any
	Result  map[string]any
	Errors  []struct{ Type, NodeName string }
	Error   struct{ Code, Cause, NodeName string }
	Stderr  string `json:"-"`
}

func run(t *testing.T, h *rig.Home, source []byte, flags ...string) (r report) {
	t.Helper()
	ran := h.Run(append([]string{"pipeline", "run", file(t, source)}, flags...)...)
	if err := json.Unmarshal([]byte(ran.Stdout), &r); err != nil || r.OK != (ran.Exit == 0) {
		t.Fatalf("pipeline run gave %+v", ran)
	}
	r.Stderr = ran.Stderr
	return r
}

func wantAll(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("want %q in:\n%.3000s", part, text)
		}
	}
}

func wantNoSessions(t *testing.T, h *rig.Home) {
	t.Helper()
	rig.Eventually(t, "every session has stopped", func() bool {
		var list struct {
			Count int `json:"session_count"`
		}
		h.JSON(&list, "session", "list")
		return list.Count == 0
	})
	endpoint := h.Endpoint()
	if endpoint == "" {
		return
	}
	host := strings.Split(endpoint, "/")[2]
	rig.Eventually(t, "no tab of a site is left", func() bool {
		reply, err := http.Get("http://" + host + "/json/list")
		if err != nil {
			t.Fatal(err)
		}
		defer reply.Body.Close()
		var targets []struct{ Type, URL string }
		_ = json.NewDecoder(reply.Body).Decode(&targets)
		return !slices.ContainsFunc(targets, func(target struct{ Type, URL string }) bool {
			return target.Type == "page" && strings.HasPrefix(target.URL, "http")
		})
	})
}
