package store

import (
	"context"
	"database/sql"
	"time"
)

// Conversation is an agent's conversation. Only the agent reads Record.
type Conversation struct {
	ID, Prompt string
	Complete   bool
	UpdatedAt  time.Time
	Record     string
}

// Control is a request that waits for a conversation's next safe point.
type Control struct {
	Position int64
	JSON     string
}

// SaveConversation stores c and, with it, drops its controls up to the
// position applied, so that each takes effect exactly once.
func (db *DB) SaveConversation(ctx context.Context, c Conversation, applied int64) error {
	return db.Tx(ctx, func(tx *sql.Tx) error {
		if _, err := tx.ExecContext(ctx, `INSERT INTO conversations (id, prompt, complete, updated_at, record) VALUES (?,?,?,?,?)
			ON CONFLICT (id) DO UPDATE SET complete = excluded.complete, updated_at = excluded.updated_at, record = excluded.record`,
			c.ID, c.Prompt, c.Complete, c.UpdatedAt.UnixMilli(), c.Record); err != nil {
			return err
		}
		_, err := tx.ExecContext(ctx, `DELETE FROM conversation_controls WHERE conversation_id = ? AND position <= ?`, c.ID, applied)
		return err
	})
}

func scanText(rows *sql.Rows, text *string) error { return rows.Scan(text) }

// ConversationRecord returns a conversation's record, or "" if there is none.
func (db *DB) ConversationRecord(ctx context.Context, id string) (string, error) {
	records, err := collect(ctx, db, scanText, `SELECT record FROM conversations WHERE id = ?`, id)
	if len(records) == 0 {
		return "", err
	}
	return records[0], err
}

// ConversationIDs lists every conversation, newest first.
func (db *DB) ConversationIDs(ctx context.Context) ([]string, error) {
	return collect(ctx, db, scanText, `SELECT id FROM conversations ORDER BY updated_at DESC, rowid DESC`)
}

// UnfinishedConversations lists those of a prompt, newest first.
func (db *DB) UnfinishedConversations(ctx context.Context, prompt string) ([]string, error) {
	return collect(ctx, db, scanText, `SELECT id FROM conversations WHERE prompt = ? AND NOT complete ORDER BY updated_at DESC, rowid DESC`, prompt)
}

// AddControl queues a request to a conversation.
func (db *DB) AddControl(ctx context.Context, id, control string) error {
	_, err := db.ExecContext(ctx, `INSERT INTO conversation_controls (conversation_id, control) VALUES (?,?)`, id, control)
	return err
}

// Controls returns a conversation's waiting requests, oldest first.
func (db *DB) Controls(ctx context.Context, id string) ([]Control, error) {
	return collect(ctx, db, func(rows *sql.Rows, c *Control) error { return rows.Scan(&c.Position, &c.JSON) },
		`SELECT position, control FROM conversation_controls WHERE conversation_id = ? ORDER BY position`, id)
}
