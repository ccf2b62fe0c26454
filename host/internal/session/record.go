package session

import (
	"cmp"
	"context"
	"time"

	"github.com/webhelm/webhelm/host/internal/activity"
	"github.com/webhelm/webhelm/host/internal/page/read"
	"github.com/webhelm/webhelm/host/internal/redact"
	"github.com/webhelm/webhelm/host/internal/store"
)

// pruneEvery keeps history to its age in a daemon that runs for weeks.
const pruneEvery = time.Hour

func (s *Session) personHasIt() bool { return !s.handover.Since().IsZero() }

// keepPicture stores what a step left on its tab, if the session is recorded.
func (s *Session) keepPicture(ctx context.Context, began time.Time, tabID string) {
	if !s.fixed.Record || ctx.Err() != nil {
		return
	}
	var picture activity.Picture
	var err error
	switch tab := s.tabs.Attached(cmp.Or(tabID, s.snapshot().CurrentTab)); {
	case tab == nil:
		picture.WhyNot = "its tab had gone"
	case s.personHasIt():
		picture.WhyNot = "the person had the session"
	default:
		if picture.JPEG, err = read.StepPicture(ctx, tab, s.typed.From(redact.Secret, redact.Field, redact.PersonSecret)); err != nil {
			picture.WhyNot = err.Error()
		}
	}
	s.services.album.Add(s.id, began.UnixMicro(), picture)
}

// Story returns a session's row, and its steps with their writes, also after it has stopped.
func (m *Manager) Story(ctx context.Context, id string) (store.Session, activity.Story, error) {
	row, known, err := m.services.db.Session(ctx, id)
	if !known {
		_, unknown := m.Get(id)
		return row, activity.Story{}, cmp.Or(err, unknown)
	}
	story, err := m.services.activity.Story(ctx, id)
	return row, story, err
}

// Pictures returns those of a recorded session, by their steps' Began.
func (m *Manager) Pictures(row store.Session) map[int64]activity.Picture {
	return m.services.album.Pictures(row.ID)
}

// OnWrites calls hear with a session's id after news of its writes, until stop is called.
func (m *Manager) OnWrites(hear func(sessionID string)) (stop func()) {
	return m.services.activity.ListenToWrites(hear)
}

// pruneHistory runs until ctx ends.
func (m *Manager) pruneHistory(ctx context.Context) {
	for {
		m.services.activity.Prune()
		m.services.album.Prune(time.Now())
		select {
		case <-time.After(pruneEvery):
		case <-ctx.Done():
			return
		}
	}
}
