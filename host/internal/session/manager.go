// Package session runs sessions: it gives each its own tabs in a shared
// browser, keeps that record true across crashes, and runs helpers and scripts in them.
package session

import (
	"context"
	"slices"
	"sync"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/browser"
	"github.com/webhelm/webhelm/host/internal/helper"
	"github.com/webhelm/webhelm/host/internal/python"
	"github.com/webhelm/webhelm/host/internal/store"
	"github.com/webhelm/webhelm/workspace"
)

// Extension is what sessions need from the connected extensions. A browser's
// key is "managed" or "personal:NAME".
type Extension interface {
	// Prepare readies a profile before the managed Chrome is launched on it.
	Prepare(userDataDir string) (extensionDir string, err error)
	Connected(browserKey string) bool
	// Await waits until the browser's extension is connected or ctx ends.
	Await(ctx context.Context, browserKey string) bool
	// Personal opens a connection to the named personal browser, or to the only one.
	Personal(ctx context.Context, name string) (browserKey string, transport browser.Transport, err error)
	AskHuman(ctx context.Context, browserKey, sessionID, targetID, message string) error
}

// Borrowed is a browser on another machine that serves one session.
type Borrowed interface {
	Dial(ctx context.Context) (browser.Transport, error)
	// Upload copies a local file there, and returns its path on that machine.
	Upload(ctx context.Context, path string) (string, error)
	// Download copies a file that the browser has saved to a local path.
	Download(ctx context.Context, filename, path string) error
	Release()
}

// Config is what a Manager is built from.
type Config struct {
	Home string
	DB   *store.DB
	// Extension and Borrow may be nil.
	Extension Extension
	Borrow    func(ctx context.Context) (Borrowed, error)
}

// Manager holds every session. One lock guards it, its sessions and its links;
// nothing waits for a browser or the store while holding it.
type Manager struct {
	Config
	python   python.Pool
	activity activityWriter
	changes  chan struct{}
	// ctx ends when the manager closes, and work then drains.
	ctx  context.Context
	end  context.CancelFunc
	work sync.WaitGroup
	// admin makes workspace changes take turns, so that the store and the ledger agree.
	admin sync.Mutex

	mu       sync.Mutex
	ledger   *workspace.Ledger
	sessions map[string]*Session
	links    map[string]*link
	// changed is closed and replaced whenever tabs, sessions or downloads change.
	changed chan struct{}
}

// NewManager reads the record. Recover then matches it with the browsers.
func NewManager(ctx context.Context, config Config) (*Manager, error) {
	workspaces, err := config.DB.Workspaces(ctx)
	if err != nil {
		return nil, err
	}
	m := &Manager{
		Config: config, ledger: workspace.NewLedger(workspaces...), sessions: map[string]*Session{}, links: map[string]*link{},
		changes: make(chan struct{}, 1), changed: make(chan struct{}),
	}
	m.python.Bindings = sync.OnceValue(helper.PythonBindings)
	m.activity.db = config.DB
	m.ctx, m.end = context.WithCancel(context.Background())
	return m, m.load(ctx)
}

// Close ends interpreters and connections. Tabs and browsers stay, for the next daemon.
func (m *Manager) Close() {
	for _, s := range m.all() {
		if s.fixed.Transient {
			m.stop(context.Background(), s, "the daemon stopped")
		}
	}
	m.mu.Lock()
	m.end()
	for _, l := range m.links {
		if l.conn != nil {
			l.conn.Close(daemonStopping())
		}
	}
	m.mu.Unlock()
	for _, s := range m.all() {
		s.shutDown(daemonStopping())
	}
	m.python.Close()
	m.work.Wait()
	m.activity.close()
}

func daemonStopping() error {
	return fault.New(fault.DaemonUnavailable, "the daemon is stopping").Then("run the command again")
}

// background runs work on a goroutine that Close waits for. The caller holds the lock.
func (m *Manager) background(work func()) {
	if m.ctx.Err() == nil {
		m.work.Go(work)
	}
}

// announce wakes whoever waits for a change. The caller holds the lock.
func (m *Manager) announce() {
	close(m.changed)
	m.changed = make(chan struct{})
	select {
	case m.changes <- struct{}{}:
	default:
	}
}

// update changes state under the lock, and announces it.
func (m *Manager) update(change func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	change()
	m.announce()
}

// await blocks until holds, which runs under the lock, is true.
func (m *Manager) await(ctx context.Context, holds func() bool) error {
	for {
		m.mu.Lock()
		done, changed := holds(), m.changed
		m.mu.Unlock()
		if done {
			return nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// all returns the sessions, oldest first.
func (m *Manager) all() []*Session {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.sorted()
}

func (m *Manager) sorted() []*Session {
	var sessions []*Session
	for _, s := range m.sessions {
		sessions = append(sessions, s)
	}
	slices.SortFunc(sessions, func(a, b *Session) int { return a.row.CreatedAt.Compare(b.row.CreatedAt) })
	return sessions
}

// Get finds a session that has not been stopped.
func (m *Manager) Get(id string) (*Session, error) {
	m.mu.Lock()
	s := m.sessions[id]
	m.mu.Unlock()
	if s != nil {
		return s, nil
	}
	reason, known, err := m.DB.SessionReason(m.ctx, id)
	if err != nil {
		return nil, err
	}
	if known {
		return nil, stopped(id, reason)
	}
	return nil, fault.New(fault.UnknownSession, "there is no session %.80q", id).Then("see `webhelm session list`, or start one")
}

func stopped(id, reason string) error {
	if reason != "" {
		reason = ": " + reason
	}
	return fault.New(fault.UnknownSession, "the session %s was stopped%s", id, reason).Then("start a new one")
}
