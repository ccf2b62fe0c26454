package dashboard

import (
	"bytes"
	"context"
	"time"

	"github.com/webhelm/webhelm/host/internal/roster"
	"github.com/webhelm/webhelm/host/internal/session"
	"github.com/webhelm/webhelm/internal/plainjson"
)

const (
	// stateGap keeps a busy agent from redrawing the page faster than anyone reads.
	stateGap = 100 * time.Millisecond
	// titleInterval is how often the browsers are asked for their tabs' titles.
	titleInterval = 2 * time.Second
)

type workspace struct {
	ID       string        `json:"id"`
	Capacity int           `json:"capacity"`
	Used     int           `json:"used"`
	Sessions []roster.Card `json:"sessions"`
}

// publish sends the whole state whenever it differs from the last, until ctx ends.
func publish(ctx context.Context, sessions *session.Manager, out *outbox) {
	stale := make(chan struct{}, 1)
	defer sessions.OnChange(func() { poke(stale) })()
	titles := time.NewTicker(titleInterval)
	defer titles.Stop()
	var published []byte
	for {
		overview := sessions.Overview()
		state := plainjson.Must(object{
			"type": "state", "workspaces": describe(overview),
			"prompts": roster.Prompts(overview, ""), "permissions": roster.PermissionsOf(sessions, overview, ""),
		})
		if !bytes.Equal(state, published) {
			published = state
			out.put("state", state)
		}
		select {
		case <-stale:
		case <-titles.C:
			sessions.RefreshTitles()
		case <-ctx.Done():
		}
		if !sleep(ctx, stateGap) {
			return
		}
	}
}

func describe(overview []session.WorkspaceView) []workspace {
	workspaces := []workspace{}
	for _, view := range overview {
		shown := workspace{ID: view.Name, Capacity: view.Capacity, Used: view.Tabs, Sessions: []roster.Card{}}
		for _, s := range view.Sessions {
			shown.Sessions = append(shown.Sessions, roster.CardOf(s))
		}
		workspaces = append(workspaces, shown)
	}
	return workspaces
}
