package session

import (
	"context"
	"log/slog"
	"net/url"
	"time"

	"github.com/webhelm/webhelm/host/internal/activity"
	"github.com/webhelm/webhelm/host/internal/helper"
)

// lastLookTimeout is how long a stop waits to see what the last step led to.
const lastLookTimeout = 500 * time.Millisecond

// UseRoutines gives sessions their routines, which are built on them. It comes before any call.
func (m *Manager) UseRoutines(routinesIn func(*Session) helper.Routines) {
	m.services.routinesIn = routinesIn
}

func (c *call) Routines() helper.Routines { return c.session.services.routinesIn(c.session) }

func (c *call) NameRoutines(address string) string {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Host == "" || c.session.services.routinesIn == nil {
		return ""
	}
	origin := parsed.Scheme + "://" + parsed.Host
	if _, seen := c.session.lookedAt.LoadOrStore(origin, true); seen {
		return ""
	}
	return c.Routines().Naming(origin)
}

// runComposite runs a helper that is made of others, on the tab that its request names.
func (s *Session) runComposite(ctx context.Context, request Request) (any, error) {
	if request.Tab != "" && request.Helper.Acts() {
		if _, err := s.makeCurrent(request.Tab); err != nil {
			return nil, err
		}
	}
	return request.Helper.Run(ctx, &call{session: s, tabID: s.snapshot().CurrentTab}, request.Args)
}

// SettledStory is a session's story for making a replay of it. If the session runs, it includes what its last step has led to.
func (m *Manager) SettledStory(ctx context.Context, id string) (activity.Story, error) {
	if s, err := m.Get(id); err == nil && !s.Paused() {
		s.noteSettled(ctx, finishTimeout)
	}
	_, story, err := m.Story(ctx, id)
	return story, err
}

// noteSettled stores how the current tab ended up, since no later step may come to see it.
func (s *Session) noteSettled(ctx context.Context, timeout time.Duration) {
	tabID := s.snapshot().CurrentTab
	if !s.unseenInput.Swap(false) || s.tabs.Attached(tabID) == nil {
		return
	}
	limited, cancel := context.WithTimeout(ctx, timeout+lastLookTimeout)
	defer cancel()
	page, err := s.Aftermath(limited, tabID, timeout)
	if err == nil {
		err = s.recorder.NoteSettled(ctx, tabID, activity.Page{URL: page.URL, Alerts: page.Alerts})
	}
	if err != nil {
		slog.Info("cannot see what a session's last step led to", "session", s.id, "error", err)
	}
}
