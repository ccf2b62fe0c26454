package tab

import (
	"hash/fnv"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/mafredri/cdp/protocol/network"

	"github.com/webhelm/webhelm/host/internal/browser"
	"github.com/webhelm/webhelm/host/internal/write"
	"github.com/webhelm/webhelm/internal/bounded"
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
	// Held is true while it waits for the person's yes. Gated says that the gate has seen it.
	Held  bool `json:"held,omitempty"`
	Gated bool `json:"-"`

	chromeID network.RequestID
	loader   string
	channel  *browser.Channel
	Timing   `json:"-"`
	// Version is a stored PDF's ETag or date.
	Version string `json:"-"`
	// multiplexed is true for an answer over HTTP/2 or 3, which needs no connection of its own.
	multiplexed bool
	// bytesLeft is what a sized answer has yet to bring, counted as it travels.
	bytesLeft  int
	compressed bool
	// body is what was sent, if the tab kept it.
	body                string
	hasBody, redirected bool
}

// Timing is what a wait needs to know of a request.
type Timing struct {
	Began, Changed, Ended time.Time
	FrameID               string
	// Signature is equal for requests that differ at most in a time or a random number.
	Signature uint64
	// Streams is true for an answer that is sent as events.
	Streams bool
	// Sized is true for an answer that gave its length, and so was complete when it began.
	Sized bool
	// Parts counts the pieces of the answer that have come.
	Parts int
	// Whole is true once all the bytes of a sized answer have come. Chrome may report no end until the page reads them.
	Whole bool
	// Messages are a WebSocket's latest, oldest first. The slice is replaced, never changed.
	Messages []Message
}

type networkState struct {
	requests     []*Request
	LastActivity time.Time
	lastID       int
	// gated is by Chrome's id.
	gated      map[string]passage
	challenges []challengeHeader
}

// Network remembers the latest requests of a tab and its frames.
type Network struct{ guarded[networkState] }

func newNetwork(changes *signal) *Network {
	log := &Network{}
	log.changes = changes
	return log
}

func (n *Network) listen(channel *browser.Channel) {
	browser.On(channel, func(event *network.RequestWillBeSentReply) { n.begin(channel, event) })
	browser.On(channel, func(event *network.ResponseReceivedReply) {
		n.change(event.RequestID, func(request *Request) {
			request.Status, request.Streams = event.Response.Status, event.Response.MimeType == "text/event-stream"
			request.multiplexed = slices.Contains([]string{"h2", "h3"}, browser.OrZero(event.Response.Protocol))
			request.Version = versionOf(event.Response)
			request.expect(event.Response)
		})
	})
	browser.On(channel, func(event *network.DataReceivedReply) {
		n.change(event.RequestID, func(request *Request) { request.receive(event) })
	})
	browser.On(channel, func(event *network.LoadingFinishedReply) {
		n.change(event.RequestID, func(request *Request) { request.end("") })
	})
	browser.On(channel, func(event *network.LoadingFailedReply) {
		n.change(event.RequestID, func(request *Request) { request.end(event.ErrorText) })
	})
	n.listenToSockets(channel)
	channel.Listen(n.hearChallenge)
}

func (n *Network) begin(channel *browser.Channel, event *network.RequestWillBeSentReply) {
	n.Update(func(state *networkState) {
		state.LastActivity = time.Now()
		// Each hop of a redirect has an entry of its own, under one id.
		if earlier := state.find(event.RequestID); earlier != nil {
			if browser.OrZero(event.RedirectResponse).StatusText == write.ResendPhrase {
				return
			}
			earlier.Pending, earlier.Status = false, max(earlier.Status, browser.OrZero(event.RedirectResponse).Status)
			earlier.redirected = true
		}
		if strings.HasPrefix(event.Request.URL, "data:") {
			return
		}
		state.lastID++
		// Chrome reports the end of a worker's script only to that worker, and a shared one is never attached.
		forWorker := event.LoaderID == "" && event.Type == network.ResourceTypeScript
		passed, gated := state.gated[string(event.RequestID)]
		state.requests = bounded.Append(state.requests, maxRequests, &Request{
			ID: state.lastID, body: keptBody(event.Request), hasBody: browser.OrZero(event.Request.HasPostData),
			Method: event.Request.Method, URL: shorten(event.Request.URL), Type: string(event.Type), Pending: !forWorker,
			Gated: gated, Held: passed.held, chromeID: event.RequestID, loader: string(event.LoaderID), channel: channel,
			Timing: Timing{Began: time.Now(), FrameID: string(browser.OrZero(event.FrameID)), Signature: signatureOf(event.Request)},
		})
	})
}

