package browser

import (
	"encoding/json"
	"log/slog"
	"runtime/debug"
	"sync"
)

// Event is a CDP notification. SessionID is "" for the browser's own.
type Event struct {
	SessionID string          `json:"session_id"`
	Method    string          `json:"method"`
	Params    json.RawMessage `json:"params"`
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
func (ch *Channel) Listen(hear func(Event)) (stop func()) {
	return ch.listeners.Add(func(event Event) { survive(event.Method, func() { hear(event) }) })
}

// On is Listen for the one event that has the type E, such as page.FrameNavigatedReply.
func On[E any](ch *Channel, hear func(*E)) (stop func()) {
	method := MethodOf(new(E))
	return ch.Listen(func(event Event) {
		if event.Method == method {
			hear(Decode[E](event))
		}
	})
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
