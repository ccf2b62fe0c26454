// Package notify tells waiters and listeners that something has happened.
package notify

import (
	"context"
	"slices"
	"sync"
)

// Signal wakes everyone who waits for a condition. The zero value is ready to use.
type Signal struct {
	mu   sync.Mutex
	next chan struct{}
}

// Notify has each waiter check its condition again.
func (s *Signal) Notify() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.next != nil {
		close(s.next)
		s.next = nil
	}
}

// Await blocks until holds is true. Holds takes whichever lock it needs.
func (s *Signal) Await(ctx context.Context, holds func() bool) error {
	for {
		changed := s.subscribe()
		if holds() {
			return nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

func (s *Signal) subscribe() <-chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.next == nil {
		s.next = make(chan struct{})
	}
	return s.next
}

// Listeners hands each value to any number of functions. The zero value is ready to use.
type Listeners[T any] struct {
	mu sync.Mutex
	// all is replaced, never changed in place, so a listener may add or stop others.
	all []*func(T)
}

// Add has hear called with each value until stop is called.
func (l *Listeners[T]) Add(hear func(T)) (stop func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.all = append(slices.Clip(l.all), &hear)
	return func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.all = slices.DeleteFunc(slices.Clone(l.all), func(other *func(T)) bool { return other == &hear })
	}
}

// Publish calls the listeners on this goroutine, in the order in which they were added.
func (l *Listeners[T]) Publish(value T) {
	l.mu.Lock()
	all := l.all
	l.mu.Unlock()
	for _, hear := range all {
		(*hear)(value)
	}
}
