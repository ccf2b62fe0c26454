// Package settle knows when a page has finished what earlier steps began, and whether the values
// that they confirmed still stand. A Tracker records a timeline, and the function decide reads it.
package settle

import (
	"slices"
	"time"

	"github.com/webhelm/webhelm/host/internal/page/tab"
)

// timeline is all that the decision depends on.
type timeline struct {
	now time.Time
	// steps are those that may not have finished, oldest first.
	steps []step
	// earlier are the times at which the latest steps began, finished or not.
	earlier []time.Time
	// url is the page's, and loading that of a document on its way.
	url, loading string
	// requests are those that bring data or code, oldest first.
	requests []tab.Request
	// seen is the latest observation, if there has been one since the last step began.
	seen observation
	// givenUp has the paths and the busy signs that an earlier wait gave up on.
	givenUp []string
}

// step is an action, a caller's script or the load of a document.
type step struct {
	began, ended time.Time
	load, typed  bool
}

// observation is the page's own account of what it is doing. The zero value is none.
type observation struct {
	// at is the earliest moment at which it can have been made.
	at     time.Time
	timers []timer
	// unseenTimers is true if the page has set timers that the shim missed, so that their delay is not known.
	unseenTimers bool
	// signs say that the page is busy, as a spinner does.
	signs []string
	// transition describes an animation that will end.
	transition string
	// working is true while the page has tasks queued.
	scrolling, working bool
	// changed is when the page last changed by itself, after the step.
	changed time.Time
}

// timer is a timeout, an interval's first tick or an animation frame.
type timer struct {
	set   time.Time
	delay time.Duration
	// ran is when its callback ended, and zero until then.
	ran time.Time
	// repeats is true for an interval, whose later ticks are not recorded.
	repeats bool
}

func (t timer) due() time.Time { return t.set.Add(t.delay) }

func (tl timeline) since() time.Time {
	if len(tl.steps) == 0 {
		return tl.now
	}
	return tl.steps[0].began
}

func (tl timeline) last() step {
	if len(tl.steps) == 0 {
		return step{}
	}
	return tl.steps[len(tl.steps)-1]
}

func within(at, from, to time.Time) bool { return !at.Before(from) && !at.After(to) }

func latest(times ...time.Time) time.Time { return slices.MaxFunc(times, time.Time.Compare) }

func earliest(times ...time.Time) time.Time { return slices.MinFunc(times, time.Time.Compare) }
