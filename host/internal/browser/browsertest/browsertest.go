// Package browsertest is a scripted browser for unit tests. It can refuse a call, hold
// its reply back so that others overtake it, never answer, and drop the connection.
package browsertest

import (
	"encoding/json"
	"io"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/webhelm/webhelm/host/internal/browser"
)

// waitLimit only keeps a failing test from hanging.
const waitLimit = 30 * time.Second

// Call is a command that reached the browser.
type Call struct {
	ID        int64
	SessionID string
	Method    string
	Params    json.RawMessage

	browser *Browser
}

// Browser implements browser.Transport. A command with no handler is answered with {}.
type Browser struct {
	mu       sync.Mutex
	changed  *sync.Cond
	handlers map[string]func(*Call)
	calls    []*Call
	outbox   [][]byte
	closed   bool
}

// New returns a browser that is connected.
func New() *Browser {
	b := &Browser{handlers: map[string]func(*Call){}}
	b.changed = sync.NewCond(&b.mu)
	return b
}

// Handle sets what happens to a command. The handler may answer at once, later or never.
func (b *Browser) Handle(method string, handler func(*Call)) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.handlers[method] = handler
}

// Hold leaves a command unanswered, for the test to answer after Await.
func (b *Browser) Hold(method string) { b.Handle(method, func(*Call) {}) }

// Emit sends an event on a CDP session; "" is the browser's own.
func (b *Browser) Emit(sessionID, method string, params any) {
	b.write(map[string]any{"sessionId": sessionID, "method": method, "params": params})
}

// Reply answers the call.
func (c *Call) Reply(result any) { c.browser.write(map[string]any{"id": c.ID, "result": result}) }

// Refuse answers the call with an error.
func (c *Call) Refuse(message string) {
	c.browser.write(map[string]any{"id": c.ID, "error": browser.CDPError{Code: -32000, Message: message}})
}

// Calls returns the commands so far with a method, or all of them for "".
func (b *Browser) Calls(method string) []*Call {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(b.calls), func(call *Call) bool { return method != "" && call.Method != method })
}

// Await returns the nth command with a method, counted from 1, once it has arrived.
func (b *Browser) Await(t testing.TB, method string, nth int) *Call {
	t.Helper()
	for deadline := time.Now().Add(waitLimit); time.Now().Before(deadline); time.Sleep(time.Millisecond) {
		if calls := b.Calls(method); len(calls) >= nth {
			return calls[nth-1]
		}
	}
	t.Fatalf("the browser never got %s number %d", method, nth)
	return nil
}

func (b *Browser) write(message any) {
	encoded, err := json.Marshal(message)
	if err != nil {
		panic(err)
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.outbox = append(b.outbox, encoded)
	b.changed.Broadcast()
}

// Send implements browser.Transport.
func (b *Browser) Send(message []byte) error {
	call := &Call{browser: b}
	if err := json.Unmarshal(message, call); err != nil {
		return err
	}
	b.mu.Lock()
	handler, closed := b.handlers[call.Method], b.closed
	b.calls = append(b.calls, call)
	b.mu.Unlock()
	switch {
	case closed:
		return io.ErrClosedPipe
	case handler != nil:
		handler(call)
	default:
		call.Reply(struct{}{})
	}
	return nil
}

// Receive implements browser.Transport. What was written before Close still arrives.
func (b *Browser) Receive() ([]byte, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for len(b.outbox) == 0 && !b.closed {
		b.changed.Wait()
	}
	if len(b.outbox) == 0 {
		return nil, io.EOF
	}
	message := b.outbox[0]
	b.outbox = b.outbox[1:]
	return message, nil
}

// Close drops the connection, from either end.
func (b *Browser) Close() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.closed = true
	b.changed.Broadcast()
	return nil
}
