package dashboard

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/webhelm/webhelm/host/internal/activity"
	"github.com/webhelm/webhelm/host/internal/session"
	"github.com/webhelm/webhelm/host/internal/store"
)

const maxSteps = 500

type step struct {
	ID           string `json:"id"`
	At           int64  `json:"at"`
	Words        string `json:"words"`
	Failed       bool   `json:"failed"`
	ByPerson     bool   `json:"byPerson"`
	URL          string `json:"url"`
	LedTo        string `json:"ledTo"`
	Milliseconds int64  `json:"milliseconds"`
	Row          string `json:"row"`
	Value        string `json:"value"`
	Writes       []sent `json:"writes"`
}

// maxWrites is how many of one step's writes are shown.
const maxWrites = 20

type sent struct {
	ID      string `json:"id"`
	Request string `json:"request"`
	Result  string `json:"result"`
	// Failed is true of one that met an error, or was refused.
	Failed bool `json:"failed"`
}

func describeWrites(writes []activity.Write) []sent {
	all := []sent{}
	for i, w := range writes[:min(len(writes), maxWrites)] {
		all = append(all, sent{fmt.Sprint(i), w.String(), strings.TrimSuffix(w.Result()+": "+w.Reason, ": "), w.Failed() || w.Refused()})
	}
	if len(writes) > maxWrites {
		all = append(all, sent{ID: "more", Result: fmt.Sprintf("and %d more", len(writes)-maxWrites)})
	}
	return all
}

// followSteps sends a session's latest steps, newest first, and again after each new step or write and at its end, until ctx ends.
func followSteps(ctx context.Context, sessions *session.Manager, sessionID string, out *outbox) error {
	stale := make(chan struct{}, 1)
	defer sessions.OnActivity(func(done store.Step) {
		if done.SessionID == sessionID {
			poke(stale)
		}
	})()
	defer sessions.OnWrites(func(id string) {
		if id == sessionID {
			poke(stale)
		}
	})()
	var ended <-chan struct{}
	if running, err := sessions.Get(sessionID); err == nil {
		ended = running.Done()
	}
	for {
		row, story, err := sessions.Story(ctx, sessionID)
		if err != nil {
			return err
		}
		past, err := describePast(ctx, sessions, row)
		if err != nil {
			return err
		}
		stored, steps := story.Steps, []step{}
		left := max(0, len(stored)-maxSteps)
		if writes := story.Unfinished; writes != nil {
			steps = append(steps, step{ID: "unfinished", At: writes[0].Time.UnixMilli(), Words: "A step that has not ended", Writes: describeWrites(writes)})
		}
		for i, s := range slices.Backward(stored[left:]) {
			steps = append(steps, step{
				ID: fmt.Sprint(left + i), At: s.Time.Add(s.Duration).UnixMilli(), Words: s.Words, Failed: s.Failed, ByPerson: s.Helper == activity.PersonMark, URL: s.URL,
				LedTo: s.LedTo(), Milliseconds: s.Duration.Milliseconds(), Row: s.Row, Value: s.UnsaidValue(), Writes: describeWrites(s.Writes),
			})
		}
		out.put("steps", object{"type": "steps", "session": sessionID, "steps": steps, "earlier": left, "past": past})
		if past != nil {
			ended = nil
		}
		select {
		case <-ended: // it is read again until the store has the end too
		case <-stale:
		case <-ctx.Done():
		}
		if !sleep(ctx, 3*stateGap) {
			return nil
		}
	}
}
