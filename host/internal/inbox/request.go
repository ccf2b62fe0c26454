package inbox

import (
	"context"
	"strings"
	"time"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/write"
)

const maxReasonChars = 500

// Request is one agent's wait for the person. Nothing in it changes while it is listed.
type Request struct {
	ID, Session, Target, Message string
	// Agent, Workspace and Browser describe the session, which a refusal outlasts.
	Agent, Workspace, Browser string
	// Site is the host that the tab showed when the agent asked, or "".
	Site  string
	Since time.Time
	// Approval is nil in a request for help.
	Approval *Approval

	// notice is the subject of one that only tells the person something.
	notice string
	hear   func(context.Context, Answer) error
}

// Approval is what the person needs to decide on the writes that one input sent.
type Approval struct {
	// Step is what the agent did, such as `Clicked "Delete"`. It is "" if the page sent the write by itself.
	Step string
	// Row is the text around the control, and Confirmation that of a dialog which the agent accepted. Either may be "".
	Row, Confirmation string
	Writes            []write.Description
	// Picture is the tab as a JPEG, or nil.
	Picture []byte
	// Expires is when the writes are dropped, unanswered.
	Expires time.Time
	// MayGrantReads and MayGrantSite say which grants are on offer.
	MayGrantReads, MayGrantSite bool
	// Refused marks writes that were refused unasked. Nothing waits for an answer, but a grant serves the next attempt.
	Refused bool
	// Subject is equal for refusals of the same kind of write.
	Subject string
}

func (r Request) isRefusal() bool { return r.Approval != nil && r.Approval.Refused }

// Choice is the button that the person pressed.
type Choice string

// Done answers a request for help. Decline also dismisses a refusal.
const (
	Done       Choice = "done"
	Decline    Choice = "decline"
	Approve    Choice = "approve"
	GrantReads Choice = "grant_reads"
	GrantSite  Choice = "grant_site"
)

// Choices lists the answers that a request takes.
func (r Request) Choices() (choices []Choice) {
	if r.IsNotice() {
		return []Choice{Done}
	}
	if r.Approval == nil {
		return []Choice{Done, Decline}
	}
	if !r.Approval.Refused {
		choices = append(choices, Approve)
	}
	choices = append(choices, Decline)
	if r.Approval.MayGrantReads {
		choices = append(choices, GrantReads)
	}
	if r.Approval.MayGrantSite {
		choices = append(choices, GrantSite)
	}
	return choices
}

// Answer is the person's. Reason goes with Decline.
type Answer struct {
	Choice Choice
	Reason string
}

// Declined is the agent's error, which begins with lead.
func (a Answer) Declined(lead string) error {
	const next = "do not ask again; go on without it, or tell the user"
	if reason := strings.TrimSpace(a.Reason); reason != "" {
		return fault.New(fault.Declined, "%s: %.*s", lead, maxReasonChars, reason).Then(next)
	}
	return fault.New(fault.Declined, "%s, and gave no reason", lead).Then(next)
}
