package client

import (
	"context"
	"encoding/json"
	"io"
	"time"

	"github.com/webhelm/webhelm/host/fault"
)

// StartOptions are the params of StartSession. All are optional.
type StartOptions struct {
	URL       string `json:"url,omitempty"`
	Workspace string `json:"workspace,omitempty"`
	// Browser is "managed", "personal", "personal:NAME" or "grid".
	Browser string `json:"browser,omitempty"`
	// WaitSeconds is how long to queue for room in a full workspace.
	WaitSeconds float64 `json:"wait,omitempty"`
	// Allow limits the hosts from which the session loads documents.
	Allow []string `json:"allow,omitempty"`
	// Writes is "allow", "ask" or "deny". The strictest of this, the client's and the workspace's counts.
	Writes string `json:"writes,omitempty"`
	// Bound stops the session when this client's connection ends.
	Bound bool `json:"bound,omitempty"`
	// Name works wherever the session's id does. It is free again once the session is stopped.
	Name string `json:"name,omitempty"`
	// Look asks for Started.Look.
	Look bool `json:"look,omitempty"`
	// Offered starts on the newest tab that the person has offered, in place of a new one.
	Offered bool `json:"offered,omitempty"`
	// Agent is the program's own name. The person sees it if the session has no Name.
	Agent string `json:"agent,omitempty"`
	// Identity names the cookies and storage to use, which are made on first use.
	Identity string `json:"identity,omitempty"`
	// Isolated asks for empty ones that end with the session.
	Isolated bool `json:"isolated,omitempty"`
}

// Started describes a new session.
type Started struct {
	SessionID string `json:"session_id"`
	Workspace string `json:"workspace"`
	TargetID  string `json:"target_id"`
	URL       string `json:"url"`
	// WorkspaceSupported tells whether the extension is there to group tabs.
	WorkspaceSupported bool   `json:"workspace_supported"`
	Warning            string `json:"warning,omitempty"`
	Name               string `json:"name,omitempty"`
	// Look is what the helper look gives, or one line on why it failed.
	Look     string `json:"look,omitempty"`
	Identity string `json:"identity,omitempty"`
	Isolated bool   `json:"isolated,omitempty"`
	Writes   string `json:"writes,omitempty"`
}

// StartSession opens a tab and returns once its page has loaded.
func (c *Client) StartSession(ctx context.Context, options StartOptions) (started Started, err error) {
	err = c.Call(ctx, "session.start", options, &started)
	return started, err
}

// Session is a row of ListSessions.
type Session struct {
	SessionID string `json:"session_id"`
	Workspace string `json:"workspace"`
	TargetID  string `json:"target_id"`
	// State is "idle", "busy", "paused" or "lost".
	State      string    `json:"state"`
	Browser    string    `json:"browser"`
	CreatedAt  time.Time `json:"created_at"`
	LastUsedAt time.Time `json:"last_used_at"`
	Name       string    `json:"name,omitempty"`
	Identity   string    `json:"identity,omitempty"`
	Isolated   bool      `json:"isolated,omitempty"`
	Writes     string    `json:"writes,omitempty"`
}

// SessionList is the result of ListSessions, oldest first.
type SessionList struct {
	SessionCount int       `json:"session_count"`
	Sessions     []Session `json:"sessions"`
}

// ListSessions lists the sessions that have not been stopped.
func (c *Client) ListSessions(ctx context.Context) (list SessionList, err error) {
	err = c.Call(ctx, "session.list", nil, &list)
	return list, err
}

// Stopped is the result of StopSession.
type Stopped struct {
	SessionID  string `json:"session_id"`
	ClosedTabs int    `json:"closed_tabs"`
	// Warning says that the session's logins could not be saved.
	Warning string `json:"warning,omitempty"`
}

