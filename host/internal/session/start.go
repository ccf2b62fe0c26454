package session

import (
	"cmp"
	"context"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/page"
	"github.com/webhelm/webhelm/host/internal/settings"
	"github.com/webhelm/webhelm/host/internal/store"
	"github.com/webhelm/webhelm/workspace"
)

const (
	idleVariable       = "BROWSER_WORKSPACE_SESSION_IDLE_TTL_SECONDS"
	defaultIdleSeconds = 7200
	maxIdleSeconds     = 1e9
)

// Options say how to start a session. The caller in the context adds its
// environment, its allowed hosts and its confinement.
type Options struct {
	Workspace, URL string
	// Browser is "managed", "personal", "personal:NAME" or "grid".
	Browser string
	// Wait is how long to queue for room in the workspace.
	Wait time.Duration
	// Allow narrows the caller's and the workspace's hosts.
	Allow []string
	// Endpoint is a ws:// or http:// CDP address to use in place of Browser.
	Endpoint string
	// Transient marks a session that nobody could stop after a daemon crash, so that the next daemon does.
	Transient bool
}

// Start opens a tab and returns once its page has loaded. A start that fails leaves nothing behind.
func (m *Manager) Start(ctx context.Context, options Options) (*Session, error) {
	began := time.Now()
	url, err := page.CleanURL(cmp.Or(options.URL, "about:blank"))
	if err != nil {
		return nil, err
	}
	row, err := m.planSession(ctx, options)
	if err == nil {
		err = checkURL(ctx, row.Settings, url)
	}
	if err != nil {
		return nil, err
	}
	l, err := m.linkFor(ctx, options, len(row.Settings.Allow) > 0)
	if err != nil {
		return nil, err
	}
	row.Browser, row.Settings.Transient = l.key, row.Settings.Transient || l.borrowed != nil

	var s *Session
	m.update(func() {
		if err = m.ledger.Join(row.ID, row.Workspace); err == nil {
			s = m.newSession(row, l)
		}
	})
	if err != nil {
		m.releaseLink(l)
		return nil, err
	}
	if err := s.open(ctx, url, options.Wait); err != nil {
		m.stop(context.WithoutCancel(ctx), s, "it did not start")
		return nil, err
	}
	s.logStart(began, url)
	return s, nil
}

func (m *Manager) planSession(ctx context.Context, options Options) (row store.Session, err error) {
	caller, now := settings.From(ctx), time.Now()
	row = store.Session{
		// Twelve digits are enough among one user's sessions, and cheap for a model to repeat.
		ID:        strings.ReplaceAll(uuid.NewString(), "-", "")[:12],
		Workspace: cmp.Or(strings.TrimSpace(options.Workspace), workspace.Default),
		State:     store.SessionStarting, CreatedAt: now, LastUsedAt: now,
		Settings: store.SessionSettings{Roots: caller.Roots, Transient: options.Transient, IdleSeconds: defaultIdleSeconds},
	}
	if text := strings.TrimSpace(caller.Get(idleVariable)); text != "" {
		seconds, err := strconv.ParseFloat(text, 64)
		if err != nil || seconds < 0 || math.IsNaN(seconds) {
			return row, fault.New(fault.InvalidArgument, "%s is %.40q", idleVariable, text).Then("set it to a number of seconds; 0 is never")
		}
		row.Settings.IdleSeconds = min(seconds, maxIdleSeconds)
	}
	m.mu.Lock()
	chosen, err := m.ledger.Get(row.Workspace)
	m.mu.Unlock()
	row.Settings.Allow = chosen.Allow
	for _, narrower := range [][]string{caller.Allow, options.Allow} {
		if err == nil {
			row.Settings.Allow, err = row.Settings.Allow.Narrow(narrower)
		}
	}
	return row, err
}

func (s *Session) open(ctx context.Context, url string, wait time.Duration) error {
	ctx, finish, err := s.begin(ctx)
	if err != nil {
		return err
	}
	defer finish()
	if _, err := s.openTab(ctx, url, wait); err != nil {
		return err
	}
	warning := s.m.awaitExtension(ctx, s.link)
	if err := s.save(func() {
		if s.row.State == store.SessionStarting {
			s.row.State, s.warning = store.SessionActive, warning
			s.watchIdle()
		}
	}); err != nil {
		return err
	}
	return context.Cause(ctx)
}

// checkURL applies every limit on what a session may load.
func checkURL(ctx context.Context, fixed store.SessionSettings, url string) error {
	return cmp.Or(
		workspace.CheckBrowserURL(url),
		settings.From(ctx).CheckURL(url),
		settings.Caller{Roots: fixed.Roots}.CheckURL(url),
		fixed.Allow.Check(url),
	)
}

// WarmPython gets an interpreter ready for the caller's first script.
func (m *Manager) WarmPython(caller settings.Caller) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.background(func() { m.python.Warm(caller) })
}
