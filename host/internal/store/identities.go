package store

import (
	"context"
	"database/sql"
	"time"
)

// Identity is a named cookie jar's row.
type Identity struct {
	Name string
	// BrowserContextID is where Chrome held it last.
	BrowserContextID string
	// Cookies is a JSON list of CDP's cookies.
	Cookies               string
	CreatedAt, LastUsedAt time.Time
}

// Item is an entry of localStorage. Key and Value are JSON strings.
type Item struct{ Origin, Key, Value string }

// ItemChanges are what has happened to one origin's localStorage.
type ItemChanges struct {
	// Cleared is set if all earlier items are gone.
	Cleared bool
	// Values has "" for a key that was removed.
	Values map[string]string
}

// Identities returns them all, by name.
func (db *DB) Identities(ctx context.Context) ([]Identity, error) {
	return collect(ctx, db, func(rows *sql.Rows, row *Identity) error {
		var created, used int64
		err := rows.Scan(&row.Name, &row.BrowserContextID, &row.Cookies, &created, &used)
		row.CreatedAt, row.LastUsedAt = time.UnixMilli(created), time.UnixMilli(used)
		return err
	}, `SELECT name, browser_context_id, cookies, created_at, last_used_at FROM identities ORDER BY name`)
}

// UseIdentity creates an identity, or notes that it is in use and where.
func (db *DB) UseIdentity(ctx context.Context, name, browserContextID string) error {
	_, err := db.ExecContext(ctx, `INSERT INTO identities (name, browser_context_id, created_at, last_used_at) VALUES (?1,?2,?3,?3)
		ON CONFLICT (name) DO UPDATE SET browser_context_id = ?2, last_used_at = ?3`, name, browserContextID, time.Now().UnixMilli())
	return err
}

// IdentityItems returns an identity's localStorage.
func (db *DB) IdentityItems(ctx context.Context, name string) ([]Item, error) {
	return collect(ctx, db, func(rows *sql.Rows, item *Item) error { return rows.Scan(&item.Origin, &item.Key, &item.Value) },
		`SELECT origin, key, value FROM identity_items WHERE identity = ?`, name)
}

// SaveIdentity replaces an identity's cookies, and applies the changes of each origin.
func (db *DB) SaveIdentity(ctx context.Context, name, cookies string, changes map[string]*ItemChanges) error {
	return db.Tx(ctx, func(tx *sql.Tx) (err error) {
		exec := func(query string, args ...any) {
			if err == nil {
				_, err = tx.ExecContext(ctx, query, args...)
			}
		}
		exec(`UPDATE identities SET cookies = ? WHERE name = ?`, cookies, name)
		for origin, changed := range changes {
			if changed.Cleared {
				exec(`DELETE FROM identity_items WHERE identity = ? AND origin = ?`, name, origin)
			}
			for key, value := range changed.Values {
				if value == "" {
					exec(`DELETE FROM identity_items WHERE identity = ? AND origin = ? AND key = ?`, name, origin, key)
				} else {
					exec(`INSERT OR REPLACE INTO identity_items (identity, origin, key, value) VALUES (?,?,?,?)`, name, origin, key, value)
				}
			}
		}
		return err
	})
}

// DeleteIdentity forgets an identity, with its cookies and localStorage.
func (db *DB) DeleteIdentity(ctx context.Context, name string) error {
	_, err := db.ExecContext(ctx, `DELETE FROM identities WHERE name = ?`, name)
	return err
}
