package settle

import (
	"fmt"
	"slices"
	"time"

	"github.com/webhelm/webhelm/internal/bounded"
)

const (
	// After an answer, the page gets this long to take it in. A socket's answer may come in several messages.
	afterAnswer  = 10 * time.Millisecond
	afterMessage = 100 * time.Millisecond
	// quiet is how long a page that changes by itself must stand still.
	quiet = 40 * time.Millisecond
	// recheck is how often a page is asked about what has no known end.
	recheck = 25 * time.Millisecond
	// timerRecheck is the same for a timer, which the page may clear.
	timerRecheck = 100 * time.Millisecond
	// A timer whose delay is not known gets this long. Typing is often debounced.
	unseenTimerGrace = 380 * time.Millisecond
	typingGrace      = 620 * time.Millisecond
	// maxMotion bounds the wait for scrolling and for queued tasks, which some pages never stop.
	maxMotion = 1500 * time.Millisecond
)

// verdict is what to do next. The zero value says that the page has finished.
type verdict struct {
	// busy says what is still going on. It is "" for what is not worth telling of.
	busy string
	// observe asks for a new observation, and not before notBefore. Otherwise a busy page is left to the next event.
	observe   bool
	notBefore time.Time
	// hopeless ends the wait though the page is busy.
	hopeless bool
	// givenUp is what the next wait should pass over if this one ends here.
	givenUp []string
}

func observeAt(when time.Time, busy string) verdict {
	return verdict{busy: busy, observe: true, notBefore: when}
}

// decide says whether the page has finished what the timeline's steps began.
func decide(tl timeline) verdict {
	if tl.loading != "" {
		return verdict{busy: fmt.Sprintf("loading %s", bounded.Text(tl.loading, 120))}
	}
	if len(tl.steps) == 0 {
		return verdict{}
	}
	traffic, answered, ready := tl.traffic()
	if traffic.busy != "" {
		return traffic
	}
	cause := latest(tl.last().ended, answered)
	if needed := latest(cause, ready); tl.seen.at.Before(needed) {
		return observeAt(needed, "")
	}
	due, cause := tl.timers(cause)
	if !due.IsZero() {
		return observeAt(latest(earliest(due, tl.seen.at.Add(timerRecheck)), tl.seen.at.Add(time.Millisecond)), "a timer that the page has set")
	}
	return tl.drawing(cause)
}

// drawing decides on what the page shows, once its requests and timers are over. Cause is when the last of them ended.
func (tl timeline) drawing(cause time.Time) verdict {
	seen := tl.seen
	again, sinceCause := seen.at.Add(recheck), seen.at.Sub(cause)
	signs := slices.DeleteFunc(slices.Clone(seen.signs), func(sign string) bool { return slices.Contains(tl.givenUp, sign) })
	grace := unseenTimerGrace
	if tl.last().typed {
		grace = typingGrace
	}
	switch {
	case len(signs) > 0:
		return verdict{busy: signs[0], observe: true, notBefore: again, givenUp: signs}
	case seen.transition != "":
		return observeAt(again, seen.transition)
	case seen.scrolling && sinceCause < maxMotion:
		return observeAt(again, "the page is scrolling")
	case seen.at.Sub(seen.changed) < quiet && !tl.lastTimerMadeLastChange():
		return observeAt(again, "the page keeps changing")
	case seen.working && sinceCause < maxMotion:
		return observeAt(again, "")
	case seen.unseenTimers && sinceCause < grace:
		return observeAt(cause.Add(grace), "")
	}
	return verdict{}
}
