package shim

import (
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"sync"

	cdppage "github.com/mafredri/cdp/protocol/page"
	"github.com/mafredri/cdp/protocol/runtime"

	"github.com/webhelm/webhelm/host/internal/page/tab"
	"github.com/webhelm/webhelm/internal/plainjson"
)

//go:embed relay.bundle.js
var relayBundle string

// maxLoads bounds the loads that wait their turn in one relay. A page that asks for more loses them.
const maxLoads = 8

// Relays are the relays of which a tab is one end. They outlast its attachments. The zero value has none.
type Relays struct {
	mu sync.Mutex
	// shims are those of the latest attachment.
	shims *Set
	byID  map[string]*Popup
	// toOpener is set if the tab is itself a relayed popup.
	toOpener *Popup
	// standIn is the unique id of the latest empty document that the host has given the tab. The other end must not
	// take it for a page of its own origin. While one is on its way, standingIn is true.
	standIn    string
	standingIn bool
}

// Popup relays between a tab that the host has opened and the page that asked for it, in place of Chrome's
// `window.opener`. Both pages are untrusted, so origins are checked here, by what Chrome says of each document.
type Popup struct {
	// Loads are those that one end asks of the other.
	Loads <-chan Load
	// Ended is done once a page has closed the popup, or End was called.
	Ended context.Context

	id     string
	loads  chan Load
	end    context.CancelFunc
	opener *Relays

	mu    sync.Mutex
	popup *Relays
	// disowned is set if the popup's `opener` is null, and severed if the opener has lost hold of it too.
	disowned, severed bool
}

// Load is a request that must come from the origin of the page that asks, as a new tab's does.
type Load struct {
	*NewTab
	InOpener bool
}

// message is Message in js/peer.js.
type message struct {
	ID           string          `json:"id,omitempty"`
	Kind         string          `json:"kind"`
	TargetOrigin string          `json:"targetOrigin,omitempty"`
	Origin       string          `json:"origin,omitempty"`
	Body         json.RawMessage `json:"body,omitempty"`
}

func (r *Relays) newPopup(id string, keepsOpener bool) *Popup {
	p := &Popup{id: id, opener: r, loads: make(chan Load, maxLoads), disowned: !keepsOpener}
	p.Loads = p.loads
	p.Ended, p.end = context.WithCancel(context.Background())
	r.add(p)
	return p
}

func (r *Relays) add(p *Popup) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.byID == nil {
		r.byID = map[string]*Popup{}
	}
	r.byID[p.id] = p
}

// InUse reports whether a page would miss the tab's attachment.
func (r *Relays) InUse() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return len(r.byID) > 0
}

// StandIn runs load, which gives the tab an empty document, and keeps that document out of the tab's relays.
func (r *Relays) StandIn(load func() error) error {
	r.mu.Lock()
	r.standingIn = true
	r.mu.Unlock()
	err := load()
	doc, _ := r.document()
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.standingIn = false; err == nil {
		r.standIn = doc.unique
	}
	return err
}

