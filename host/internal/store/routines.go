package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"time"
)

// MaxRoutineRuns bounds the runs that are kept, of all routines together.
const MaxRoutineRuns = 10_000

// RoutineRun is one run of a routine. It has no Result while it lasts, or if a crash broke it off.
type RoutineRun struct {
	ID                 int64
	Routine, SessionID string
	Began, Ended       time.Time
	FirstStep          int
	// Args is a JSON object without the secret ones.
	Args, Result json.RawMessage
}

// BeginRoutineRun stores that a run has begun, and returns its id.
func (db *DB) BeginRoutineRun(ctx context.Context, run RoutineRun) (id int64, err error) {
	err = db.Tx(ctx, func(tx *sql.Tx) error {
		err := tx.QueryRowContext(ctx, `INSERT INTO routine_runs (routine, session_id, began, first_step, args) VALUES (?,?,?,?,'{}') RETURNING id`,
			run.Routine, run.SessionID, run.Began.UnixMicro(), run.FirstStep).Scan(&id)
		if err == nil {
			_, err = tx.ExecContext(ctx, `DELETE FROM routine_runs WHERE id <= ?`, id-MaxRoutineRuns)
		}
		return err
	})
	return id, err
}

// EndRoutineRun stores a run's arguments and result. The arguments wait until now, when it is known which went into a password's field.
func (db *DB) EndRoutineRun(ctx context.Context, run RoutineRun) error {
	_, err := db.ExecContext(ctx, `UPDATE routine_runs SET ended = ?, args = ?, result = ? WHERE id = ?`,
		run.Ended.UnixMicro(), string(run.Args), string(run.Result), run.ID)
	return err
}

// RoutineRuns returns the latest runs, newest first. A routine or a session that is "" is any.
func (db *DB) RoutineRuns(ctx context.Context, routine, sessionID string, limit int) ([]RoutineRun, error) {
	return collect(ctx, db, func(rows *sql.Rows, run *RoutineRun) error {
		var began, ended int64
		var args, result string
		err := rows.Scan(&run.ID, &run.Routine, &run.SessionID, &began, &ended, &run.FirstStep, &args, &result)
		run.Began, run.Args = time.UnixMicro(began).UTC(), json.RawMessage(args)
		if result != "" {
			run.Ended, run.Result = time.UnixMicro(ended).UTC(), json.RawMessage(result)
		}
		return err
	}, `SELECT id, routine, session_id, began, ended, first_step, args, result FROM routine_runs
		WHERE ?1 IN ('', routine) AND ?2 IN ('', session_id) ORDER BY id DESC LIMIT ?3`, routine, sessionID, limit)
}
