package store

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"strings"
	"time"

	"github.com/webhelm/webhelm/workspace"
)

// Workspaces returns them all.
func (db *DB) Workspaces(ctx context.Context) ([]workspace.Workspace, error) {
	return collect(ctx, db, func(rows *sql.Rows, w *workspace.Workspace) error {
		var allow []byte
		if err := rows.Scan(&w.Name, &w.Capacity, &allow, &w.Identity, &w.Writes); err != nil {
			return err
		}
		return json.Unmarshal(allow, &w.Allow)
	}, `SELECT name, capacity, allow, identity, writes FROM workspaces`)
}

// PutWorkspace creates or replaces a workspace.
func (db *DB) PutWorkspace(ctx context.Context, w workspace.Workspace) error {
	allow, _ := json.Marshal(w.Allow) // a list of strings
	_, err := db.ExecContext(ctx, `INSERT OR REPLACE INTO workspaces (name, capacity, allow, identity, writes) VALUES (?,?,?,?,?)`,
		w.Name, w.Capacity, string(allow), w.Identity, w.Writes)
	return err
}

// DeleteWorkspace succeeds for an unknown name.
func (db *DB) DeleteWorkspace(ctx context.Context, name string) error {
	_, err := db.ExecContext(ctx, `DELETE FROM workspaces WHERE name = ?`, name)
	return err
}

// SessionState is where a session is in its life.
type SessionState string

// The states of a stored session.
const (
	SessionStarting SessionState = "starting"
	SessionActive   SessionState = "active"
	SessionPaused   SessionState = "paused"
	SessionLost     SessionState = "lost"
	SessionStopped  SessionState = "stopped"
)

// NotStarted is the Reason of a session whose start failed.
const NotStarted = "it did not start"

// SessionSettings are fixed when a session starts.
type SessionSettings struct {
	Name        string           `json:"name,omitempty"`
	Allow       workspace.Hosts  `json:"allow,omitempty"`
	Writes      workspace.Writes `json:"writes,omitempty"`
	Roots       []string         `json:"roots,omitempty"`
	IdleSeconds float64          `json:"idle_seconds"`
	Transient   bool             `json:"transient,omitempty"`
	Record      bool             `json:"record,omitempty"`
	// ByHand marks a session in which the person records a routine.
	ByHand bool `json:"by_hand,omitempty"`
	// Agent names what drives the session, such as an MCP client or a pipeline.
	Agent string `json:"agent,omitempty"`
	// BrowserRun tells a browser that was reached again from one that was restarted.
	BrowserRun string `json:"browser_run,omitempty"`
	Jar        Jar    `json:"jar,omitzero"`
}

// ShownName is what people and products call the session, or "".
func (s SessionSettings) ShownName() string { return cmp.Or(s.Name, s.Agent) }

// Jar is the cookie jar that a session's tabs open in. The zero value is the shared one.
type Jar struct {
	// BrowserContextID is "" for the profile of the session's browser.
	BrowserContextID string `json:"browser_context_id"`
	// Disposable is set if the jar ends with the session.
	Disposable bool `json:"disposable,omitempty"`
	// Identity names a jar that is kept, in a browser of its own.
	Identity string `json:"identity,omitempty"`
}

// Session is a session's row.
type Session struct {
	ID, Workspace, Browser string
	State                  SessionState
	// Reason says why it is paused, lost or stopped.
	Reason     string
	Settings   SessionSettings
	CurrentTab string
	RefLimit   int
	HasPython  bool
	CreatedAt  time.Time
	LastUsedAt time.Time
}

// PutSession creates or updates a session.
func (db *DB) PutSession(ctx context.Context, s Session) error {
	settings, _ := json.Marshal(s.Settings) // strings and numbers
	_, err := db.ExecContext(ctx, `INSERT INTO sessions
		(id, workspace, browser, state, reason, settings, current_tab, ref_limit, has_python, created_at, last_used_at)
		VALUES (?1,?2,?3,?4,?5,?6,?7,?8,?9,?10,?11)
		ON CONFLICT (id) DO UPDATE SET state = ?4, reason = ?5, settings = ?6, current_tab = ?7, ref_limit = ?8, has_python = ?9, last_used_at = ?11`,
		s.ID, s.Workspace, s.Browser, s.State, s.Reason, string(settings), s.CurrentTab, s.RefLimit, s.HasPython,
		s.CreatedAt.UnixMilli(), s.LastUsedAt.UnixMilli())
	return err
}

// UnfinishedSessions returns those that are not stopped, or still have tabs to close, oldest first.
func (db *DB) UnfinishedSessions(ctx context.Context) ([]Session, error) {
	return db.sessions(ctx, `WHERE state != 'stopped' OR id IN (SELECT session_id FROM tabs) ORDER BY created_at`)
}

// StoppedSessions returns those that ran and were stopped last, latest first.
func (db *DB) StoppedSessions(ctx context.Context, limit int) ([]Session, error) {
	return db.sessions(ctx, `WHERE state = 'stopped' AND reason != ? ORDER BY last_used_at DESC LIMIT ?`, NotStarted, limit)
}

