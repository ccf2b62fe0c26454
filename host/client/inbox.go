package client

import (
	"context"
	"time"
)

// InboxOptions are the params of Inbox.
type InboxOptions struct {
	// Workspace leaves out the requests and refusals of all others.
	Workspace string `json:"workspace,omitempty"`
	// Wait is how many seconds to wait for a request that is not among Seen.
	// Meanwhile, and for 5 s after, agents count on the caller to answer.
	Wait float64  `json:"wait,omitempty"`
	Seen []string `json:"seen,omitempty"`
	// Pictures adds the picture of each request that is not among Seen.
	Pictures bool `json:"pictures,omitempty"`
}

// Inbox is what waits for the person, and the writes that were refused unasked. Both are oldest first.
type Inbox struct {
	Requests []Request `json:"requests"`
	Refusals []Request `json:"refusals"`
	// Notices tell of scheduled runs that failed. Done dismisses one.
	Notices []Request `json:"notices,omitempty"`
}

// Request is an agent's request for help, a held write or a refused one. Its texts come from pages and agents, and are untrusted.
type Request struct {
	ID        string    `json:"id"`
	SessionID string    `json:"session_id"`
	Agent     string    `json:"agent"`
	Workspace string    `json:"workspace"`
	Browser   string    `json:"browser"`
	TargetID  string    `json:"target_id"`
	Site      string    `json:"site"`
	Message   string    `json:"message"`
	Since     time.Time `json:"since"`
	Choices   []Choice  `json:"choices"`
	// Approval is nil in a request for help.
	Approval *Approval `json:"approval,omitempty"`
}

// Approval describes the writes that one input sent.
type Approval struct {
	// Step is what the agent did, Row the text around the control, and Confirmation that of a dialog which it accepted.
	Step         string      `json:"step"`
	Row          string      `json:"row"`
	Confirmation string      `json:"confirmation"`
	Writes       []HeldWrite `json:"writes"`
	// Picture is the tab as a JPEG.
	Picture []byte `json:"picture,omitempty"`
	// Expires is when the writes are dropped, unanswered.
	Expires time.Time `json:"expires,omitzero"`
}

// HeldWrite is one request or WebSocket message, with its secrets hidden.
type HeldWrite struct {
	Method string `json:"method"`
	Host   string `json:"host"`
	Path   string `json:"path"`
	// Operation has the fields that say what is to be done, as in "action=trash".
	Operation string `json:"operation,omitempty"`
	Deletes   bool   `json:"deletes,omitempty"`
	// Fields have the agent's own typing first. More counts those that were left out or empty.
	Fields []WriteField `json:"fields,omitempty"`
	More   int          `json:"more,omitempty"`
}

// WriteField is a named value of a write's address or body.
type WriteField struct {
	Name  string `json:"name"`
	Value string `json:"value"`
	// Typed marks a value that the agent typed or chose.
	Typed bool `json:"typed,omitempty"`
}

// Choice is an answer to a Request.
type Choice string

// Done answers a request for help. Decline also dismisses a refusal.
const (
	Done       Choice = "done"
	Decline    Choice = "decline"
	Approve    Choice = "approve"
	GrantReads Choice = "grant_reads"
	GrantSite  Choice = "grant_site"
)

// Inbox lists what waits for the person.
func (c *Client) Inbox(ctx context.Context, options InboxOptions) (inbox Inbox, err error) {
	err = c.Call(ctx, "inbox.list", options, &inbox)
	return inbox, err
}

// Answer answers for the person with one of a request's Choices. Reason goes with Decline.
// It fails with not_found if the request has gone.
func (c *Client) Answer(ctx context.Context, id string, choice Choice, reason string) error {
	return c.Call(ctx, "inbox.answer", map[string]any{"id": id, "choice": choice, "reason": reason}, nil)
}
