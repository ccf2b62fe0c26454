package session

import (
	"context"
	"encoding/json"
	"strings"
	"sync"
	"time"

	"github.com/webhelm/webhelm/internal/pause"
)

// heldCalls keeps a CDP client's calls in order through a pause, while its events and replies flow on.
type heldCalls struct {
	gate *pause.Gate

	// mu is held while a call is sent, so that none overtakes another.
	mu    sync.Mutex
	queue []heldCall
}

type heldCall struct {
	since time.Time
	send  func()
	fail  func(error)
}

// pass sends a call at once or after Resume. Those that are held when ctx ends are never sent.
func (h *heldCalls) pass(ctx context.Context, method string, params json.RawMessage, call heldCall) {
	h.mu.Lock()
	defer h.mu.Unlock()
	paused, first := h.gate.Paused(), len(h.queue) == 0
	if first && (!paused || releasesInput(method, params)) || keepsPageLoading(method) {
		call.send()
		return
	}
	h.queue = append(h.queue, call)
	if first {
		go h.drain(ctx, call)
	}
}

func (h *heldCalls) drain(ctx context.Context, next heldCall) {
	for more := true; more; {
		waiting, cancel := pause.FailIfPausedPast(ctx, next.since.Add(pause.Max))
		_, err := pause.Wait(waiting)
		cancel()
		h.mu.Lock()
		if err == nil {
			next.send()
		} else {
			next.fail(err)
		}
		h.queue = h.queue[1:]
		if more = len(h.queue) > 0; more {
			next = h.queue[0]
		}
		h.mu.Unlock()
	}
}

// releasesInput reports whether a call lets go of a key, a button or a finger, which a pause must not leave down.
func releasesInput(method string, params json.RawMessage) bool {
	var event struct{ Type string }
	if !strings.HasPrefix(method, "Input.dispatch") || json.Unmarshal(params, &event) != nil {
		return false
	}
	return event.Type == "keyUp" || event.Type == "mouseReleased" || event.Type == "touchEnd"
}

// keepsPageLoading reports whether Chrome holds a request or a frame until the call comes.
// The person could not use the page without it.
func keepsPageLoading(method string) bool {
	return method == "Runtime.runIfWaitingForDebugger" || strings.HasPrefix(method, "Fetch.")
}
