package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"slices"
	"time"
)

// QueueState is where a queued message stands.
type QueueState string

// The last two states are final.
const (
	Queued    QueueState = "QUEUED"
	Waiting   QueueState = "WAITING"
	Checking  QueueState = "CHECKING"
	Blocked   QueueState = "BLOCKED"
	Sending   QueueState = "SENDING"
	Uncertain QueueState = "UNCERTAIN"
	Sent      QueueState = "SENT"
	Cancelled QueueState = "CANCELLED"
)

// QueueMemory is how long a finished item, and so its idempotency key, is kept.
const QueueMemory = 90 * 24 * time.Hour

const (
	queueColumns = `id, idempotency_key, thread_id, sync, state, attempts, created_at, due_at, last_error, receipt, job`
	unfinished   = `state IN ('QUEUED', 'WAITING', 'CHECKING', 'BLOCKED', 'SENDING', 'UNCERTAIN')`
)

// QueueItem is one message.
type QueueItem struct {
	ID, Key, ThreadID string
	Sync              bool
	State             QueueState
	Attempts          int
	CreatedAt         time.Time
	// DueAt is when a waiting item is tried again, or until when a sent one holds its thread.
	DueAt        time.Time
	LastError    string
	Receipt, Job json.RawMessage
}

func (db *DB) queueItems(ctx context.Context, where string, args ...any) ([]QueueItem, error) {
	return collect(ctx, db, func(rows *sql.Rows, item *QueueItem) error {
		var created, due int64
		var receipt, job string
		err := rows.Scan(&item.ID, &item.Key, &item.ThreadID, &item.Sync, &item.State, &item.Attempts, &created, &due, &item.LastError, &receipt, &job)
		item.CreatedAt, item.DueAt, item.Job = time.UnixMilli(created).UTC(), time.UnixMilli(due).UTC(), json.RawMessage(job)
		if receipt != "" {
			item.Receipt = json.RawMessage(receipt)
		}
		return err
	}, `SELECT `+queueColumns+` FROM queue WHERE `+where+` ORDER BY seq`, args...)
}

func first[T any](all []T, err error) (*T, error) {
	if len(all) == 0 {
		return nil, err
	}
	return &all[0], err
}

// QueueItems lists the queue in order: all of it, or what is unfinished.
func (db *DB) QueueItems(ctx context.Context, all bool) ([]QueueItem, error) {
	return db.queueItems(ctx, `NOT sync AND (? OR `+unfinished+`)`, all)
}

// QueueItem returns the item with the id, or nil.
func (db *DB) QueueItem(ctx context.Context, id string) (*QueueItem, error) {
	return first(db.queueItems(ctx, `NOT sync AND id = ?`, id))
}

// QueueItemByKey returns the item with the idempotency key, or nil.
func (db *DB) QueueItemByKey(ctx context.Context, key string) (*QueueItem, error) {
	return first(db.queueItems(ctx, `idempotency_key = ?`, key))
}

// AddQueueItem stores an item durably. It reports false if its key is taken.
func (db *DB) AddQueueItem(ctx context.Context, item QueueItem) (added bool, err error) {
	err = db.Durably(ctx, func(tx *sql.Tx) error {
		result, err := tx.ExecContext(ctx, `INSERT INTO queue (id, idempotency_key, thread_id, sync, state, created_at, job)
			VALUES (?,?,?,?,?,?,?) ON CONFLICT (idempotency_key) DO NOTHING`,
			item.ID, item.Key, item.ThreadID, item.Sync, item.State, item.CreatedAt.UnixMilli(), string(item.Job))
		if err != nil {
			return err
		}
		count, err := result.RowsAffected()
		added = count == 1
		return err
	})
	return added && err == nil, err
}

// QueueHead is a thread's next item, with the time from which it may be claimed.
type QueueHead struct {
	ID      string
	ReadyAt time.Time
}

// QueueHeads returns each thread's first unfinished item if that waits for its
// turn, those that have waited longest first.
func (db *DB) QueueHeads(ctx context.Context) ([]QueueHead, error) {
	return collect(ctx, db, func(rows *sql.Rows, head *QueueHead) error {
		var readyAt int64
		err := rows.Scan(&head.ID, &readyAt)
		head.ReadyAt = time.UnixMilli(readyAt)
		return err
	}, `SELECT id, max(due_at, coalesce(
			(SELECT max(due_at) FROM queue WHERE state = 'SENT' AND thread_id = head.thread_id), 0)) AS ready_at
		FROM queue AS head
		WHERE state IN ('QUEUED', 'WAITING') AND seq IN (SELECT min(seq) FROM queue WHERE NOT sync AND `+unfinished+` GROUP BY thread_id)
		ORDER BY ready_at, seq`)
}

// QueueMove is a change of an item's state.
type QueueMove struct {
	// From lists the states in which the move is allowed.
	From      []QueueState
	To        QueueState
	DueAt     time.Time
	LastError string
	Receipt   json.RawMessage
}

// MoveQueueItem makes a move, and reports false if the item is in another
// state. A claim counts as an attempt; the intent to send waits for an fsync.
func (db *DB) MoveQueueItem(ctx context.Context, id string, move QueueMove) (moved bool, err error) {
	commit := db.Tx
	if move.To == Sending {
		commit = db.Durably
	}
	err = commit(ctx, func(tx *sql.Tx) error {
		var state QueueState
		if err := tx.QueryRowContext(ctx, `SELECT state FROM queue WHERE id = ?`, id).Scan(&state); err != nil {
			return err
		}
		moved = slices.Contains(move.From, state)
		if !moved {
			return nil
		}
		_, err := tx.ExecContext(ctx, `UPDATE queue SET state = ?, attempts = attempts + ?, due_at = ?, last_error = ?, receipt = ? WHERE id = ?`,
			move.To, move.To == Checking, max(move.DueAt.UnixMilli(), 0), move.LastError, string(move.Receipt), id)
		return err
	})
	return moved && err == nil, err
}

// RecoverQueue settles what the last daemon left in its hands, whose leases
// died with it, and forgets old finished items.
func (db *DB) RecoverQueue(ctx context.Context, now time.Time, interrupted string) error {
	return db.Tx(ctx, func(tx *sql.Tx) error {
		if _, err := tx.ExecContext(ctx, `UPDATE queue SET state = 'WAITING', due_at = 0 WHERE state = 'CHECKING'`); err != nil {
			return err
		}
		if _, err := tx.ExecContext(ctx, `UPDATE queue SET state = 'UNCERTAIN', last_error = ? WHERE state = 'SENDING'`, interrupted); err != nil {
			return err
		}
		_, err := tx.ExecContext(ctx, `DELETE FROM queue WHERE (sync OR NOT `+unfinished+`) AND max(created_at, due_at) < ?`,
			now.Add(-QueueMemory).UnixMilli())
		return err
	})
}
