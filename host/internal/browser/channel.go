package browser

import (
	"context"
	"sync"

	"github.com/mafredri/cdp"
	"github.com/mafredri/cdp/protocol/target"

	"github.com/webhelm/webhelm/host/internal/notify"
)

// Channel is one flat CDP session, or the browser itself.
type Channel struct {
	conn      *Conn
	id        string
	ctx       context.Context
	end       context.CancelCauseFunc
	listeners notify.Listeners[Event]
	typed     func() *cdp.Client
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
	args := target.NewAttachToTargetArgs(target.ID(targetID)).SetFlatten(true)
	attached, err := c.Browser().Typed().Target.AttachToTarget(ctx, args)
	if err != nil {
		return nil, Cause(ctx, err)
	}
	return c.Channel(string(attached.SessionID)), nil
}

// ID is the CDP session id.
func (ch *Channel) ID() string { return ch.id }

// Conn returns the connection that carries the channel.
func (ch *Channel) Conn() *Conn { return ch.conn }

// Context ends with the channel; its cause is ErrDetached or the connection's.
func (ch *Channel) Context() context.Context { return ch.ctx }

// Detach asks Chrome to end a session that Attach opened, and forgets it.
func (ch *Channel) Detach() {
	ch.conn.Browser().Send(target.NewDetachFromTargetArgs().SetSessionID(target.SessionID(ch.id)))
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
