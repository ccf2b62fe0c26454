package activity

import (
	"time"

	"github.com/webhelm/webhelm/host/internal/write"
)

// Verdict is what the gate did with a write. Verdicts are stored, so their text must not change.
type Verdict string

// A write that met no gate has no verdict. Held gives way to one of the others.
const (
	Held Verdict = "held"
	// These were sent: at the person's yes, by a grant, or by the person while they had control.
	Approved Verdict = "approved"
	Granted  Verdict = "granted"
	ByPerson Verdict = "by_person"
	// These were not: refused unasked, declined, unanswered for too long, replaced by a retry, or given up with their page.
	Denied   Verdict = "denied"
	Declined Verdict = "declined"
	Expired  Verdict = "expired"
	Replaced Verdict = "replaced"
	Dropped  Verdict = "dropped"
)

// Decision is one verdict on one write.
type Decision struct {
	// Key is the same for all decisions on a write. It is Chrome's id of the request in the Network domain, if it has one.
	Key string
	// Began is when the page sent it.
	Began   time.Time
	Tab     string
	Write   write.Description
	Verdict Verdict
	// Reason is the person's, for Declined.
	Reason string
}

// Decide logs a verdict. It does not block.
func (r *Recorder) Decide(Decision) {}
