package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"time"
)

// Write is a request that a session's page made to change something, or one piece of news about it.
type Write struct {
	// Key names it among its session's.
	SessionID, Key string
	// Step is the Began of the step that it belongs to.
	Step int64
	Time time.Time
	// Description is a write.Description. News without one tells only of the answer.
	Description json.RawMessage
	// ByPerson says that it began while the person had the session.
	ByPerson bool
	// Verdict is "" for a write that met no gate.
	Verdict, Reason string
	DecidedAt       time.Time
	// Status is that of the first answer. Error says why none came.
	Status int
	Error  string
}

// MergeWrites adds news to what is stored. The first answer stands. So does the first verdict
// other than "held", unless the write's page turns out to have gone before it could be sent.
func (db *DB) MergeWrites(ctx context.Context, news []Write) error {
	return db.Tx(ctx, func(tx *sql.Tx) (err error) {
		for _, w := range news {
			if w.Description == nil {
				_, err = tx.ExecContext(ctx, `UPDATE writes SET status = ?, error = ? WHERE session_id = ? AND key = ? AND status = 0 AND error = ''`,
					w.Status, w.Error, w.SessionID, w.Key)
			} else {
				_, err = tx.ExecContext(ctx, `INSERT INTO writes
					(session_id, key, step, at, description, by_person, verdict, reason, decided_at) VALUES (?1,?2,?3,?4,?5,?6,?7,?8,?9)
					ON CONFLICT (session_id, key) DO UPDATE SET description = ?5, by_person = ?6, verdict = ?7, reason = ?8, decided_at = ?9
					WHERE ?7 != '' AND verdict IN ('', 'held') OR ?7 = 'dropped' AND verdict IN ('approved', 'granted', 'by_person') AND status = 0`,
					w.SessionID, w.Key, w.Step, w.Time.UnixMilli(), string(w.Description), w.ByPerson, w.Verdict, w.Reason, w.DecidedAt.UnixMilli())
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// DropHeldWrites marks the writes that an earlier daemon held, which nobody can approve any more.
func (db *DB) DropHeldWrites(ctx context.Context) error {
	_, err := db.ExecContext(ctx, `UPDATE writes SET verdict = 'dropped' WHERE verdict = 'held'`)
	return err
}

// WritesSince returns a session's writes from a moment on, oldest first.
func (db *DB) WritesSince(ctx context.Context, sessionID string, since time.Time) ([]Write, error) {
	return collect(ctx, db, func(rows *sql.Rows, w *Write) error {
		var at, decided int64
		var description string
		err := rows.Scan(&w.Key, &w.Step, &at, &description, &w.ByPerson, &w.Verdict, &w.Reason, &decided, &w.Status, &w.Error)
		w.SessionID, w.Time, w.Description = sessionID, time.UnixMilli(at).UTC(), json.RawMessage(description)
		w.DecidedAt = time.UnixMilli(decided).UTC()
		return err
	}, `SELECT key, step, at, description, by_person, verdict, reason, decided_at, status, error FROM writes
		WHERE session_id = ? AND at >= ? ORDER BY id`, sessionID, since.UnixMilli())
}
