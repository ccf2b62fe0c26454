package settle

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/webhelm/webhelm/host/internal/page/tab"
	"github.com/webhelm/webhelm/host/internal/page/world"
	"github.com/webhelm/webhelm/internal/bounded"
)

// Bounds on what a tracker remembers.
const (
	maxSteps   = 50
	maxGivenUp = 50
	// recall is how far before a step the requests go that help to tell its own from the page's.
	recall = 5 * time.Minute
)

type state struct {
	steps   []step
	earlier []time.Time
	// serial counts the steps, and running those that have not ended.
	serial, running int
	// over is true once a wait has ended, so that the next step begins a new timeline. GaveUp says how it ended.
	over, gaveUp bool
	overAt       time.Time
	seen         observation
	// observing is closed when the observation that follows a step has come.
	observing chan struct{}
	// givenUp lasts as long as the document. What every load of a site leaves going on is kept for its next.
	givenUp, givenUpAtLoad []string
	// scrolled is true after a step whose point may have been to scroll. Others scroll only to reach their element.
	scrolled bool
	// confirmedIn are the documents that remember confirmed values.
	confirmedIn []*world.Document
}

// Tracker records one tab's steps, and waits for what they began.
type Tracker struct {
	tab  *tab.Tab
	docs *world.Documents

	mu    sync.Mutex
	state state
}

// NewTracker starts with nothing to wait for.
func NewTracker(t *tab.Tab, docs *world.Documents) *Tracker { return &Tracker{tab: t, docs: docs} }

func (t *Tracker) withLock(use func(*state)) {
	t.mu.Lock()
	defer t.mu.Unlock()
	use(&t.state)
}

func (s *state) begin(load bool) {
	now := time.Now()
	if s.over || load {
		s.steps = nil
	}
	if len(s.steps) >= maxSteps { // the first says where the timeline begins
		s.steps = slices.Delete(s.steps, 1, 2)
	}
	s.steps, s.earlier = append(s.steps, step{began: now, ended: now, load: load}), bounded.Append(s.earlier, maxSteps, now)
	s.serial, s.over, s.gaveUp, s.seen = s.serial+1, false, false, observation{}
}

// extend makes the last step end now.
func (s *state) extend() {
	if last := len(s.steps) - 1; last >= 0 {
		s.steps[last].ended = time.Now()
	}
}

// NoteStep records that an action or a script begins, and returns the function that records its end.
func (t *Tracker) NoteStep() (end func()) {
	t.withLock(func(s *state) {
		s.begin(false)
		s.running++
	})
	return func() {
		observed := make(chan struct{})
		t.withLock(func(s *state) {
			s.running--
			s.observing = observed
			s.extend()
		})
		// The page is asked now, so that the next step has its answer without a round trip.
		go func() {
			defer close(observed)
			ctx, done := t.tab.Dialogs.WhileUsable(context.Background())
			defer done()
			ctx, cancel := context.WithTimeout(ctx, tab.ProbeTimeout)
			defer cancel()
			if decide(t.timeline()).observe {
				_ = t.observe(ctx, time.Time{}, false) // the next step asks again
			}
		}()
	}
}

// NoteAttempt is NoteStep for an action, which may fail before it has sent anything.
// Then what the wait before it gave up on is still there for a look to wait for.
func (t *Tracker) NoteAttempt() (end func(acted bool)) {
	var before state
	t.withLock(func(s *state) { before = *s })
	endStep := t.NoteStep()
	return func(acted bool) {
		t.withLock(func(s *state) {
			if !acted && before.gaveUp && s.serial == before.serial+1 {
				s.steps, s.over, s.gaveUp = slices.Concat(before.steps, s.steps), true, true
			}
		})
		endStep()
	}
}

// NoteCommit begins a timeline for a new document, whose own load is something to wait for.
func (t *Tracker) NoteCommit() {
	t.withLock(func(s *state) {
		s.begin(true)
		s.givenUp, s.confirmedIn = nil, nil
	})
}

// NoteTyping records that the present step has sent keys.
func (t *Tracker) NoteTyping() {
	t.withLock(func(s *state) {
		if last := len(s.steps) - 1; last >= 0 {
			s.steps[last].typed = true
		}
	})
}

// NoteScrolling records a step whose point may have been to scroll.
func (t *Tracker) NoteScrolling() { t.withLock(func(s *state) { s.scrolled = true }) }

// TakeScrolled reports whether there was such a step since it was last called.
func (t *Tracker) TakeScrolled() (scrolled bool) {
	t.withLock(func(s *state) { scrolled, s.scrolled = s.scrolled, false })
	return scrolled
}

func (t *Tracker) timeline() timeline {
	tl := timeline{now: time.Now(), url: t.tab.URL(), loading: t.tab.Loads.PendingURL()}
	t.withLock(func(s *state) {
		tl.steps, tl.earlier, tl.seen, tl.givenUp = slices.Clone(s.steps), slices.Clone(s.earlier), s.seen, slices.Clone(s.givenUp)
		if tl.last().load {
			tl.givenUp = append(tl.givenUp, s.givenUpAtLoad...)
		}
	})
	// Frames from other sites bring advertisements, which never rest. They count once an agent has acted in them.
	used, origin := t.docs.Used(), tab.OriginOf(tl.url)
	foreign := t.tab.Frames.Matching(func(f *tab.Frame) bool {
		own := tab.OriginOf(f.URL)
		return own != "" && own != origin && !slices.Contains(used, f.ID)
	})
	from := tl.since().Add(-recall)
	tl.requests = t.tab.Network.Matching(func(r *tab.Request) bool {
		return r.Matters() && !r.Held && (r.Pending || r.Began.After(from)) && !slices.Contains(foreign, r.FrameID)
	})
	return tl
}
