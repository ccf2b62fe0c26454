package page

import (
	"bytes"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/mafredri/cdp/protocol/network"

	"github.com/webhelm/webhelm/host/internal/browser"
	"github.com/webhelm/webhelm/host/internal/redact"
)

// Bounds on what a tab remembers. The oldest entries go first.
const (
	maxRequests  = 1000
	maxMessages  = 1000
	maxEntryText = 4000
)

// Request is one that the tab made.
type Request struct {
	// ID counts the tab's requests from 1.
	ID     int    `json:"id"`
	Method string `json:"method"`
	URL    string `json:"url"`
	Type   string `json:"type"`
	Status int    `json:"status,omitempty"`
	Error  string `json:"error,omitempty"`
	// Pending is true until the whole response has arrived.
	Pending bool `json:"pending,omitempty"`

	id                    network.RequestID
	loader, frame         string
	channel               *browser.Channel
	began, changed, ended time.Time
	signature             uint64
	// streams is true for an answer that is not meant to end.
	streams bool
	// sized is true for an answer that gave its length, and so was complete when it began.
	sized bool
	// multiplexed is true for an answer over HTTP/2 or 3, which holds no connection of its own.
	multiplexed bool
	// body is what was sent, if the tab kept it.
	body                string
	hasBody, redirected bool
}

type networkState struct {
	requests     []*Request
	lastActivity time.Time
	lastID       int
	// passwords are the latest texts that went into password fields, to be left out of bodies.
	passwords []string
	// typing is what has gone into a password field so far, perhaps a key at a time.
	typing string
}

// networkLog remembers the latest requests of a tab and its frames.
type networkLog struct{ guarded[networkState] }

func newNetworkLog(changes *signal) *networkLog {
	log := &networkLog{}
	log.changes = changes
	return log
}

func (n *networkLog) listen(channel *browser.Channel) {
	browser.On(channel, func(event *network.RequestWillBeSentReply) { n.begin(channel, event) })
	browser.On(channel, func(event *network.ResponseReceivedReply) {
		n.change(event.RequestID, func(request *Request) {
			request.Status, request.streams = event.Response.Status, event.Response.MimeType == "text/event-stream"
			request.multiplexed = slices.Contains([]string{"h2", "h3"}, orZero(event.Response.Protocol))
			request.sized = bytes.Contains(bytes.ToLower(event.Response.Headers), []byte(`"content-length"`))
		})
	})
	browser.On(channel, func(event *network.DataReceivedReply) { n.change(event.RequestID, func(*Request) {}) })
	browser.On(channel, func(event *network.LoadingFinishedReply) {
		n.change(event.RequestID, func(request *Request) { request.end("") })
	})
	browser.On(channel, func(event *network.LoadingFailedReply) {
		n.change(event.RequestID, func(request *Request) { request.end(event.ErrorText) })
	})
}

func (n *networkLog) begin(channel *browser.Channel, event *network.RequestWillBeSentReply) {
	n.update(func(state *networkState) {
		state.lastActivity = time.Now()
		// Each hop of a redirect has an entry of its own, under one id.
		if earlier := state.find(event.RequestID); earlier != nil {
			earlier.Pending, earlier.Status = false, max(earlier.Status, orZero(event.RedirectResponse).Status)
			earlier.redirected = true
		}
		if strings.HasPrefix(event.Request.URL, "data:") {
			return
		}
		state.lastID++
		state.requests = bounded(state.requests, maxRequests, &Request{
			ID: state.lastID, body: keptBody(event.Request), hasBody: orZero(event.Request.HasPostData),
			Method: event.Request.Method, URL: shorten(event.Request.URL), Type: string(event.Type), Pending: true,
			id: event.RequestID, loader: string(event.LoaderID), frame: string(orZero(event.FrameID)), channel: channel, began: time.Now(), signature: signatureOf(event.Request),
		})
	})
}

