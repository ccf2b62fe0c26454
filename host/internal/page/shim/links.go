package shim

import (
	"encoding/json"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/mafredri/cdp/protocol/fetch"
	"github.com/mafredri/cdp/protocol/network"
	cdppage "github.com/mafredri/cdp/protocol/page"

	"github.com/webhelm/webhelm/host/internal/browser"
	"github.com/webhelm/webhelm/host/internal/page/tab"
)

// maxPressedTabs bounds the tabs that real presses open after one input. The person may be adding their own.
const maxPressedTabs = 5

// NewTab is a tab that a link or a form asked for, and that Chrome was kept from opening.
type NewTab struct {
	Asked
	// FrameID is the frame that asked.
	FrameID string
	// Policies are the headers of the asking document that govern where it may lead and what it tells.
	Policies []fetch.HeaderEntry
	// Done lets the action that led to the request end. It may be called again.
	Done func()
}

// Asked is NewTab in js/newtab.js.
type Asked struct {
	URL            string          `json:"url"`
	From           string          `json:"from"`
	ReferrerPolicy string          `json:"referrerPolicy"`
	Pressed        bool            `json:"pressed"`
	Form           json.RawMessage `json:"form,omitempty"`
}

// links takes over the tabs that links and forms would open. See js/links.js.
type links struct {
	tab      *tab.Tab
	onNewTab func(*NewTab)
	// opened counts the tabs since the last input. As in Chrome, a script gets one for each.
	opened atomic.Int32

	mu sync.Mutex
	// policies are by frame.
	policies map[string][]fetch.HeaderEntry
}

func (l *links) listen(channel *browser.Channel) {
	browser.On(channel, l.notePolicies)
	browser.On(channel, func(event *cdppage.FrameDetachedReply) {
		l.mu.Lock()
		defer l.mu.Unlock()
		if event.Reason != "swap" {
			delete(l.policies, string(event.FrameID))
		}
	})
}

func (l *links) notePolicies(event *network.ResponseReceivedReply) {
	if event.Type != network.ResourceTypeDocument {
		return
	}
	headers, _ := event.Response.Headers.Map() // without them, Chrome's defaults apply
	var kept []fetch.HeaderEntry
	for name, values := range headers {
		if name = http.CanonicalHeaderKey(name); name == "Referrer-Policy" || name == "Content-Security-Policy" {
			for value := range strings.SplitSeq(values, "\n") {
				kept = append(kept, fetch.HeaderEntry{Name: name, Value: value})
			}
		}
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.policies[string(browser.OrZero(event.FrameID))] = kept
}

// onReport trusts the page for no more than a link of its own could do.
func (l *links) onReport(from sender, report string) {
	if report == "" { // a form's files are being read
		l.tab.Effects.Update(func(e *tab.Effects) { e.PopupsAsked++ })
		return
	}
	request := &NewTab{FrameID: from.frameID}
	if json.Unmarshal([]byte(report), &request.Asked) != nil || !tab.IsHTTP(request.URL) || !tab.IsHTTP(from.origin) {
		return
	}
	if !strings.HasPrefix(request.From, from.origin+"/") {
		request.From = from.origin + "/" // such as about:srcdoc
	}
	if opened := l.opened.Add(1); opened > 1 && (!request.Pressed || opened > maxPressedTabs) {
		return
	}
	l.mu.Lock()
	request.Policies = l.policies[from.frameID]
	l.mu.Unlock()
	request.Done = l.tab.Effects.ExpectTab(request.URL)
	l.onNewTab(request)
}
