package activity

import (
	"slices"
	"time"

	"github.com/webhelm/webhelm/host/fault"
)

const (
	// failuresInTrouble is how many failed steps make an agent one that keeps failing. As many good ones in a row end that.
	failuresInTrouble = 3
	// blockedTimeout is how long an action may wait for its control unremarked. It outlasts an action's default timeout.
	blockedTimeout = 8 * time.Second
)

// health is what the latest steps say of an agent.
type health struct {
	// failures counts those since its input last worked, and successes the steps since the last failure.
	failures, successes int
	lastFailure         string
	// halted says why it came to a stop, until it goes on.
	halted string
}

func (h *health) note(entry Entry) {
	switch {
	case entry.Failure == nil && entry.Follows: // the look after a failed step mends nothing
	case entry.Failure == nil:
		h.halted = ""
		if h.successes++; entry.SentInput || h.successes >= failuresInTrouble {
			h.failures = 0
		}
	case isInterruption(entry.Failure.Code):
	default:
		h.failures, h.successes, h.lastFailure, h.halted = h.failures+1, 0, entry.Outcome.Words, ""
		if entry.Failure.Code == fault.Timeout {
			h.halted = "Timed out: " + entry.Outcome.Words
		}
	}
}

// isInterruption reports whether a step was ended by the person or by its caller, which is no fault of the agent's.
func isInterruption(code fault.Code) bool {
	return slices.Contains([]fault.Code{fault.Paused, fault.Declined, fault.Cancelled}, code)
}

// NoteScriptEnd is told how each script ended.
func (r *Recorder) NoteScriptEnd(failure *fault.Error) {
	r.change(func() {
		switch {
		case failure == nil:
			r.health.halted = ""
		case failure.Code == fault.Timeout:
			r.health.halted = "Its script timed out"
		case failure.Code == fault.PythonDied:
			r.health.halted = "Its script has crashed"
		}
	})
}

// NoteRestart is for a session whose Python ended with an earlier daemon.
func (r *Recorder) NoteRestart() {
	r.change(func() { r.health.halted = "webhelm restarted, which cut off any script that it was running" })
}

// SetBlocked says whether the task waits for a control that cannot take input.
func (t *Task) SetBlocked(blocked bool) {
	t.recorder.mu.Lock()
	defer t.recorder.mu.Unlock()
	if !blocked {
		t.blockedSince = time.Time{}
	} else if t.blockedSince.IsZero() {
		t.blockedSince = time.Now()
	}
}

// Trouble says in words why the agent is getting nowhere, or returns "".
func (r *Recorder) Trouble() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.health.failures >= failuresInTrouble {
		return "Keeps failing: " + r.health.lastFailure
	}
	for _, task := range r.tasks {
		if !task.blockedSince.IsZero() && time.Since(task.blockedSince) > blockedTimeout {
			return "Keeps trying: " + task.words
		}
	}
	if len(r.tasks) > 0 {
		return ""
	}
	return r.health.halted
}
