package session

import (
	"context"
	"log/slog"
	"time"

	"github.com/webhelm/webhelm/host/internal/provider"
	"github.com/webhelm/webhelm/host/internal/store"
)

// recoverTimeout is how long a new daemon keeps its first client waiting for the browser.
const recoverTimeout = 5 * time.Second

// load rebuilds what the last daemon left. It holds each browser once, until Recover.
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
	browserOf := map[string]*sharedBrowser{}
	for _, row := range rows {
		browserOf[row.ID] = m.restoreBrowser(row.Browser)
		m.restoreSession(row)
	}
	for _, tab := range tabs {
		m.restoreTab(browserOf[tab.Session], tab)
	}
	for _, row := range downloads {
		_, awaited := m.sessions[row.SessionID]
		m.restoreBrowser(row.Browser).downloads.Restore(row, awaited)
	}
	return nil
}

func (m *Manager) restoreBrowser(key string) *sharedBrowser {
	if b, ok := m.findBrowser(key); ok {
		return b
	}
	return m.useBrowser(m.catalog.Restore(key))
}

func (m *Manager) restoreSession(row store.Session) {
	b := m.useBrowser(m.catalog.Restore(row.Browser))
	// Nobody holds the id of a session that was still starting, or of a runner's own.
	abandoned := row.State == store.SessionStarting || row.Settings.Transient
	if !abandoned && row.State != store.SessionStopped {
		if s, err := m.register(row, b); err == nil {
			if row.State == store.SessionLost {
				s.end(provider.Gone())
			}
			return
		}
	}
	b.update(func() { b.closer.addJarLocked(row.Settings.Jar) })
	m.releaseBrowser(b)
	if row.State != store.SessionStopped {
		row.State, row.Reason = store.SessionStopped, "the daemon ended"
		m.services.tasks.start(func(ctx context.Context) {
			_ = m.services.db.PutSession(ctx, row) // the next daemon would decide the same
		})
	}
}

func (m *Manager) restoreTab(b *sharedBrowser, tab store.Tab) {
	b.update(func() {
		member := b.members[tab.Session]
		switch {
		case tab.GivenUp && member != nil:
			member.noteDepartureLocked(tab.TargetID, takenByPerson)
		case tab.GivenUp:
			m.services.forgetTab(tab.Nonce)
		case member != nil && tab.TargetID != "" && m.services.ledger.admit(tab.Tab):
			member.addLocked(tab.Tab).lent = tab.Lent
			member.restored = true
		case tab.Lent:
			m.services.forgetTab(tab.Nonce) // the extension puts it back
		default:
			b.closer.addLocked(tab.Tab)
		}
	})
}

// Recover finds the tabs of the last daemon's sessions. It is called once, before any session
// starts, and waits only for a browser that the daemon stays connected to.
func (m *Manager) Recover(ctx context.Context) {
	m.services.tasks.start(func(context.Context) { m.services.activity.Prune() })
	var awaited []*sharedBrowser
	for _, b := range m.allBrowsers() {
		if b.can.StaysConnected {
			awaited = append(awaited, b)
			continue
		}
		m.services.tasks.start(func(ctx context.Context) {
			defer m.releaseBrowser(b)
			_, _ = b.connect(ctx) // a session's next call tries again, and reports why not
		})
	}
	ctx, cancel := context.WithTimeout(ctx, recoverTimeout)
	defer cancel()
	for _, b := range awaited {
		if _, err := b.connect(ctx); err != nil {
			slog.Info("the browser was not adopted", "browser", b.key, "error", err)
		} else {
			// An abandoned tab may still be acting on its last click, whose outcome someone is about to look up.
			_ = b.await(ctx, func() bool { return len(b.closer.tabs) == 0 })
		}
		m.releaseBrowser(b)
	}
	for _, s := range m.all() {
		s.watchIdle()
	}
}
