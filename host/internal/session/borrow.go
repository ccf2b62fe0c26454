package session

import (
	"cmp"
	"context"
	"strings"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/settings"
	"github.com/webhelm/webhelm/workspace"
)

// Borrow is Get for a caller who will work in the session. It refuses one whose writes are freer than the
// caller's, and one outside the caller's workspace.
func (m *Manager) Borrow(ctx context.Context, idOrName string) (*Session, error) {
	limit, err := workspace.ParseWrites(settings.From(ctx).Writes)
	if err != nil {
		return nil, err
	}
	s, err := m.Get(idOrName)
	if err == nil && s.fixed.ByHand {
		return nil, beingRecorded()
	}
	if own := strings.TrimSpace(settings.From(ctx).Workspace); err == nil && own != "" && own != s.workspace {
		return nil, fault.New(fault.NotAllowed, "this client works in the workspace %s, and the session %s is in %s", own, s.id, s.workspace).
			Then("start a session with this client")
	}
	if err == nil && s.Writes().Looser(limit) {
		return nil, fault.New(fault.NotAllowed, "this client has writes set to %s, and the session %s to %s", limit, s.id, cmp.Or(s.Writes(), workspace.AllowWrites)).
			Then("start a session with this client")
	}
	return s, err
}

// Writes is the setting that the session started with.
func (s *Session) Writes() workspace.Writes { return s.fixed.Writes }
