package session

import (
	"context"
	"time"

	"github.com/webhelm/webhelm/host/internal/store"
	"github.com/webhelm/webhelm/internal/pause"
)

// Pause holds a session before its next input, until Resume.
func (m *Manager) Pause(id string) error { return m.move(id, store.SessionActive, store.SessionPaused) }

// Resume lets a paused session go on.
func (m *Manager) Resume(id string) error {
	return m.move(id, store.SessionPaused, store.SessionActive)
}

func (m *Manager) move(id string, from, to store.SessionState) error {
	s, err := m.Get(id)
	if err != nil {
		return err
	}
	return s.save(func() {
		if s.row.State == from && !s.fixed.ByHand {
			s.row.State, s.row.LastUsedAt = to, time.Now()
			s.handover.SetPaused(to == store.SessionPaused)
			s.gate.Set(to == store.SessionPaused)
		}
	})
}

// pauseDeadline is when a request that gave its own timeout stops waiting for Resume. It is zero for any other.
func (r Request) pauseDeadline(ctx context.Context) time.Time {
	timeout, given := r.Helper.GivenTimeout(r.Args)
	if !given || pause.HasDefaults(ctx) {
		return time.Time{}
	}
	return time.Now().Add(timeout.Duration())
}
