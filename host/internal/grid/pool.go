// Package grid borrows browsers from a Selenium Grid, drives them over its
// se:cdp WebSocket, and makes sure that each is given back.
package grid

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/browser"
	"github.com/webhelm/webhelm/host/internal/home"
	"github.com/webhelm/webhelm/host/internal/settings"
)

const (
	// keepAliveInterval is under the shortest session timeout that a Grid can have.
	keepAliveInterval = 4 * time.Second
	commandTimeout    = 15 * time.Second
	// forgetAfter is when a Grid that cannot be reached has surely ended the session itself.
	forgetAfter = 24 * time.Hour
)

// Pool holds the daemon's leases. Each is written down before it is asked for,
// so that the next daemon can give back what a crash left.
type Pool struct {
	dir     string
	ctx     context.Context
	end     context.CancelFunc
	workers sync.WaitGroup

	mu   sync.Mutex
	held map[string]bool
}

// record is a lease on disk. It holds no credentials.
type record struct {
	Grid      string `json:"grid"`
	SessionID string `json:"session_id,omitempty"`
}

// Lease is one borrowed browser.
type Lease struct {
	// Name is what the Grid's console shows.
	Name string

	pool     *Pool
	server   server
	id       string
	endpoint string
	// ctx ends when the lease is to be given back, and returned is closed once it has been.
	ctx      context.Context
	end      context.CancelFunc
	returned chan struct{}
}

// Open returns a pool that keeps its records in dir, and begins to give back those that it finds there.
func Open(dir string) *Pool {
	p := &Pool{dir: dir, held: map[string]bool{}}
	p.ctx, p.end = context.WithCancel(context.Background())
	p.workers.Go(func() { p.returnLeftovers(server{}) })
	return p
}

// Close gives every browser back.
func (p *Pool) Close() {
	p.end()
	p.workers.Wait()
}

// Acquire waits in the queue of the Grid that the caller's SELENIUM_REMOTE_URL names.
func (p *Pool) Acquire(ctx context.Context) (*Lease, error) {
	caller := settings.From(ctx)
	s, err := parseServer(caller.Get("SELENIUM_REMOTE_URL"))
	if err != nil {
		return nil, err
	}
	l := &Lease{Name: "webhelm-" + rand.Text()[:12], pool: p, server: s, returned: make(chan struct{})}
	request, err := capabilities(caller, s, l.Name)
	if err != nil {
		return nil, err
	}
	p.returnLeftovers(s)
	p.hold(l.Name, true)
	if err := l.record(); err != nil {
		return nil, err
	}
	l.ctx, l.end = context.WithCancel(p.ctx)
	granted := make(chan error, 1)
	p.workers.Go(func() { l.live(request, granted) })
	select {
	case err = <-granted:
	case <-ctx.Done():
		err = context.Cause(ctx)
	}
	if err != nil {
		l.end()
		return nil, err
	}
	return l, nil
}

func (p *Pool) hold(name string, held bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.held[name] = held
	if !held {
		delete(p.held, name)
	}
}

func (l *Lease) record() error {
	content, _ := json.Marshal(record{Grid: l.server.String(), SessionID: l.id}) // two strings
	err := os.MkdirAll(l.pool.dir, 0o700)
	if err == nil {
		err = os.WriteFile(filepath.Join(l.pool.dir, l.Name), content, 0o600)
	}
	if err != nil {
		return home.Unwritable(l.pool.dir, err)
	}
	return nil
}

// live runs a lease from request to return. The request outlasts a caller who
// gives up, because the Grid would still start the browser, for nobody.
func (l *Lease) live(request any, granted chan<- error) {
	defer close(l.returned)
	defer l.pool.hold(l.Name, false)
	err := l.request(request)
	granted <- err
	if err == nil {
		l.keepAlive()
	}
	switch {
	case l.id != "":
		l.pool.giveBack(l.server, l.Name, l.id)
	case l.pool.ctx.Err() == nil: // otherwise the Grid may yet start it, and the next daemon looks
		_ = os.Remove(filepath.Join(l.pool.dir, l.Name))
	}
}

