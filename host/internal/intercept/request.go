// Package intercept is the one owner of CDP's Fetch domain. It pauses requests before they are
// sent, on CDP sessions that neither helpers nor raw CDP use.
package intercept

import (
	"github.com/mafredri/cdp/protocol/fetch"
	"github.com/mafredri/cdp/protocol/network"

	"github.com/webhelm/webhelm/host/internal/browser"
	"github.com/webhelm/webhelm/host/internal/write"
)

// Reach is how much is paused. Each takes in the one before it.
type Reach int

// Writes are all requests but those for images, scripts and the like, which are always a GET.
const (
	Nothing Reach = iota
	Documents
	Writes
)

func (r Reach) pause(channel *browser.Channel) *browser.Pending { return r.enable(channel, false) }

// enable sends the patterns even if there are none. The library would leave them out, which means every request.
func (r Reach) enable(channel *browser.Channel, answersChallenges bool) *browser.Pending {
	patterns := []fetch.RequestPattern{}
	types := map[Reach][]network.ResourceType{Documents: {"Document"}, Writes: {"Document", "XHR", "Ping", "CSPViolationReport"}}
	for _, resourceType := range types[r] {
		patterns = append(patterns, fetch.RequestPattern{ResourceType: &resourceType})
	}
	return channel.SendRaw(browser.MethodOf(&fetch.EnableArgs{}), map[string]any{"patterns": patterns, "handleAuthRequests": answersChallenges}, nil)
}

// Request is paused until Continue or Abort is called. It may also be a WebSocket's message.
type Request struct {
	write.Request
	// ID names one hop, and RedirectOf the hop before it, if any.
	ID, RedirectOf string
	FrameID        string
	// NetworkID is the request's id in the Network domain, if it has one. That of a document names its load.
	NetworkID string
	// Worker is the address of the service worker that made it, or "".
	Worker string

	channel *browser.Channel
	control
}

// control answers for one request. Its functions do not block.
type control interface {
	// Continue sends the request. It calls failed if the page has given it up.
	Continue(failed func())
	// Hold says that the answer will take a while.
	Hold()
	// Abort drops the request, and leaves its page where it was.
	Abort()
}

type paused struct {
	channel *browser.Channel
	id      fetch.RequestID
}

func (p paused) Continue(failed func()) {
	sendOr(p.channel, fetch.NewContinueRequestArgs(p.id), failed)
}

func (paused) Hold() {}

func (p paused) Abort() { p.channel.Send(fetch.NewFailRequestArgs(p.id, network.ErrorReasonAborted)) }

func sendOr(channel *browser.Channel, args any, failed func()) {
	browser.Then(channel, args, func(_ *struct{}, err error) {
		if err != nil && failed != nil {
			failed()
		}
	})
}

func requestOf(channel *browser.Channel, event *fetch.RequestPausedReply) Request {
	return Request{
		Request: write.Of(event.Request, event.ResourceType), ID: string(event.RequestID), RedirectOf: string(browser.OrZero(event.RedirectedRequestID)),
		FrameID: string(event.FrameID), NetworkID: string(browser.OrZero(event.NetworkID)), channel: channel, control: paused{channel, event.RequestID},
	}
}
