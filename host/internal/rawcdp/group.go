// Package rawcdp carries the CDP calls that a caller spells out itself, through cdp() or a
// session's endpoint. Each passes the guard, workspace.Scope.Check, on its way to Chrome.
package rawcdp

import (
	"context"
	"encoding/json"
	"sync"

	"github.com/mafredri/cdp/protocol/target"

	"github.com/webhelm/webhelm/host/internal/browser"
	"github.com/webhelm/webhelm/workspace"
)

// Session is what raw calls need of the session that they are made for.
// The group's lock is never held while one of these runs.
type Session interface {
	// Connect returns the browser's connection once the session is not paused.
	Connect(ctx context.Context) (*browser.Conn, error)
	// TabOf returns the session's tab that is, or holds, a target, or "".
	TabOf(targetID string) string
	// CheckClose refuses a tab that the session may not close.
	CheckClose(tabID string) error
	OwnsContext(browserContextID string) bool
	CheckURL(ctx context.Context, url string) error
	// Hosts are the session's allowed hosts.
	Hosts() workspace.Hosts
	// Gated reports whether its writes may be held or refused.
	Gated() bool
}

// Group is one session's clients. Its lock also guards their CDP sessions.
type Group struct {
	session Session

	mu      sync.Mutex
	clients map[*Client]bool
}

// NewGroup returns a group with no clients.
func NewGroup(session Session) *Group { return &Group{session: session, clients: map[*Client]bool{}} }

// Open adds a client. Deliver gets the events of the CDP sessions that the client attaches, and the
// browser's about the session's tabs; it must not block or call the group. Lend, which may be nil,
// finds CDP sessions that the client may use although it did not attach them.
func (g *Group) Open(deliver func(browser.Event), lend func(sessionID string) (Channel, bool)) *Client {
	g.mu.Lock()
	defer g.mu.Unlock()
	c := &Client{group: g, deliver: deliver, lend: lend, channels: map[string]Channel{}}
	g.clients[c] = true
	return c
}

// Close closes every client.
func (g *Group) Close() {
	g.each((*Client).closeLocked)
}

// Broadcast passes on one of the browser's events about the session's tabs.
func (g *Group) Broadcast(event browser.Event) {
	g.each(func(c *Client) { c.deliver(event) })
}

// AnnounceTab reports a tab that Chrome announced before it had an owner.
func (g *Group) AnnounceTab(targetID string) {
	g.Broadcast(eventOf(&target.CreatedReply{TargetInfo: target.Info{TargetID: target.ID(targetID), Type: "page", URL: "about:blank"}}))
}

// WithdrawTab ends a tab for the clients, although it stays open.
func (g *Group) WithdrawTab(targetID string) {
	g.Broadcast(eventOf(&target.DestroyedReply{TargetID: target.ID(targetID)}))
	g.each(func(c *Client) {
		for id, channel := range c.channels {
			if channel.TabID == targetID {
				channel.Detach()
				delete(c.channels, id)
			}
		}
	})
}

// NoteDetached passes the browser's Target.detachedFromTarget to the client whose CDP session has ended.
func (g *Group) NoteDetached(sessionID string, event browser.Event) {
	g.each(func(c *Client) {
		if gone, held := c.channels[sessionID]; held {
			c.deliver(event)
			c.forgetLocked(gone)
		}
	})
}

func (g *Group) each(visit func(*Client)) {
	g.mu.Lock()
	defer g.mu.Unlock()
	for c := range g.clients {
		visit(c)
	}
}

func eventOf(params any) browser.Event {
	encoded, _ := json.Marshal(params) // strings and booleans
	return browser.Event{Method: browser.MethodOf(params), Params: encoded}
}
