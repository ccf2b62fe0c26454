package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"time"
)

// HarnessProfile is a named browser profile with its task.
type HarnessProfile struct {
	Name          string
	Config, State json.RawMessage
	// Supervisor holds the settings of whoever started one, and is empty while none is wanted.
	Supervisor json.RawMessage
}

func (db *DB) harnessProfiles(ctx context.Context, where string, args ...any) ([]HarnessProfile, error) {
	return collect(ctx, db, func(rows *sql.Rows, p *HarnessProfile) error {
		return rows.Scan(&p.Name, (*[]byte)(&p.Config), (*[]byte)(&p.State), (*[]byte)(&p.Supervisor))
	}, `SELECT name, config, state, supervisor FROM harness_profiles WHERE `+where+` ORDER BY name`, args...)
}

// HarnessProfiles returns every profile, by name.
func (db *DB) HarnessProfiles(ctx context.Context) ([]HarnessProfile, error) {
	return db.harnessProfiles(ctx, `true`)
}

// HarnessProfile returns the profile with the name, or nil.
func (db *DB) HarnessProfile(ctx context.Context, name string) (*HarnessProfile, error) {
	return first(db.harnessProfiles(ctx, `name = ?`, name))
}

// PutHarnessConfig creates a profile, or replaces its config and keeps its state.
func (db *DB) PutHarnessConfig(ctx context.Context, name string, config json.RawMessage) error {
	_, err := db.ExecContext(ctx, `INSERT INTO harness_profiles (name, config) VALUES (?, ?)
		ON CONFLICT (name) DO UPDATE SET config = excluded.config`, name, string(config))
	return err
}

// DeleteHarnessProfile forgets a profile's config and state.
func (db *DB) DeleteHarnessProfile(ctx context.Context, name string) error {
	_, err := db.ExecContext(ctx, `DELETE FROM harness_profiles WHERE name = ?`, name)
	return err
}

// SetHarnessSupervisor records that a supervisor is wanted, or with nil that none is.
func (db *DB) SetHarnessSupervisor(ctx context.Context, name string, settings json.RawMessage) error {
	_, err := db.ExecContext(ctx, `UPDATE harness_profiles SET supervisor = ? WHERE name = ?`, string(settings), name)
	return err
}

// MergeHarnessState sets keys of a profile's state, and its updatedAt. A
// durable merge waits for an fsync.
func (db *DB) MergeHarnessState(ctx context.Context, name string, update map[string]any, durable bool) error {
	commit := db.Tx
	if durable {
		commit = db.Durably
	}
	return commit(ctx, func(tx *sql.Tx) error {
		var encoded []byte
		if err := tx.QueryRowContext(ctx, `SELECT state FROM harness_profiles WHERE name = ?`, name).Scan(&encoded); errors.Is(err, sql.ErrNoRows) {
			return nil // deleted while it ran
		} else if err != nil {
			return err
		}
		var state map[string]json.RawMessage
		err := json.Unmarshal(encoded, &state)
		if err != nil {
			return err
		}
		for key, value := range update {
			state[key], err = json.Marshal(value)
			if err != nil {
				return err
			}
		}
		state["updatedAt"] = json.RawMessage(time.Now().UTC().Format(`"2006-01-02T15:04:05.000Z"`))
		encoded, err = json.Marshal(state)
		if err != nil {
			return err
		}
		_, err = tx.ExecContext(ctx, `UPDATE harness_profiles SET state = ? WHERE name = ?`, string(encoded), name)
		return err
	})
}

// HarnessBrowser is a browser that was launched for a profile.
type HarnessBrowser struct {
	UserDataDir, Profile string
	// Bootstrap tells one that stays open for a person from one that ends with its run.
	Bootstrap bool
}

// HarnessBrowsers returns the browsers that may be running.
func (db *DB) HarnessBrowsers(ctx context.Context) ([]HarnessBrowser, error) {
	return collect(ctx, db, func(rows *sql.Rows, b *HarnessBrowser) error {
		return rows.Scan(&b.UserDataDir, &b.Profile, &b.Bootstrap)
	}, `SELECT user_data_dir, profile, bootstrap FROM harness_browsers`)
}

// PutHarnessBrowser records a browser that is about to be launched.
func (db *DB) PutHarnessBrowser(ctx context.Context, b HarnessBrowser) error {
	_, err := db.ExecContext(ctx, `INSERT OR REPLACE INTO harness_browsers VALUES (?, ?, ?)`, b.UserDataDir, b.Profile, b.Bootstrap)
	return err
}

// DeleteHarnessBrowser forgets a browser that has exited.
func (db *DB) DeleteHarnessBrowser(ctx context.Context, userDataDir string) error {
	_, err := db.ExecContext(ctx, `DELETE FROM harness_browsers WHERE user_data_dir = ?`, userDataDir)
	return err
}
