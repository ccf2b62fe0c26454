package tab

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

// await blocks until condition is true. It runs under no lock.
func (s *signal) await(ctx context.Context, condition func() bool) error {
	var ended error
	err := s.Await(ctx, func() bool {
		if condition() {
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

// Get returns a shallow copy.
func (g *guarded[T]) Get() T {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.state
}

func (g *guarded[T]) withLock(use func(*T)) {
	g.mu.Lock()
	defer g.mu.Unlock()
	use(&g.state)
}

// Update changes the state, and wakes whoever waits on the tab.
func (g *guarded[T]) Update(change func(*T)) {
	g.withLock(change)
	g.changes.Notify()
}
