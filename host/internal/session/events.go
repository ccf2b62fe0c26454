package session

import (
	"sync"

	"github.com/webhelm/webhelm/host/internal/browser"
)

// Bounds on the events that a session keeps for drain_events. The oldest go first.
const (
	maxEvents     = 1000
	maxEventBytes = 4 << 20
)

type eventBuffer struct {
	mu     sync.Mutex
	events []browser.Event
	bytes  int
}

func (b *eventBuffer) add(event browser.Event) {
	if len(event.Params) > maxEventBytes {
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.events, b.bytes = append(b.events, event), b.bytes+len(event.Params)
	for len(b.events) > maxEvents || b.bytes > maxEventBytes {
		b.bytes -= len(b.events[0].Params)
		b.events[0] = browser.Event{}
		b.events = b.events[1:]
	}
}

// DrainEvents implements helper.Session.
func (s *Session) DrainEvents() []browser.Event {
	s.events.mu.Lock()
	defer s.events.mu.Unlock()
	drained := append([]browser.Event{}, s.events.events...)
	s.events.events, s.events.bytes = nil, 0
	return drained
}
