package activity

import (
	"slices"
	"time"

	"github.com/webhelm/webhelm/internal/bounded"
)

const (
	// maxRecentSteps is how many steps back a write may find its own.
	maxRecentSteps = 256
	// maxTypedValues is how many of the latest values are looked for in a write's fields.
	maxTypedValues = 64
)

// span is when a step ran. Ended is zero while it does.
type span struct {
	began, ended time.Time
	tab          string
}

// NoteStep makes a step the owner of the writes that begin from now on. It returns
// the step's Began, which is later than any before it, even on a coarse clock.
func (r *Recorder) NoteStep(began time.Time, tabID string) time.Time {
	r.mu.Lock()
	defer r.mu.Unlock()
	if last := len(r.recent) - 1; last >= 0 && began.UnixMicro() <= r.recent[last].began.UnixMicro() {
		began = r.recent[last].began.Add(time.Microsecond)
	}
	r.recent = bounded.Append(r.recent, maxRecentSteps, span{began: began, tab: tabID})
	return began
}

func (r *Recorder) endStepLocked(began time.Time, value string) {
	for i, step := range slices.Backward(r.recent) {
		if step.began.Equal(began) {
			r.recent[i].ended = time.Now()
			break
		}
	}
	if value != "" {
		r.values = bounded.Append(r.values, maxTypedValues, value)
	}
}

// stepAt returns the step that was running on a tab at a time, or else the last one begun.
// With none since the daemon started, it returns 0.
func (r *Recorder) stepAt(at time.Time, tabID string) int64 {
	r.mu.Lock()
	defer r.mu.Unlock()
	var last int64
	for _, step := range slices.Backward(r.recent) {
		if step.began.After(at) {
			continue
		}
		if step.tab == tabID && (step.ended.IsZero() || step.ended.After(at)) {
			return step.began.UnixMicro()
		}
		last = max(last, step.began.UnixMicro())
	}
	return last
}

func (r *Recorder) typedValues() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.values)
}
