package session

import (
	"context"
	"time"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/store"
)

// pauseTimeout is how long a paused session holds a call that has no timeout of its own.
const pauseTimeout = 10 * time.Second

// Pause holds a session's next helpers until Resume.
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
		if s.row.State == from {
			s.row.State, s.row.LastUsedAt = to, time.Now()
		}
	})
}

// awaitResume holds a paused session's call for up to timeout.
func (s *Session) awaitResume(ctx context.Context, timeout time.Duration) error {
	running := func() bool { return s.snapshot().State != store.SessionPaused }
	if running() {
		return nil
	}
	ctx, cancel := context.WithTimeoutCause(ctx, timeout,
		fault.New(fault.Paused, "the person has paused this session").Then("try again when they have pressed Resume in the extension's popup"))
	defer cancel()
	return s.saved.Await(ctx, running)
}
