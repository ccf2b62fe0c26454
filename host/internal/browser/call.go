package browser

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/internal/plainjson"
)

// maxCallBytes is under the 100 MB at which Chrome ends a connection, and a pipe for good.
const maxCallBytes = 96 << 20

// Pending is a call that has been sent. Nobody has to wait for it.
type Pending struct {
	channel *Channel
	id      int64
	method  string
	then    func(json.RawMessage, *CDPError)
	done    chan struct{}
	result  json.RawMessage
	err     error
}

// Send queues a command and returns at once, so that several can be pipelined in order.
// Args is one of the library's argument types, such as *input.InsertTextArgs, or a Named.
func (ch *Channel) Send(args any) *Pending { return ch.send(args, nil) }

// Then is Send with a function that gets the reply, or Chrome's refusal, in order with the
// events around it. That function must not block, and is not called if the channel ends first.
func Then[R any](ch *Channel, args any, then func(*R, error)) *Pending {
	return ch.send(args, func(result json.RawMessage, refused *CDPError) {
		if refused != nil {
			then(nil, refused)
			return
		}
		then(Decode[R](Event{Method: MethodOf(args), Params: result}), nil)
	})
}

func (ch *Channel) send(args any, then func(json.RawMessage, *CDPError)) *Pending {
	if command, ok := args.(Command); ok {
		return ch.SendRaw(command.Method(), nil, then)
	}
	return ch.SendRaw(MethodOf(args), args, then)
}

// SendRaw is Then for a command that a client named. Then may be nil.
func (ch *Channel) SendRaw(method string, params any, then func(json.RawMessage, *CDPError)) *Pending {
	call := &Pending{channel: ch, method: method, then: then, done: make(chan struct{})}
	encoded, err := plainjson.Marshal(params)
	if err == nil {
		err = context.Cause(ch.ctx)
	}
	if len(encoded) > maxCallBytes {
		err = fault.New(fault.InvalidArgument, "%s is given %d MB, and Chrome takes at most %d", method, len(encoded)>>20, maxCallBytes>>20).Then("send it in parts")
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

func (p *Pending) settle(result json.RawMessage, refused *CDPError) {
	p.result = result
	if refused != nil {
		refused.Method = p.method
		p.err = refused
	}
	if p.then != nil {
		survive(p.method, func() { p.then(result, refused) })
	}
	close(p.done)
}

// Wait decodes the result into reply, which may be nil. It fails with a
// *CDPError, or with the cause for which ctx or the channel ended.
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
	if err := json.Unmarshal(p.result, reply); err != nil {
		return fmt.Errorf("cannot read the reply to %s: %w", p.method, err)
	}
	return nil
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
