package page

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/browser"
)

// Bounds on what a tab remembers. The oldest entries go first.
const (
	maxRequests  = 1000
	maxMessages  = 1000
	maxEntryText = 4000
)

// Request is one that the tab made.
type Request struct {
	Method string `json:"method"`
	URL    string `json:"url"`
	Type   string `json:"type"`
	Status int    `json:"status,omitempty"`
	Error  string `json:"error,omitempty"`
	// Pending is true until the whole response has arrived.
	Pending bool `json:"pending,omitempty"`

	id, loader, frame, channel string
}

type networkLog struct {
	requests     []*Request
	lastActivity time.Time
}

func (n *networkLog) find(id string) *Request {
	for _, request := range slices.Backward(n.requests) {
		if request.id == id {
			return request
		}
	}
	return nil
}

// abandon ends requests whose end Chrome will not report.
func (n *networkLog) abandon(which func(*Request) bool) {
	for _, request := range n.requests {
		if request.Pending && which(request) {
			request.Pending = false
		}
	}
}

func (n *networkLog) leavePage(loader string) {
	n.abandon(func(r *Request) bool { return r.loader != loader })
}

func (n *networkLog) forget(channel string) {
	n.abandon(func(r *Request) bool { return r.channel == channel })
}

// handOver ends the request for a frame or a worker that goes on in a process of its own.
func (n *networkLog) handOver(targetID string) {
	n.abandon(func(r *Request) bool { return r.frame == targetID || r.id == targetID })
}

func (n *networkLog) busy() bool {
	return slices.ContainsFunc(n.requests, func(r *Request) bool {
		return r.Pending && r.Type != "EventSource" && r.Type != "Media" && r.Type != "Ping"
	})
}

func (t *Tab) trackNetwork(event browser.Event) {
	switch event.Method {
	case "Network.requestWillBeSent", "Network.responseReceived", "Network.loadingFinished", "Network.loadingFailed":
	default:
		return
	}
	about := decode[struct {
		RequestID, LoaderID, FrameID, Type, ErrorText string
		Request                                       struct{ Method, URL string }
		Response, RedirectResponse                    struct{ Status int }
	}](event.Params)
	t.update(func() {
		t.network.lastActivity = time.Now()
		if request := t.network.find(about.RequestID); request != nil {
			request.Status = max(request.Status, about.Response.Status, about.RedirectResponse.Status)
			request.Pending = request.Pending && event.Method == "Network.responseReceived"
			request.Error = about.ErrorText
		}
		if event.Method == "Network.requestWillBeSent" && !strings.HasPrefix(about.Request.URL, "data:") {
			t.network.requests = bounded(t.network.requests, maxRequests, &Request{
				Method: about.Request.Method, URL: shorten(about.Request.URL), Type: about.Type, Pending: true,
				id: about.RequestID, loader: about.LoaderID, frame: about.FrameID, channel: event.SessionID,
			})
		}
		if status := about.Response.Status; about.Type == "Document" && about.FrameID == t.id && status != 0 {
			t.after.downloadAsked = status != http.StatusNoContent && status != http.StatusResetContent // unless it commits
		}
		// Chrome before 133 does not announce that a navigation has started.
		if about.Type == "Document" && about.FrameID == t.id && about.Request.URL != "" && t.load.asked != "" {
			t.load.started = true
		}
	})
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
func (t *Tab) Requests() []Request {
	t.mu.Lock()
	defer t.mu.Unlock()
	requests := make([]Request, len(t.network.requests))
	for i, request := range t.network.requests {
		requests[i] = *request
	}
	return requests
}

// WaitForNetworkIdle waits until no request has been under way for quiet, counted from the call.
func (t *Tab) WaitForNetworkIdle(ctx context.Context, quiet, timeout time.Duration) error {
	return t.read(ctx, timeout, func(ctx context.Context) error {
		patience, cancel := context.WithTimeout(ctx, timeout)
		defer cancel()
		for patience.Err() == nil {
			var since time.Time
			if t.await(patience, func() bool { since = t.network.lastActivity; return !t.network.busy() }) != nil {
				break
			}
			spell, endSpell := context.WithTimeout(patience, quiet)
			err := t.await(spell, func() bool { return t.network.lastActivity != since })
			endSpell()
			if errors.Is(err, context.DeadlineExceeded) && patience.Err() == nil {
				return nil
			}
		}
		return fault.New(fault.Timeout, "the network was not idle within %s", timeout)
	})
}
