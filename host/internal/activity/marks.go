package activity

import (
	"time"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/helper"
	"github.com/webhelm/webhelm/host/internal/store"
)

// A mark is an entry of the log that is no step of the agent's. These stand in place of a helper's name.
const (
	// PersonMark tells that the person took the session, or gave it back.
	PersonMark = "person"
	// RunMark ends a run of a routine, a pipeline or a platform's action.
	RunMark = "run"
)

// IsMark reports whether an entry with this helper's name is a mark.
func IsMark(name string) bool { return name == PersonMark || name == RunMark }

// MarkPerson logs what the person has just done. The writes that follow are that entry's.
func (r *Recorder) MarkPerson(words string) {
	r.mark(r.NoteStep(time.Now(), ""), store.Step{Helper: PersonMark, Outcome: outcomeOK, Words: words})
}

// MarkRun logs how a run has ended. Subject begins a sentence, as `The routine "refund"` does.
func (r *Recorder) MarkRun(subject string, failure *fault.Error) {
	step := store.Step{Helper: RunMark, Outcome: outcomeOK, Words: subject + " finished"}
	if failure != nil {
		step.Outcome, step.Words = string(failure.Code), helper.Failure(subject, failure)
	}
	r.mark(time.Now(), step)
}

func (r *Recorder) mark(at time.Time, step store.Step) {
	step.SessionID, step.Time, step.Began = r.sessionID, at, at.UnixMicro()
	r.log.add(step)
}
