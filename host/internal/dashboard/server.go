// Package dashboard serves the page on which a person watches every session,
// answers its requests and takes over its tabs. The page itself is in /dashboard.
package dashboard

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/gorilla/websocket"

	"github.com/webhelm/webhelm"
	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/session"
	"github.com/webhelm/webhelm/host/internal/settings"
	"github.com/webhelm/webhelm/host/internal/showing"
)

const pagePolicy = "default-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"

// Not from the system's table, which on Windows may call a script plain text.
var contentTypes = map[string]string{
	".html": "text/html; charset=utf-8", ".js": "text/javascript; charset=utf-8", ".css": "text/css; charset=utf-8", ".svg": "image/svg+xml",
}

// Server opens a port only when it is asked for its address, and works only while a page is open.
type Server struct {
	// These must be set before a page is opened.
	Routines Routines
	Studio   *showing.Studio
	// Caller is whoever last asked for the address.
	Caller func() *settings.Caller

	sessions *session.Manager
	token    string
	http     *http.Server
	ctx      context.Context
	stop     context.CancelFunc
	work     sync.WaitGroup

	mu    sync.Mutex
	ports []int
}

// New returns a server, which the caller must close.
func New(sessions *session.Manager) *Server {
	s := &Server{sessions: sessions, token: rand.Text()}
	s.http = &http.Server{Handler: http.HandlerFunc(s.serve), ReadHeaderTimeout: 10 * time.Second}
	s.ctx, s.stop = context.WithCancel(context.Background())
	return s
}

// Close disconnects every viewer.
func (s *Server) Close() {
	s.mu.Lock()
	s.stop()
	s.http.Close()
	s.mu.Unlock()
	s.work.Wait()
}

// URL returns the page's address on a port, or with 0 on any.
func (s *Server) URL(port int) (string, error) {
	if port < 0 || port > 65535 {
		return "", fault.New(fault.InvalidArgument, "%d is not a port", port).Then("give a number from 1 to 65535")
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.ctx.Err(); err != nil {
		return "", err
	}
	if port == 0 && len(s.ports) > 0 {
		port = s.ports[0]
	}
	if !slices.Contains(s.ports, port) {
		listener, err := net.Listen("tcp", "127.0.0.1:"+strconv.Itoa(port))
		if err != nil {
			return "", fault.New(fault.InvalidArgument, "the dashboard cannot listen on port %d: %v", port, err).Then("choose another --port, or leave it out")
		}
		port = listener.Addr().(*net.TCPAddr).Port
		s.ports = append(s.ports, port)
		s.work.Go(func() { _ = s.http.Serve(listener) }) // ends with Close
	}
	return fmt.Sprintf("http://127.0.0.1:%d/%s/", port, s.token), nil
}

// isLocal admits any port, since `ssh -L` may change it.
func isLocal(r *http.Request) bool {
	host := (&url.URL{Host: r.Host}).Hostname()
	origin := r.Header.Get("Origin")
	return slices.Contains([]string{"127.0.0.1", "localhost", "::1"}, host) && (origin == "" || origin == "http://"+r.Host)
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	header := w.Header()
	header.Set("Cache-Control", "no-store")
	header.Set("Referrer-Policy", "no-referrer")
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Cross-Origin-Opener-Policy", "same-origin")
	token, name, inside := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
	if !isLocal(r) || subtle.ConstantTimeCompare([]byte(token), []byte(s.token)) != 1 {
		header.Set("Content-Security-Policy", "sandbox") // so that an agent's tab gets no page of the dashboard's origin
		http.Error(w, "This address is wrong or out of date. Run `webhelm dashboard` for the right one.", http.StatusForbidden)
		return
	}
	header.Set("Content-Security-Policy", pagePolicy)
	switch {
	case !inside:
		http.Redirect(w, r, r.URL.Path+"/", http.StatusFound)
	case name == "socket":
		s.serveViewer(w, r)
	case name == "":
		serveFile(w, r, "dashboard/index.html")
	default:
		serveFile(w, r, name)
	}
}

func serveFile(w http.ResponseWriter, r *http.Request, name string) {
	content, err := fs.ReadFile(webhelm.Dashboard(), name)
	if err != nil {
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Content-Type", contentTypes[path.Ext(name)])
	_, _ = w.Write(content) // the viewer may have left
}

func (s *Server) serveViewer(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ctx.Err() != nil {
		return
	}
	socket, err := (&websocket.Upgrader{}).Upgrade(w, r, nil)
	if err == nil { // or else Upgrade has answered
		s.work.Go(func() { newViewer(s, socket).serve(s.ctx) })
	}
}
