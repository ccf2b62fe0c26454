package session

import (
	"context"

	"github.com/webhelm/webhelm/host/internal/store"
)

// Stopped returns the sessions that were stopped last, latest first.
func (m *Manager) Stopped(ctx context.Context, limit int) ([]store.Session, error) {
	return m.services.db.StoppedSessions(ctx, limit)
}

// RefreshTitles asks the browsers for their tabs' titles, since they do not announce every change.
func (m *Manager) RefreshTitles() {
	for _, b := range m.browsers.All() {
		b.RefreshTitles()
	}
}

// Paused reports whether the person has paused the session.
func (s *Session) Paused() bool { return s.snapshot().State == store.SessionPaused }
