// Package store is the SQLite record of everything that outlives the daemon.
package store

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/home"
)

// A released migration never changes. Its number is the schema's version.
//
//go:embed migrations/*.sql
var migrations embed.FS

// DB has one connection, so close a query's rows before the next call. Writes
// survive the daemon's death; only Durably's also survive the machine's.
type DB struct {
	pool *sql.DB
	path string
}

// Close ends the connections.
func (db *DB) Close() error { return db.pool.Close() }

// Open creates or upgrades the database. A damaged or newer file is refused and left as it is.
func Open(ctx context.Context, path string) (*DB, error) {
	file, err := os.OpenFile(path, os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return nil, home.Unwritable(path, err)
	}
	file.Close()
	address := url.URL{
		Scheme: "file",
		Path:   "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"),
		// Without fullfsync, a sync on macOS leaves the data in the drive's cache. Other systems ignore it.
		RawQuery: "_pragma=busy_timeout(5000)&_pragma=foreign_keys(1)&_pragma=synchronous(NORMAL)&_pragma=fullfsync(1)&_txlock=immediate",
	}
	pool, err := sql.Open("sqlite", address.String())
	if err != nil {
		return nil, err
	}
	pool.SetMaxOpenConns(1)
	db := &DB{pool, path}
	if err := db.migrate(ctx); err != nil {
		pool.Close()
		return nil, db.Explain(err)
	}
	return db, nil
}

func (db *DB) migrate(ctx context.Context) error {
	var version int
	if err := db.pool.QueryRowContext(ctx, "PRAGMA user_version").Scan(&version); err != nil {
		return err
	}
	files, err := migrations.ReadDir("migrations")
	if err != nil {
		return err
	}
	if latest := migrationNumber(files[len(files)-1].Name()); version > latest {
		return fault.New(fault.StoreNewer, "%s has format %d, and this webhelm knows only up to %d", db.path, version, latest).
			Then("upgrade webhelm, or use another WEBHELM_HOME; the file is unchanged")
	}
	if err := db.Check(ctx); err != nil {
		return err
	}
	if _, err := db.ExecContext(ctx, "PRAGMA journal_mode=WAL"); err != nil {
		return err
	}
	for _, file := range files {
		number := migrationNumber(file.Name())
		if number <= version {
			continue
		}
		script, err := migrations.ReadFile("migrations/" + file.Name())
		if err != nil {
			return err
		}
		if err := db.Tx(ctx, func(tx *sql.Tx) error {
			_, err := tx.ExecContext(ctx, fmt.Sprintf("%s;\nPRAGMA user_version=%d", script, number))
			return err
		}); err != nil {
			return err
		}
	}
	return nil
}

func migrationNumber(name string) int {
	number, _ := strconv.Atoi(name[:4])
	return number
}

// Check reads the whole file for damage.
func (db *DB) Check(ctx context.Context) error {
	var verdict string
	if err := db.pool.QueryRowContext(ctx, "PRAGMA quick_check(1)").Scan(&verdict); err != nil {
		return db.Explain(err)
	}
	if verdict != "ok" {
		return db.corrupt(strings.Join(strings.Fields(verdict), " "))
	}
	return nil
}

// ExecContext is sql.DB's, with its error explained.
func (db *DB) ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error) {
	result, err := db.pool.ExecContext(ctx, query, args...)
	return result, db.Explain(err)
}

// Tx runs work in one transaction.
func (db *DB) Tx(ctx context.Context, work func(*sql.Tx) error) error {
	tx, err := db.pool.BeginTx(ctx, nil)
	if err != nil {
		return db.Explain(err)
	}
	return db.finish(tx, work)
}

// Durably is Tx, and returns only after an fsync.
func (db *DB) Durably(ctx context.Context, work func(*sql.Tx) error) error {
	conn, err := db.pool.Conn(ctx)
	if err != nil {
		return db.Explain(err)
	}
	defer conn.Close()
	if _, err := conn.ExecContext(ctx, "PRAGMA synchronous=FULL"); err != nil {
		return db.Explain(err)
	}
	defer func() { _, _ = conn.ExecContext(context.WithoutCancel(ctx), "PRAGMA synchronous=NORMAL") }()
	tx, err := conn.BeginTx(ctx, nil)
	if err != nil {
		return db.Explain(err)
	}
	return db.finish(tx, work)
}

func (db *DB) finish(tx *sql.Tx, work func(*sql.Tx) error) error {
	defer func() { _ = tx.Rollback() }()
	if err := work(tx); err != nil {
		return db.Explain(err)
	}
	return db.Explain(tx.Commit())
}

// Explain gives SQLite's errors about the file and its disk their own codes.
func (db *DB) Explain(err error) error {
	var failure *sqlite.Error
	if !errors.As(err, &failure) {
		return err
	}
	switch failure.Code() & 0xff {
	case sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB:
		return db.corrupt(failure.Error())
	case sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR:
		return fault.New(fault.DiskFull, "cannot write %s: %v", db.path, failure).
			Then("free some space on that disk and try again; nothing stored was lost")
	case sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_PERM:
		return home.Unwritable(db.path, failure)
	}
	return err
}

func (db *DB) corrupt(detail string) error {
	return fault.New(fault.StoreCorrupt, "%s is damaged: %s", db.path, detail).
		Then("restore it from a backup, or move it aside to start afresh; logins are in the browsers' profiles, and stay")
}

// collect runs a query and scans each of its rows.
func collect[T any](ctx context.Context, db *DB, scan func(*sql.Rows, *T) error, query string, args ...any) ([]T, error) {
	rows, err := db.pool.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, db.Explain(err)
	}
	defer rows.Close()
	var all []T
	for rows.Next() {
		var row T
		if err := scan(rows, &row); err != nil {
			return nil, db.Explain(err)
		}
		all = append(all, row)
	}
	return all, db.Explain(rows.Err())
}