// document returns the tab's top document, and whether that is one of its pages.
func (r *Relays) document() (doc sender, isPage bool) {
	if r == nil {
		return sender{}, false
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.shims == nil || r.shims.top.Load() == nil {
		return sender{}, false
	}
	doc = *r.shims.top.Load()
	return doc, !r.standingIn && doc.unique != r.standIn
}

// attach moves the relays to a new attachment of the tab.
func (r *Relays) attach(s *Set) {
	r.mu.Lock()
	r.shims = s
	toOpener, inUse := r.toOpener, len(r.byID) > 0
	r.mu.Unlock()
	if inUse {
		s.tab.Channel().Send(runtime.NewAddBindingArgs(binding))
	}
	if toOpener != nil {
		toOpener.giveOpener(s)
	}
}

// Join makes a tab the popup. It must be attached, and have no page yet.
func (p *Popup) Join(r *Relays) {
	p.mu.Lock()
	p.popup = r
	p.mu.Unlock()
	r.add(p)
	r.mu.Lock()
	r.toOpener = p
	shims := r.shims
	r.mu.Unlock()
	p.giveOpener(shims)
}

// giveOpener sets `opener` in the popup's present document and its later ones. The last call counts.
func (p *Popup) giveOpener(s *Set) {
	p.mu.Lock()
	given := map[string]any{"binding": binding, "id": p.id, "keepsOpener": !p.disowned}
	p.mu.Unlock()
	s.tab.Channel().Send(runtime.NewAddBindingArgs(binding))
	s.tab.Channel().Send(cdppage.NewAddScriptToEvaluateOnNewDocumentArgs(relayCall("giveOpener", given)).SetRunImmediately(true))
}

func relayCall(function string, argument any) string {
	// As a literal, a page's JSON could set a prototype.
	return fmt.Sprintf("try{(%s)().%s(JSON.parse(%s))}catch{}", relayBundle, function, plainjson.Must(string(plainjson.Must(argument))))
}

// End tells the opener that its popup has closed. It may be called again.
func (p *Popup) End() {
	p.end()
	p.sever()
	p.mu.Lock()
	popup := p.popup
	p.mu.Unlock()
	for _, r := range []*Relays{p.opener, popup} {
		if r != nil {
			r.mu.Lock()
			delete(r.byID, p.id)
			r.mu.Unlock()
		}
	}
}

// sever does what a Cross-Origin-Opener-Policy does: neither page reaches the other again. It reports whether they still could.
func (p *Popup) sever() (wereJoined bool) {
	p.mu.Lock()
	wereJoined, p.severed, p.disowned = !p.severed, true, true
	p.mu.Unlock()
	if doc, isPage := p.opener.document(); wereJoined && isPage {
		p.deliver(doc, true, message{Kind: "closed"})
	}
	return wereJoined
}

// LeaveOpener takes a popup's opener away, when that has gone or a response wants none.
func (r *Relays) LeaveOpener() {
	r.mu.Lock()
	p, shims := r.toOpener, r.shims
	r.mu.Unlock()
	if p != nil && p.sever() {
		p.giveOpener(shims)
	}
}

func (p *Popup) deliver(to sender, isOpener bool, sent message) {
	role := "opener"
	if isOpener {
		role = "popup"
	}
	script := relayCall("deliver", map[string]any{"binding": binding, "id": p.id, "role": role, "message": sent})
	// Only a unique id cannot come to mean the next document, of another origin.
	to.channel.Send(runtime.NewEvaluateArgs(script).SetUniqueContextID(to.unique))
}

// onReport passes a message to the other end, as far as Chrome would let it through.
func (r *Relays) onReport(from sender, report string, policies *policies) {
	var sent message
	if own, isPage := r.document(); !isPage || own.unique != from.unique || json.Unmarshal([]byte(report), &sent) != nil {
		return
	}
	r.mu.Lock()
	p := r.byID[sent.ID]
	r.mu.Unlock()
	if p == nil {
		return
	}
	toOpener := r != p.opener
	p.mu.Lock()
	other, severed, disowned := p.popup, p.severed, p.disowned
	p.mu.Unlock()
	if toOpener {
		other = p.opener
	}
	to, isPage := other.document()
	sameOrigin := tab.IsHTTP(from.origin) && from.origin == to.origin
	switch {
	case sent.Kind == "close" && (toOpener || !severed):
		p.end()
	case severed:
	case sent.Kind == "load" && (!toOpener || !disowned):
		if request := newRequest(from, sent.Body, policies); request != nil {
			select {
			case p.loads <- Load{request, toOpener}:
			default:
			}
		}
	case !isPage:
	case sent.Kind == "post" && (sent.TargetOrigin == "*" || tab.IsHTTP(to.origin) && sent.TargetOrigin == to.origin):
		origin := from.origin
		if !tab.IsHTTP(origin) {
			origin = "null"
		}
		p.deliver(to, toOpener, message{Kind: sent.Kind, Origin: origin, Body: sent.Body})
	case sameOrigin && (sent.Kind == "reach" || sent.Kind == "shown"):
		p.deliver(to, toOpener, message{Kind: sent.Kind, Body: sent.Body})
	case sent.Kind == "shown":
		p.deliver(to, toOpener, message{Kind: sent.Kind})
	}
}
