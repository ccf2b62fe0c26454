// Package browser finds, launches, adopts and connects to Chrome, and
// multiplexes CDP sessions over one connection of any transport.
package browser

import (
	"cmp"
	"context"
	"encoding/json"
	"log/slog"
	"strconv"
	"sync"

	"github.com/mafredri/cdp/protocol/target"
)

// Transport carries browser-level, flat-session CDP messages. Send and Receive
// are each called from one goroutine; Close unblocks both.
type Transport interface {
	Send(message []byte) error
	Receive() ([]byte, error)
	Close() error
}

// Conn is one connection to a browser. Calls leave in the order of their Send.
// Events and replies are delivered in Chrome's order on one goroutine, so a
// listener must not block. When the connection ends, every call fails with the reason.
type Conn struct {
	transport Transport
	explain   func(error) error
	// root is the CDP session that stands for the browser itself, or "". Callers know it as "".
	root string
	wake chan struct{}
	ctx  context.Context
	end  context.CancelCauseFunc

	mu       sync.Mutex
	lastID   int64
	outbox   [][]byte
	pending  map[int64]*Pending
	channels map[string]*Channel
	// backlog has the requests that were paused on the lasting channel until they are taken, and is nil afterwards.
	backlog []Event
}

// lastingID is what callers know the pipe's own CDP session as. To Chrome it has no id.
const lastingID = "pipe"

// NewConn owns transport. Explain words the error with which the transport ended.
func NewConn(transport Transport, explain func(error) error) *Conn {
	c := &Conn{
		transport: transport, explain: explain, wake: make(chan struct{}, 1),
		pending: map[int64]*Pending{}, channels: map[string]*Channel{},
	}
	if nested, ok := transport.(interface{ browserSession() string }); ok {
		c.root, c.backlog = nested.browserSession(), []Event{}
	}
	c.ctx, c.end = context.WithCancelCause(context.Background())
	c.Channel("")
	go c.read()
	go c.write()
	return c
}

// Browser returns the channel of browser-level calls and events.
func (c *Conn) Browser() *Channel { return c.Channel("") }

// Lasting returns a channel of the browser's that stays as it is when the daemon dies. Only a pipe has one of its own.
func (c *Conn) Lasting() *Channel {
	if c.root == "" {
		return c.Browser()
	}
	return c.Channel(lastingID)
}

// TakeBacklog returns the requests that were paused on the lasting channel while nobody listened. Later ones go to its listeners.
func (c *Conn) TakeBacklog() (events []Event) {
	c.mu.Lock()
	defer c.mu.Unlock()
	events, c.backlog = c.backlog, nil
	return events
}

// Context ends with the connection, and its cause is the reason.
func (c *Conn) Context() context.Context { return c.ctx }

// Close ends the connection for the given reason. The browser keeps running.
func (c *Conn) Close(reason error) {
	c.end(reason)
	c.transport.Close()
}

func (c *Conn) enqueue(call *Pending, params []byte) {
	c.mu.Lock()
	c.lastID++
	call.id = c.lastID
	message := make([]byte, 0, len(params)+128)
	message = strconv.AppendInt(append(message, `{"id":`...), call.id, 10)
	message = strconv.AppendQuote(append(message, `,"method":`...), call.method)
	if session := cmp.Or(call.channel.id, c.root); session != "" && session != lastingID {
		message = strconv.AppendQuote(append(message, `,"sessionId":`...), session)
	}
	message = append(append(append(message, `,"params":`...), params...), '}')
	c.pending[call.id] = call
	c.outbox = append(c.outbox, message)
	c.mu.Unlock()
	select {
	case c.wake <- struct{}{}:
	default:
	}
}

func (c *Conn) forget(id int64) *Pending {
	c.mu.Lock()
	defer c.mu.Unlock()
	call := c.pending[id]
	delete(c.pending, id)
	return call
}

func (c *Conn) write() {
	for {
		select {
		case <-c.ctx.Done():
			return
		case <-c.wake:
		}
		c.mu.Lock()
		batch := c.outbox
		c.outbox = nil
		c.mu.Unlock()
		for _, message := range batch {
			if err := c.transport.Send(message); err != nil {
				c.Close(c.explain(err))
				return
			}
		}
	}
}

func (c *Conn) read() {
	for {
		data, err := c.transport.Receive()
		if err != nil {
			c.Close(c.explain(err))
			return
		}
		var message struct {
			ID        int64           `json:"id"`
			Result    json.RawMessage `json:"result"`
			Error     *CDPError       `json:"error"`
			SessionID string          `json:"sessionId"`
			Method    string          `json:"method"`
			Params    json.RawMessage `json:"params"`
		}
		err = json.Unmarshal(data, &message)
		switch {
		case err != nil:
			slog.Warn("the browser sent what is not a CDP message", "error", err)
		case message.Method != "" && message.SessionID == c.root:
			c.deliver(Event{"", message.Method, message.Params})
		case message.Method != "":
			c.deliver(Event{cmp.Or(message.SessionID, lastingID), message.Method, message.Params})
		default:
			// By id alone, since "session not found" replies carry no session id.
			if call := c.forget(message.ID); call != nil {
				call.settle(message.Result, message.Error)
			}
		}
	}
}

func (c *Conn) deliver(event Event) {
	c.mu.Lock()
	channel := c.channels[event.SessionID]
	if event.SessionID == lastingID && c.backlog != nil && event.Method == requestPaused {
		c.backlog, channel = append(c.backlog, event), nil
	}
	c.mu.Unlock()
	if channel == nil {
		return
	}
	channel.listeners.Publish(event)
	if event.Method == MethodOf((*target.DetachedFromTargetReply)(nil)) {
		if id := Decode[target.DetachedFromTargetReply](event).SessionID; id != "" {
			c.Channel(string(id)).Forget()
		}
	}
}
