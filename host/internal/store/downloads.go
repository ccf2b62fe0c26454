package store

import (
	"context"
	"database/sql"
	"encoding/json"

	"github.com/webhelm/webhelm/host/fault"
)

// Download is one that is under way, or whose session has yet to ask for it.
type Download struct {
	GUID, Browser string
	// SessionID is "" for one of the person's.
	SessionID string
	Filename  string
	// One that has ended has a Path or a Failure.
	Ended   bool
	Path    string
	Failure *fault.Error
}

// PutDownload creates or updates a download.
func (db *DB) PutDownload(ctx context.Context, d Download) error {
	failure, _ := json.Marshal(d.Failure) // only strings
	_, err := db.ExecContext(ctx, `INSERT INTO downloads (guid, browser, session_id, filename, ended, path, failure)
		VALUES (?1,?2,?3,?4,?5,?6,?7) ON CONFLICT (guid) DO UPDATE SET ended = ?5, path = ?6, failure = ?7`,
		d.GUID, d.Browser, d.SessionID, d.Filename, d.Ended, d.Path, string(failure))
	return err
}

// DeleteDownload forgets a download. Its file stays.
func (db *DB) DeleteDownload(ctx context.Context, guid string) error {
	_, err := db.ExecContext(ctx, `DELETE FROM downloads WHERE guid = ?`, guid)
	return err
}

// Downloads returns them all, oldest first.
func (db *DB) Downloads(ctx context.Context) ([]Download, error) {
	return collect(ctx, db, func(rows *sql.Rows, d *Download) error {
		var failure []byte
		if err := rows.Scan(&d.GUID, &d.Browser, &d.SessionID, &d.Filename, &d.Ended, &d.Path, &failure); err != nil {
			return err
		}
		return json.Unmarshal(failure, &d.Failure)
	}, `SELECT guid, browser, session_id, filename, ended, path, failure FROM downloads ORDER BY position`)
}
