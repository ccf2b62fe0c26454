package page

import (
	"cmp"
	"context"
	"sync"

	"github.com/webhelm/webhelm/host/internal/notify"
)

// signal wakes whoever waits on a tab, whichever of its parts has changed.
type signal struct {
	notify.Signal
	// life ends every wait when the tab is detached.
	life context.Context
}

func newSignal(life context.Context) *signal {
	s := &signal{life: life}
	context.AfterFunc(life, s.Notify)
	return s
}

// await blocks until holds is true. Holds runs under no lock.
func (s *signal) await(ctx context.Context, holds func() bool) error {
	var ended error
	err := s.Await(ctx, func() bool {
		if holds() {
			return true
		}
		ended = context.Cause(s.life)
		return ended != nil
	})
	return cmp.Or(err, ended)
}

// guarded is the state of one part of a tab, under a lock of its own. No other lock of the tab's is taken under it.
type guarded[T any] struct {
	changes *signal

	mu    sync.Mutex
	state T
}

// get returns a shallow copy.
func (g *guarded[T]) get() T {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.state
}

func (g *guarded[T]) read(look func(*T)) {
	g.mu.Lock()
	defer g.mu.Unlock()
	look(&g.state)
}

func (g *guarded[T]) update(change func(*T)) {
	g.read(change)
	g.changes.Notify()
}

// orZero reads one of the protocol's optional fields.
func orZero[T any](optional *T) (value T) {
	if optional != nil {
		return *optional
	}
	return value
}