func (n *Network) change(id network.RequestID, change func(*Request)) {
	n.Update(func(state *networkState) {
		state.LastActivity = time.Now()
		if request := state.find(id); request != nil {
			request.Changed = time.Now()
			change(request)
		}
	})
}

func (state *networkState) find(id network.RequestID) *Request {
	for _, request := range slices.Backward(state.requests) {
		if request.chromeID == id {
			return request
		}
	}
	return nil
}

// OfLoad returns the request for a document, which is empty if it is not known.
func (n *Network) OfLoad(loaderID string) (request Request) {
	n.withLock(func(state *networkState) { request = browser.OrZero(state.find(network.RequestID(loaderID))) })
	return request
}

// abandon ends requests whose end Chrome will not report.
func (n *Network) abandon(which func(*Request) bool) {
	n.Update(func(state *networkState) {
		for _, request := range state.requests {
			if request.Pending && which(request) {
				request.Pending, request.Held = false, false
			}
		}
	})
}

func (n *Network) leavePage(loader string) {
	n.abandon(func(r *Request) bool { return r.loader != loader })
}

func (n *Network) forget(sessionID string) {
	n.abandon(func(r *Request) bool { return r.channel.ID() == sessionID })
}

// handOver ends the request for a frame or a worker that goes on in a process of its own.
func (n *Network) handOver(targetID string) {
	n.abandon(func(r *Request) bool { return r.FrameID == targetID || string(r.chromeID) == targetID })
}

// Matching returns copies of some requests, oldest first.
func (n *Network) Matching(wanted func(*Request) bool) []Request {
	found := []Request{}
	n.withLock(func(state *networkState) {
		for _, request := range state.requests {
			if wanted(request) {
				found = append(found, *request)
			}
		}
	})
	return found
}

func (r *Request) end(failure string) {
	r.Pending, r.Held, r.Error, r.Ended = false, false, failure, time.Now()
}

// Matters is true for data and code, and false for what only decorates a page.
func (r *Request) Matters() bool {
	return slices.Contains([]string{"Fetch", "XHR", "Document", "Script", "Stylesheet", "EventSource", "WebSocket"}, r.Type)
}

// Failed leaves out a request that the page gave up itself, and a socket or a stream that broke after it had opened.
func (r *Request) Failed() bool {
	opened := r.Status == http.StatusSwitchingProtocols || r.Type == "EventSource" && r.Status != 0
	return r.Matters() && (r.Status >= http.StatusBadRequest || r.Error != "" && r.Error != "net::ERR_ABORTED" && !opened)
}

// expect notes how long the answer will be.
func (r *Request) expect(response network.Response) {
	given, _ := response.Headers.Map() // then the length is unknown
	headers := http.Header{}
	for name, value := range given {
		headers.Set(name, value)
	}
	length, err := strconv.Atoi(headers.Get("Content-Length"))
	r.Sized, r.bytesLeft, r.compressed = err == nil, length, headers.Get("Content-Encoding") != ""
	r.Whole = r.Sized && length == 0 || response.Status == http.StatusNoContent
}

func (r *Request) receive(part *network.DataReceivedReply) {
	r.Parts++
	if r.compressed {
		r.bytesLeft -= part.EncodedDataLength
	} else {
		r.bytesLeft -= part.DataLength
	}
	r.Whole = r.Sized && r.bytesLeft <= 0
}

// Awaited is false for streams, which never end.
func (r *Request) Awaited() bool {
	return r.Pending && !r.Held && !r.Whole && r.Type != "EventSource" && !r.IsSocket() && r.Type != "Media" && r.Type != "Ping"
}

func shorten(text string) string {
	if len(text) <= maxEntryText {
		return text
	}
	return strings.ToValidUTF8(text[:maxEntryText], "") + "…"
}

var longNumber = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\d{6,}`) })

func signatureOf(request network.Request) uint64 {
	hash := fnv.New64a()
	_, _ = io.WriteString(hash, longNumber().ReplaceAllString(shorten(request.Method+request.URL+keptBody(request)), "")) // a hash takes any text
	return hash.Sum64()
}

// Path is the method and the address without its query.
func (r *Request) Path() string {
	address, _, _ := strings.Cut(r.URL, "?")
	return r.Method + " " + address
}
