package session

import (
	"context"
	"strings"

	"github.com/webhelm/webhelm/host/internal/activity"
	"github.com/webhelm/webhelm/host/internal/store"
)

// TallyStopped counts the stopped sessions that are remembered.
func (m *Manager) TallyStopped(ctx context.Context) (store.StoppedTally, error) {
	return m.services.db.TallyStopped(ctx)
}

// SearchStopped returns a page of the stopped sessions that have a text in their name or their steps, latest first.
func (m *Manager) SearchStopped(ctx context.Context, text string, skip, limit int) ([]store.Session, error) {
	return m.services.db.SearchStopped(ctx, text, skip, limit)
}

// Ending tells how a session ended. It is empty for one that has not.
func (m *Manager) Ending(ctx context.Context, row store.Session) (activity.Ending, error) {
	switch {
	case row.State != store.SessionStopped && row.State != store.SessionLost:
		return activity.Ending{}, nil
	case row.Reason == stoppedByPerson:
		return activity.Ending{Words: "A person stopped it", State: activity.EndedEarly}, nil
	case row.Reason == switchedOff:
		return activity.Ending{Words: "A person stopped all agents in its browser", State: activity.EndedEarly}, nil
	case strings.HasPrefix(row.Reason, "its browser"):
		return activity.Ending{Words: "Its browser was closed", State: activity.EndedBadly}, nil
	case strings.HasPrefix(row.Reason, "the daemon"):
		return activity.Ending{Words: "It was cut off when webhelm stopped", State: activity.EndedBadly}, nil
	}
	ending, err := m.services.activity.HowItWent(ctx, row.ID)
	if row.Reason != "" && ending.State != activity.EndedBadly {
		ending = activity.Ending{Words: "It was stopped because " + row.Reason, State: activity.EndedEarly}
	}
	return ending, err
}

// RefreshTitles asks the browsers for their tabs' titles, since they do not announce every change.
func (m *Manager) RefreshTitles() {
	for _, b := range m.browsers.All() {
		b.RefreshTitles()
	}
}

// Paused reports whether the person has paused the session.
func (s *Session) Paused() bool { return s.snapshot().State == store.SessionPaused }
