package store

import (
	"context"
	"database/sql"
	"encoding/json"
)

// maxFinishedBatches are kept, and every unfinished one.
const maxFinishedBatches = 100

// Batch is a run of a routine over a file's rows.
type Batch struct {
	ID                              int64
	Routine, File, Digest, Identity string
	// Finished is set once every row is done.
	Finished bool
}

// BatchRow is what became of one row.
type BatchRow struct {
	Key    string
	Number int
	Status string
	// Wrote is set if a write may have left.
	Wrote  bool
	Report json.RawMessage
}

// FindBatch returns a routine's batch of the same file or the same rows, or nil. An unfinished one comes first.
func (db *DB) FindBatch(ctx context.Context, like Batch) (*Batch, error) {
	return first(collect(ctx, db, func(rows *sql.Rows, b *Batch) error {
		return rows.Scan(&b.ID, &b.Routine, &b.File, &b.Digest, &b.Identity, &b.Finished)
	}, `SELECT id, routine, file, digest, identity, finished FROM batches WHERE routine = ? AND (file = ? OR digest = ?) ORDER BY finished, id DESC`,
		like.Routine, like.File, like.Digest))
}

// BeginBatch stores a batch in place of those that FindBatch would take it for.
func (db *DB) BeginBatch(ctx context.Context, b Batch) (id int64, err error) {
	err = db.Tx(ctx, func(tx *sql.Tx) error {
		if _, err := tx.ExecContext(ctx, `DELETE FROM batches WHERE routine = ? AND (file = ? OR digest = ?)`, b.Routine, b.File, b.Digest); err != nil {
			return err
		}
		if _, err := tx.ExecContext(ctx, `DELETE FROM batches WHERE id IN (SELECT id FROM batches WHERE finished ORDER BY id DESC LIMIT -1 OFFSET ?)`, maxFinishedBatches); err != nil {
			return err
		}
		return tx.QueryRowContext(ctx, `INSERT INTO batches (routine, file, digest, identity) VALUES (?, ?, ?, ?) RETURNING id`,
			b.Routine, b.File, b.Digest, b.Identity).Scan(&id)
	})
	return id, err
}

// UpdateBatch stores where a batch's rows now come from, and whether they are all done.
func (db *DB) UpdateBatch(ctx context.Context, b Batch) error {
	_, err := db.ExecContext(ctx, `UPDATE batches SET file = ?, digest = ?, finished = ? WHERE id = ?`, b.File, b.Digest, b.Finished, b.ID)
	return err
}

// BatchRows returns the rows that have been begun, in the file's order.
func (db *DB) BatchRows(ctx context.Context, id int64) ([]BatchRow, error) {
	return collect(ctx, db, func(rows *sql.Rows, r *BatchRow) error {
		return rows.Scan(&r.Key, &r.Number, &r.Status, &r.Wrote, (*[]byte)(&r.Report))
	}, `SELECT key, number, status, wrote, report FROM batch_rows WHERE batch_id = ? ORDER BY number`, id)
}

// PutBatchRow stores a row. A durable one waits for an fsync.
func (db *DB) PutBatchRow(ctx context.Context, id int64, r BatchRow, durable bool) error {
	commit := db.Tx
	if durable {
		commit = db.Durably
	}
	return commit(ctx, func(tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, `INSERT OR REPLACE INTO batch_rows VALUES (?, ?, ?, ?, ?, ?)`, id, r.Key, r.Number, r.Status, r.Wrote, string(r.Report))
		return err
	})
}
