package browser

import (
	"encoding/json"
	"log/slog"
	"runtime/debug"
	"slices"
	"sync"
)

// Event is a CDP notification. SessionID is "" for the browser's own.
type Event struct {
	SessionID string          `json:"session_id"`
	Method    string          `json:"method"`
	Params    json.RawMessage `json:"params"`
}

type listener struct {
	// method is "" for a listener that wants every event.
	method string
	hear   func(Event)
}

// listeners is replaced, never changed in place, so a listener may add or stop others.
type listeners struct {
	mu  sync.Mutex
	all []*listener
}

func (l *listeners) add(method string, hear func(Event)) (stop func()) {
	added := &listener{method, hear}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.all = append(slices.Clip(l.all), added)
	return func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.all = slices.DeleteFunc(slices.Clone(l.all), func(other *listener) bool { return other == added })
	}
}

func (l *listeners) deliver(event Event) {
	l.mu.Lock()
	all := l.all
	l.mu.Unlock()
	for _, one := range all {
		if one.method == "" || one.method == event.Method {
			survive(event.Method, func() { one.hear(event) })
		}
	}
}

// survive keeps one listener's panic from ending every session of the daemon.
func survive(method string, callback func()) {
	defer func() {
		if cause := recover(); cause != nil {
			slog.Error("a CDP listener panicked", "method", method, "panic", cause, "stack", string(debug.Stack()))
		}
	}()
	callback()
}

// Listen calls hear with each of the channel's events until stop is called. Listeners run
// on the connection's reader, in the order in which they were added, and must not block.
func (ch *Channel) Listen(hear func(Event)) (stop func()) { return ch.listeners.add("", hear) }

// On is Listen for the one event that has the type E, such as page.FrameNavigatedReply.
func On[E any](ch *Channel, hear func(*E)) (stop func()) {
	return ch.listeners.add(MethodOf(new(E)), func(event Event) { hear(Decode[E](event)) })
}

// Decode reads an event's parameters. Chrome's protocol changes between versions,
// so a field that does not fit is logged and left empty, and the others are kept.
func Decode[E any](event Event) *E {
	decoded := new(E)
	if err := json.Unmarshal(event.Params, decoded); err != nil {
		if _, logged := loggedMisfits.LoadOrStore(event.Method, true); !logged {
			slog.Warn("a CDP event does not fit its type", "method", event.Method, "error", err)
		}
	}
	return decoded
}

// loggedMisfits keeps a frequent event from filling the log.
var loggedMisfits sync.Map
