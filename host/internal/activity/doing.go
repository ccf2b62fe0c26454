package activity

import (
	"slices"
	"time"
)

// Doing is what a session is doing, or how its last step ended, in words for a person.
type Doing struct {
	Words  string
	Failed bool
}

// Task is something that a session has under way.
type Task struct {
	recorder *Recorder
	words    string
	// endedBefore is how many steps had ended when it began.
	endedBefore int
	// hasSteps is true of a task that gives way to the steps that end while it runs.
	hasSteps bool
	// blockedSince is when it began to wait for a control, or zero.
	blockedSince time.Time
}

// Begin shows a task until it is ended. A later one is shown in front of it.
func (r *Recorder) Begin(words string) *Task { return r.begin(&Task{recorder: r, words: words}) }

// BeginScript is Begin for a script, which is shown only until its first step.
func (r *Recorder) BeginScript() *Task {
	return r.begin(&Task{recorder: r, words: "Running a script", hasSteps: true})
}

func (r *Recorder) begin(task *Task) *Task {
	r.change(func() {
		task.endedBefore = r.ended
		r.tasks = append(r.tasks, task)
	})
	return task
}

// Reword replaces the task's words.
func (t *Task) Reword(words string) { t.recorder.change(func() { t.words = words }) }

// End takes the task away. The outcome, if it has words, is shown unless a step has ended meanwhile.
func (t *Task) End(outcome Doing) {
	r := t.recorder
	r.change(func() {
		r.tasks = slices.DeleteFunc(r.tasks, func(other *Task) bool { return other == t })
		if outcome.Words != "" && r.ended == t.endedBefore {
			r.last = outcome
		}
	})
}

// Doing returns the latest of what has begun or ended.
func (r *Recorder) Doing() Doing {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, task := range slices.Backward(r.tasks) {
		if !task.hasSteps || task.endedBefore == r.ended {
			return Doing{Words: task.words}
		}
	}
	return r.last
}

// Busy reports whether a call or a script is under way.
func (r *Recorder) Busy() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return len(r.tasks) > 0
}

func (r *Recorder) change(apply func()) {
	r.mu.Lock()
	apply()
	r.mu.Unlock()
	r.changed()
}

// Scrub takes the passwords that were typed in the session out of a text.
func (r *Recorder) Scrub(text string) string { return r.passwords().Scrub(text) }
