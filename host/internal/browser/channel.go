package browser

import (
	"context"
	"encoding/json"
	"errors"
	"sync"
	"sync/atomic"

	"github.com/mafredri/cdp"
	"github.com/mafredri/cdp/protocol/target"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/rpc"
)

// ErrDetached ends the calls of a CDP session whose target has gone. Chrome never answers them.
var ErrDetached = errors.New("the target has closed")

// Channel is one flat CDP session, or the browser itself.
type Channel struct {
	conn    *Conn
	id      string
	ctx     context.Context
	end     context.CancelCauseFunc
	handler atomic.Pointer[func(Event)]
	typed   func() *cdp.Client
}

// Channel returns the channel of an attached CDP session.
func (c *Conn) Channel(sessionID string) *Channel {
	c.mu.Lock()
	defer c.mu.Unlock()
	channel := c.channels[sessionID]
	if channel == nil {
		channel = &Channel{conn: c, id: sessionID}
		channel.ctx, channel.end = context.WithCancelCause(c.ctx)
		channel.typed = sync.OnceValue(channel.newTypedClient)
		c.channels[sessionID] = channel
	}
	return channel
}

// Attach opens a new CDP session on a target. Chrome sends it no event until a domain is enabled.
func (c *Conn) Attach(ctx context.Context, targetID string) (*Channel, error) {
	var attached target.AttachToTargetReply
	args := target.NewAttachToTargetArgs(target.ID(targetID)).SetFlatten(true)
	if err := c.Browser().Call(ctx, "Target.attachToTarget", args, &attached); err != nil {
		return nil, err
	}
	return c.Channel(string(attached.SessionID)), nil
}

// ID is the CDP session id.
func (ch *Channel) ID() string { return ch.id }

// Conn returns the connection that carries the channel.
func (ch *Channel) Conn() *Conn { return ch.conn }

// Context ends with the channel; its cause is ErrDetached or the connection's.
func (ch *Channel) Context() context.Context { return ch.ctx }

// Handle sets the one receiver of the channel's events. It must not block.
func (ch *Channel) Handle(handler func(Event)) { ch.handler.Store(&handler) }

// Detach asks Chrome to end a session that Attach opened, and forgets it.
func (ch *Channel) Detach() {
	ch.conn.Browser().Send("Target.detachFromTarget", map[string]string{"sessionId": ch.id})
	ch.Forget()
}

// Forget fails the channel's calls and drops its events. Chrome reports a
// detached session only on its parent, so those of a closed parent need this.
func (ch *Channel) Forget() {
	ch.end(ErrDetached)
	ch.conn.mu.Lock()
	defer ch.conn.mu.Unlock()
	delete(ch.conn.channels, ch.id)
	for id, call := range ch.conn.pending {
		if call.channel == ch {
			delete(ch.conn.pending, id)
		}
	}
}

// Pending is a call that has been sent. Nobody has to wait for it.
type Pending struct {
	channel *Channel
	id      int64
	method  string
	then    func(json.RawMessage, *Refusal)
	done    chan struct{}
	result  json.RawMessage
	err     error
}

// Send queues a call and returns at once, so that several can be pipelined in order.
func (ch *Channel) Send(method string, params any) *Pending {
	return ch.SendThen(method, params, nil)
}

// SendThen is Send with a function that gets Chrome's reply in order with the
// events around it. It must not block, and is not called if the channel ends first.
func (ch *Channel) SendThen(method string, params any, then func(json.RawMessage, *Refusal)) *Pending {
	call := &Pending{channel: ch, method: method, then: then, done: make(chan struct{})}
	encoded, err := rpc.Marshal(params)
	if err == nil {
		err = context.Cause(ch.ctx)
	}
	if err != nil {
		call.err = err
		close(call.done)
		return call
	}
	if string(encoded) == "null" {
		encoded = []byte("{}")
	}
	ch.conn.enqueue(call, encoded)
	return call
}

// Call sends a call and decodes its result into reply, which may be nil.
func (ch *Channel) Call(ctx context.Context, method string, params, reply any) error {
	return ch.Send(method, params).Wait(ctx, reply)
}

func (p *Pending) settle(result json.RawMessage, refusal *Refusal) {
	p.result = result
	if refusal != nil {
		refusal.Method = p.method
		p.err = refusal
	}
	if p.then != nil {
		p.then(result, refusal)
	}
	close(p.done)
}

// Wait decodes the result into reply, which may be nil. It fails with a
// *Refusal, or with the cause for which ctx or the channel ended.
func (p *Pending) Wait(ctx context.Context, reply any) error {
	var interrupted error
	select {
	case <-p.done:
	case <-ctx.Done():
		interrupted = context.Cause(ctx)
	case <-p.channel.ctx.Done():
		interrupted = context.Cause(p.channel.ctx)
	}
	select {
	case <-p.done: // an answer that came first counts
	default:
		return interrupted
	}
	if p.err != nil || reply == nil {
		return p.err
	}
	return json.Unmarshal(p.result, reply)
}

// WaitAll waits for each call and returns the first failure.
func WaitAll(ctx context.Context, calls ...*Pending) error {
	for _, call := range calls {
		if err := call.Wait(ctx, nil); err != nil {
			return err
		}
	}
	return nil
}

// Explain gives a refusal or a detachment a code. Other errors pass unchanged.
func Explain(err error) error {
	var explained *fault.Error
	switch refusal := AsRefusal(err); {
	case errors.As(err, &explained):
		return explained
	case refusal != nil:
		return fault.New(fault.CDPError, "%v", refusal)
	case errors.Is(err, ErrDetached):
		return fault.New(fault.TabGone, "the tab or frame closed during the call").Then("see list_tabs()")
	}
	return err
}
