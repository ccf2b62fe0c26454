package shim

import (
	"net/http"
	"strings"
	"sync"

	"github.com/mafredri/cdp/protocol/fetch"
	"github.com/mafredri/cdp/protocol/network"
	cdppage "github.com/mafredri/cdp/protocol/page"

	"github.com/webhelm/webhelm/host/internal/browser"
)

// policies follows the response headers that govern the tabs which a document opens.
type policies struct {
	topID string
	// onIsolated is called when the tab gets a response that wants no opener.
	onIsolated func()

	mu      sync.Mutex
	byFrame map[string][]fetch.HeaderEntry
	// seversPopups is true while the top document wants no hold of another origin's popup.
	seversPopups bool
}

func (p *policies) listen(channel *browser.Channel) {
	browser.On(channel, func(event *network.RequestWillBeSentReply) {
		if event.Type == network.ResourceTypeDocument && event.RedirectResponse != nil {
			p.note(string(browser.OrZero(event.FrameID)), event.RedirectResponse, false)
		}
	})
	browser.On(channel, func(event *network.ResponseReceivedReply) {
		if event.Type == network.ResourceTypeDocument {
			p.note(string(browser.OrZero(event.FrameID)), &event.Response, true)
		}
	})
	browser.On(channel, func(event *cdppage.FrameDetachedReply) {
		p.mu.Lock()
		defer p.mu.Unlock()
		if event.Reason != "swap" {
			delete(p.byFrame, string(event.FrameID))
		}
	})
}

func (p *policies) note(frameID string, response *network.Response, final bool) {
	headers, _ := response.Headers.Map() // without them, Chrome's defaults apply
	var kept []fetch.HeaderEntry
	openerPolicy := ""
	for name, values := range headers {
		switch name = http.CanonicalHeaderKey(name); name {
		case "Referrer-Policy", "Content-Security-Policy":
			for value := range strings.SplitSeq(values, "\n") {
				kept = append(kept, fetch.HeaderEntry{Name: name, Value: value})
			}
		case "Cross-Origin-Opener-Policy":
			if response.SecurityState != "insecure" { // where Chrome ignores it
				openerPolicy, _, _ = strings.Cut(values, ";")
			}
		}
	}
	if frameID == p.topID && (strings.HasPrefix(openerPolicy, "same-origin") || openerPolicy == "noopener-allow-popups") {
		p.onIsolated()
	}
	if !final {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.byFrame[frameID] = kept
	if frameID == p.topID {
		p.seversPopups = strings.TrimSpace(openerPolicy) == "same-origin"
	}
}

func (p *policies) of(frameID string) (headers []fetch.HeaderEntry, seversPopups bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.byFrame[frameID], p.seversPopups
}
