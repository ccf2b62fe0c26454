package page

import (
	"context"
	"sync"
)

// signal wakes whoever waits on a tab, whichever of its parts has changed.
type signal struct {
	// life ends every wait when the tab is detached.
	life context.Context

	mu sync.Mutex
	// next is closed at the next change. It is nil while nobody waits.
	next chan struct{}
}

func (s *signal) notify() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.next != nil {
		close(s.next)
		s.next = nil
	}
}

func (s *signal) nextChange() <-chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.next == nil {
		s.next = make(chan struct{})
	}
	return s.next
}

// await blocks until holds is true. Holds runs under no lock.
func (s *signal) await(ctx context.Context, holds func() bool) error {
	for {
		changed := s.nextChange()
		if holds() {
			return nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-s.life.Done():
			return context.Cause(s.life)
		}
	}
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
	g.changes.notify()
}

// orZero reads one of the protocol's optional fields.
func orZero[T any](optional *T) (value T) {
	if optional != nil {
		return *optional
	}
	return value
}
