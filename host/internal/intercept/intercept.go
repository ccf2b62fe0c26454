// Package intercept is the one owner of CDP's Fetch domain. It pauses each document
// request before it is sent, on CDP sessions that neither helpers nor raw CDP use.
package intercept

import (
	"context"
	"net/http"

	"github.com/mafredri/cdp/protocol/fetch"
	"github.com/mafredri/cdp/protocol/network"
	"github.com/mafredri/cdp/protocol/target"

	"github.com/webhelm/webhelm/host/internal/browser"
)

// Request is paused until Continue or Abort is called.
type Request struct {
	URL, FrameID string
	// LoaderID names the load that the request belongs to, if Chrome says so.
	LoaderID string

	channel *browser.Channel
	id      fetch.RequestID
}

// Continue sends the request.
func (r Request) Continue() { r.channel.Send(fetch.NewContinueRequestArgs(r.id)) }

// Abort drops the request, and leaves its page where it was.
func (r Request) Abort() {
	r.channel.Send(fetch.NewFailRequestArgs(r.id, network.ErrorReasonAborted))
}

// Tab pauses the documents of a tab and of its out-of-process frames, until the channel is
// detached. Decide runs on the connection's reader. The result is Chrome's answer for the tab itself.
func Tab(channel *browser.Channel, decide func(Request)) *browser.Pending {
	onRequest(channel, decide)
	browser.On(channel, func(attached *target.AttachedToTargetReply) {
		frame := channel.Conn().Channel(string(attached.SessionID))
		// Chrome does not report the end of a frame's CDP session when its parent's ends.
		stop := context.AfterFunc(channel.Context(), frame.Forget)
		context.AfterFunc(frame.Context(), func() { stop() })
		Tab(frame, decide)
	})
	enabled := channel.Send(pauseDocuments())
	channel.Send(holdNew("iframe"))
	channel.Send(browser.RuntimeRunIfWaitingForDebugger)
	return enabled
}

// StandIn answers the next document request of a tab with an empty page, and sends nothing to its server.
// It lasts until the channel is detached. It begins once the result has come.
func StandIn(channel *browser.Channel, headers []fetch.HeaderEntry) *browser.Pending {
	headers = append([]fetch.HeaderEntry{{Name: "Content-Type", Value: "text/html; charset=utf-8"}, {Name: "Cache-Control", Value: "no-store"}}, headers...)
	answered := false
	onRequest(channel, func(request Request) {
		if answered {
			request.Continue()
			return
		}
		answered = true
		// The icon keeps Chrome from asking the server for one.
		const empty = `<!doctype html><link rel=icon href="data:,">`
		channel.Send(fetch.NewFulfillRequestArgs(request.id, http.StatusOK).SetResponseHeaders(headers).SetBody([]byte(empty)))
	})
	return channel.Send(pauseDocuments())
}

// Skip lets a tab that Chrome holds go on, with nothing intercepted.
func Skip(held *browser.Channel) {
	held.Send(browser.RuntimeRunIfWaitingForDebugger)
	held.Detach()
}

// Browser holds each new tab, and pauses the documents of all tabs, while it is enabled.
// It is not safe for concurrent use.
type Browser struct {
	root    *browser.Channel
	enabled []*browser.Pending
}

// NewBrowser starts disabled. OnTab must pass the held tab's channel to Tab or to Skip.
// Both functions run on the connection's reader.
func NewBrowser(conn *browser.Conn, onTab func(*browser.Channel, target.Info), decide func(Request)) *Browser {
	root := conn.Browser()
	onRequest(root, decide)
	browser.On(root, func(attached *target.AttachedToTargetReply) {
		if attached.WaitingForDebugger {
			onTab(conn.Channel(string(attached.SessionID)), attached.TargetInfo)
		}
	})
	return &Browser{root: root}
}

// Enable may be called again. It returns the calls that must succeed before anything relies on it.
func (b *Browser) Enable() []*browser.Pending {
	if b.enabled == nil {
		b.enabled = []*browser.Pending{b.root.Send(holdNew("page")), b.root.Send(pauseDocuments())}
	}
	return b.enabled
}

// Disable lets tabs and requests pass again.
func (b *Browser) Disable() {
	if b.enabled != nil {
		b.enabled = nil
		b.root.Send(target.NewSetAutoAttachArgs(false, false).SetFlatten(true))
		b.root.Send(browser.FetchDisable)
	}
}

func onRequest(channel *browser.Channel, decide func(Request)) {
	browser.On(channel, func(paused *fetch.RequestPausedReply) {
		request := Request{URL: paused.Request.URL, FrameID: string(paused.FrameID), channel: channel, id: paused.RequestID}
		if paused.NetworkID != nil {
			request.LoaderID = string(*paused.NetworkID)
		}
		decide(request)
	})
}

func pauseDocuments() *fetch.EnableArgs {
	return fetch.NewEnableArgs().SetPatterns([]fetch.RequestPattern{{ResourceType: new(network.ResourceTypeDocument)}})
}

func holdNew(targetType string) *target.SetAutoAttachArgs {
	return target.NewSetAutoAttachArgs(true, true).SetFlatten(true).SetFilter(target.Filter{{Type: &targetType}})
}
