package platforms_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/uuid"

	"github.com/webhelm/webhelm/e2e/rig"
)

var chatApp = sync.OnceValues(func() ([]byte, error) {
	return exec.Command(filepath.Join(rig.Root(), "node_modules", ".bin", "esbuild"), "testdata/chatgpt/app.js", "--bundle", "--minify").Output()
})

// quirks are the ways in which a stand-in differs from the plainest site.
type quirks struct {
	Composer, Send, Turns   string // alternatives of the markup
	Chinese, OlderProjects  bool
	HydrateMs, HistoryMs    int
	GeneratingMs, Refolds   int
	Draft, Notice           string
	Overlay, CoverAll       bool
	Garble, TwoComposers    bool
	SendDisabled            bool
	Swallow, Truncate       bool // the server gets the message, and the page shows none or a part of it
	NeverSaved              bool
	Unrecognised            bool
	UnrecognisedChats       bool
	LoggedOut, Challenge    bool
	RedirectHome, RateLimit bool
	PageStatus              int
}

type message struct{ ID, Text string }

type chat struct {
	ID, Title, Project string
	Pinned             bool
	Messages           []message
}

type project struct{ ID, Name string }

type sent struct{ Chat, Project, Text string }

// chatSite stands in for ChatGPT, and records what it really received.
type chatSite struct {
	origin string

	mu       sync.Mutex
	quirks   quirks
	projects []project
	chats    []*chat // newest first
	received []sent
	deleted  []string
	// pinOnMenu names a chat that gets pinned after it has been listed.
	pinOnMenu string
	onSend    func()
}

func newChatSite(t *testing.T, q quirks) *chatSite {
	t.Helper()
	app, err := chatApp()
	if err != nil {
		t.Fatalf("bundling the stand-in (run npm ci first): %v", err)
	}
	s := &chatSite{quirks: q, projects: []project{{"g-p-a1", "Research"}, {"g-p-b2", "Research notes"}}}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /app.js", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(app) })
	mux.HandleFunc("POST /api/{name}", s.serveAPI)
	mux.HandleFunc("GET /", s.servePage)
	s.origin = rig.Serve(t, mux)
	return s
}

func (s *chatSite) env() string { return "WEBHELM_CHATGPT_URL=" + s.origin }

func (s *chatSite) change(edit func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	edit()
}

func (s *chatSite) sends() (all []sent) {
	s.change(func() { all = slices.Clone(s.received) })
	return all
}

func (s *chatSite) deletions() (titles []string) {
	s.change(func() { titles = slices.Clone(s.deleted) })
	return titles
}

// addChat appends a chat, which is then the oldest, and returns its id.
func (s *chatSite) addChat(project, title string, pinned bool, history ...string) string {
	c := &chat{ID: uuid.NewString(), Title: title, Project: project, Pinned: pinned}
	for _, text := range history {
		c.Messages = append(c.Messages, message{uuid.NewString(), text})
	}
	s.change(func() { s.chats = append(s.chats, c) })
	return c.ID
}

func (s *chatSite) addThread() string { return s.addChat("", "Rate limit design", false, "earlier") }

func (s *chatSite) servePage(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	q := s.quirks
	s.mu.Unlock()
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	switch {
	case r.URL.Path == "/auth/login":
		fmt.Fprint(w, "<h1>Log in to ChatGPT</h1>")
	case q.LoggedOut:
		http.Redirect(w, r, "/auth/login", http.StatusFound)
	case q.Challenge:
		w.WriteHeader(http.StatusForbidden)
		fmt.Fprint(w, "<title>Just a moment...</title><p>Checking")
	case q.PageStatus != 0:
		w.WriteHeader(q.PageStatus)
	case q.RedirectHome && r.URL.Path != "/":
		http.Redirect(w, r, "/", http.StatusFound)
	default:
		page, _ := os.ReadFile("testdata/chatgpt/index.html")
		encoded, _ := json.Marshal(q)
		_, _ = w.Write(bytes.Replace(page, []byte("QUIRKS"), encoded, 1))
	}
}

func (s *chatSite) serveAPI(w http.ResponseWriter, r *http.Request) {
	var request struct {
		sent
		Path string
	}
	if err := json.NewDecoder(r.Body).Decode(&request); err != nil {
		return // the tab closed in mid-request
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	var reply any = struct{}{}
	target := s.chat(request.Chat)
	switch r.PathValue("name") {
	case "view":
		reply = s.view(request.Path)
	case "menu":
		target.Pinned = target.Pinned || target.ID == s.pinOnMenu
		reply = target
	case "delete":
		s.deleted = append(s.deleted, target.Title)
		s.chats = slices.DeleteFunc(s.chats, func(c *chat) bool { return c == target })
	case "send":
		if s.received = append(s.received, request.sent); s.onSend != nil {
			s.onSend()
		}
		if s.quirks.RateLimit {
			http.Error(w, "Too many requests", http.StatusTooManyRequests)
			return
		}
		if target == nil {
			target = &chat{ID: uuid.NewString(), Title: "New chat", Project: request.Project}
			s.chats = slices.Insert(s.chats, 0, target)
		}
		added := message{uuid.NewString(), request.Text}
		target.Messages = append(target.Messages, added)
		reply = map[string]string{"Chat": target.ID, "Message": added.ID}
	}
	_ = json.NewEncoder(w).Encode(reply)
}

func (s *chatSite) chat(id string) *chat {
	for _, c := range s.chats {
		if c.ID == id {
			return c
		}
	}
	return nil
}

func (s *chatSite) view(path string) any {
	var inProject string
	if rest, ok := strings.CutPrefix(path, "/g/"); ok {
		inProject, _, _ = strings.Cut(rest, "/")
	}
	_, id, isChat := strings.Cut(path, "/c/")
	listed, pinned := []*chat{}, []*chat{}
	for _, c := range s.chats {
		if c.Project == inProject && !isChat {
			listed = append(listed, c)
		}
		if c.Pinned {
			pinned = append(pinned, c)
		}
	}
	return map[string]any{
		"Project": inProject, "Projects": s.projects, "Chats": listed, "Pinned": pinned,
		"Chat": s.chat(id), "Missing": isChat && s.chat(id) == nil, "Sources": []string{"rules.md.bak", "notes.md"},
	}
}
