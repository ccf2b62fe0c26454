package settle

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/page/tab"
	"github.com/webhelm/webhelm/host/internal/page/world"
	"github.com/webhelm/webhelm/internal/bounded"
)

const (
	// tick is how often a wait for the network looks at the clock, since a silence ends with no event.
	tick = sizedSilence / 2
	// afterthought is how long after a page seemed to have finished a new request still counts as the step's.
	afterthought = time.Second
)

// BeforeStep waits for what earlier steps began, unless an earlier wait has given up on that.
// It returns a note on what is still going on after timeout, or "".
func (t *Tracker) BeforeStep(ctx context.Context, timeout time.Duration) (note string, err error) {
	t.dropFinished()
	skip := false
	t.withLock(func(s *state) { skip = s.gaveUp || s.running > 0 })
	// A document that is on its way holds the step itself up, since Chrome answers nothing until it comes.
	if skip || t.tab.Loads.PendingURL() != "" || t.isFinished() {
		return "", nil
	}
	began := time.Now()
	var busy string
	err = t.tab.Watch(ctx, timeout, func(ctx context.Context) (err error) {
		busy, err = t.await(ctx, timeout, false)
		return err
	})
	if fault.CodeOf(err) == fault.DialogOpen { // each step has its own answer to a dialog
		return "", nil
	}
	if busy == "" {
		return "", err
	}
	return fmt.Sprintf("after %s, still going on: %s", min(timeout, time.Since(began).Round(100*time.Millisecond)), busy), err
}

// BeforeLeaving is BeforeStep for a step that leaves the page, and so must work on one that is stuck or has crashed.
// It waits only for what an input began: the page's own load is of no more use.
func (t *Tracker) BeforeLeaving(ctx context.Context, timeout time.Duration) (note string) {
	if tl := t.timeline(); !tl.last().load {
		note, _ = t.BeforeStep(ctx, min(timeout, tab.DefaultTimeout))
	}
	return note
}

// BeforeLook always asks the page, lets it paint, and goes on waiting where an earlier wait gave up.
// It returns what is still going on after timeout, or "".
func (t *Tracker) BeforeLook(ctx context.Context, timeout time.Duration) (busy string, err error) {
	t.dropFinished()
	err = t.tab.Run(ctx, timeout+tab.DefaultTimeout, func(ctx context.Context) (err error) {
		busy, err = t.await(ctx, timeout, true)
		return err
	})
	return busy, err
}

// AwaitsAnswer reports whether a request or a message of the present step has had no answer yet.
func (t *Tracker) AwaitsAnswer() bool {
	tl := t.timeline()
	if len(tl.steps) > 0 {
		tl.steps[len(tl.steps)-1].ended = tl.now
	}
	traffic, _, _ := tl.traffic()
	return traffic.busy != "" && !traffic.hopeless
}

// WithinStep waits for what the present step has begun so far. It returns what is still going on after timeout, or "".
func (t *Tracker) WithinStep(ctx context.Context, timeout time.Duration) (string, error) {
	t.withLock((*state).extend)
	return t.await(ctx, timeout, false)
}

// dropFinished keeps what a page does much later from being blamed on steps that had finished.
func (t *Tracker) dropFinished() {
	t.withLock(func(s *state) {
		if s.over && !s.gaveUp && time.Since(s.overAt) > afterthought {
			s.steps = nil
		}
	})
}

// isFinished is the wait's first round, for a page that needs no second.
func (t *Tracker) isFinished() bool {
	v := decide(t.timeline())
	finished := v.busy == "" && !v.observe
	if finished {
		t.end(v, false)
	}
	return finished
}

func (t *Tracker) await(ctx context.Context, timeout time.Duration, paint bool) (string, error) {
	deadline := time.Now().Add(timeout)
	var observing chan struct{}
	t.withLock(func(s *state) { observing = s.observing })
	if observing != nil {
		select {
		case <-observing:
		case <-ctx.Done():
		}
	}
	observed, lastTry := false, false
	for ctx.Err() == nil {
		v := decide(t.timeline())
		if v.busy == "" && paint && !observed {
			v.observe = true
		}
		expired := !time.Now().Before(deadline)
		switch {
		case v.busy == "" && !v.observe:
			t.end(v, false)
			return "", nil
		case v.hopeless || expired && (lastTry || !v.observe):
			t.end(v, true)
			return v.busy, nil
		case v.observe:
			if err := world.IgnoreGone(t.observe(ctx, earliest(v.notBefore, deadline), paint)); err != nil {
				return "", err
			}
			observed, lastTry = true, !time.Now().Before(deadline)
		default:
			t.awaitTraffic(ctx, v, deadline)
		}
	}
	return "", context.Cause(ctx)
}

// awaitTraffic returns once the verdict on the network has changed, or after a tick.
func (t *Tracker) awaitTraffic(ctx context.Context, v verdict, deadline time.Time) {
	ctx, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	if t.tab.AwaitFor(ctx, tick, func() bool { return decide(t.timeline()).busy != v.busy }) == nil {
		return
	}
	// Start observing now, so that self-updating elements are not blamed on the next action.
	if tl := t.timeline(); tl.seen.at.IsZero() && tl.loading == "" {
		_ = t.observe(ctx, time.Time{}, false)
	}
}

// end records how a wait ended.
func (t *Tracker) end(v verdict, gaveUp bool) {
	t.withLock(func(s *state) {
		if s.running > 0 && !gaveUp {
			return
		}
		if !s.over || s.gaveUp {
			s.overAt = time.Now()
		}
		s.over, s.gaveUp = true, gaveUp
		atLoad := timeline{steps: s.steps}.last().load
		for _, what := range v.givenUp {
			s.givenUp = bounded.Append(s.givenUp, maxGivenUp, what)
			if atLoad {
				s.givenUpAtLoad = bounded.Append(s.givenUpAtLoad, maxGivenUp, what)
			}
		}
	})
}

// Explain adds the note of a wait that gave up to the failure of the step that followed it.
func Explain(err error, note string) error {
	failure, isFault := errors.AsType[*fault.Error](err)
	if note == "" || !isFault {
		return err
	}
	return fault.New(failure.Code, "%s (before that, %s)", failure.Cause, note).Then("%s", failure.Next)
}
