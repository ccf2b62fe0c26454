package session

import (
	"github.com/webhelm/webhelm/host/internal/feed"
	"github.com/webhelm/webhelm/host/internal/inbox"
	"github.com/webhelm/webhelm/host/internal/store"
)

// Feed has what happens in sessions, for products.
func (m *Manager) Feed() *feed.Feed { return m.services.feed }

func inFeed(row store.Session) feed.Session {
	return feed.Session{ID: row.ID, Workspace: row.Workspace, Agent: row.Settings.ShownName()}
}

// asker is the part of a request that describes its session.
func (s *Session) asker() inbox.Request {
	return inbox.Request{Session: s.id, Workspace: s.workspace, Agent: s.fixed.ShownName(), Browser: s.browser.Key()}
}