func (n *networkLog) change(id network.RequestID, change func(*Request)) {
	n.update(func(state *networkState) {
		state.lastActivity = time.Now()
		if request := state.find(id); request != nil {
			request.changed = time.Now()
			change(request)
		}
	})
}

// noteTyped remembers text that goes into a password field. With adds, it follows what was typed there before.
func (n *networkLog) noteTyped(text string, secret, adds bool) {
	n.read(func(state *networkState) {
		if !secret || !adds || len(state.typing) > maxEntryText {
			state.typing = ""
		}
		if !secret || text == "" {
			return
		}
		state.typing += text
		if len(text) > 1 && text != state.typing { // it may be the first text of another field
			state.passwords = bounded(state.passwords, maxTypedPasswords, text)
		}
		if last := len(state.passwords) - 1; len(text) == 1 && last >= 0 && state.passwords[last]+text == state.typing {
			state.passwords = state.passwords[:last]
		}
		state.passwords = bounded(state.passwords, maxTypedPasswords, state.typing)
	})
}

func (n *networkLog) typedPasswords() (passwords redact.Passwords) {
	n.read(func(state *networkState) { passwords = slices.Clone(state.passwords) })
	return passwords
}

func (state *networkState) find(id network.RequestID) *Request {
	for _, request := range slices.Backward(state.requests) {
		if request.id == id {
			return request
		}
	}
	return nil
}

// ofLoad returns the request for a document, which is empty if it is not known.
func (n *networkLog) ofLoad(loaderID string) (request Request) {
	n.read(func(state *networkState) { request = orZero(state.find(network.RequestID(loaderID))) })
	return request
}

// abandon ends requests whose end Chrome will not report.
func (n *networkLog) abandon(which func(*Request) bool) {
	n.update(func(state *networkState) {
		for _, request := range state.requests {
			if request.Pending && which(request) {
				request.Pending = false
			}
		}
	})
}

func (n *networkLog) leavePage(loader string) {
	n.abandon(func(r *Request) bool { return r.loader != loader })
}

func (n *networkLog) forget(sessionID string) {
	n.abandon(func(r *Request) bool { return r.channel.ID() == sessionID })
}

// handOver ends the request for a frame or a worker that goes on in a process of its own.
func (n *networkLog) handOver(targetID string) {
	n.abandon(func(r *Request) bool { return r.frame == targetID || string(r.id) == targetID })
}

// matching returns copies of some requests, oldest first.
func (n *networkLog) matching(wanted func(*Request) bool) []Request {
	found := []Request{}
	n.read(func(state *networkState) {
		for _, request := range state.requests {
			if wanted(request) {
				found = append(found, *request)
			}
		}
	})
	return found
}

func (r *Request) end(failure string) { r.Pending, r.Error, r.ended = false, failure, time.Now() }

// matters is true for data and code, and false for what only decorates a page.
func (r *Request) matters() bool {
	return slices.Contains([]string{"Fetch", "XHR", "Document", "Script", "Stylesheet"}, r.Type)
}

// failed leaves out a request that the page gave up itself.
func (r *Request) failed() bool {
	return r.matters() && (r.Status >= http.StatusBadRequest || r.Error != "" && r.Error != "net::ERR_ABORTED")
}

// awaited is false for streams, which never end.
func (r *Request) awaited() bool {
	return r.Pending && r.Type != "EventSource" && r.Type != "Media" && r.Type != "Ping"
}

func bounded[T any](list []T, limit int, item T) []T {
	if len(list) >= limit {
		list = slices.Delete(list, 0, 1)
	}
	return append(list, item)
}

func shorten(text string) string {
	if len(text) <= maxEntryText {
		return text
	}
	return strings.ToValidUTF8(text[:maxEntryText], "") + "…"
}

// Requests returns the latest requests, oldest first.
func (r Reader) Requests() []Request {
	requests, passwords := r.tab.network.matching(func(*Request) bool { return true }), r.tab.network.typedPasswords()
	for i := range requests {
		requests[i].URL = passwords.Scrub(requests[i].URL)
	}
	return requests
}
