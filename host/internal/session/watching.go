package session

import (
	"context"

	"github.com/mafredri/cdp/protocol/target"

	"github.com/webhelm/webhelm/host/internal/browser"
	"github.com/webhelm/webhelm/host/internal/store"
)

// Stopped returns the sessions that were stopped last, latest first.
func (m *Manager) Stopped(ctx context.Context, limit int) ([]store.Session, error) {
	return m.services.db.StoppedSessions(ctx, limit)
}

// RefreshTitles asks the browsers for their tabs' titles, since they do not announce every change.
func (m *Manager) RefreshTitles() {
	for _, b := range m.allBrowsers() {
		connection, live := b.latest()
		if !live {
			continue
		}
		browser.Then(connection.Conn.Browser(), target.NewGetTargetsArgs(), func(reply *target.GetTargetsReply, err error) {
			if err != nil {
				return
			}
			b.mu.Lock()
			defer b.mu.Unlock()
			for _, info := range reply.TargetInfos {
				if known := b.targets[string(info.TargetID)]; known != nil {
					known.title = info.Title
				}
			}
		})
	}
}

// Conceal is activity.Recorder.Conceal.
func (s *Session) Conceal(draft, text string) { s.recorder.Conceal(draft, text) }

// Paused reports whether the person has paused the session.
func (s *Session) Paused() bool { return s.snapshot().State == store.SessionPaused }
