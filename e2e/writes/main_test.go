// Package writes tests the gate for writes against a server that counts them, in real Chromium.
package writes

import (
	"fmt"
	"io"
	"maps"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/gorilla/websocket"

	"github.com/webhelm/webhelm/e2e/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

// arrival is what the server saw of a write.
type arrival struct{ method, origin, cookie, body string }

// site serves pages, and keeps what arrives under /w/NAME, or over its WebSocket. In a page, OTHER is the same server as another site.
type site struct {
	URL, Host string

	mu       sync.Mutex
	arrivals map[string][]arrival
}

func serve(t *testing.T, pages map[string]string) *site {
	s := &site{arrivals: map[string][]arrival{}}
	s.URL = rig.Serve(t, rig.WithQueries(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Access-Control-Allow-Origin", "*")
		w.Header().Set("Access-Control-Allow-Headers", "*")
		w.Header().Set("Access-Control-Allow-Methods", "*")
		name, isWrite := strings.CutPrefix(r.URL.Path, "/w/")
		body, _ := io.ReadAll(r.Body)
		switch {
		case r.Method == http.MethodOptions:
		case r.URL.Path == "/socket":
			s.serveSocket(w, r)
		case isWrite:
			name, _, _ = strings.Cut(name, "/")
			s.note(name, arrival{r.Method, r.Header.Get("Origin"), r.Header.Get("Cookie"), string(body)})
			if next := r.URL.Query().Get("then"); next != "" {
				http.Redirect(w, r, next, http.StatusSeeOther)
				return
			}
			fmt.Fprint(w, "<!doctype html><title>Saved</title><p>Saved ", name)
		case strings.HasSuffix(r.URL.Path, ".js"):
			w.Header().Set("Content-Type", "text/javascript")
			fmt.Fprint(w, pages[r.URL.Path])
		default:
			http.SetCookie(w, &http.Cookie{Name: "login", Value: "yes"})
			other := strings.Replace(s.URL, "127.0.0.1", "localhost", 1)
			fmt.Fprint(w, `<!doctype html><link rel=icon href="data:,">`, strings.ReplaceAll(pages[r.URL.Path], "OTHER", other))
		}
	})))
	s.Host = strings.TrimPrefix(s.URL, "http://")
	return s
}

func (s *site) serveSocket(w http.ResponseWriter, r *http.Request) {
	socket, err := (&websocket.Upgrader{}).Upgrade(w, r, nil)
	if err != nil {
		return
	}
	defer socket.Close()
	for {
		_, message, err := socket.ReadMessage()
		if err != nil {
			return
		}
		s.note(string(message), arrival{method: "MESSAGE"})
	}
}

func (s *site) note(name string, seen arrival) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.arrivals[name] = append(s.arrivals[name], seen)
}

func (s *site) all() map[string][]arrival {
	s.mu.Lock()
	defer s.mu.Unlock()
	return maps.Clone(s.arrivals)
}

func (s *site) await(t *testing.T, name string) arrival {
	t.Helper()
	rig.Eventually(t, name+" arrives", func() bool { return len(s.all()[name]) > 0 })
	return s.all()[name][0]
}

// expectOnly fails unless exactly these writes have arrived, once each. A write that a free session sends last shows that Chrome has caught up.
func (s *site) expectOnly(t *testing.T, h *rig.Home, names ...string) {
	t.Helper()
	free := h.Start(s.URL + "/blank")
	free.Exec(`js("fetch('/w/last', {method: 'POST'}).then(r => r.status)")`)
	h.Must("session", "stop", free.ID)
	s.mu.Lock()
	delete(s.arrivals, "last")
	s.mu.Unlock()
	got := s.all()
	for _, name := range names {
		if len(got[name]) != 1 {
			t.Errorf("%s arrived %d times, want once", name, len(got[name]))
		}
		delete(got, name)
	}
	if len(got) > 0 {
		t.Errorf("these arrived with no yes: %v", got)
	}
}

func expectText(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in\n%s", part, text)
		}
	}
}
