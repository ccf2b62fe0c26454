package extension

import (
	"bytes"
	"context"
	"slices"
	"time"

	"github.com/webhelm/webhelm/host/internal/roster"
	"github.com/webhelm/webhelm/host/internal/session"
	"github.com/webhelm/webhelm/host/internal/store"
	"github.com/webhelm/webhelm/internal/plainjson"
)

const (
	// liveInterval is how often an open popup learns of the latest actions.
	liveInterval = 250 * time.Millisecond
	// troubleInterval is how often sessions are looked at for the badge. Nothing announces that one is in trouble.
	troubleInterval = 2 * time.Second
)

// publish sends each extension its whole state whenever that differs from the last.
func (h *Hub) publish(ctx context.Context) {
	for {
		select {
		case <-h.stale:
		case <-h.publishOnce():
		case <-ctx.Done():
			return
		}
	}
}

// publishOnce returns when to look again unasked, which may be never.
func (h *Hub) publishOnce() (again <-chan time.Time) {
	h.mu.Lock()
	watching := make(map[*connection]bool, len(h.connected))
	for _, c := range h.connected {
		watching[c] = c.watching
	}
	h.mu.Unlock()
	if len(watching) == 0 {
		return nil
	}
	overview, watched := h.sessions.Overview(), false
	for c, detailed := range watching {
		watched = watched || detailed
		next := stateFor(c.key, overview, detailed)
		for _, notice := range h.sessions.Inbox().Notices() {
			next.Notices = append(next.Notices, ask{ID: notice.ID, Message: notice.Message, Agent: notice.Agent})
		}
		next.Recording = h.Studio.View(detailed)
		if detailed {
			next.Permissions = new(roster.PermissionsOf(h.sessions, overview, c.key))
		}
		if message := plainjson.Must(next); !bytes.Equal(message, c.published) {
			c.published = message
			c.link.outbox.put(message)
		}
	}
	switch {
	case watched:
		return time.After(liveInterval)
	case slices.ContainsFunc(overview, func(w session.WorkspaceView) bool { return len(w.Sessions) > 0 }):
		return time.After(troubleInterval)
	}
	return nil
}

// stateFor leaves out what only a popup shows unless one is open, so that an
// agent's action costs the extension nothing.
func stateFor(browserKey string, overview []session.WorkspaceView, detailed bool) state {
	all := state{Type: "state", Workspaces: []workspaceState{}, Asks: []ask{}, Prompts: roster.Prompts(overview, browserKey)}
	for _, workspace := range overview {
		shown := workspaceState{Name: workspace.Name, Capacity: workspace.Capacity, Used: workspace.Tabs, Sessions: []sessionState{}}
		for _, s := range workspace.Sessions {
			if s.Browser != browserKey {
				continue
			}
			shown.Sessions = append(shown.Sessions, stateOf(s, detailed))
			for _, request := range s.Requests {
				if request.Approval == nil {
					all.Asks = append(all.Asks, ask{ID: request.ID, Session: s.ID, Target: request.Target, Message: request.Message, Agent: s.Agent})
				}
			}
		}
		all.Workspaces = append(all.Workspaces, shown)
	}
	return all
}

func stateOf(s session.SessionView, detailed bool) sessionState {
	shown := sessionState{ID: s.ID, Name: roster.CardOf(s).Name, Paused: s.Paused, Ended: s.State == string(store.SessionLost), Targets: []string{}}
	shown.OwnJar, shown.ByHand, shown.Troubled = s.Jar != "", s.ByHand, s.Trouble != ""
	for _, tab := range s.Tabs {
		if !shown.OwnJar {
			shown.Targets = append(shown.Targets, tab.TargetID)
		}
	}
	if detailed && !s.ByHand {
		shown.Card = new(roster.CardOf(s))
	}
	return shown
}
