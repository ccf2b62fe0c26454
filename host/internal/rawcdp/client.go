package rawcdp

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/mafredri/cdp/protocol/target"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/browser"
	"github.com/webhelm/webhelm/host/internal/settings"
	"github.com/webhelm/webhelm/workspace"
)

// Client makes raw calls for a session, and owns the CDP sessions that it attaches.
type Client struct {
	group    *Group
	deliver  func(browser.Event)
	lend     func(sessionID string) (Channel, bool)
	channels map[string]Channel
}

// Channel is a CDP session that a client may use.
type Channel struct {
	*browser.Channel
	// TargetID is the tab, frame or worker, and TabID the tab that holds it.
	TargetID, TabID string
	// Lent is set if the client did not attach it.
	Lent bool
	// parent is the CDP session on which Chrome attached this one by itself, if any.
	parent string
}

// Close detaches the CDP sessions that the client attached, and closes no tab.
func (c *Client) Close() {
	c.group.mu.Lock()
	defer c.group.mu.Unlock()
	c.closeLocked()
}

// Find returns a CDP session that the client may use.
func (c *Client) Find(sessionID string) (Channel, bool) {
	c.group.mu.Lock()
	channel, held := c.channels[sessionID]
	c.group.mu.Unlock()
	if held || c.lend == nil {
		return channel, held
	}
	channel, lent := c.lend(sessionID)
	channel.Lent = lent
	return channel, lent
}

// Check passes a call of the caller in ctx through the guard, and returns the params to send.
func (c *Client) Check(ctx context.Context, sessionID, method string, params json.RawMessage) (json.RawMessage, error) {
	caller, err := settings.Require(ctx)
	if err != nil {
		return nil, err
	}
	scope := workspace.Scope{
		OwnsTarget: func(id string) bool { return c.tabOf(id) != "" },
		OwnsChannel: func(id string) bool {
			_, found := c.Find(id)
			return found
		},
		CheckClose: func(targetID string) error {
			via, _ := c.Find(sessionID)
			return c.group.session.CheckClose(c.tabOf(cmp.Or(targetID, via.TabID)))
		},
		OwnsContext: c.group.session.OwnsContext,
		Hosts:       c.group.session.Hosts(),
		Gated:       c.group.session.Gated(),
		CheckURL:    func(url string) error { return c.group.session.CheckURL(ctx, url) },
	}
	if caller.Confined() {
		scope.CheckPath = caller.Path
	}
	return scope.Check(sessionID, method, params)
}

// Call checks and sends a call, and waits for its result. An empty sessionID means the browser.
func (c *Client) Call(ctx context.Context, sessionID, method string, params json.RawMessage) (json.RawMessage, error) {
	pending, err := c.send(ctx, sessionID, method, params, func(json.RawMessage, *browser.CDPError) {})
	if err != nil {
		return nil, err
	}
	var result json.RawMessage
	if err := pending.Wait(ctx, &result); err != nil {
		return nil, err
	}
	return c.hideOthers(method, result)
}

// Send is Call with a function that gets the result in order with the events around it, and must
// not block. As in Chrome, there is no reply to a call whose CDP session detaches first.
func (c *Client) Send(ctx context.Context, sessionID, method string, params json.RawMessage, reply func(json.RawMessage, error)) {
	_, err := c.send(ctx, sessionID, method, params, func(result json.RawMessage, refused *browser.CDPError) {
		if refused != nil {
			reply(nil, refused)
		} else {
			reply(c.hideOthers(method, result))
		}
	})
	if err != nil {
		reply(nil, err)
	}
}

func (c *Client) send(ctx context.Context, sessionID, method string, params json.RawMessage, then func(json.RawMessage, *browser.CDPError)) (*browser.Pending, error) {
	params, err := c.Check(ctx, sessionID, method, params)
	if err != nil {
		return nil, err
	}
	conn, err := c.group.session.Connect(ctx)
	if err != nil {
		return nil, err
	}
	named := namedIn(params)
	via, onTab := c.Find(sessionID)
	aboutOneTarget := named.TargetID != "" && strings.HasPrefix(method, "Target.")
	switch {
	case method == "Target.attachToTarget":
		return c.attach(conn, named.TargetID, params, then), nil
	case method == "Target.detachFromTarget":
		if detached, found := c.Find(named.SessionID); !found || detached.Lent {
			return nil, fault.New(fault.NotAllowed, "only a CDP session that you attached can be detached").Then("pass its sessionId")
		}
	case !onTab && !aboutOneTarget && method != "Browser.getVersion" && method != "Target.getTargets":
		return nil, fault.New(fault.NotAllowed, "%s would act on the whole browser here", method).Then("send it on a tab's CDP session")
	}
	if onTab {
		return via.SendRaw(inOwnJar(method), params, then), nil
	}
	return conn.Browser().SendRaw(method, params, then), nil
}

