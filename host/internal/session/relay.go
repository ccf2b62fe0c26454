package session

import (
	"context"
	"encoding/json"

	"github.com/webhelm/webhelm/host/internal/browser"
)

// Relay is a Raw for a CDP client outside the daemon, which needs replies and
// events in Chrome's order and drives its tabs without helpers.
type Relay struct {
	raw *Raw
	ctx context.Context
	end func()
}

// Relay lasts until it is closed, or until ctx, the session or its connection
// to the browser ends. Deliver gets the events of the CDP sessions that the
// relay attaches, and the browser's about the session's tabs; it must not block.
func (s *Session) Relay(ctx context.Context, deliver func(browser.Event)) (*Relay, error) {
	ctx, finish, err := s.begin(ctx)
	if err != nil {
		return nil, err
	}
	conn, err := s.m.connect(ctx, s.link, false)
	if err != nil {
		finish()
		return nil, err
	}
	ctx, cancel := context.WithCancel(ctx)
	unwatch := context.AfterFunc(conn.Context(), cancel)
	r := &Relay{ctx: ctx, end: func() { unwatch(); cancel(); finish() }}
	s.m.update(func() { r.raw = s.newRaw(deliver) })
	return r, nil
}

// Done is closed when the relay can carry no more.
func (r *Relay) Done() <-chan struct{} { return r.ctx.Done() }

// Close detaches the CDP sessions that the relay attached, and closes no tab.
func (r *Relay) Close() {
	r.raw.s.m.update(r.raw.close)
	r.end()
}

// TabIDs lists the session's tabs, oldest first.
func (r *Relay) TabIDs() []string { return r.raw.s.TabIDs() }

// Send passes a call through the guard. Reply must not block. As in Chrome,
// there is no reply to a call whose CDP session detaches first.
func (r *Relay) Send(sessionID, method string, params json.RawMessage, reply func(json.RawMessage, error)) {
	via, _ := r.raw.channel(sessionID)
	r.wake(via)
	_, err := r.raw.send(r.ctx, sessionID, method, params, func(result json.RawMessage, refusal *browser.CDPError) {
		switch {
		case refusal != nil:
			reply(nil, refusal)
		case method == "Target.getTargets":
			reply(r.raw.ownTargets(result))
		default:
			reply(result, nil)
		}
	})
	if err != nil {
		reply(nil, err)
	}
}

// wake keeps a background tab painting while the client is attached to it,
// since the client's waits for a frame would otherwise never end.
func (r *Relay) wake(via rawChannel) {
	if via.Channel == nil {
		return
	}
	tab, err := r.raw.s.Tab(r.ctx, via.tabID)
	if err != nil {
		return // the call itself meets the same fault
	}
	// Asked at every call, since Chrome refuses while a tab is between documents.
	release := tab.KeepAwake()
	if via.awake.CompareAndSwap(false, true) {
		context.AfterFunc(via.Context(), release)
	} else {
		release()
	}
}
