package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"slices"
	"time"
)

// Bounds on stored history.
const (
	MaxStepsPerSession  = 10_000
	MaxSteps            = 200_000
	MaxWritesPerSession = 5_000
	MaxWrites           = 50_000
	MaxEndedSessions    = 5_000
	HistoryAge          = 30 * 24 * time.Hour
)

// Step is one thing that a session did.
type Step struct {
	SessionID string
	Time      time.Time
	Helper    string
	Target    string
	URL       string
	// Tab is the one that the step worked on, or else made current.
	Tab string
	// Outcome is "ok" or an error code.
	Outcome  string
	Duration time.Duration
	// Replay holds the helper's arguments, with targets that survive a reload
	// in place of selectors. A password's text is left out, and "secret" is true.
	Replay json.RawMessage
	// Unreplayable says why there is no Replay.
	Unreplayable string
	// Words tell a person how the step ended, such as `Clicked "Save"`.
	Words string
	// Began is Time in Unix microseconds, which names the step among its session's. It is 0 for those of earlier releases.
	Began int64
	// Row is the text around the control, and Value what was typed or chosen.
	Row, Value string
	// Seen is an activity.Seen, or empty.
	Seen json.RawMessage
}

// AddActivity appends steps to their sessions' logs.
func (db *DB) AddActivity(ctx context.Context, steps []Step) error {
	return db.Tx(ctx, func(tx *sql.Tx) error {
		insert, err := tx.PrepareContext(ctx, `INSERT INTO activity
			(session_id, at, helper, target, url, outcome, microseconds, replay, unreplayable, tab, words, began, row_text, value, seen)
			VALUES (?,?,?,?,?,?,?,?,?,?,?,?,?,?,?)`)
		if err != nil {
			return err
		}
		defer insert.Close()
		lastUsed := map[string]time.Time{}
		for _, s := range steps {
			lastUsed[s.SessionID] = s.Time.Add(s.Duration)
			if _, err := insert.ExecContext(ctx, s.SessionID, s.Time.UnixMilli(), s.Helper, s.Target, s.URL,
				s.Outcome, s.Duration.Microseconds(), string(s.Replay), s.Unreplayable, s.Tab, s.Words, s.Began, s.Row, s.Value, string(s.Seen)); err != nil {
				return err
			}
		}
		for id, at := range lastUsed {
			if _, err := tx.ExecContext(ctx, `UPDATE sessions SET last_used_at = max(last_used_at, ?) WHERE id = ?`,
				at.UnixMilli(), id); err != nil {
				return err
			}
		}
		return nil
	})
}

// SettleLastStep adds the key settled to what a tab's last step has seen.
func (db *DB) SettleLastStep(ctx context.Context, sessionID, tabID string, page json.RawMessage) error {
	_, err := db.ExecContext(ctx, `UPDATE activity SET seen = json_set(seen, '$.settled', json(?))
		WHERE id = (SELECT max(id) FROM activity WHERE session_id = ? AND tab = ? AND seen != '')`, string(page), sessionID, tabID)
	return err
}

// Activity returns a session's log, oldest first.
func (db *DB) Activity(ctx context.Context, sessionID string) ([]Step, error) {
	return db.steps(ctx, sessionID, `ORDER BY id`)
}

// ActivityOf is Activity for the steps of one helper.
func (db *DB) ActivityOf(ctx context.Context, sessionID, helper string) ([]Step, error) {
	return db.steps(ctx, sessionID, `AND helper = ? ORDER BY id`, helper)
}

// LastActivity is the end of Activity.
func (db *DB) LastActivity(ctx context.Context, sessionID string, limit int) ([]Step, error) {
	steps, err := db.steps(ctx, sessionID, `ORDER BY id DESC LIMIT ?`, limit)
	slices.Reverse(steps)
	return steps, err
}

func (db *DB) steps(ctx context.Context, sessionID, which string, args ...any) ([]Step, error) {
	return collect(ctx, db, func(rows *sql.Rows, s *Step) error {
		var at, microseconds int64
		var replay, seen string
		err := rows.Scan(&at, &s.Helper, &s.Target, &s.URL, &s.Outcome, &microseconds, &replay, &s.Unreplayable, &s.Tab, &s.Words, &s.Began, &s.Row, &s.Value, &seen)
		s.SessionID, s.Time, s.Duration = sessionID, time.UnixMilli(at).UTC(), time.Duration(microseconds)*time.Microsecond
		if seen != "" {
			s.Seen = json.RawMessage(seen)
		}
		if replay != "" {
			s.Replay = json.RawMessage(replay)
		}
		return err
	}, `SELECT at, helper, target, url, outcome, microseconds, replay, unreplayable, tab, words, began, row_text, value, seen
		FROM activity WHERE session_id = ? `+which, append([]any{sessionID}, args...)...)
}

// PruneHistory drops the steps, writes and ended sessions that lie past the bounds.
func (db *DB) PruneHistory(ctx context.Context, now time.Time) error {
	cutoff := now.Add(-HistoryAge).UnixMilli()
	return db.Tx(ctx, func(tx *sql.Tx) error {
		for _, prune := range []struct {
			query string
			args  []any
		}{
			{`DELETE FROM sessions WHERE state = 'stopped' AND id NOT IN (SELECT session_id FROM tabs)
				AND (last_used_at < ? OR id IN
					(SELECT id FROM sessions WHERE state = 'stopped' ORDER BY last_used_at DESC LIMIT -1 OFFSET ?))`,
				[]any{cutoff, MaxEndedSessions}},
			{`DELETE FROM activity WHERE at < ? OR id <= (SELECT max(id) FROM activity) - ?
				OR session_id NOT IN (SELECT id FROM sessions)`, []any{cutoff, MaxSteps}},
			{`DELETE FROM activity WHERE id IN (SELECT id FROM
				(SELECT id, row_number() OVER (PARTITION BY session_id ORDER BY id DESC) AS age FROM activity) WHERE age > ?)`,
				[]any{MaxStepsPerSession}},
			{`DELETE FROM writes WHERE at < ? OR id <= (SELECT max(id) FROM writes) - ?
				OR session_id NOT IN (SELECT id FROM sessions)`, []any{cutoff, MaxWrites}},
			{`DELETE FROM writes WHERE id IN (SELECT id FROM
				(SELECT id, row_number() OVER (PARTITION BY session_id ORDER BY id DESC) AS age FROM writes) WHERE age > ?)`,
				[]any{MaxWritesPerSession}},
		} {
			if _, err := tx.ExecContext(ctx, prune.query, prune.args...); err != nil {
				return err
			}
		}
		return nil
	})
}