// StoppedTally changes whenever StoppedSessions does.
type StoppedTally struct {
	Count int
	times int64
}

// TallyStopped counts the sessions that StoppedSessions has.
func (db *DB) TallyStopped(ctx context.Context) (tally StoppedTally, err error) {
	err = db.pool.QueryRowContext(ctx, `SELECT count(*), coalesce(sum(last_used_at), 0) FROM sessions WHERE state = 'stopped' AND reason != ?`,
		NotStarted).Scan(&tally.Count, &tally.times)
	return tally, db.Explain(err)
}

// SearchStopped returns a page of StoppedSessions. With a text, only those count that have it in their name or in a step.
func (db *DB) SearchStopped(ctx context.Context, text string, skip, limit int) ([]Session, error) {
	pattern := "%" + strings.NewReplacer(`\`, `\\`, `%`, `\%`, `_`, `\_`).Replace(text) + "%"
	return db.sessions(ctx, `WHERE state = 'stopped' AND reason != ?1 AND (
		concat_ws(char(10), id, workspace, reason, settings ->> 'name', settings ->> 'agent', settings ->> '$.jar.identity') LIKE ?2 ESCAPE '\'
		OR EXISTS (SELECT 1 FROM activity WHERE session_id = sessions.id AND concat_ws(char(10), words, row_text, value, url) LIKE ?2 ESCAPE '\'))
		ORDER BY last_used_at DESC, rowid DESC LIMIT ?3 OFFSET ?4`, NotStarted, pattern, limit, skip)
}

// Session returns a session's row, if it is remembered.
func (db *DB) Session(ctx context.Context, id string) (row Session, known bool, err error) {
	rows, err := db.sessions(ctx, `WHERE id = ?`, id)
	if len(rows) == 0 || err != nil {
		return row, false, err
	}
	return rows[0], true, nil
}

func (db *DB) sessions(ctx context.Context, which string, args ...any) ([]Session, error) {
	return collect(ctx, db, func(rows *sql.Rows, s *Session) error {
		var settings []byte
		var created, used int64
		if err := rows.Scan(&s.ID, &s.Workspace, &s.Browser, &s.State, &s.Reason, &settings,
			&s.CurrentTab, &s.RefLimit, &s.HasPython, &created, &used); err != nil {
			return err
		}
		s.CreatedAt, s.LastUsedAt = time.UnixMilli(created), time.UnixMilli(used)
		return json.Unmarshal(settings, &s.Settings)
	}, `SELECT id, workspace, browser, state, reason, settings, current_tab, ref_limit, has_python, created_at, last_used_at
		FROM sessions `+which, args...)
}

// SessionReason reports whether a session ever existed, and why it ended.
func (db *DB) SessionReason(ctx context.Context, id string) (reason string, known bool, err error) {
	err = db.pool.QueryRowContext(ctx, `SELECT reason FROM sessions WHERE id = ?`, id).Scan(&reason)
	if errors.Is(err, sql.ErrNoRows) {
		return "", false, nil
	}
	return reason, err == nil, db.Explain(err)
}

// NewestSessionNamed returns the id of the last session that started under a name, or "".
func (db *DB) NewestSessionNamed(ctx context.Context, name string) (id string, err error) {
	err = db.pool.QueryRowContext(ctx, `SELECT id FROM sessions WHERE settings ->> 'name' = ? AND reason != ?
		ORDER BY rowid DESC LIMIT 1`, name, NotStarted).Scan(&id)
	if errors.Is(err, sql.ErrNoRows) {
		return "", nil
	}
	return id, db.Explain(err)
}

// Tab is a tab's row.
type Tab struct {
	workspace.Tab
	GivenUp bool
	// Lent marks a tab of the person's.
	Lent bool
}

// PutTab creates or updates a tab.
func (db *DB) PutTab(ctx context.Context, tab Tab) error {
	_, err := db.ExecContext(ctx, `INSERT INTO tabs (nonce, session_id, target_id, given_up, lent) VALUES (?1,?2,?3,?4,?5)
		ON CONFLICT (nonce) DO UPDATE SET target_id = ?3, given_up = ?4`, tab.Nonce, tab.Session, tab.TargetID, tab.GivenUp, tab.Lent)
	return err
}

// DeleteTab forgets a tab that is closed.
func (db *DB) DeleteTab(ctx context.Context, nonce string) error {
	_, err := db.ExecContext(ctx, `DELETE FROM tabs WHERE nonce = ?`, nonce)
	return err
}

// DeleteTabs forgets all of a session's.
func (db *DB) DeleteTabs(ctx context.Context, sessionID string) error {
	_, err := db.ExecContext(ctx, `DELETE FROM tabs WHERE session_id = ?`, sessionID)
	return err
}

// Tabs returns them all, oldest first.
func (db *DB) Tabs(ctx context.Context) ([]Tab, error) {
	return collect(ctx, db, func(rows *sql.Rows, tab *Tab) error {
		return rows.Scan(&tab.Nonce, &tab.Session, &tab.TargetID, &tab.GivenUp, &tab.Lent)
	}, `SELECT nonce, session_id, target_id, given_up, lent FROM tabs ORDER BY position`)
}