// inOwnJar replaces the cookie calls that may fall back on the default browser context, whichever tab they
// are sent to, with their twins that use the tab's own.
func inOwnJar(method string) string {
	switch method {
	case "Storage.getCookies":
		return "Network.getAllCookies"
	case "Storage.setCookies":
		return "Network.setCookies"
	}
	return method
}

func (c *Client) attach(conn *browser.Conn, targetID string, params json.RawMessage, then func(json.RawMessage, *browser.CDPError)) *browser.Pending {
	const method = "Target.attachToTarget"
	tabID := c.tabOf(targetID)
	return conn.Browser().SendRaw(method, params, func(result json.RawMessage, refused *browser.CDPError) {
		if refused == nil {
			attached := browser.Decode[target.AttachToTargetReply](browser.Event{Method: method, Params: result})
			c.hold(Channel{Channel: conn.Channel(string(attached.SessionID)), TargetID: targetID, TabID: tabID})
		}
		then(result, refused)
	})
}

func (c *Client) hold(channel Channel) {
	c.group.mu.Lock()
	defer c.group.mu.Unlock()
	if !c.group.clients[c] {
		channel.Detach()
		return
	}
	c.channels[channel.ID()] = channel
	browser.On(channel.Channel, func(child *target.AttachedToTargetReply) {
		c.hold(Channel{
			Channel: channel.Conn().Channel(string(child.SessionID)), TargetID: string(child.TargetInfo.TargetID),
			TabID: channel.TabID, parent: channel.ID(),
		})
	})
	browser.On(channel.Channel, func(child *target.DetachedFromTargetReply) {
		c.group.mu.Lock()
		defer c.group.mu.Unlock()
		if gone, held := c.channels[string(child.SessionID)]; held {
			c.forgetLocked(gone)
		}
	})
	channel.Listen(func(event browser.Event) {
		c.group.mu.Lock()
		defer c.group.mu.Unlock()
		if c.group.clients[c] {
			c.deliver(event)
		}
	})
}

// forgetLocked drops a CDP session and those below it, whose end Chrome does not report.
func (c *Client) forgetLocked(gone Channel) {
	gone.Forget()
	delete(c.channels, gone.ID())
	for _, channel := range c.channels {
		if channel.parent == gone.ID() {
			c.forgetLocked(channel)
		}
	}
}

func (c *Client) closeLocked() {
	delete(c.group.clients, c)
	for _, channel := range c.channels {
		channel.Detach()
	}
	clear(c.channels)
}

// tabOf returns the tab that is, or holds, a target that the client may reach, or "".
func (c *Client) tabOf(targetID string) string {
	tabID := c.group.session.TabOf(targetID)
	if tabID != "" {
		return tabID
	}
	c.group.mu.Lock()
	defer c.group.mu.Unlock()
	for _, channel := range c.channels {
		if channel.TargetID == targetID {
			return channel.TabID
		}
	}
	return ""
}

// hideOthers takes other owners' targets out of a result. The rest stays as Chrome wrote it.
func (c *Client) hideOthers(method string, result json.RawMessage) (json.RawMessage, error) {
	if method != "Target.getTargets" {
		return result, nil
	}
	listed := struct {
		TargetInfos []json.RawMessage `json:"targetInfos"`
	}{[]json.RawMessage{}}
	if err := json.Unmarshal(result, &listed); err != nil {
		return nil, err
	}
	listed.TargetInfos = slices.DeleteFunc(listed.TargetInfos, func(info json.RawMessage) bool { return c.tabOf(namedIn(info).TargetID) == "" })
	return json.Marshal(listed)
}

// ForBrowser reports whether a call that names no CDP session is one that only the browser answers.
func ForBrowser(method string, params json.RawMessage) bool {
	switch method {
	case "Browser.getVersion":
		return true
	case "Target.setAutoAttach":
		return false
	case "Target.getTargetInfo":
		return namedIn(params).TargetID != ""
	}
	return strings.HasPrefix(method, "Target.")
}

type names struct{ TargetID, SessionID string }

func namedIn(params json.RawMessage) (named names) {
	_ = json.Unmarshal(params, &named) // a value of another type names nothing, and Chrome refuses it
	return named
}
