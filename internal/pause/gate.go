// Package pause holds work while a person has paused it, and stops its time limits meanwhile.
package pause

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/webhelm/webhelm/host/fault"
)

// Max is how long a default time limit stands still in one pause.
const Max = 10 * time.Minute

// Error is the failure of work that a pause has outlasted.
func Error() *fault.Error {
	return fault.New(fault.Paused, "the person has paused this session").Then("try again when they have pressed Resume")
}

// Gate is one session's pause. It is safe for concurrent use.
type Gate struct {
	life context.Context

	mu     sync.Mutex
	paused bool
	count  int
	// stalls are the reasons why time limits stand still although the gate may be open.
	stalls []error
	// changed is closed, and replaced, at each pause and resume.
	changed chan struct{}
	limits  map[*limit]bool
}

// NewGate returns an open gate. Once life has ended, nothing passes it and nothing waits at it.
func NewGate(life context.Context) *Gate {
	g := &Gate{life: life, changed: make(chan struct{}), limits: map[*limit]bool{}}
	context.AfterFunc(life, func() { g.Set(false) })
	return g
}

// Set pauses or resumes.
func (g *Gate) Set(paused bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	paused = paused && g.life.Err() == nil
	if paused == g.paused {
		return
	}
	g.paused = paused
	if paused {
		g.count++
	}
	for l := range g.limits {
		l.note(paused, Error())
	}
	close(g.changed)
	g.changed = make(chan struct{})
}

// Paused reports whether the gate is shut.
func (g *Gate) Paused() bool {
	paused, _, _ := g.state()
	return paused
}

// state also serves a nil gate, which is always open.
func (g *Gate) state() (paused bool, count int, changed <-chan struct{}) {
	if g == nil {
		return false, 0, nil
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.paused, g.count, g.changed
}

// add has a limit follow the gate until the limit ends.
func (g *Gate) add(l *limit) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.limits[l] {
		return
	}
	g.limits[l] = true
	if g.paused {
		l.note(true, Error())
	}
	for _, reason := range g.stalls {
		l.note(true, reason)
	}
	l.AfterFunc(func() {
		g.mu.Lock()
		defer g.mu.Unlock()
		delete(g.limits, l)
	})
}

type gateKey struct{}

func gateOf(ctx context.Context) *Gate {
	g, _ := ctx.Value(gateKey{}).(*Gate)
	return g
}

// With puts the work under ctx behind a gate. The time limits that ctx already has follow the gate
// from now on, so that a pipeline's limit stands still for a session that it opened later.
func With(ctx context.Context, g *Gate) context.Context {
	for outer := limitOf(ctx); outer != nil; outer = outer.outer {
		g.add(outer)
	}
	return context.WithValue(ctx, gateKey{}, g)
}

// Stall makes time limits stand still as in a pause, while work goes on. One that is up meanwhile ends with reason.
func Stall(ctx context.Context, reason error) (end func()) {
	g := gateOf(ctx)
	note := func(stalled bool) {
		g.mu.Lock()
		defer g.mu.Unlock()
		if stalled {
			g.stalls = append(g.stalls, reason)
		} else {
			at := slices.Index(g.stalls, reason)
			g.stalls = slices.Delete(g.stalls, at, at+1)
		}
		for l := range g.limits {
			l.note(stalled, reason)
		}
	}
	note(true)
	return func() { note(false) }
}

// Mark is a moment at which work was not paused.
type Mark struct {
	gate  *Gate
	count int
}

// Wait returns once the work under ctx is not paused, or else fails with the reason for which it ended.
func Wait(ctx context.Context) (Mark, error) {
	g := gateOf(ctx)
	for {
		paused, count, changed := g.state()
		if g != nil && g.life.Err() != nil {
			return Mark{}, context.Cause(g.life)
		}
		if !paused {
			return Mark{g, count}, context.Cause(ctx)
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return Mark{}, context.Cause(ctx)
		}
	}
}

// Interrupted reports whether a pause has begun since the mark, even if it is over.
func (m Mark) Interrupted() bool {
	_, count, _ := m.gate.state()
	return count != m.count
}

// Until returns a context that also ends when a pause begins after the mark.
func (m Mark) Until(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(ctx)
	_, count, changed := m.gate.state()
	if count != m.count {
		cancel()
	}
	go func() {
		select {
		case <-changed:
			cancel()
		case <-ctx.Done():
		}
	}()
	return ctx, cancel
}

// Repeat runs work that changes nothing. A pause ends it, and it starts again after the pause.
func Repeat(ctx context.Context, work func(context.Context) error) error {
	for {
		mark, err := Wait(ctx)
		if err != nil {
			return err
		}
		running, cancel := mark.Until(ctx)
		err = work(running)
		cancel()
		if err == nil || !mark.Interrupted() {
			return err
		}
	}
}

// FailIfPausedPast returns a context that ends with Error if the work is paused at or after its deadline.
// With a zero deadline, it ends when one pause has held the work for Max.
func FailIfPausedPast(ctx context.Context, deadline time.Time) (context.Context, context.CancelFunc) {
	g := gateOf(ctx)
	ctx, cancel := context.WithCancelCause(ctx)
	go func() {
		for {
			paused, _, changed := g.state()
			var outlasted <-chan time.Time
			if paused && deadline.IsZero() {
				outlasted = time.After(Max)
			} else if paused {
				outlasted = time.After(time.Until(deadline))
			}
			select {
			case <-changed:
			case <-outlasted:
				cancel(Error())
				return
			case <-ctx.Done():
				return
			}
		}
	}()
	return ctx, func() { cancel(nil) }
}

type defaultsKey struct{}

// WithDefaults says that the timeouts which calls under ctx give are webhelm's own choice, and not the caller's.
func WithDefaults(ctx context.Context) context.Context {
	return context.WithValue(ctx, defaultsKey{}, true)
}

// HasDefaults reports whether ctx comes from WithDefaults.
func HasDefaults(ctx context.Context) bool { return ctx.Value(defaultsKey{}) != nil }
