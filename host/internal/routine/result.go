package routine

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/activity"
	"github.com/webhelm/webhelm/host/internal/write"
)

// Result is how one run ended.
type Result struct {
	OK      bool   `json:"ok"`
	Routine string `json:"routine"`
	// Run is its number in `routine runs`.
	Run       int64  `json:"run,omitempty"`
	SessionID string `json:"session_id,omitempty"`
	// URL is the address at which it ended.
	URL string `json:"url,omitempty"`
	// Read has what the steps read, by their As.
	Read map[string]json.RawMessage `json:"read"`
	// Writes are all that the pages began during the run, sent or not.
	Writes []Write `json:"writes"`
	// MayHaveWritten is false only if running it again repeats nothing: no step's write was sent, and no input that leads to one is unaccounted for.
	MayHaveWritten bool `json:"may_have_written"`
	// StoppedAt is the write that was denied, declined or held, if that ended the run.
	StoppedAt *Write `json:"stopped_at,omitempty"`
	// Skipped are the optional steps whose elements were not there.
	Skipped []int    `json:"skipped,omitempty"`
	Failure *Failure `json:"error,omitempty"`
}

// Write is one request that may have changed something.
type Write struct {
	Step  int    `json:"step"`
	Words string `json:"words"`
	// Expected is true of one that its step's recording has too.
	Expected bool `json:"expected"`
	Sent     bool `json:"sent"`
	// Status is that of its first answer, or 0 if none came.
	Status int `json:"status,omitempty"`
	// Fields are given only for the write at which a run stopped.
	Fields []write.Field `json:"fields,omitempty"`
}

func writeOf(step int, w activity.Write, expected bool) Write {
	return Write{Step: step, Words: w.String() + ": " + w.Result(), Expected: expected, Sent: w.Sent(), Status: w.Status}
}

// Failure is why a run ended early. Step is 0 if none had begun.
type Failure struct {
	*fault.Error
	Step int `json:"step,omitempty"`
	// Expected and Came are set when a step was done, and something else followed.
	Expected string `json:"expected,omitempty"`
	Came     string `json:"came,omitempty"`
	// Look is the page as look() shows it, and Picture the path of a screenshot.
	Look    string `json:"look,omitempty"`
	Picture string `json:"picture,omitempty"`
}

// Err returns nil for a run that is OK, and otherwise one error with all that the next attempt needs.
func (r Result) Err() error {
	if r.Failure == nil {
		return nil
	}
	var sent []string
	for _, w := range r.Writes {
		if w.Sent {
			sent = append(sent, fmt.Sprintf("step %d, %s", w.Step, w.Words))
		}
	}
	next := r.Failure.Next
	if sent != nil {
		next += "\nWrites already sent: " + strings.Join(sent, "; ")
	} else if !r.MayHaveWritten {
		next += "\nNo write was sent."
	}
	if r.Failure.Picture != "" {
		next += "\nPicture: " + r.Failure.Picture
	}
	return r.Failure.Then("%s", strings.TrimSpace(next+"\n"+r.Failure.Look))
}