// StopSession closes a session's tabs and popups. Stopping twice is no error.
func (c *Client) StopSession(ctx context.Context, id string) (stopped Stopped, err error) {
	err = c.Call(ctx, "session.stop", map[string]string{"session_id": id}, &stopped)
	return stopped, err
}

// CallHelper runs one helper. Args encodes as an object of its arguments by name.
func (c *Client) CallHelper(ctx context.Context, sessionID, helper string, args any) (result json.RawMessage, err error) {
	err = c.Call(ctx, "session.call", map[string]any{"session_id": sessionID, "helper": helper, "args": args}, &result)
	return result, err
}

// Called is the result of CallAndLook.
type Called struct {
	SessionID string          `json:"session_id"`
	OK        bool            `json:"ok"`
	Value     json.RawMessage `json:"value"`
	Error     *fault.Error    `json:"error"`
	// Look is what the helper look gave afterwards, or one line on why it failed.
	// It is empty if it failed for the reason in Error.
	Look string `json:"look,omitempty"`
}

// CallAndLook is CallHelper followed by a look. A helper that fails is reported in the result.
func (c *Client) CallAndLook(ctx context.Context, sessionID, helper string, args any) (called Called, err error) {
	err = c.Call(ctx, "session.call", map[string]any{"session_id": sessionID, "helper": helper, "args": args, "look": true}, &called)
	return called, err
}

// Script is the params of Exec.
type Script struct {
	SessionID string `json:"session_id"`
	Code      string `json:"code"`
	// Filename is shown in tracebacks.
	Filename string `json:"filename,omitempty"`
	// TimeoutSeconds defaults to 300.
	TimeoutSeconds float64 `json:"timeout,omitempty"`
	// BriefTraceback leaves out a traceback's last line when Executed.Error says the same.
	BriefTraceback bool `json:"brief_traceback,omitempty"`
	// Stdout and Stderr get the output as it comes. When both are nil it is
	// collected in the result.
	Stdout, Stderr io.Writer `json:"-"`
	// Look asks for Executed.Look, and cuts a failed helper's traceback to the script's lines.
	Look bool `json:"look,omitempty"`
}

// Executed is the result of Exec.
type Executed struct {
	SessionID string `json:"session_id"`
	OK        bool   `json:"ok"`
	Stdout    string `json:"stdout"`
	Stderr    string `json:"stderr"`
	// Value is the script's final expression.
	Value json.RawMessage `json:"value"`
	Error *fault.Error    `json:"error"`
	// Look is as in Called.
	Look string `json:"look,omitempty"`
}

// Exec runs Python in a session. A script that fails is reported in the result.
func (c *Client) Exec(ctx context.Context, script Script) (executed Executed, err error) {
	params := struct {
		Script
		Stream bool `json:"stream"`
	}{script, script.Stdout != nil || script.Stderr != nil}
	err = c.Stream(ctx, "session.exec", params, &executed, func(kind string, data json.RawMessage) {
		out := script.Stdout
		if kind == "stderr" {
			out = script.Stderr
		}
		var chunk []byte
		if out != nil && json.Unmarshal(data, &chunk) == nil {
			_, _ = out.Write(chunk) // a closed pipe must not end the script half-way
		}
	})
	return executed, err
}

// Step is one entry of a session's activity log.
type Step struct {
	Time   time.Time `json:"time"`
	Helper string    `json:"helper"`
	Target string    `json:"target"`
	URL    string    `json:"url"`
	// Outcome is "ok" or an error code.
	Outcome    string  `json:"outcome"`
	DurationMS float64 `json:"duration_ms"`
}

// SessionLog is the result of Log.
type SessionLog struct {
	SessionID string `json:"session_id"`
	Entries   []Step `json:"entries"`
}

// Log returns what a session did, also after it has stopped.
func (c *Client) Log(ctx context.Context, id string) (log SessionLog, err error) {
	err = c.Call(ctx, "session.log", map[string]string{"session_id": id}, &log)
	return log, err
}
