package session

import (
	"context"
	"log/slog"
	"time"

	"github.com/webhelm/webhelm/host/internal/provider"
	"github.com/webhelm/webhelm/host/internal/sharing"
	"github.com/webhelm/webhelm/host/internal/store"
)

// recoverTimeout is how long a new daemon keeps its first client waiting for the browser.
const recoverTimeout = 5 * time.Second

// load rebuilds what the last daemon left. It uses each browser once, and Recover releases that use.
func (m *Manager) load(ctx context.Context) error {
	db := m.services.db
	rows, err := db.UnfinishedSessions(ctx)
	if err != nil {
		return err
	}
	tabs, err := db.Tabs(ctx)
	if err != nil {
		return err
	}
	downloads, err := db.Downloads(ctx)
	if err != nil {
		return err
	}
	if err := db.DropHeldWrites(ctx); err != nil {
		slog.Warn("cannot store that held writes were dropped", "error", err)
	}
	browserOf := map[string]*sharing.Browser{}
	for _, row := range rows {
		browserOf[row.ID] = m.restoreBrowser(row.Browser)
		m.restoreSession(row)
	}
	for _, tab := range tabs {
		browserOf[tab.Session].RestoreTab(tab)
	}
	for _, row := range downloads {
		_, awaited := m.sessions[row.SessionID]
		m.restoreBrowser(row.Browser).Downloads().Restore(row, awaited)
	}
	return nil
}

func (m *Manager) restoreBrowser(key string) *sharing.Browser {
	if b, ok := m.browsers.Find(key); ok {
		return b
	}
	return m.browsers.Use(m.catalog.Restore(key))
}

func (m *Manager) restoreSession(row store.Session) {
	b := m.browsers.Use(m.catalog.Restore(row.Browser))
	// Nobody holds the id of a session that was still starting, or of a runner's own.
	abandoned := row.State == store.SessionStarting || row.Settings.Transient
	if !abandoned && row.State != store.SessionStopped {
		if s, err := m.register(row, b); err == nil {
			if row.State == store.SessionLost {
				s.end(provider.Gone())
				return
			}
			m.services.feed.Resume(inFeed(row))
			if row.HasPython {
				s.recorder.NoteRestart()
			}
			return
		}
	}
	b.DisposeJarLater(row.Settings.Jar)
	m.browsers.Release(b)
	if row.State != store.SessionStopped {
		if row.State == store.SessionActive && !row.Settings.ByHand {
			m.services.feed.Resume(inFeed(row))
		}
		row.State, row.Reason = store.SessionStopped, "the daemon ended"
		m.services.feed.Stop(row.ID, row.Reason)
		m.services.tasks.start(func(ctx context.Context) {
			_ = m.services.db.PutSession(ctx, row) // the next daemon would decide the same
		})
	}
}

// Recover finds the tabs of the last daemon's sessions. It is called once, before any session
// starts, and waits only for a browser that the daemon stays connected to.
func (m *Manager) Recover(ctx context.Context) {
	m.services.tasks.start(m.pruneHistory)
	var awaited, others []*sharing.Browser
	for _, b := range m.browsers.All() {
		if b.Can().StaysConnected {
			awaited = append(awaited, b)
		} else {
			others = append(others, b)
		}
	}
	// A browser that no session uses still has logins to save, or is to be closed once idle.
	for _, b := range append(others, m.useRunningManaged(ctx)...) {
		m.services.tasks.start(func(ctx context.Context) {
			defer m.browsers.Release(b)
			_, _ = b.Connect(ctx) // a session's next call tries again, and reports why not
		})
	}
	ctx, cancel := context.WithTimeout(ctx, recoverTimeout)
	defer cancel()
	for _, b := range awaited {
		if _, err := b.Connect(ctx); err != nil {
			slog.Info("the browser was not adopted", "browser", b.Key(), "error", err)
		} else {
			// An abandoned tab may still be acting on its last click, whose outcome someone is about to look up.
			_ = b.AwaitClosed(ctx)
		}
		m.browsers.Release(b)
	}
	for _, s := range m.all() {
		s.watchIdle()
	}
}
