package settle

import (
	"slices"
	"time"
)

const (
	// A longer timer than these hides a toast or ends a session, and is no part of a step's work.
	maxDelayAfterInput = time.Second
	maxDelayAfterLoad  = 400 * time.Millisecond
	// timerTail is how long after a step, an answer or another timer a new timer counts as its consequence.
	timerTail = 250 * time.Millisecond
	// A chain of timers is followed through so many of one delay, and for so long. Past that it is a clock.
	maxRepeats = 3
	maxChain   = 3 * time.Second
	// A timer that is this late will not run, as an animation frame in a hidden frame does not.
	maxLateness = 250 * time.Millisecond
	// tickSlack is how long after one tick a clock may set the next.
	tickSlack = 20 * time.Millisecond
)

// timers follows the timers that were set from the steps until cause, and those that they set in turn.
// It returns when the next is due, which is zero if all are over, and when the last one ended.
func (tl timeline) timers(cause time.Time) (due, ended time.Time) {
	maxDelay := maxDelayAfterInput
	if tl.last().load {
		maxDelay = maxDelayAfterLoad
	}
	ended = cause
	// ticks has the last timer of each delay that was not caused.
	ticks, repeats := map[time.Duration]timer{}, map[time.Duration]int{}
	for _, t := range tl.seen.timers {
		tick, ticking := ticks[t.delay]
		slack := tickSlack
		if tl.inStep(t.set, tickSlack) { // a step comes the moment the last one's timer is over, and may set the same again
			slack = 0
		}
		isNextTick := ticking && !tick.ran.IsZero() && within(t.set, tick.due().Add(-tickSlack), tick.ran.Add(slack)) && t.delay > 0
		inStep := tl.inStep(t.set, 0)
		inChain := within(t.set, tl.since(), ended.Add(timerTail)) && t.set.Sub(cause) < maxChain && repeats[t.delay] < maxRepeats
		if t.delay > maxDelay || isNextTick || !inStep && !inChain {
			ticks[t.delay] = t
			continue
		}
		if !inStep {
			repeats[t.delay]++
		}
		switch {
		case !t.ran.IsZero():
			ended = latest(ended, t.ran)
		case tl.seen.at.Sub(t.due()) < maxLateness && (due.IsZero() || t.due().Before(due)):
			due = t.due()
		}
	}
	return due, ended
}

// inStep reports whether a moment lies in an action or a script, or at most tail after it.
func (tl timeline) inStep(at time.Time, tail time.Duration) bool {
	return slices.ContainsFunc(tl.steps, func(s step) bool { return !s.load && within(at, s.began, s.ended.Add(tail)) })
}

// lastTimerMadeLastChange reports whether the page's last change was a timer's work, and no timer is left to make another.
// Such a change is as final as one that an input's handler makes.
func (tl timeline) lastTimerMadeLastChange() bool {
	seen := tl.seen
	goesOn := slices.ContainsFunc(seen.timers, func(t timer) bool { return t.repeats || t.ran.IsZero() })
	return !goesOn && slices.ContainsFunc(seen.timers, func(t timer) bool {
		return tl.inStep(t.set, 0) && within(seen.changed, t.due().Add(-time.Millisecond), t.ran)
	})
}
