package session

import (
	"cmp"
	"context"
	"time"

	"github.com/webhelm/webhelm/host/internal/store"
	"github.com/webhelm/webhelm/internal/pause"
)

// takenOver is the reason of a pause in which the person works the session's tabs. It is stored, so its text must not change.
const takenOver = "the person took it over"

// Pause holds a session before its next input, until Resume.
func (m *Manager) Pause(id string) error { return m.setPaused(id, true, "") }

// TakeOver is Pause for a person who works the session's tabs in the dashboard. An answer to its request for help also ends it.
func (m *Manager) TakeOver(id string) error { return m.setPaused(id, true, takenOver) }

// Resume lets a paused session go on.
func (m *Manager) Resume(id string) error { return m.setPaused(id, false, "") }

func (m *Manager) setPaused(id string, paused bool, reason string) error {
	s, err := m.Get(id)
	if err != nil {
		return err
	}
	return s.save(func() { s.setPausedLocked(paused, reason) })
}

func (s *Session) setPausedLocked(paused bool, reason string) {
	switch {
	case s.fixed.ByHand:
		return
	case paused && s.row.State == store.SessionPaused:
		if reason != "" && reason != s.row.Reason {
			s.logPause(true, reason)
		}
		s.row.Reason = cmp.Or(reason, s.row.Reason)
		return
	case paused && s.row.State == store.SessionActive:
		s.row.State = store.SessionPaused
	case !paused && s.row.State == store.SessionPaused:
		s.row.State = store.SessionActive
	default:
		return
	}
	s.logPause(paused, cmp.Or(reason, s.row.Reason))
	s.row.Reason, s.row.LastUsedAt = reason, time.Now()
	s.handover.SetPaused(paused)
	s.gate.Set(paused)
}

// giveBack resumes a session that was taken over. A plain pause stays.
func (s *Session) giveBack() {
	s.saveOrLog(func() {
		if s.row.Reason == takenOver {
			s.setPausedLocked(false, "")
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
