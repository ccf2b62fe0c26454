// Package batches tests routines over many rows and on schedules, against a server that counts what it is sent.
package batches

import (
	"fmt"
	"html"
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

// shop refuses an item that begins with "bad", and never answers one that begins with "held".
type shop struct {
	origin string

	mu       sync.Mutex
	received []string
}

const addItem = `routine: 1
site: %s
params:
  item: {example: Kettle}
steps:
  - goto_url: /new
  - fill_input: {role: textbox, name: Item}
    text: "{{item}}"
  - click: {role: button, name: Add}
    expect: {address: /items/:id, writes: [POST /items 302]}
  - click: text=Receipt
`

// newShop also saves the routine add.
func newShop(t *testing.T, h *rig.Home) *shop {
	s := &shop{}
	s.origin = rig.Serve(t, s)
	write(t, filepath.Join(h.Dir, "routines", "add.yaml"), fmt.Sprintf(addItem, s.origin))
	return s
}

func (s *shop) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	const form = `<form method=post action=/items><label>Item <input name=item></label><button>Add</button></form>`
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	item := r.FormValue("item")
	if r.Method == http.MethodPost {
		user, _ := r.Cookie("user")
		s.mu.Lock()
		if s.received = append(s.received, item); user != nil {
			s.received[len(s.received)-1] += " by " + user.Value
		}
		s.mu.Unlock()
	}
	switch {
	case r.URL.Path == "/login":
		http.SetCookie(w, &http.Cookie{Name: "user", Value: r.FormValue("user"), MaxAge: 3600})
		fmt.Fprint(w, "Welcome")
	case r.URL.Path == "/receipt":
		w.Header().Set("Content-Disposition", "attachment; filename=receipt.txt")
		fmt.Fprint(w, "paid")
	case r.URL.Path == "/items/1":
		fmt.Fprint(w, "<a href=/receipt>Receipt</a>")
	case r.Method != http.MethodPost:
		fmt.Fprint(w, form)
	case strings.HasPrefix(item, "bad"):
		fmt.Fprintf(w, "<p role=alert>%s is sold out</p>%s", html.EscapeString(item), form)
	case strings.HasPrefix(item, "held"):
		<-r.Context().Done()
	default:
		http.Redirect(w, r, "/items/1", http.StatusFound)
	}
}

// got lists every item that was sent, in sorted order.
func (s *shop) got() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return strings.Join(slices.Sorted(slices.Values(s.received)), ",")
}

func write(t *testing.T, path, content string) string {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func wantAll(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("want %q in:\n%s", part, text)
		}
	}
}
