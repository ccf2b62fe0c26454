package session

import (
	"cmp"
	"context"
	"maps"
	"path/filepath"
	"slices"
	"sync"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/activity"
	"github.com/webhelm/webhelm/host/internal/consent"
	"github.com/webhelm/webhelm/host/internal/feed"
	"github.com/webhelm/webhelm/host/internal/helper"
	"github.com/webhelm/webhelm/host/internal/home"
	"github.com/webhelm/webhelm/host/internal/identity"
	"github.com/webhelm/webhelm/host/internal/inbox"
	"github.com/webhelm/webhelm/host/internal/provider"
	"github.com/webhelm/webhelm/host/internal/secret"
	"github.com/webhelm/webhelm/host/internal/settings"
	"github.com/webhelm/webhelm/host/internal/sharing"
	"github.com/webhelm/webhelm/host/internal/store"
)

// Config is what a Manager is built from.
type Config struct {
	Home      string
	HomeGone  func() bool
	DB        *store.DB
	Extension Extension
	// Borrow leases a browser from a Selenium Grid.
	Borrow func(ctx context.Context) (provider.Lease, error)
}

// Manager is the registry of sessions.
type Manager struct {
	services *services
	catalog  *provider.Catalog
	browsers *sharing.Pool
	// editing makes workspace changes take turns, so that the store and the ledger agree.
	editing sync.Mutex
	// deleting keeps an identity from being deleted while a session is about to enter it.
	deleting sync.RWMutex

	mu       sync.Mutex
	sessions map[string]*Session
}

// NewManager reads the record. Recover then matches it with the browsers.
func NewManager(ctx context.Context, config Config) (*Manager, error) {
	workspaces, err := config.DB.Workspaces(ctx)
	if err != nil {
		return nil, err
	}
	identities := &identity.Folders{Home: config.Home}
	if err := identities.Migrate(ctx, config.DB); err != nil {
		return nil, err
	}
	shared := &services{
		home: config.Home, db: config.DB, extension: config.Extension, tasks: newTasks(), identities: identities,
		ledger: sharing.NewLedger(workspaces...), activity: activity.NewLog(config.DB), feed: feed.New(),
	}
	shared.album.Dir = filepath.Join(config.Home, home.Pictures)
	shared.secrets = secret.Open(config.Home, &shared.typed)
	shared.inbox = &inbox.Inbox{OnChange: func() {
		shared.feed.SyncRequests(shared.inbox)
		shared.announce()
	}}
	shared.activity.Listen(shared.feed.AddStep)
	var m *Manager
	if shared.consent, err = consent.Open(ctx, config.DB, func() { m.NoteWritesChanged() }); err != nil {
		return nil, err
	}
	shared.python.Bindings = sync.OnceValue(helper.PythonBindings)
	m = &Manager{
		services: shared, sessions: map[string]*Session{},
		browsers: sharing.NewPool(sharing.Config{
			Home: config.Home, DB: config.DB, Ledger: shared.ledger, Consent: shared.consent, Extension: config.Extension,
			Life: shared.tasks.ctx, Go: shared.tasks.start, OnChange: shared.announce,
		}),
		catalog: &provider.Catalog{
			Life: shared.tasks.ctx, Home: config.Home, HomeGone: config.HomeGone, Extension: config.Extension, Borrow: config.Borrow, Import: identity.Import,
		},
	}
	return m, m.load(ctx)
}

// Close ends interpreters and connections. Tabs and browsers stay, for the next daemon.
func (m *Manager) Close() {
	m.stopWhere(context.Background(), "the daemon stopped", func(s *Session) bool { return s.fixed.Transient })
	for _, b := range m.browsers.All() {
		_ = b.SaveLogins(context.Background()) // the browser runs on, and a full disk is in the log
	}
	m.services.tasks.stop()
	m.browsers.Disconnect(daemonStopping())
	for _, s := range m.all() {
		s.shutDown(daemonStopping())
	}
	m.services.python.Close()
	m.services.tasks.running.Wait()
	m.services.activity.Close()
}

// Get finds a session that has not been stopped, by its id or its name.
func (m *Manager) Get(idOrName string) (*Session, error) {
	id, err := m.Resolve(m.services.tasks.ctx, idOrName)
	if err != nil {
		return nil, err
	}
	m.mu.Lock()
	s := m.sessions[id]
	m.mu.Unlock()
	if s != nil {
		return s, nil
	}
	reason, known, err := m.services.db.SessionReason(m.services.tasks.ctx, id)
	if err != nil {
		return nil, err
	}
	if known {
		return nil, stopped(idOrName, reason)
	}
	return nil, fault.New(fault.UnknownSession, "there is no session %.80q", id).Then("see `webhelm session list`, or start one")
}

// Activity returns what a session did, also after it has stopped.
func (m *Manager) Activity(ctx context.Context, id string) ([]store.Step, error) {
	if _, known, err := m.services.db.SessionReason(ctx, id); !known {
		_, unknown := m.Get(id)
		return nil, cmp.Or(err, unknown)
	}
	return m.services.activity.Steps(ctx, id)
}

// OnActivity calls hear with each step of every session, until stop is called.
func (m *Manager) OnActivity(hear func(store.Step)) (stop func()) {
	return m.services.activity.Listen(hear)
}

// OnChange calls hear after anything in the overview may have changed, until stop is called.
func (m *Manager) OnChange(hear func()) (stop func()) {
	return m.services.changes.Add(func(struct{}) { hear() })
}

// WarmPython gets an interpreter ready for the caller's first script.
func (m *Manager) WarmPython(caller settings.Caller) { m.services.warmPython(caller) }

// all returns the sessions, oldest first.
func (m *Manager) all() []*Session {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.SortedFunc(maps.Values(m.sessions), func(a, b *Session) int { return a.createdAt.Compare(b.createdAt) })
}

// register takes over one use of the session's browser, unless it fails.
func (m *Manager) register(row store.Session, b *sharing.Browser) (*Session, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.findLocked(row.Settings.Name) != nil {
		return nil, nameInUse(row.Settings.Name)
	}
	s, err := newSession(m.services, row, b, m.unregister)
	if err != nil {
		m.services.typed.Forget(row.ID)
		return nil, err
	}
	m.sessions[s.id] = s
	return s, nil
}

func (m *Manager) unregister(s *Session) {
	m.mu.Lock()
	delete(m.sessions, s.id)
	m.mu.Unlock()
	s.tabs.Leave()
	m.services.typed.Forget(s.id)
	m.services.consent.EndSession(s.id)
	m.browsers.Release(s.browser)
}
