// Package gateway serves a session as a CDP endpoint: a loopback WebSocket
// that looks like a browser with only that session's tabs. What a client asks
// of the browser itself is answered here; the rest passes the session's guard.
package gateway

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/session"
	"github.com/webhelm/webhelm/host/internal/settings"
)

const pathPrefix = "/devtools/browser/"

// Server opens its port when the first endpoint is asked for.
type Server struct {
	ctx  context.Context
	stop context.CancelFunc
	work sync.WaitGroup

	mu      sync.Mutex
	http    *http.Server
	address string
	// endpoints are found by the token's hash, so that no timing tells of the token.
	endpoints map[[sha256.Size]byte]*endpoint
}

type endpoint struct {
	token   string
	session *session.Session
	caller  settings.Caller
	newTabs bool
}

// New returns a server, which the caller must close.
func New() *Server {
	s := &Server{endpoints: map[[sha256.Size]byte]*endpoint{}}
	s.ctx, s.stop = context.WithCancel(context.Background())
	return s
}

// Close disconnects every client.
func (s *Server) Close() {
	s.mu.Lock()
	s.stop()
	if s.http != nil {
		s.http.Close()
	}
	s.mu.Unlock()
	s.work.Wait()
}

// URL returns the address of a session's endpoint, whose clients are confined
// to the caller's roots, or else to its directory. With newTabs they may ask for pages.
func (s *Server) URL(target *session.Session, caller settings.Caller, newTabs bool) (string, error) {
	caller = caller.Storable()
	if !caller.Confined() {
		caller.Roots = []string{caller.Cwd}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.listen(); err != nil {
		return "", err
	}
	for _, known := range s.endpoints {
		if known.session == target && known.newTabs == newTabs && slices.Equal(known.caller.Roots, caller.Roots) {
			return s.address + known.token, nil
		}
	}
	opened := &endpoint{rand.Text(), target, caller, newTabs}
	key := sha256.Sum256([]byte(opened.token))
	s.endpoints[key] = opened
	s.work.Go(func() {
		select {
		case <-target.Done():
		case <-s.ctx.Done():
		}
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.endpoints, key)
	})
	return s.address + opened.token, nil
}

func (s *Server) listen() error {
	if s.http != nil || s.ctx.Err() != nil {
		return s.ctx.Err()
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return fault.New(fault.Unsupported, "cannot listen on loopback: %v", err)
	}
	server := &http.Server{Handler: http.HandlerFunc(s.serve), ReadHeaderTimeout: 10 * time.Second}
	s.http, s.address = server, fmt.Sprintf("ws://%s%s", listener.Addr(), pathPrefix)
	s.work.Go(func() { _ = server.Serve(listener) }) // ends with Close
	return nil
}

// admit returns the token's endpoint, and counts its client as work under way.
func (s *Server) admit(token string) *endpoint {
	s.mu.Lock()
	defer s.mu.Unlock()
	found := s.endpoints[sha256.Sum256([]byte(token))]
	if found == nil || s.ctx.Err() != nil {
		return nil
	}
	s.work.Add(1)
	return found
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	// Browsers always send Origin, and no CDP client needs to.
	if len(r.Header.Values("Origin")) > 0 {
		http.Error(w, "web pages may not use this endpoint", http.StatusForbidden)
		return
	}
	found := s.admit(strings.TrimPrefix(r.URL.Path, pathPrefix))
	if found == nil {
		http.Error(w, "no session has this endpoint; ask `webhelm session endpoint ID` for its ws_url", http.StatusForbidden)
		return
	}
	defer s.work.Done()
	ctx, cancel := context.WithCancel(settings.With(s.ctx, found.caller))
	defer cancel()
	c := newClient(found.caller)
	c.newTabs = found.newTabs
	driver, err := found.session.Drive(ctx, c.hear)
	if err != nil {
		http.Error(w, fault.From(err).Error(), http.StatusGone)
		return
	}
	defer driver.Close()
	socket, err := upgrade(w, r)
	if err != nil {
		return // Upgrade has answered
	}
	c.serve(ctx, driver, socket)
}
