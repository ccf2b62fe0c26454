package client

import (
	"context"
	"time"
)

// Step is one entry of a session's activity log.
type Step struct {
	Time   time.Time `json:"time"`
	Helper string    `json:"helper"`
	Target string    `json:"target"`
	URL    string    `json:"url"`
	// Outcome is "ok" or an error code.
	Outcome    string  `json:"outcome"`
	DurationMS float64 `json:"duration_ms"`
	// Words tell a person how the step ended, such as `Clicked "Save"`.
	Words string `json:"words"`
	// Failed is also true where Outcome is "ok", if the step gave up or the site answered it with an error.
	Failed bool `json:"failed,omitempty"`
	// Row is the text around the control, and Value what was typed or chosen, unless that was secret.
	Row    string  `json:"row,omitempty"`
	Value  string  `json:"value,omitempty"`
	Writes []Write `json:"writes,omitempty"`
}

// Write is a request that may change something on its server.
type Write struct {
	Time time.Time `json:"time"`
	// Words name it and what became of it, for a person.
	Words string `json:"words"`
	// Method is the one that the server acts on, or "MESSAGE" for a WebSocket's.
	Method string `json:"method"`
	Host   string `json:"host"`
	Path   string `json:"path"`
	// Operation has the fields that say what is to be done, as in "action=trash".
	Operation string       `json:"operation,omitempty"`
	Fields    []WriteField `json:"fields,omitempty"`
	// MoreFields counts those that were empty or left out.
	MoreFields int `json:"more_fields,omitempty"`
	// Sent is false while it is held, and if it was refused.
	Sent bool `json:"sent"`
	// Status is that of its first answer. Error is Chrome's, if none came.
	Status int    `json:"status,omitempty"`
	Error  string `json:"error,omitempty"`
	// Verdict is "" where writes are free. Reason is the person's, for "declined".
	Verdict string `json:"verdict,omitempty"`
	Reason  string `json:"reason,omitempty"`
}

// SessionLog is the result of Log.
type SessionLog struct {
	SessionID string `json:"session_id"`
	Entries   []Step `json:"entries"`
	// UnfinishedWrites belong to a step that is still running, or that a crash broke off.
	UnfinishedWrites []Write `json:"unfinished_writes,omitempty"`
	// Ending is nil until the session has ended.
	Ending *Ending `json:"ending,omitempty"`
}

// Ending tells how a session ended.
type Ending struct {
	Time time.Time `json:"time"`
	// State is "done", "failed", or "stopped" if it was ended early with nothing gone wrong.
	State string `json:"state"`
	Words string `json:"words"`
}

// Log returns what a session did, also after it has stopped.
func (c *Client) Log(ctx context.Context, id string) (log SessionLog, err error) {
	err = c.Call(ctx, "session.log", map[string]string{"session_id": id}, &log)
	return log, err
}

// Reported is the result of Report.
type Reported struct {
	SessionID string `json:"session_id"`
	Path      string `json:"path"`
	Steps     int    `json:"steps"`
	Bytes     int    `json:"bytes"`
}

// Report writes a session's log and pictures to path, as one HTML file.
func (c *Client) Report(ctx context.Context, id, path string) (reported Reported, err error) {
	err = c.Call(ctx, "session.report", map[string]string{"session_id": id, "out": path}, &reported)
	return reported, err
}
