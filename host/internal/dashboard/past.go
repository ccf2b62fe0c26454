package dashboard

import (
	"context"
	"strings"
	"time"

	"github.com/webhelm/webhelm/host/internal/session"
	"github.com/webhelm/webhelm/host/internal/store"
	"github.com/webhelm/webhelm/internal/bounded"
)

const (
	pastPerPage    = 20
	maxSearchChars = 200
	// pastInterval is how often the store is asked whether a session has ended.
	pastInterval = 500 * time.Millisecond
)

// pastQuery is the part of the past sessions that a viewer sees. Page counts from 0.
type pastQuery struct {
	Text string `json:"text"`
	Page int    `json:"page"`
}

// pastSession is one that has ended. State and Words are its activity.Ending.
type pastSession struct {
	ID       string `json:"id"`
	Name     string `json:"name"`
	Identity string `json:"identity"`
	Ended    int64  `json:"ended"`
	State    string `json:"state"`
	Words    string `json:"words"`
}

// describePast returns nil for a session that has not ended.
func describePast(ctx context.Context, sessions *session.Manager, row store.Session) (*pastSession, error) {
	ending, err := sessions.Ending(ctx, row)
	if err != nil || ending.State == "" {
		return nil, err
	}
	return &pastSession{
		ID: row.ID, Name: row.Settings.ShownName(), Identity: row.Settings.Jar.Identity,
		Ended: row.LastUsedAt.UnixMilli(), State: ending.State, Words: ending.Words,
	}, nil
}

// followPast sends a page of the stopped sessions, and again whenever those change, until ctx ends.
func followPast(ctx context.Context, sessions *session.Manager, query pastQuery, out *outbox) error {
	text, skip := strings.TrimSpace(bounded.Text(query.Text, maxSearchChars)), min(max(query.Page, 0), store.MaxEndedSessions)*pastPerPage
	told := store.StoppedTally{Count: -1}
	for more := true; more; more = sleep(ctx, pastInterval) {
		tally, err := sessions.TallyStopped(ctx)
		if err != nil {
			return err
		}
		if tally == told {
			continue
		}
		told = tally
		rows, err := sessions.SearchStopped(ctx, text, skip, pastPerPage+1)
		if err != nil {
			return err
		}
		listed := []*pastSession{}
		for _, row := range rows[:min(len(rows), pastPerPage)] {
			one, err := describePast(ctx, sessions, row)
			if err != nil {
				return err
			}
			listed = append(listed, one)
		}
		out.put("past", object{"type": "past", "query": query, "sessions": listed, "skipped": skip, "more": len(rows) > pastPerPage, "total": tally.Count})
	}
	return nil
}
