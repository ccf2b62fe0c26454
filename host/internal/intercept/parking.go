package intercept

import (
	"cmp"
	"maps"
	"net/http"
	"slices"
	"sync"

	"github.com/mafredri/cdp/protocol/fetch"
	"github.com/mafredri/cdp/protocol/network"

	"github.com/webhelm/webhelm/host/internal/browser"
	"github.com/webhelm/webhelm/host/internal/write"
	"github.com/webhelm/webhelm/internal/bounded"
)

const (
	// deadEnd has a port to which Chrome refuses to connect.
	deadEnd = "http://127.0.0.1:1/"
	// directHeader tells the shim that a response had no redirect but webhelm's own.
	directHeader = "Webhelm-Direct"
)

// needsParking is true unless a pipe's own CDP session stands behind all others, and outlasts the daemon.
func needsParking(conn *browser.Conn) bool { return conn.Lasting() == conn.Browser() }

// parking holds requests in a personal or remote browser, where Chrome may let go at any moment, and
// would then send what is paused. So a held request is sent to a dead end, and its failure is paused in its
// place. To send it after all, that failure is replaced with a 307 to its own address.
type parking struct {
	channel *browser.Channel

	mu sync.Mutex
	// byID has each request by the hop that Chrome will pause next.
	byID map[fetch.RequestID]*parked
	// resent has the latest hops that stood for a held request. A redirect from one is a redirect from that request.
	resent []hop
}

type hop struct{ id, standsFor fetch.RequestID }

const maxResent = 32

// parked is a control. The parking's lock guards it.
type parked struct {
	lot   *parking
	event *fetch.RequestPausedReply
	// held is set once it is on its way to the dead end, and arrived when its failure is paused. Then waits for that.
	held, arrived bool
	then          func()
	// redirected is set once it has been told to go on.
	redirected bool
	// failed is called if it ends before it has.
	failed func()
}

// adopt makes a request one that is parked when it is held.
func (p *parking) adopt(request *Request, event *fetch.RequestPausedReply) {
	p.mu.Lock()
	defer p.mu.Unlock()
	request.control = &parked{lot: p, event: event}
	if at := slices.IndexFunc(p.resent, func(h hop) bool { return string(h.id) == request.RedirectOf }); at >= 0 {
		request.RedirectOf = string(p.resent[at].standsFor)
	}
}

func (r *parked) plain() paused { return paused{r.lot.channel, r.event.RequestID} }

func (r *parked) Hold() {
	r.lot.mu.Lock()
	defer r.lot.mu.Unlock()
	if r.lot.byID == nil {
		r.lot.byID = map[fetch.RequestID]*parked{}
	}
	r.held, r.lot.byID[r.event.RequestID] = true, r
	r.lot.channel.Send(fetch.NewContinueRequestArgs(r.event.RequestID).SetURL(deadEnd).SetInterceptResponse(true))
}

func (r *parked) Abort() {
	r.answer(r.plain().Abort, func() {
		delete(r.lot.byID, r.event.RequestID)
		r.plain().Abort()
	})
}

func (r *parked) Continue(failed func()) {
	r.answer(func() { r.plain().Continue(failed) }, func() {
		headers := []fetch.HeaderEntry{{Name: "Location", Value: r.event.Request.URL}, {Name: "Cache-Control", Value: "no-store"}}
		if origin := r.header("Origin"); origin != "" {
			headers = append(headers, fetch.HeaderEntry{Name: "Access-Control-Allow-Origin", Value: origin}, fetch.HeaderEntry{Name: "Access-Control-Allow-Credentials", Value: "true"})
		}
		r.redirected = true
		redirect := fetch.NewFulfillRequestArgs(r.event.RequestID, http.StatusTemporaryRedirect).SetResponsePhrase(write.ResendPhrase)
		sendOr(r.lot.channel, redirect.SetResponseHeaders(headers).SetBody([]byte(" ")), failed)
		r.failed = failed
	})
}

func (r *parked) answer(unheld, onArrival func()) {
	r.lot.mu.Lock()
	defer r.lot.mu.Unlock()
	switch {
	case !r.held:
		unheld()
	case r.arrived:
		onArrival()
	default:
		r.then = onArrival
	}
}

func (r *parked) header(name string) string {
	return requestOf(r.lot.channel, r.event).Headers.Get(name)
}

// claim answers the later pauses of a held request.
func (p *parking) claim(event *fetch.RequestPausedReply) (claimed bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	r, earlier := p.byID[event.RequestID], p.byID[browser.OrZero(event.RedirectedRequestID)]
	switch {
	case r != nil && !r.redirected:
		if r.arrived = true; r.then != nil {
			r.then()
		}
	case r != nil:
		delete(p.byID, event.RequestID)
		p.markIfDirect(event)
	case earlier != nil:
		delete(p.byID, earlier.event.RequestID)
		p.resend(earlier, event.RequestID)
	case event.Request.URL == deadEnd: // a CDP session before this one is parking it
		p.channel.Send(fetch.NewContinueRequestArgs(event.RequestID))
	default:
		return false
	}
	return true
}

// resend restores the headers, since the way by the dead end has cost the request its Origin.
func (p *parking) resend(r *parked, id fetch.RequestID) {
	given, _ := r.event.Request.Headers.Map() // then it had none
	var headers []fetch.HeaderEntry
	for _, name := range slices.Sorted(maps.Keys(given)) {
		headers = append(headers, fetch.HeaderEntry{Name: name, Value: given[name]})
	}
	r.failed = nil
	p.resent = bounded.Append(p.resent, maxResent, hop{id, r.event.RequestID})
	args := fetch.NewContinueRequestArgs(id).SetHeaders(headers)
	if r.event.ResourceType != network.ResourceTypeDocument {
		p.byID[id] = r
		args.SetInterceptResponse(true)
	}
	p.channel.Send(args)
}

func (p *parking) markIfDirect(event *fetch.RequestPausedReply) {
	status := browser.OrZero(event.ResponseStatusCode)
	if status == 0 || status/100 == 3 {
		p.channel.Send(fetch.NewContinueRequestArgs(event.RequestID))
		return
	}
	headers := append(event.ResponseHeaders, fetch.HeaderEntry{Name: directHeader, Value: "1"}, fetch.HeaderEntry{Name: "Access-Control-Expose-Headers", Value: directHeader})
	phrase := cmp.Or(browser.OrZero(event.ResponseStatusText), http.StatusText(status), "OK")
	p.channel.Send(fetch.NewContinueResponseArgs(event.RequestID).SetResponseCode(status).SetResponsePhrase(phrase).SetResponseHeaders(headers))
}

// forget drops a request that has failed.
func (p *parking) forget(networkID network.RequestID) {
	var failed func()
	p.mu.Lock()
	for id, r := range p.byID {
		if browser.OrZero(r.event.NetworkID) == networkID {
			failed = r.failed
			delete(p.byID, id)
		}
	}
	p.mu.Unlock()
	if failed != nil {
		failed()
	}
}
