package session

import (
	"sync"

	"github.com/webhelm/webhelm/host/internal/browser"
)

// Attached is the CDP session of a tab, or of one of its out-of-process frames, that webhelm has just attached.
type Attached struct {
	TabID   string
	Channel *browser.Channel
}

// OnAttach calls hear for each tab and frame that attaches from now on, also after a
// reconnection, until stop is called. Hear may send on the channel and listen to it.
func (s *Session) OnAttach(hear func(Attached)) (stop func()) { return s.attachments.Add(hear) }

// Watch calls hear with the events of the session's tabs and frames, and the browser's
// about them, until stop is called. Watching does not keep the session from idling.
func (s *Session) Watch(hear func(browser.Event)) (stop func()) { return s.events.Add(hear) }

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

func (b *eventBuffer) drain() []browser.Event {
	b.mu.Lock()
	defer b.mu.Unlock()
	drained := append([]browser.Event{}, b.events...)
	b.events, b.bytes = nil, 0
	return drained
}
