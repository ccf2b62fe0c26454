package store

import (
	"context"
	"database/sql"
	"time"
)

// Identity is one that schema 8 kept.
type Identity struct {
	Name string
	// Cookies is a JSON list of CDP's cookies.
	Cookies               string
	Items                 []Item
	CreatedAt, LastUsedAt time.Time
}

// Item is an entry of localStorage. Key and Value are JSON strings.
type Item struct{ Origin, Key, Value string }

// MoveIdentities hands each identity that is still in the database to keep, and then erases them all.
func (db *DB) MoveIdentities(ctx context.Context, keep func(Identity) error) error {
	var tables int
	if err := db.pool.QueryRowContext(ctx, `SELECT count(*) FROM sqlite_schema WHERE name = 'unmoved_identities'`).Scan(&tables); err != nil || tables == 0 {
		return db.Explain(err)
	}
	all, err := collect(ctx, db, func(rows *sql.Rows, row *Identity) error {
		var created, used int64
		err := rows.Scan(&row.Name, &row.Cookies, &created, &used)
		row.CreatedAt, row.LastUsedAt = time.UnixMilli(created), time.UnixMilli(used)
		return err
	}, `SELECT name, cookies, created_at, last_used_at FROM unmoved_identities`)
	if err != nil {
		return err
	}
	for _, row := range all {
		row.Items, err = collect(ctx, db, func(rows *sql.Rows, item *Item) error { return rows.Scan(&item.Origin, &item.Key, &item.Value) },
			`SELECT origin, key, value FROM identity_items WHERE identity = ?`, row.Name)
		if err == nil {
			err = keep(row)
		}
		if err != nil {
			return err
		}
	}
	// Deleted rows stay readable in free pages and in the log, also those of identities that were deleted long ago.
	_, err = db.ExecContext(ctx, `BEGIN; DROP TABLE identity_items; DROP TABLE unmoved_identities; COMMIT; VACUUM; PRAGMA wal_checkpoint(TRUNCATE)`)
	return err
}