func (l *Lease) request(request any) error {
	var created struct {
		SessionID    string
		Capabilities struct {
			CDP string `json:"se:cdp"`
		}
	}
	var refused *refusal
	switch err := l.server.do(l.pool.ctx, http.MethodPost, "session", request, &created); {
	case errors.As(err, &refused):
		return fault.New(fault.BrowserLaunchFailed, "the Grid at %s gave no browser: %v", l.server, err).
			Then("check that it has a free Chrome node with managed downloads enabled")
	case err != nil:
		return fault.New(fault.BrowserUnreachable, "no Grid answers at %s: %v", l.server, err).Then("check SELENIUM_REMOTE_URL")
	}
	l.id, l.endpoint = created.SessionID, l.server.endpoint(created.SessionID, created.Capabilities.CDP)
	if l.id == "" || l.endpoint == "" {
		return fault.New(fault.Unsupported, "the browser from %s has no se:cdp address", l.server).
			Then("use Selenium Grid 4 with Chrome or Edge nodes, and leave CDP enabled")
	}
	return l.record()
}

// keepAlive sends a command that leaves the pages alone, since a Grid ends a session that sends none.
func (l *Lease) keepAlive() {
	for {
		select {
		case <-l.ctx.Done():
			return
		case <-time.After(keepAliveInterval):
		}
		ctx, cancel := context.WithTimeout(l.ctx, commandTimeout)
		if isEnded(l.command(ctx, http.MethodGet, "timeouts", nil, nil)) {
			l.end()
		}
		cancel()
	}
}

func (l *Lease) command(ctx context.Context, method, path string, body, result any) error {
	return l.server.do(ctx, method, "session/"+l.id+"/"+path, body, result)
}

// Dial connects to the browser. It can be called again after a lost connection.
func (l *Lease) Dial(ctx context.Context) (browser.Transport, error) {
	socket, err := browser.Dial(ctx, l.endpoint)
	if err == nil {
		return socket, nil
	}
	ctx, cancel := context.WithTimeout(ctx, commandTimeout)
	defer cancel()
	if l.ctx.Err() != nil || isEnded(l.command(ctx, http.MethodGet, "timeouts", nil, nil)) {
		return nil, fault.New(fault.BrowserGone, "the Grid at %s has ended this browser", l.server).Then("start a new session")
	}
	return nil, err
}

// Release returns once the Grid has the browser back, or has failed to answer.
func (l *Lease) Release() {
	l.end()
	<-l.returned
}

// giveBack keeps the record if the Grid cannot be told, so that it is tried again.
func (p *Pool) giveBack(s server, name, id string) {
	ctx, cancel := context.WithTimeout(context.Background(), commandTimeout)
	defer cancel()
	var err error
	if id == "" {
		id, err = s.findByName(ctx, name)
	}
	if id != "" {
		err = s.do(ctx, http.MethodDelete, "session/"+id, nil, nil)
	}
	if err != nil && !isEnded(err) {
		slog.Warn("a Grid browser was not given back", "grid", s.String(), "name", name, "error", err)
		return
	}
	_ = os.Remove(filepath.Join(p.dir, name))
}

// returnLeftovers gives back the recorded browsers that no lease holds: those of
// one Grid, with its credentials, or with the zero server those of every Grid.
func (p *Pool) returnLeftovers(only server) {
	entries, _ := os.ReadDir(p.dir)
	for _, entry := range entries {
		p.mu.Lock()
		held := p.held[entry.Name()]
		p.mu.Unlock()
		if held || p.ctx.Err() != nil {
			continue
		}
		var left record
		path := filepath.Join(p.dir, entry.Name())
		content, _ := os.ReadFile(path)
		_ = json.Unmarshal(content, &left) // a damaged record names no Grid
		s, err := parseServer(left.Grid)
		switch info, _ := entry.Info(); {
		case err != nil || info != nil && time.Since(info.ModTime()) > forgetAfter:
			_ = os.Remove(path)
		case only.address == nil:
			p.giveBack(s, entry.Name(), left.SessionID)
		case only.String() == left.Grid:
			p.giveBack(only, entry.Name(), left.SessionID)
		}
	}
}
