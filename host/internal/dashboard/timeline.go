package dashboard

import (
	"context"
	"fmt"
	"slices"

	"github.com/webhelm/webhelm/host/internal/session"
	"github.com/webhelm/webhelm/host/internal/store"
)

const maxSteps = 500

type step struct {
	ID           string `json:"id"`
	At           int64  `json:"at"`
	Words        string `json:"words"`
	Helper       string `json:"helper"`
	URL          string `json:"url"`
	Outcome      string `json:"outcome"`
	Milliseconds int64  `json:"milliseconds"`
}

// followSteps sends a session's latest steps, newest first, and again after each new one, until ctx ends.
func followSteps(ctx context.Context, sessions *session.Manager, sessionID string, out *outbox) error {
	stale := make(chan struct{}, 1)
	defer sessions.OnActivity(func(done store.Step) {
		if done.SessionID == sessionID {
			poke(stale)
		}
	})()
	for {
		stored, err := sessions.Activity(ctx, sessionID)
		if err != nil {
			return err
		}
		left := max(0, len(stored)-maxSteps)
		steps := []step{}
		for i, s := range slices.Backward(stored[left:]) {
			steps = append(steps, step{
				ID: fmt.Sprint(left + i), At: s.Time.UnixMilli(), Words: s.Words, Helper: s.Helper, URL: s.URL,
				Outcome: s.Outcome, Milliseconds: s.Duration.Milliseconds(),
			})
		}
		out.put("steps", object{"type": "steps", "session": sessionID, "steps": steps, "earlier": left})
		select {
		case <-stale:
		case <-ctx.Done():
		}
		if !sleep(ctx, 3*stateGap) {
			return nil
		}
	}
}
